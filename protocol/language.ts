/** What the server and the extension agree on besides the Language Server Protocol itself. */

/** The `graphstep` section of the settings, sent as the initialization options and with each change. */
export interface Settings {
  readonly checks?: { readonly enabled?: boolean };
  readonly mindspore?: { readonly version?: string; readonly mode?: string; readonly syntaxLevel?: string };
  readonly migration?: { readonly hovers?: boolean };
}

export type AssessmentFormat = 'markdown' | 'csv' | 'json';

export const IR_LANGUAGE = 'mindspore-ir';

export const LOG_LEVELS = ['debug', 'info', 'warning', 'error', 'critical'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export type LogSource = { readonly paths: string[] } | { readonly text: string };

/** Keeps the records of this level and above, and of these modules if any are named. */
export interface LogFilter {
  readonly level?: LogLevel;
  readonly modules?: readonly string[];
}

/** A file that the Running Data Recorder wrote. */
export interface RdrFile {
  readonly file: string;
  readonly module: string;
  readonly record: string;
  readonly content: string;
}

export interface PythonLine {
  readonly file: string;
  readonly line: number;
}

/** The editor's command that compares two IR files, or with null asks for them, and keeps to a `PythonLine` if given. */
export const COMPARE_STAGES = 'graphstep.compareIrStages';

/** The editor's command that links in a report run, with a path and a line. */
export const OPEN_PLACE = 'graphstep.openPlace';

/** The server's own requests. Files are given by their paths, and lines count from 1. */
export interface Requests {
  /** With `linked`, the places in Markdown are links. */
  'graphstep/assess': { params: { paths: string[]; format: AssessmentFormat; linked?: boolean }; result: string };
  /** Also publishes the failure as a diagnostic. The report is Markdown, and null means that no error was found. */
  'graphstep/explain': {
    params: { source: LogSource; latest?: boolean };
    result: { report: string; place?: PythonLine } | null;
  };
  'graphstep/clearExplanation': { params: object; result: null };
  'graphstep/filterLog': {
    params: { source: LogSource; filter: LogFilter };
    result: { text: string; modules: string[] };
  };
  'graphstep/rdrFiles': { params: { folder: string }; result: RdrFile[] };
  /** The files of the compiler's stages, in order. */
  'graphstep/irStages': { params: { folder: string }; result: string[] };
  /** Markdown. */
  'graphstep/irOfLine': { params: { folder: string; source: PythonLine }; result: string };
  /** A stage, or its nodes for one line, without the numbers that differ between stages. */
  'graphstep/irListing': { params: { file: string; source?: PythonLine }; result: string };
}

import type { FileSpan } from '../../analyzer/python/source-file';
import type { Code } from './catalogue';

/** From the gravest down. Only an error claims that the code fails. */
export const SEVERITIES = ['error', 'warning', 'info', 'hint'] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface CallStep extends FileSpan {
  readonly message: string;
}

/** Edits of the finding's file that keep what the code means. */
export interface Fix {
  readonly title: string;
  readonly edits: readonly { readonly place: FileSpan; readonly text: string }[];
}

export interface Finding extends FileSpan {
  readonly code: Code;
  readonly severity: Severity;
  readonly message: string;
  /** The version, mode and syntax level that it holds for. */
  readonly assumed: string;
  /** How the compiler gets here, outermost first. */
  readonly callPath: readonly CallStep[];
  readonly fix?: Fix;
}

/** One finding for each place and code, the gravest, in source order. */
export function distinct(findings: Iterable<Finding>): Finding[] {
  const kept = new Map<string, Finding>();
  for (const finding of findings) {
    const key = `${finding.file}:${finding.line}:${finding.column}:${finding.code}`;
    const rival = kept.get(key);
    if (!rival || SEVERITIES.indexOf(finding.severity) < SEVERITIES.indexOf(rival.severity)) kept.set(key, finding);
  }
  return [...kept.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column);
}

/**
 * What Graphstep adds to the Debug Adapter Protocol. Here lines count from 1 and columns count UTF-16 units from 0,
 * whatever the client declared in `initialize`.
 */
import type { Pass } from '../../analyzer/run/graph';

/** The attributes of a launch configuration. */
export interface LaunchAttributes {
  /** The dump's root, a rank folder, or a parent of several dumps. */
  readonly dump?: string;
  /** Where to look for sources that have moved. By default, near the dump. */
  readonly sourceRoot?: string;
  readonly pathMappings?: readonly { readonly localRoot: string; readonly remoteRoot: string }[];
  readonly stopOnEntry?: boolean;
  /** A dump to compare with. */
  readonly baseline?: string;
  /** Where to look for its sources. By default, where the run's are looked for, and near it. */
  readonly baselineSourceRoot?: string;
}

/** The end is exclusive. */
export interface TextRange {
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** Each custom request, with its arguments and the body of its response. A feature's `protocol.ts` merges in its own. */
export interface CustomRequests {
  /** The root of the dump, once one is open, and whether a script is running that would end with the session. */
  'graphstep/dump': {
    arguments: undefined;
    body: { readonly root?: string; readonly runsScript: boolean };
  };
  /** The dumped steps of the current rank, in ascending order. A running job can record those that it has `kept` too. */
  'graphstep/steps': {
    arguments: undefined;
    body: { readonly steps: readonly number[]; readonly current: number; readonly kept?: readonly number[] };
  };
  /** Moves to a step, staying on the same line where it ran there too. A `stopped` event follows. */
  'graphstep/goToStep': {
    arguments: { readonly step: number };
    body: undefined;
  };
  /** While enabled, Step Over, Step Into and Step Back move by one kernel. */
  'graphstep/setKernelStepping': {
    arguments: { readonly enabled: boolean };
    body: undefined;
  };
  /**
   * The name or attribute chain at a position, if a frame of the call stack has a value for it. To get the value, send
   * `evaluate` with the result of `hoverExpression`. `file` is a path or a URI.
   */
  'graphstep/hoverRange': {
    arguments: { readonly file: string; readonly line: number; readonly column: number };
    body: { readonly range: TextRange; readonly text: string } | undefined;
  };
  /** A short summary for each line that has already run in the frame's call. `file` is by default the frame's. */
  'graphstep/inlineValues': {
    arguments: { readonly frameId: number; readonly file?: string };
    body: readonly { readonly line: number; readonly text: string }[];
  };
  /** Passed on to the graph panel's handler, which defines both types. */
  'graphstep/panel': {
    arguments: unknown;
    body: unknown;
  };
}

export type CustomCommand = keyof CustomRequests;
export type ArgumentsOf<Command extends CustomCommand> = CustomRequests[Command]['arguments'];
export type BodyOf<Command extends CustomCommand> = CustomRequests[Command]['body'];

/** Where the replay stands. */
export interface PositionEvent {
  readonly rank: number;
  readonly step: number;
  readonly pass: Pass;
  /** The `Graph.id` of the graph to show. */
  readonly graph: number;
  /** The `GraphNode.index` of each operator that runs here. */
  readonly nodes: readonly number[];
  readonly kernelStepping: boolean;
}

/** Each custom event, with its body. */
export interface CustomEvents {
  /** Sent before every `stopped` event, and when the user turns to another rank or toggles kernel stepping. */
  'graphstep/position': PositionEvent;
}

/** The `evaluate` expression that asks for one token's value, which may differ from the variable's before the line. */
export const hoverExpression = (text: string, line: number, column: number): string => `${text}@${line}:${column}`;

/** For text that may quote a dump. VS Code's notifications turn `[text](command:...)` into a link that runs the command. */
export const withoutLinks = (text: string): string => text.replace(/\]\((?=\w+:)/g, '] (');

/** Handlers for some of the custom requests. */
export type CustomHandlers = {
  [Command in CustomCommand]?: (
    args: ArgumentsOf<Command>,
    signal: AbortSignal,
  ) => BodyOf<Command> | Promise<BodyOf<Command>> | void;
};

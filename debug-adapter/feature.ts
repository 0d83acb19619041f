/** How a group of requests is added to the adapter. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Frame } from '../analyzer/replay/frame';
import type { Run } from '../analyzer/run/run';
import type { Breakpoints } from './breakpoints';
import type { Client } from './client';
import type { Evaluation } from './evaluation';
import type { Execution } from './execution';
import type { Target } from './target';
import type { Tasks } from './tasks';
import type { Variables } from './variables';

/** The state of one debug session. */
export interface SessionParts {
  readonly client: Client;
  readonly target: Target;
  readonly breakpoints: Breakpoints;
  readonly execution: Execution;
  readonly variables: Variables;
  readonly evaluation: Evaluation;
  readonly tasks: Tasks;
  /** The frame with that number, or else the innermost frame of the rank in view. */
  readonly frame: (id?: number) => Frame;
  /** Replays another view of the recorded run from the same place. A `stopped` event follows. */
  readonly showRun: (run: Run) => Promise<void>;
}

/** Gives the body of a request's response, or throws. The signal aborts if the client cancels the request. */
export type Handler = (args: never, signal: AbortSignal) => unknown;

export type Feature = (session: SessionParts) => {
  readonly capabilities?: DebugProtocol.Capabilities;
  /** Is offered what the user types in the debug console. Nothing leaves it to be evaluated as an expression. */
  readonly intercept?: (
    frame: Frame,
    args: DebugProtocol.EvaluateArguments,
    signal: AbortSignal,
  ) => Promise<DebugProtocol.EvaluateResponse['body']> | undefined;
  /** By request name. */
  readonly handlers: Readonly<Record<string, Handler>>;
};

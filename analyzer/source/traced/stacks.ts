/** The true call stack of an operator in a recording. The framework's own can name another use of the same function. */
import { ensure } from '../../common/collections';
import type { RecordedFrame } from '../../run/graph';
import type { CallTrace } from '../../run/trace';
import type { Launch, Run } from '../../run/run';
import { readLines } from '../files/lines';
import { attemptRead, isSource } from '../files/locate';
import { coversLine } from '../../python/ast';
import type { Line } from './history';
import { Owners } from './owners';

export interface TracedStack {
  /** Innermost first: the framework's frames that made the operator, and then the user's. */
  readonly frames: readonly RecordedFrame[];
  readonly instance?: string;
}

export class TracedStacks {
  private readonly owners = new Map<CallTrace, Owners>();
  private readonly texts = new Map<string, readonly string[]>();

  constructor(private readonly copies: Run['sourceCopies']) {}

  /** Nothing unless the trace gives the operator exactly one line. */
  of({ run, node }: Launch): TracedStack | undefined {
    const trace = run.call.trace?.();
    if (!trace) return undefined;
    const owners = ensure(this.owners, trace, () => new Owners(trace, run.call));
    const operator = { runIndex: run.call.runs.indexOf(run), node };
    const [line, other] = owners.linesOf(operator);
    if (!line || other) return undefined;
    const [recorded = []] = node.stacks;
    const firstOwn = recorded.findIndex(({ library }) => !library);
    const frames = recorded.slice(0, Math.max(0, firstOwn));
    for (let at: Line | undefined = line; at; at = at.activation.caller) frames.push(this.frameOf(at, recorded));
    return { frames, instance: owners.instanceOf(operator) };
  }

  /** A recorded frame narrows a statement down to one of its lines. */
  private frameOf({ activation, span }: Line, recorded: readonly RecordedFrame[]): RecordedFrame {
    const { file } = activation.function;
    const { line } = recorded.find((frame) => frame.file === file && coversLine(span, frame.line)) ?? span;
    const copy = this.copies?.get(file);
    const text = ensure(this.texts, file, () => (copy && isSource(copy) && attemptRead(() => readLines(copy))) || []);
    return { file, line, code: text[line - 1], library: false };
  }
}

/** Writes down each statement that the interpreter runs, with the variables around it. */
import type { Span } from '../../common/span';
import type { Statement } from '../../python/ast';
import type { Journal } from '../interpret/journal';
import type { Abstract, Frame, Observer, Site } from '../interpret/model';
import { bodyOf } from '../interpret/syntax';
import { unknown } from '../interpret/values';

export type Variables = ReadonlyMap<string, Abstract>;

export interface Token {
  readonly span: Span;
  readonly value: Abstract;
}

/** One call of one of the user's functions. */
export interface Activation {
  readonly id: number;
  readonly frame: Pick<Frame, 'environment' | 'function' | 'calledAt'>;
  readonly caller?: Line;
  readonly parameters: readonly Token[];
  readonly lines: Line[];
  /** Its further lines may not be those that ran. */
  isAdrift?: boolean;
}

/** One run of one line. Like Python's debugger, it takes the statements of a line together. */
export interface Line {
  readonly activation: Activation;
  readonly statement: Statement;
  /** The run of the `if` or loop header that it stands directly under. */
  readonly header?: Line;
  span: Span;
  before: Variables;
  /** The variables of the functions around this one, which go on changing after this line. */
  readonly enclosing: Variables;
  after: Variables;
  returned?: Abstract;
  tokens: Token[];
  /** The line is not known to have run: an earlier one may have `returned`, or its function is `adrift`. */
  readonly doubt?: 'returned' | 'adrift';
}

const DEEPEST_COPY = 3;

const isContainer = ({ kind }: Abstract): boolean => kind === 'sequence' || kind === 'mapping';

/** Lists and dictionaries change in place, so a line keeps copies of them. */
function frozen(value: Abstract, depth = 0): Abstract {
  if (!isContainer(value)) return value;
  if (depth > DEEPEST_COPY) return unknown('it lies too deep in lists or dictionaries');
  if (value.kind === 'mapping') {
    const entries = new Map([...value.entries].map(([key, entry]) => [key, frozen(entry, depth + 1)]));
    return { ...value, entries, keys: new Map(value.keys) };
  }
  if (value.kind !== 'sequence') return value;
  const { items } = value;
  return { ...value, items: items.some(isContainer) ? items.map((item) => frozen(item, depth + 1)) : items };
}

const snapshot = ({ environment }: Frame): Variables =>
  new Map([...environment.variables].map(([name, value]) => [name, frozen(value)]));

function enclosing({ environment }: Frame): Variables {
  const found = new Map<string, Abstract>();
  for (let scope = environment.parent; scope?.parent; scope = scope.parent) {
    for (const [name, value] of scope.class ? [] : scope.variables)
      if (!found.has(name)) found.set(name, frozen(value));
  }
  return found;
}

export class Transcript implements Observer {
  readonly lines: Line[] = [];
  readonly activations: Activation[] = [];
  private readonly stack: Activation[] = [];

  constructor(private readonly journal: Journal) {}

  lineOf({ frame }: Pick<Site, 'frame'>): Line | undefined {
    return this.stack[frame.depth]?.lines.at(-1);
  }

  enter(frame: Frame): void {
    const parameters = (frame.function?.definition.parameters ?? []).flatMap(({ name, span }) => {
      const value = frame.environment.variables.get(name);
      return value ? [{ span, value: frozen(value) }] : [];
    });
    const activation = {
      id: this.activations.length,
      frame,
      caller: frame.calledAt && this.lineOf(frame.calledAt),
      parameters,
      lines: [],
    };
    this.journal.push(this.activations, activation);
    this.stack[frame.depth] = activation;
  }

  begin(frame: Frame, statement: Statement): void {
    const { span } = statement;
    const activation = this.stack[frame.depth];
    const last = activation?.lines.at(-1);
    if (!activation || frame.environment.class) return;
    if (last?.span.line === span.line) {
      if (span.column > last.span.column) last.span = { ...span, column: last.span.column };
      return;
    }
    const before = snapshot(frame);
    const doubt = activation.isAdrift ? 'adrift' : frame.earlyReturns.length > 0 ? 'returned' : undefined;
    const isOutermost = frame.function?.definition.body.includes(statement);
    const header = isOutermost
      ? undefined
      : activation.lines.findLast((one) => bodyOf(one.statement).includes(statement));
    const line: Line = {
      activation,
      statement,
      header,
      span,
      before,
      enclosing: enclosing(frame),
      after: before,
      tokens: [],
      doubt,
    };
    this.journal.push(activation.lines, line);
    this.journal.push(this.lines, line);
  }

  end(frame: Frame, returned?: Abstract): void {
    const line = this.lineOf({ frame });
    if (!line || frame.environment.class) return;
    const { after, returned: earlier } = line;
    this.journal.onUndo(() => Object.assign(line, { after, returned: earlier }));
    Object.assign(line, { after: snapshot(frame), returned: returned && frozen(returned) });
  }

  loseTrack({ depth }: Frame): void {
    const activation = this.stack[depth];
    if (!activation || activation.isAdrift) return;
    activation.isAdrift = true;
    this.journal.onUndo(() => (activation.isAdrift = false));
  }

  token(frame: Frame, span: Span, value: Abstract): void {
    const line = this.lineOf({ frame });
    if (line) this.journal.push(line.tokens, { span, value: frozen(value) });
  }
}

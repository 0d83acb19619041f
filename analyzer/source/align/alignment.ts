/** The user's lines in one compiled call, and where each of the call's operators belongs among them. */
import { memoised, once } from '../../common/collections';
import type { Span } from '../../common/span';
import { isOperator } from '../../run/graph';
import { sameShape } from '../../tensor/types';
import { findingsOf } from '../audit/findings';
import { checkLines } from '../audit/lines';
import { StackLines } from '../audit/stack-lines';
import { ValueCheck } from '../audit/values';
import type { PythonFile } from '../files/python-file';
import type { Abstract, Traced } from '../interpret/model';
import type { Context } from '../match/context';
import type { Flow, Op } from '../match/flow';
import type { Binding } from '../match/solve';
import type { Attempt } from './attempt';
import { linkBackward } from './backward';
import type { Line } from './transcript';

/** Where an operator stands in the source. */
export interface Attribution {
  readonly line?: Line;
  readonly file?: PythonFile;
  readonly span?: Span;
  /** The expression that it is part of. */
  readonly maker?: Traced;
  /** The data flow puts it here, and not only its stack. */
  readonly certain: boolean;
}

export class Alignment {
  readonly flow: Flow;
  readonly stacks: Context['stacks'];
  readonly dialect: Context['dialect'];
  readonly weights: Context['weights'];
  /** The lines at which the replay stops, in order. */
  readonly lines: readonly Line[];
  private readonly stops: ReadonlySet<Line>;
  private readonly bindings: ReadonlyMap<Traced, Binding>;
  private readonly places = new Map<Op, Attribution>();
  private readonly forwardOps = once(() => linkBackward(this.flow));
  /** The backward operators of a loop share one long list of forward ones. */
  private readonly placeOfAll = memoised((forward: readonly Op[]): Attribution => {
    const [first, ...rest] = forward.map((op) => this.place(op));
    return { ...first!, certain: first!.certain && rest.every(({ span }) => span?.line === first!.span?.line) };
  });
  private readonly recordedLines = new Map<string, Line | undefined>();

  constructor(
    private readonly context: Context,
    private readonly attempts: readonly Attempt[],
  ) {
    ({ flow: this.flow, stacks: this.stacks, dialect: this.dialect, weights: this.weights } = context);
    const audits = findingsOf(context, attempts).map((findings) => {
      const { bindings, gaps } = new ValueCheck(findings);
      return { bindings, lines: checkLines(findings, gaps), madeAt: findings.attempt.madeAt };
    });
    const sure = new Set(audits.flatMap(({ lines }) => lines).filter((line) => !fileOf(line).doubt(line.span)));
    this.bindings = new Map(audits.flatMap(({ bindings }) => [...bindings]));
    for (const { bindings, madeAt } of audits) {
      for (const [maker, { ops, held }] of bindings) {
        const line = madeAt.get(maker);
        if (!line || !sure.has(line) || !maker.operation) continue;
        const views = held?.wire.views.filter(
          ({ outputs: [view] }) => view?.shape && held.shape && sameShape(view.shape, held.shape),
        );
        const place = { line, file: fileOf(line), span: maker.operation.site.span, maker, certain: true };
        for (const op of [...ops, ...(views ?? [])])
          if (!this.places.has(op) && op.node.pass !== 'backward') this.places.set(op, place);
      }
    }
    this.placeHelpers();
    const { lines, placed } = new StackLines(context, [...sure], (op) => this.places.get(op)?.line);
    for (const [op, line] of placed) this.places.set(op, { line, file: fileOf(line), span: line.span, certain: true });
    this.lines = lines;
    this.stops = new Set(lines);
  }

  stopsAt(line: Line): boolean {
    return this.stops.has(line);
  }

  binding(value: Traced): Binding {
    return this.bindings.get(value) ?? { reason: value.reason, ops: [] };
  }

  /** The line that made a tensor. */
  lineOf(value: Traced): Line | undefined {
    return this.attempts.map(({ madeAt }) => madeAt.get(value)).find(Boolean);
  }

  /** The tensor that a weight or a constant of the set-up became when the compiled code used it. */
  lifted(value: Abstract, line: Line): Traced | undefined {
    // One object can stand for several instances of its class, each in a call of its own.
    const own = this.attempts.find(({ lines }) => lines.includes(line));
    return own?.lifted.get(value);
  }

  /** The forward operator that a backward one differentiates, or several that the data flow cannot choose among. */
  forwardOf(op: Op): readonly Op[] {
    return op.node.pass === 'backward' ? (this.forwardOps().get(op) ?? []) : [];
  }

  place(op: Op): Attribution {
    const known = this.places.get(op.repeats ?? op);
    if (known) return known;
    const forward = this.forwardOf(op);
    if (forward.length > 0) return this.placeOfAll(forward);
    const frame = op.node.stacks[0]?.find((candidate) => !candidate.library);
    const file = frame && this.context.stacks.sources.of(frame);
    if (!frame || !file || file.doubt(file.lineSpan(frame.line))) return { certain: false };
    const key = `${file.path}:${frame.line}`;
    if (!this.recordedLines.has(key)) {
      this.recordedLines.set(
        key,
        this.lines.find(
          (line) => fileOf(line) === file && line.span.line <= frame.line && frame.line <= line.span.endLine,
        ),
      );
    }
    const certain = this.stacks.areTrue;
    return { line: this.recordedLines.get(key), file, span: file.lineSpan(frame.line), certain };
  }

  /** Reshapes, weights and what is computed from weights alone stand with the first operator that reads them. */
  private placeHelpers(): void {
    for (const op of this.flow.ops.toReversed()) {
      const place = op.node.pass === 'backward' ? undefined : this.places.get(op);
      if (!place) continue;
      for (const { op: source } of op.operands) {
        const helps = source.node.kind === 'view' || (source.fixed && source.node.pass === 'forward');
        if (helps && (!this.places.has(source) || !isOperator(source.node))) this.places.set(source, place);
      }
    }
  }
}

export const fileOf = (line: Line): PythonFile => line.activation.frame.environment.file;

/** Takes back the values that the graph contradicts. A stranger is an operator that no operation accounts for. */
import { groupBy } from '../../common/collections';
import { coversLine } from '../../python/ast';
import type { Traced } from '../interpret/model';
import { argumentLeaves } from '../interpret/values';
import { Evidence } from '../match/evidence';
import { forwardReaders, type Op, type Wire } from '../match/flow';
import { describeCall } from '../match/options/tuples';
import type { Binding } from '../match/solve';
import { blockOf, CONTRADICTED, type Findings, type Gap } from './findings';

export class ValueCheck {
  readonly bindings: Map<Traced, Binding>;
  readonly gaps: Gap[] = [];
  private readonly values: readonly Traced[];
  /** The values that are bound to each wire, in the order in which they were made. */
  private readonly holders: ReadonlyMap<Wire | undefined, readonly Traced[]>;

  constructor(private readonly findings: Findings) {
    this.bindings = new Map(findings.attempt.bindings);
    this.values = [...this.bindings.keys()];
    this.holders = groupBy(this.values, (value) => this.wireOf(value));
    this.checkReaders();
    if (!findings.strategy.hasOwnNodes) for (const value of this.values) this.checkParts(value);
    for (const value of findings.failed) this.checkBefore(value);
  }

  /** A stranger that reads a value may have made what the variable held when its next operation read it. */
  private checkReaders(): void {
    const { attempt, failed } = this.findings;
    const reads = this.values.flatMap((reader) => reader.args.map((arg) => ({ reader, wire: this.wireOf(arg) })));
    const readersOf = groupBy(reads, ({ wire }) => wire);
    // A function that a library call is given can read any variable around it.
    const closures = this.values.filter(
      ({ operation }) => operation && argumentLeaves(operation).some(({ kind }) => kind === 'function'),
    );
    for (const [wire, [first]] of this.holders) {
      if (!wire || !first || wire.isConstant) continue;
      const readers = readersOf.get(wire)?.map(({ reader }) => reader) ?? [];
      const unbound = readers.filter((reader) => !this.wireOf(reader) && this.opsOf(reader).length === 0);
      const failing = unbound.filter((reader) => failed.has(reader));
      const isMissed = (op: Op): boolean =>
        !failing.some((reader) => this.mayBeOf(op, reader)) &&
        ![...unbound, ...closures].some((reader) => this.isOnLineOf(op, reader)) &&
        ((failing.length > 0 && op.node.stacks.length > 0) || (!wire.op.fixed && this.isInside(op)));
      if (!this.strangers(wire).some(isMissed)) continue;
      const last = readers.findLast(
        (reader) => attempt.live.has(reader) && this.wireOf(reader) !== this.wireOf(reader.args[0]),
      );
      this.noteGap(first, last);
      if (failing.length > 0 || !last || this.opsOf(last).length === 0) this.takeBack(first);
    }
  }

  /** A library call takes any node between its arguments and its result, and so can hide a mistake on either side. */
  private checkParts(value: Traced): void {
    const ops = this.opsOf(value);
    for (const op of ops.filter((one) => !this.mayBeOf(one, value))) {
      const read = value.args.filter((arg) => op.operands.some(({ base }) => base === this.wireOf(arg)));
      const isMissed = this.isOfMissedCall(op);
      for (const arg of read) if (isMissed || this.continues(op, arg)) this.takeBack(arg);
      if (isMissed && op === ops.at(-1)) this.takeBack(value);
      if (isMissed) this.noteGap(read[0] ?? value, value);
    }
  }

  /** An operation also fails when code that never ran has taken its nodes. Nothing proves that such code ran. */
  private checkBefore(failed: Traced): void {
    const { attempt, provenBlocks } = this.findings;
    const earlier = new Set(failed.args);
    for (const value of earlier) {
      const [line, ops] = [attempt.madeAt.get(value), this.opsOf(value)];
      if ((ops.length > 0 && (!line || provenBlocks.has(blockOf(line)))) || value.hasFailed || value.open === 'lost')
        continue;
      if (ops.some((op) => this.mayBeOf(op, failed))) {
        for (const one of earlier)
          if (attempt.madeAt.has(one)) this.bindings.set(one, { reason: CONTRADICTED, ops: [] });
        return this.noteGap(value, failed);
      }
      for (const arg of value.args) earlier.add(arg);
    }
  }

  private strangers(wire: Wire): Op[] {
    const { accounted, stacks, dialect } = this.findings;
    const readers = new Set(forwardReaders(wire));
    const work = ({ node, operands }: Op): string =>
      [stacks.signature(node), ...operands.flatMap(({ op }) => op.weights.map(({ name }) => name))].join();
    // The compiler repeats operators for the backward pass, and puts casts between them.
    const done = new Set([...readers].filter((op) => accounted.has(op)).map(work));
    for (const op of readers) {
      const adapts = !accounted.has(op) && dialect.isAdapter(op.node.type);
      for (const next of adapts ? op.outputs.flatMap(forwardReaders) : []) readers.add(next);
    }
    return [...readers].filter((op) => !accounted.has(op) && !done.has(work(op)));
  }

  private mayBeOf({ node }: Op, { operation }: Traced): boolean {
    if (!operation) return false;
    const { stacks, dialect } = this.findings;
    const isUsual = dialect.operator(describeCall(operation))?.types?.includes(node.type) ?? false;
    return stacks.evidence(node, operation) >= Evidence.Callee || (isUsual && !stacks.isUnshared(node));
  }

  /** Whether an operator is a further part of the library call that made a value, which then ended too early. */
  private continues({ node }: Op, value: Traced): boolean {
    const { stacks, dialect } = this.findings;
    const operation = this.holders.get(this.wireOf(value))?.[0]?.operation;
    if (!operation || dialect.isAdapter(node.type) || !stacks.entryFrame(node)) return false;
    const { form = 'composite', returns } = dialect.operator(describeCall(operation)) ?? {};
    return form === 'composite' && !returns && stacks.evidence(node, operation) >= Evidence.Callee;
  }

  /** A shared function's nodes all have the stack of one of its calls, so the interpreter should have made that call. */
  private isOfMissedCall({ node }: Op): boolean {
    const { stacks, dialect, attempt } = this.findings;
    const frames = node.stacks[0]?.filter(({ library }) => !library) ?? [];
    const [inner, outer] = [frames[0], frames.at(-1)];
    const isUnderEntry = outer && stacks.functionOf(outer) === attempt.entry.callable.definition;
    if (!inner || !isUnderEntry || dialect.isAdapter(node.type)) return false;
    return !this.values.some(
      ({ operation }) =>
        operation && coversLine(operation.site.span, inner.line) && stacks.evidence(node, operation) === Evidence.Chain,
    );
  }

  private isOnLineOf({ node }: Op, value: Traced): boolean {
    const { stacks, attempt } = this.findings;
    const line = attempt.madeAt.get(value);
    const frames = node.stacks.flatMap((stack) =>
      stacks.areTrue ? stack : (stack.find(({ library }) => !library) ?? []),
    );
    return frames.some(
      (frame) =>
        line &&
        stacks.sources.of(frame) === line.activation.frame.environment.file &&
        coversLine(line.span, frame.line),
    );
  }

  /** Whether the stack puts an operator in code that the interpreter went through. */
  private isInside({ node }: Op): boolean {
    const { stacks, dialect, attempt } = this.findings;
    const functions = dialect.isAdapter(node.type)
      ? []
      : node.stacks.flat().flatMap((frame) => stacks.functionOf(frame) ?? []);
    return functions.some((definition) => attempt.functions.has(definition));
  }

  /** Declines a value, and all that are bound to its wire. */
  private takeBack(value: Traced): void {
    const wire = this.wireOf(value);
    for (const one of (wire && this.holders.get(wire)) ?? [])
      this.bindings.set(one, { reason: CONTRADICTED, ops: this.opsOf(one) });
  }

  private noteGap(from: Traced, to: Traced | undefined): void {
    const { madeAt } = this.findings.attempt;
    this.gaps.push([madeAt.get(from), to && madeAt.get(to)]);
  }

  private wireOf(value: Traced | undefined): Wire | undefined {
    return value && this.findings.attempt.bindings.get(value)?.held?.wire.base;
  }

  private opsOf(value: Traced): readonly Op[] {
    return this.findings.attempt.bindings.get(value)?.ops ?? [];
  }
}

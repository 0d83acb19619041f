/** The values of one run of one graph, each from whichever file holds it. */
import { groupBy, once } from '../../common/collections';
import { isOperator, type GraphNode, type Port, typeOf } from '../../run/graph';
import type { CompiledCall, GraphRun } from '../../run/run';
import { missing, type Missing, type Reading } from '../../tensor/types';
import type { Entry } from './files/entry';
import { rebuildView } from './files/strided';
import { reconcileShape } from './files/tensor-files';
import type { Turn, Writer } from './files/turns';
import { usesOf, type DumpGraph, type DumpNode, type DumpPort } from './graph/node';
import { isScratch, memoryOf, optimizerState } from './graph/operators';
import { Evidence } from './join/evidence';
import type { Prediction } from './join/numbering';
import { NodeFiles } from './node-files';
import type { StepFiles } from './rank-files';
import { firstPresent, type Source } from './readings';

export interface RecordedRun {
  readonly graph: DumpGraph;
  readonly turn: Turn;
  readonly prediction: Prediction;
}

/** What only the whole call knows, since its graph runs share their parameters. */
export interface CallValues extends CompiledCall {
  readonly step: StepFiles;
  parameterFile(graph: DumpGraph, parameter: DumpNode): Entry | undefined;
  flawOf(run: DumpRun, node: DumpNode): Missing | undefined;
  updateCount(parameter: DumpNode): number;
  overwrittenBefore(run: DumpRun, parameter: DumpNode): boolean;
  initialValue(run: DumpRun, parameter: DumpNode): Reading;
  finalValue(run: DumpRun, parameter: DumpNode): Reading;
  carriedValue(run: DumpRun, port: DumpPort): Reading | undefined;
}

/** An optimizer's results stand for the state it updated, but some kernels never write them. */
function updatedOperand({ node, slot }: DumpPort): number | undefined {
  return optimizerState(node.type)?.[slot];
}

export class DumpRun implements GraphRun {
  readonly graph: DumpGraph;
  readonly turn: Turn;
  readonly evidence: Evidence;
  private readonly files: NodeFiles;

  readonly launched = once((): readonly GraphNode[] => {
    const timed = this.graph.nodes.map((node) => ({ node, time: this.files.times(node)[0] ?? NaN }));
    return timed
      .filter(({ time }) => !Number.isNaN(time))
      .sort((a, b) => a.time - b.time)
      .map(({ node }) => node);
  });

  /** A mark waits for the effect before it, so names whose times say otherwise are not the marks'. */
  private readonly markFiles = once((): ReadonlyMap<DumpNode, Writer> => {
    const writers = new Map<DumpNode, Writer>();
    for (const node of this.graph.nodes.filter(({ mark }) => mark)) {
      const writer = this.evidence.writer(this.evidence.prediction.nameOf(node));
      const awaited = node.inputs.at(-1)?.inputs.at(-1);
      if (writer && awaited && writer.time < (writers.get(awaited)?.time ?? 0)) return new Map();
      if (writer) writers.set(node, writer);
    }
    return writers;
  });

  private readonly overwriters = once(() => {
    const writes = this.graph.nodes.flatMap((node) =>
      node.overwrites
        .flatMap((position) => node.operands[position] ?? [])
        .map((port) => ({ node, port: memoryOf(port) })),
    );
    return groupBy(writes, ({ port }) => port.node);
  });

  /** The parameters that this graph overwrites without naming a weight or input: carried values, and through views. */
  readonly indirectlyOverwritten = once((): DumpPort[] =>
    [...this.overwriters()]
      .filter(
        ([target, writes]) =>
          target.kind === 'carried' ||
          (target.type === 'Parameter' && writes.some(({ node }) => !target.consumers.includes(node))),
      )
      .map(([node]) => ({ node, slot: 0 })),
  );

  constructor(
    readonly call: CallValues,
    { graph, turn, prediction }: RecordedRun,
  ) {
    this.graph = graph;
    this.turn = turn;
    this.evidence = new Evidence(turn, prediction, this.rank.files(), (node) => call.parameterFile(graph, node));
    this.files = new NodeFiles(call.step, graph, this.evidence);
  }

  private get rank() {
    return this.call.step.rank;
  }

  timeOf(node: GraphNode): number | undefined {
    const times = this.files.times(this.own(node));
    return times.length === 1 ? times[0] : undefined;
  }

  /** When a mark ran, if it left a file. */
  markTime(mark: DumpNode): number | undefined {
    return this.markFiles().get(mark)?.time;
  }

  output({ node, slot }: Port): Reading {
    const port = { node: this.own(node), slot };
    const type = typeOf(port);
    const reading = firstPresent(this.sourcesOf(port), missing('no file holds it'));
    if (reading.kind === 'missing') return reading;
    const shape = reconcileShape(type.shape, reading.shape);
    return shape ? { ...reading, shape } : missing('its shape was decided at run time, and no file gives it');
  }

  operand(node: GraphNode, position: number): Reading {
    const consumer = this.own(node);
    const port = consumer.operands[position];
    if (!port) return missing(`${node.name} has no operand ${position}`);
    const fromFile = () => (consumer.mark ? this.copiedBy(consumer) : this.readBy(consumer, position));
    const fromProducer = () =>
      this.overwrittenBefore(consumer, position) ? this.afterLastWrite(consumer, port) : this.output(port);
    return firstPresent([fromFile, fromProducer], missing('it was updated in place, and that value was not recorded'));
  }

  updated(weight: GraphNode): Reading {
    return this.call.finalValue(this, this.own(weight));
  }

  /** The file of an operand, written after the node ran. Undefined if there is none. */
  inputFile(node: DumpNode, position: number): Reading | undefined {
    const port = node.operands[position];
    const usable = port && position < node.numberedOperands && this.filesHold(port);
    return usable ? this.files.read(node, 'input', position, typeOf(port)) : undefined;
  }

  /** The operand as `node` read it, from the node's own files, provided that the node left it unchanged. */
  readBy(node: DumpNode, position: number): Reading | undefined {
    const port = node.operands[position];
    if (!port || node.overwrites.includes(position)) return undefined;
    const passesOn = node.kind === 'view' && position === 0 && this.filesHold(port);
    return this.inputFile(node, position) ?? (passesOn ? this.files.read(node, 'output', 0, typeOf(port)) : undefined);
  }

  private copiedBy(mark: DumpNode): Reading | undefined {
    const entry = this.markFiles().get(mark)?.output[0];
    return entry && this.rank.files().read(entry, mark.outputs[0]);
  }

  /** False for results whose files, at both ends of their edges, hold something else. */
  private filesHold(port: DumpPort): boolean {
    const onCpu = (this.rank.settings().device ?? 'CPU') === 'CPU';
    if (this.call.flawOf(this, memoryOf(port).node)) return false;
    return !port.node.strided && updatedOperand(port) === undefined && !(onCpu && isScratch(port));
  }

  /** The value of a result that its files do not hold. */
  private derive(port: DumpPort): Reading | undefined {
    const { node } = port;
    const flaw = this.call.flawOf(this, memoryOf(port).node);
    if (flaw) return flaw;
    const position = updatedOperand(port);
    if (position !== undefined) {
      // An operator that left no file at all, where every one should, was cut short with its step.
      const lost = () => (this.files.times(node).length === 0 ? this.files.explainAbsence(port) : undefined);
      const reading = this.afterWrite(node, position);
      if (reading && reading.kind !== 'missing') return reading;
      return lost() ?? reading ?? missing(`the state that ${node.name} updated was not recorded`);
    }
    if (!node.strided)
      return { ...missing(`${node.type} uses this result only as working memory`), neverWritten: true };
    return node.kind === 'view' ? undefined : rebuildView(port, () => this.operand(node, 0), this.rank.log);
  }

  /** An operand's value just after `node` overwrote it. */
  afterWrite(node: DumpNode, position: number): Reading | undefined {
    const target = node.operands[position]?.node;
    const isOnlyUpdate = target?.kind === 'weight' && this.call.updateCount(target) === 1;
    return this.inputFile(node, position) ?? (isOnlyUpdate ? this.updated(target) : undefined);
  }

  /** Whether another operator may have overwritten the operand before `node` read it. */
  overwrittenBefore(node: DumpNode, position: number): boolean {
    const operand = node.operands[position];
    if (!operand) return false;
    const { node: source } = memoryOf(operand);
    const shared = source.kind === 'weight' || source.kind === 'input';
    return this.writesBefore(node, operand).length > 0 || (shared && this.call.overwrittenBefore(this, source));
  }

  private writesBefore(reader: DumpNode, operand: DumpPort): DumpNode[] {
    const { node, slot } = memoryOf(operand);
    const writes = (this.overwriters().get(node) ?? []).filter(
      (write) => write.port.slot === slot && write.node !== reader,
    );
    const readAt = writes.length > 0 ? this.timeOf(reader) : undefined;
    return writes
      .map((write) => write.node)
      .filter((writer) => {
        const writtenAt = this.timeOf(writer);
        return readAt === undefined || writtenAt === undefined ? writer.index < reader.index : writtenAt <= readAt;
      });
  }

  private afterLastWrite(reader: DumpNode, port: DumpPort): Reading | undefined {
    const writer = this.writesBefore(reader, port).at(-1);
    const position = writer?.operands.findIndex(({ node, slot }) => node === port.node && slot === port.slot);
    return writer && position !== undefined ? this.afterWrite(writer, position) : undefined;
  }

  /** Everything that holds the port's value, best first. A view has the elements of its source. */
  private *sourcesOf(start: DumpPort): Iterable<Source> {
    for (let port: DumpPort | undefined = start; port;) {
      const current: DumpPort = port;
      const { node } = current;
      yield () => this.ownValue(current);
      if (node.kind === 'weight' || node.kind === 'input') return;
      for (const use of usesOf(current)) {
        yield () => (this.overwrittenBefore(use.node, use.position) ? undefined : this.readBy(use.node, use.position));
      }
      for (const mark of node.marks.filter(({ operands }) => operands[0]?.slot === current.slot)) {
        yield () => (this.overwrittenBefore(mark, 0) ? undefined : this.copiedBy(mark));
      }
      if (node.kind === 'carried') {
        yield () =>
          this.call.carriedValue(this, current) ?? missing('control flow handed it over without writing a file');
      }
      port = node.kind === 'view' && !this.overwrittenBefore(node, 0) ? node.operands[0] : undefined;
    }
  }

  private ownValue(port: DumpPort): Reading | undefined {
    const { node, slot } = port;
    if (!this.filesHold(port)) return this.derive(port);
    if (isOperator(node)) return this.files.read(node, 'output', slot, typeOf(port)) ?? this.files.explainAbsence(port);
    if (node.kind === 'weight' || node.kind === 'input') {
      return node.outputs.length === 1
        ? this.call.initialValue(this, node)
        : missing('tuple arguments are not recorded');
    }
    if (node.kind === 'bookkeeping') return missing(`${node.type} has no value of its own`);
    if (node.kind === 'carried') return undefined;
    const entry = this.rank.catalogue().constantFile(this.graph, node.name);
    return node.tensor ?? (entry ? this.rank.files().read(entry) : missing('no file holds this constant'));
  }

  private own(node: GraphNode): DumpNode {
    const own = this.graph.nodes[node.index];
    if (own !== node) throw new Error(`${node.name} is not a node of graph ${this.graph.id}.`);
    return own;
  }
}

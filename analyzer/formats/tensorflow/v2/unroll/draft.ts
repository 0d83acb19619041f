/** The nodes of one call while they are being laid out, with the trace that holds each of their results. */
import { once } from '../../../../common/collections';
import { isOperator, type NodeKind, type RecordedStack, typeOf } from '../../../../run/graph';
import { PlainNode, type PlainPort } from '../../../common/plain-node';
import { givesOnlyFloats, keepsFloatType } from '../../dialect/arithmetic';
import type { OpDefinition } from '../files/definitions';
import type { FileSetReader } from '../files/file-set-reader';
import { forwardOp, forwardType, isBackward } from './gradients';
import { stackOf } from '../files/stacks';

const MOST_NODES = 500_000;
const MOST_RESULTS = 65_536;
const MOST_CANDIDATES = 32;

interface Facts {
  readonly isBackward: boolean;
  readonly gradientOf?: string;
  readonly stack: () => RecordedStack | undefined;
}

const facts = new WeakMap<OpDefinition, Facts>();

export class Draft {
  readonly nodes: PlainNode[] = [];
  /** For each node, the trace of each slot. */
  readonly traces: (number | undefined)[][] = [];
  /** Equal for two calls that took the same way through their code with the same shapes. */
  readonly signature: (number | string)[] = [];
  private readonly unread = new Set<PlainNode>();

  constructor(private readonly reader: FileSetReader) {}

  add(kind: NodeKind, name: string, type: string, operands: readonly PlainPort[] = []): PlainNode {
    if (this.nodes.length === MOST_NODES) throw new Error(`one call ran more than ${MOST_NODES} operators`);
    const node = new PlainNode(kind, name, type);
    node.index = this.nodes.push(node) - 1;
    node.operands = [...operands];
    this.traces.push([]);
    for (const operand of operands) this.unread.delete(operand.node);
    if (isOperator(node) || kind === 'input') this.unread.add(node);
    return node;
  }

  /** Gives a node the stack, pass and number of results of the operator that it is a run of. */
  describe(node: PlainNode, op: OpDefinition, results = op.outputs): void {
    const { isBackward, gradientOf, stack } = this.factsOf(op);
    if (isBackward) node.pass = 'backward';
    node.gradientOf = gradientOf;
    node.findStack = stack;
    node.attributes = this.reader.notes.attributesOf(op.graph.id, op.name) ?? {};
    node.outputs = Array.from({ length: Math.min(results, MOST_RESULTS) }, () => ({}));
    this.signature.push(op.id);
  }

  /** Notes the trace of a result, unless it has one. */
  trace({ node, slot }: PlainPort, trace: number | undefined): void {
    const slots = this.traces[node.index];
    if (trace === undefined || !slots || slots[slot] !== undefined || slot >= node.outputs.length) return;
    const series = this.reader.traces.seriesOf(trace);
    slots[slot] = trace;
    node.outputs[slot] = series.type;
    this.signature.push(`s${series.typeId}`);
  }

  /** A filter hides results, and one without a type would pass for no float, which cannot be NaN. */
  inferType(node: PlainNode): void {
    if (node.outputs.length === 0 || this.traces[node.index]?.[0] !== undefined) return;
    const types = keepsFloatType(node) ? node.operands.map(typeOf) : [];
    const dtype = types.find((type) => type.dtype && /float|complex/.test(type.dtype))?.dtype;
    if (dtype) node.outputs[0] = { dtype };
    else if (givesOnlyFloats(node) || types.some((type) => type.holdsFloats)) node.outputs[0] = { holdsFloats: true };
  }

  /** A value whose source the dump does not record. It is most likely one that nothing has read so far. */
  carried(name: string): PlainPort {
    const candidates = [...this.unread].slice(-MOST_CANDIDATES).reverse();
    const node = this.add('carried', name, 'Parameter');
    node.mayHold = candidates.flatMap((one) => one.outputs.map((_, slot) => ({ node: one, slot })));
    this.signature.push(name);
    return { node, slot: 0 };
  }

  private factsOf(op: OpDefinition): Facts {
    let known = facts.get(op);
    if (!known) {
      const backward = isBackward(op);
      const forward = backward ? forwardOp(op, this.reader.definitions.graphs.values()) : op;
      const gradientOf = backward ? (forward?.type ?? forwardType(op)) : undefined;
      known = { isBackward: backward, gradientOf, stack: once(() => forward && stackOf(forward.frames())) };
      facts.set(op, known);
    }
    return known;
  }
}

/** The eager operators between two compiled calls, as a graph of their own. */
import { once } from '../../../../common/collections';
import type { Reading } from '../../../../tensor/types';
import { PlainNode, type PlainPort } from '../../../common/plain-node';
import { kindOf, variablesTaken } from '../../graph/operators';
import type { FileSetReader } from '../files/file-set-reader';
import { forwardType, isBackward } from './gradients';
import type { Range } from '../files/traces';
import type { WeightNames } from '../weight-names';

export interface EagerOperators {
  readonly nodes: readonly PlainNode[];
  readonly results: readonly PlainPort[];
  /** For each node, the reading of each slot. */
  readonly readings: readonly (readonly (Reading | undefined)[])[];
  readonly signature: string;
  /** When each operator ran, by its index, and each tensor by its id. */
  readonly times: ReadonlyMap<number, number>;
  readonly ports: ReadonlyMap<number, PlainPort>;
}

/** A batch is the input of whatever reads it, which is often the next step. */
const FETCHES_BATCH = /^(IteratorGetNext\w*|Optional(Has|Get)Value)$/;

export function eagerOperators(reader: FileSetReader, { start, end }: Range, names: WeightNames): EagerOperators {
  const { executions, definitions } = reader;
  const nodes: PlainNode[] = [];
  const readings: (Reading | undefined)[][] = [];
  const signature: unknown[] = [];
  const ports = new Map<number, PlainPort>();
  const times = new Map<number, number>();
  const unread = new Map<number, PlainPort>();
  const add = (node: PlainNode, values: readonly { id: number; reading?: Reading }[]): void => {
    node.index = nodes.push(node) - 1;
    node.outputs = values.map(({ reading }) => {
      const isKnown = reading && reading.kind !== 'missing' && !('lacks' in reading && reading.lacks);
      return isKnown ? { dtype: reading.dtype, shape: reading.shape } : {};
    });
    readings.push(values.map(({ reading }) => reading));
    values.forEach(({ id }, slot) => ports.set(id, { node, slot }));
    signature.push(
      node.name,
      node.outputs,
      node.operands.map((port) => [port.node.index, port.slot]),
    );
  };
  for (let index = start; index < end; index++) {
    const execution = executions.get(index);
    if (!execution || execution.type === 'VarHandleOp' || FETCHES_BATCH.test(execution.type)) continue;
    const { type, inputs, outputs, frameIds } = execution;
    const node = new PlainNode(kindOf(type), `eager/${type}_${index - start}`, type);
    node.operands = inputs.map((id, position) => {
      if (!ports.has(id)) {
        const reading = executions.valueOf(id);
        const [kind, name] =
          position < variablesTaken(type)
            ? (['weight', names.of(id, 'variable')] as const)
            : ([reading ? 'input' : 'constant', `${node.name}/${position}`] as const);
        add(new PlainNode(kind, name, kind === 'constant' ? 'Constant' : 'Parameter'), [
          { id, reading: kind === 'weight' ? undefined : reading },
        ]);
      }
      unread.delete(id);
      return ports.get(id)!;
    });
    const op = { name: '', frames: once(() => definitions.stacks.resolve(frameIds)) };
    if (isBackward(op)) [node.pass, node.gradientOf] = ['backward', forwardType(op)];
    else node.findStack = once(() => op.frames().toReversed());
    add(node, outputs);
    times.set(node.index, executions.entries[index]!.time);
    signature.push(frameIds);
    for (const { id } of outputs) unread.set(id, ports.get(id)!);
  }
  // What goes into the next call is that call's input, and does harm only if the call passes it on.
  for (const id of executions.get(end)?.inputs ?? []) unread.delete(id);
  return {
    nodes,
    readings,
    times,
    ports,
    results: [...unread.values()],
    signature: JSON.stringify([signature, unread.size]),
  };
}

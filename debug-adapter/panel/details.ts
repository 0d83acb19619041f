import { UserError } from '../../analyzer/common/errors';
import { nodeOf } from '../../analyzer/outline';
import type { GraphRun } from '../../analyzer/run/run';
import type { Reading } from '../../analyzer/tensor/types';
import type { TensorAddress } from '../../protocol/pages/addresses';

export function readTensor(run: GraphRun, address: TensorAddress): Reading {
  const { side, index } = address;
  const node = nodeOf(run.graph, address.node);
  if (side === 'input' && node.operands[index]) return run.operand(node, index);
  if (side === 'output' && node.outputs[index]) return run.output({ node, slot: index });
  if (side === 'updated' && node.kind === 'weight') return run.updated(node);
  throw new UserError(`${node.name} has no ${side} ${index}.`);
}

/** Tells the optimizer from the forward pass, given the backward one. */
import { isOperator } from '../../../run/graph';
import type { PlainNode } from '../../common/plain-node';

const OPTIMIZER_CODE = /[\\/](optimizers?|optimizer_v2)[\\/.]/;

const isOptimizerCode = ({ stacks }: PlainNode): boolean =>
  stacks.some((stack) => stack.some(({ file, library }) => library && OPTIMIZER_CODE.test(file)));

/** What is computed from gradients is the optimizer's, unless it is differentiated in turn, as a penalty is. */
export function assignPasses(nodes: readonly PlainNode[]): void {
  const differentiated = new Set<PlainNode>();
  for (const node of nodes.toReversed()) {
    if (node.pass === 'backward' || differentiated.has(node))
      for (const source of node.inputs) differentiated.add(source);
  }
  for (const node of nodes) {
    if (node.pass !== 'forward' || !isOperator(node) || differentiated.has(node)) continue;
    // An optimised graph shares equal constants among the passes.
    if (node.inputs.some(({ pass, kind }) => pass !== 'forward' && kind !== 'constant') || isOptimizerCode(node))
      node.pass = 'optimizer';
  }
}

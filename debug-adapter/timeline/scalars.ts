/** The single numbers that a step's compiled calls return. A dump does not name its loss, but the loss is among them. */
import type { Port } from '../../analyzer/run/graph';
import type { CompiledCall, Step } from '../../analyzer/run/run';
import type { Program } from '../../analyzer/source';
import { readElements } from '../../analyzer/tensor';
import { whereOf } from '../tensor/subjects';
import { measure, present } from './measure';
import type { Scalar } from './protocol';

function isScalarResult({ node, slot }: Port): boolean {
  const { dtype = '', shape } = node.outputs[slot] ?? {};
  const isComputed = node.pass === 'forward' && ['kernel', 'view', 'carried'].includes(node.kind);
  return isComputed && dtype.includes('float') && shape?.every((size) => size === 1) === true;
}

function scalarsOfCall(program: Program, { runs, step }: CompiledCall): Promise<Scalar>[] {
  // Under control flow, the other graphs only hand values on.
  const [first, last] = [runs[0], runs.at(-1)];
  if (!first || !last) return [];
  const ports = last.graph.results.filter(isScalarResult);
  const trains = runs.some(({ graph }) => graph.nodes.some(({ pass }) => pass === 'backward'));
  return ports.map(async (port, position): Promise<Scalar> => {
    const { location, certain } = program.placement(step.rank, last.graph, port.node);
    const measured = await measure(() => readElements(present(last.output(port)), 0, 1)[0]!);
    const role = trains && ports.length === 1 ? 'loss' : 'result';
    return { key: `${first.graph.id}:${position}`, role, where: certain ? whereOf(location) : undefined, measured };
  });
}

export const scalarsOf = (program: Program, step: Step): Promise<Scalar[]> =>
  Promise.all(step.calls.flatMap((call) => scalarsOfCall(program, call)));

/** The single numbers that a step's compiled calls return. A dump does not name its loss, but the loss is among them. */
import type { Port } from '../../analyzer/run/graph';
import type { CompiledCall, Step } from '../../analyzer/run/run';
import type { Program } from '../../analyzer/source';
import { elementCount } from '../../analyzer/tensor';
import { firstElement, fromTensor } from '../../analyzer/tensor/arrays/array';
import { whereOf } from '../tensor/subjects';
import { measure, present } from './measure';
import type { Scalar } from '../../protocol/adapter/timeline';

function isScalarResult({ node, slot }: Port): boolean {
  const { dtype = '', shape } = node.outputs[slot] ?? {};
  const isComputed = node.pass === 'forward' && ['kernel', 'view', 'carried'].includes(node.kind);
  return isComputed && dtype.includes('float') && shape?.every((size) => size === 1) === true;
}

/** Control flow hands the loss to the last graph without a file. The user's outermost `return` still has it. */
function returnedScalar(program: Program, call: CompiledCall) {
  const visits = program
    .moments(call.step)
    .flatMap(({ pass, visit, run }) => (pass === 'forward' && run.call === call && visit?.depth === 0 ? visit : []));
  const [visit, another] = [...new Set(visits)].filter((each) => each.returned());
  const value = another ? undefined : visit?.returned();
  const reading = value?.kind === 'tensor' ? value.read() : undefined;
  const isScalar = reading && reading.kind !== 'missing' && elementCount(reading.shape) === 1;
  return isScalar ? { reading, location: visit?.location } : undefined;
}

function scalarsOfCall(program: Program, call: CompiledCall): Promise<Scalar>[] {
  const { runs, step } = call;
  // Under control flow, the other graphs only hand values on.
  const [first, last] = [runs[0], runs.at(-1)];
  if (!first || !last) return [];
  const ports = last.graph.results.filter(isScalarResult);
  const trains = runs.some(({ graph }) => graph.nodes.some(({ pass }) => pass === 'backward'));
  return ports.map(async (port, position): Promise<Scalar> => {
    const { location, certain } = program.placement(step.rank, last.graph, port.node);
    const own = { reading: last.output(port), location: certain ? location : undefined };
    const isLost = own.reading.kind === 'missing' && port.node.kind === 'carried' && ports.length === 1;
    const found = (isLost && returnedScalar(program, call)) || own;
    const measured = await measure(() => Number(firstElement(fromTensor(present(found.reading)))));
    const role = trains && ports.length === 1 ? 'loss' : 'result';
    return { key: `${first.graph.id}:${position}`, role, where: whereOf(found.location), measured };
  });
}

export const scalarsOf = (program: Program, step: Step): Promise<Scalar[]> =>
  Promise.all(step.calls.flatMap((call) => scalarsOfCall(program, call)));

/** The same for each call of compiled code. */
export const scalarsByCall = (program: Program, { calls }: Step): Promise<Scalar[][]> =>
  Promise.all(
    calls.filter(({ runs }) => !runs[0]?.graph.isEager).map((call) => Promise.all(scalarsOfCall(program, call))),
  );

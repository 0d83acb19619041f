/** A gradient is zero by design where the loss took nothing from its branch, as from a detector's scale with no target. */
import { type GraphNode, isOperator } from '../run/graph';
import { arithmeticOf, type GraphRun } from '../run/run';
import { missing, type Reading } from '../tensor/types';
import { judge } from './judge';
import type { Subject } from './subjects';

const ALL_ZERO = { name: 'TensorAllZero', parameters: { zero_percentage_ge: 100 } } as const;

async function areZero(readings: readonly Reading[], signal?: AbortSignal): Promise<boolean[]> {
  const previous = () => missing('zeros need no earlier step');
  const verdicts = await judge(
    readings.map((current) => ({ condition: ALL_ZERO, current, previous })),
    { signal },
  );
  return verdicts.map(({ outcome }) => outcome === 'hit');
}

/** The operators of the backward pass that gave this one nothing but zeros. */
async function zeroSources(run: GraphRun, node: GraphNode, signal?: AbortSignal): Promise<GraphNode[]> {
  const ports = node.operands.filter((port) => isOperator(port.node) && port.node.pass === 'backward');
  const readings = ports.map((port) => run.operand(node, node.operands.indexOf(port)));
  const isZero = await areZero(readings, signal);
  return ports.flatMap((port, i) => (isZero[i] ? port.node : []));
}

/** Whether all the zeros were cut out of a gradient that has other values too. A dead activation or an underflow makes its own. */
export async function isOfUnusedBranch(subject: Subject, signal?: AbortSignal): Promise<boolean> {
  const { run, port } = subject;
  const [isZero] = await areZero([subject.current()], signal);
  if (!isZero) return false;
  const reached = new Set([port.node]);
  for (const node of reached) {
    const sources = await zeroSources(run, node, signal);
    if (sources.length === 0 && arithmeticOf({ run, node }).spread !== 'copies') return false;
    for (const source of sources) reached.add(source);
  }
  return true;
}

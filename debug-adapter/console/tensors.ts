/** The tensors of a step, under tfdbg's names: the node's name, a colon and the slot. */
import { runsOf } from '../../analyzer/replay/lookup';
import { isOperator, type GraphNode } from '../../analyzer/run/graph';
import type { GraphRun, Step } from '../../analyzer/run/run';
import { portValue, type Origin } from '../../analyzer/source';
import type { Reading, Value } from '../../analyzer/tensor';

export type GraphTensor = Origin;

export const nameOf = ({ port }: Pick<GraphTensor, 'port'>): string => `${port.node.name}:${port.slot}`;
export const valueOf = ({ run, port }: GraphTensor): Value => portValue(run, port);
export const readingOf = ({ run, port }: GraphTensor): Reading => run.output(port);

export const resultsOf = (run: GraphRun, node: GraphNode): GraphTensor[] =>
  node.outputs.map((_, slot) => ({ run, port: { node, slot } }));

/** For each graph run: its inputs and weights, its operators in the order they ran, and those that left no file. */
export function tensorsOf(step: Step): GraphTensor[] {
  return runsOf(step).flatMap((run) => {
    const { nodes } = run.graph;
    const given = nodes.filter(({ kind }) => kind === 'input' || kind === 'weight');
    return [...new Set([...given, ...run.launched(), ...nodes.filter(isOperator)])].flatMap((node) =>
      resultsOf(run, node),
    );
  });
}

/** By a node's full name, or else by its end from a slash on. Without a slot, the first is meant. */
export function findTensors(step: Step, text: string): GraphTensor[] {
  const [, name = text, slot = '0'] = /^(.+):(\d+)$/.exec(text) ?? [];
  const matching = (fits: (node: GraphNode) => boolean) =>
    runsOf(step).flatMap((run) =>
      run.graph.nodes
        .filter((node) => fits(node) && Number(slot) < Math.max(1, node.outputs.length))
        .map((node) => ({ run, port: { node, slot: Number(slot) } })),
    );
  const exact = matching((node) => node.name === name);
  return exact.length > 0 ? exact : matching((node) => node.name.endsWith(`/${name}`));
}

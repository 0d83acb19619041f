/** What the names and stacks of a backward operator say of the forward one. No link is recorded. */
import type { GraphDefinition, OpDefinition } from '../files/definitions';

const DIFFERENTIATES = /^(imperative_grad|_GradientsHelper|_construct_forward_backward|_build_functions_for_outputs)$/;
const GRADIENT_CODE = /[\\/]\w+_grad\.py$/;
const SPELLED_OUT = /(?:^|\/)gradients(?:_\d+)?\/(.+?)_grad(?:_\d+)?\//;

export const isBackward = (op: Pick<OpDefinition, 'name' | 'frames'>): boolean =>
  /^gradient(_tape|s)(_\d+)?\//.test(op.name) || op.frames().some(({ name }) => DIFFERENTIATES.test(name));

/** The graph that a gradient graph was made from: its name gives that of a branch or loop, and a function's is around it. */
function forwardGraph(graph: GraphDefinition, all: Iterable<GraphDefinition>): GraphDefinition | undefined {
  const [, name] = /^(.+)_grad_\d+$/.exec(graph.name) ?? [];
  if (name) return [...all].find((other) => other.name === name);
  const [, differentiated] = /^__backward_(.+)_\d+$/.exec(graph.name) ?? [];
  if (!differentiated) return graph;
  // Under an eager tape only the default graph is around it, and its name tells only if no other function has the same.
  const namesakes = [...all].filter((other) => other.name === differentiated);
  return graph.outer?.outer ? graph.outer : namesakes.length === 1 ? namesakes[0] : undefined;
}

/** The forward operator, where the name spells it out. Those made by a gradient tape in the same graph do not. */
export function forwardOp({ name, graph }: OpDefinition, all: Iterable<GraphDefinition>): OpDefinition | undefined {
  const [, spelled] = SPELLED_OUT.exec(name) ?? [];
  return spelled ? forwardGraph(graph, all)?.ops.get(spelled) : undefined;
}

/** The type of the forward operator, going by the gradient function's name, such as `_LogGrad`. */
export function forwardType(op: Pick<OpDefinition, 'frames'>): string | undefined {
  const frames = op.frames();
  const from = frames.findLastIndex(({ name }) => DIFFERENTIATES.test(name));
  const found = frames.slice(from + 1).find(({ file, library }) => library && GRADIENT_CODE.test(file));
  return found?.name.replace(/^_|Grad.*$/g, '') || undefined;
}

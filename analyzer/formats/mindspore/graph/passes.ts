/**
 * Sorts nodes into forward, backward and optimizer. Scopes and stacks are only hints, since the compiler shares one
 * copy of a function such as `add` among all three, so data flow has the last word.
 */
import { isOperator, type Pass } from '../../../run/graph';
import type { DumpNode, DumpPort } from './node';
import { optimizerState } from './operators';
import { FORWARD_HEADING, FRAMEWORK_FILE } from './stacks';

const OPTIMIZER_CODE = /[\\/]mindspore[\\/](?:nn|mint|experimental)[\\/]optim[\\/]/;
const GRADIENT_SEED = /^(OnesLike|ZerosLike|Fill)/;

interface Hints {
  readonly pass?: Pass;
  /** True when the node can be nothing but a gradient computation. */
  readonly certain: boolean;
  readonly hasStack: boolean;
}

function hintsOf(node: DumpNode): Hints {
  const { source } = node;
  const firstFrame = source.indexOf('In file ');
  const heading = source.indexOf(FORWARD_HEADING);
  const hasStack = firstFrame >= 0;
  if (heading >= 0 || /^(recompute_)?Gradients\//.test(node.name)) {
    // A node with frames of its own comes from a Python function, which forward code may share.
    const certain = !hasStack || (heading >= 0 && heading < firstFrame) || /Grad|Backprop/.test(node.type);
    return { pass: 'backward', certain, hasStack };
  }
  const optimizer =
    OPTIMIZER_CODE.test(source) ||
    node.scope.some(({ name }) => name === 'optimizer') ||
    (node.overwrites.length > 0 && optimizerState(node.type) !== undefined);
  return { pass: optimizer ? 'optimizer' : undefined, certain: false, hasStack };
}

/** The nodes that pass `test`, and all that depend on them. */
function withDescendants(operators: readonly DumpNode[], test: (node: DumpNode) => boolean): Set<DumpNode> {
  const found = new Set<DumpNode>();
  for (const node of operators) {
    if (test(node) || node.operands.some((operand) => found.has(operand.node))) found.add(node);
  }
  return found;
}

/** The nodes that pass `test`, and all that they depend on. */
function withAncestors(operators: readonly DumpNode[], test: (node: DumpNode) => boolean): Set<DumpNode> {
  const found = new Set<DumpNode>();
  for (const node of operators.toReversed()) {
    if (test(node) || node.consumers.some((consumer) => found.has(consumer))) found.add(node);
  }
  return found;
}

/** What the graph says of each operator, and where each lies with respect to those that surely make gradients. */
function cluesOf(operators: readonly DumpNode[]) {
  const hints = new Map(operators.map((node) => [node, hintsOf(node)]));
  const isGradient = (node: DumpNode) => hints.get(node)?.certain === true;
  return {
    isGradient,
    hinted: (node: DumpNode) => hints.get(node)?.pass,
    hasStack: (node: DumpNode) => hints.get(node)?.hasStack === true,
    afterGradient: withDescendants(operators, isGradient),
    beforeGradient: withAncestors(operators, isGradient),
  };
}

type Clues = ReturnType<typeof cluesOf>;

function forwardOperators(operators: readonly DumpNode[], results: readonly DumpPort[], clues: Clues): Set<DumpNode> {
  const { isGradient, hinted, hasStack, afterGradient, beforeGradient } = clues;
  const looksForward = (node: DumpNode) => !hinted(node) && hasStack(node) && !GRADIENT_SEED.test(node.type);
  const afterForward = withDescendants(operators, looksForward);
  const returned = new Set(results.map(({ node }) => node));
  const forward = withAncestors(operators, (node) => {
    if (afterGradient.has(node)) return false;
    if (!looksForward(node))
      return returned.has(node) && afterForward.has(node) && !node.gradientOf && !node.overwrites.length;
    return returned.has(node) || node.overwrites.length > 0 || node.consumers.some(isGradient);
  });

  // A loss can be made from a gradient, as in a physics-informed network, and is then differentiated again.
  const losses = withAncestors(operators, (node) => returned.has(node) && !hinted(node) && isScalar(node));
  const usesGradient = (node: DumpNode) =>
    afterGradient.has(node) && beforeGradient.has(node) && !hinted(node) && !isSum(node) && hasUserFrame(node);
  if ([...losses].some(usesGradient)) {
    for (const node of losses) if (!isGradient(node) && hasStack(node)) forward.add(node);
  }
  return forward;
}

/** For an operator that reads a gradient, once its operands have their passes. */
function passAfterGradient(node: DumpNode, { hinted, hasStack, beforeGradient }: Clues): Pass {
  const sumsGradients = beforeGradient.has(node) && (isSum(node) || !hasUserFrame(node));
  const followsUpdate = node.operands.some((operand) => operand.node.pass === 'optimizer');
  const generated = !hinted(node) && !hasStack(node) && !followsUpdate && node.overwrites.length === 0;
  const hintHolds = hinted(node) === 'backward' && (beforeGradient.has(node) || !followsUpdate);
  return hintHolds || sumsGradients || generated ? 'backward' : 'optimizer';
}

/** Sets `pass` on every operator and bookkeeping node. */
export function assignPasses(nodes: readonly DumpNode[], results: readonly DumpPort[]): void {
  const operators = nodes.filter(isOperator);
  const clues = cluesOf(operators);
  const { hinted, afterGradient } = clues;
  const forward = forwardOperators(operators, results, clues);
  for (const node of operators) {
    if (afterGradient.has(node) && !forward.has(node)) node.pass = passAfterGradient(node, clues);
  }
  for (const node of operators.toReversed()) {
    if (afterGradient.has(node) || forward.has(node)) continue;
    node.pass = hinted(node) ?? passOfConsumers(node);
  }
  for (const node of nodes) {
    if (node.kind === 'bookkeeping')
      node.pass = node.inputs.find((input) => input.pass !== 'forward')?.pass ?? 'forward';
  }
}

const isSum = ({ type }: DumpNode): boolean => /^AddN?$/.test(type);
const isScalar = ({ outputs }: DumpNode): boolean => outputs[0]?.shape?.length === 0;

/** Reads the text, since `stacks` must not be asked before the pass is known. */
function hasUserFrame(node: DumpNode): boolean {
  return node.source.split('\n').some((line) => line.includes('In file ') && !FRAMEWORK_FILE.test(line));
}

function passOfConsumers({ consumers }: DumpNode): Pass {
  if (consumers.length === 0 || consumers.some(({ pass }) => pass === 'forward')) return 'forward';
  return consumers.some(({ pass }) => pass === 'backward') ? 'backward' : 'optimizer';
}

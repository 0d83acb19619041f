/** Which steps of a running job must be dumped for its breakpoints. The job watches for NaN and Inf by itself. */
import { UserError } from '../../common/errors';
import { evaluate, isTrue, parseExpression, type Scope } from '../../tensor';
import type { Node } from '../../tensor/expression/syntax';

type StepTest = (step: number) => Promise<boolean>;

export interface WantedSteps {
  readonly steps: 'none' | 'all' | StepTest;
  /** Whether a step is wanted too that runs a graph which none so far shows. A breakpoint may bind there. */
  readonly newGraphs?: boolean;
}

const ON_STEP_ALONE = /^([\s\d_.,()[\]<>=!%*/+-]|\b(step|in|not|and|or)\b|(?<=\d)e)*$/;

async function holdsIn(step: number, root: Node): Promise<boolean> {
  const scope: Scope = {
    names: () => ['step'],
    lookup: (name) => (name === 'step' ? { kind: 'constant', value: step } : undefined),
  };
  try {
    return await isTrue(await evaluate({ text: root.text, root }, scope));
  } catch (error) {
    // A condition that fails stops the replay too.
    if (error instanceof UserError) return true;
    throw error;
  }
}

/** Undefined if it can hold in any step. */
function testOf(node: Node): StepTest | undefined {
  if (ON_STEP_ALONE.test(node.text)) return (step) => holdsIn(step, node);
  if (node.type !== 'logical') return undefined;
  const [left, right] = [testOf(node.left), testOf(node.right)];
  if (!left || !right) return node.operator === 'and' ? (left ?? right) : undefined;
  return async (step) =>
    node.operator === 'and' ? (await left(step)) && right(step) : (await left(step)) || right(step);
}

/** The steps that a breakpoint with this condition needs, where no variable hides the number of the step. */
export function stepsFor(condition = ''): WantedSteps['steps'] {
  try {
    const test = /\bstep\b/.test(condition) ? testOf(parseExpression(condition).root) : undefined;
    if (!test) return 'all';
    return /\bprev\(/.test(condition) ? async (step) => (await test(step)) || test(step + 1) : test;
  } catch (error) {
    if (error instanceof UserError) return 'all';
    throw error;
  }
}

export function unionOf(all: readonly WantedSteps[]): WantedSteps {
  const newGraphs = all.some((one) => one.newGraphs);
  const tests = all.flatMap(({ steps }) => (typeof steps === 'string' ? [] : steps));
  if (all.some(({ steps }) => steps === 'all')) return { steps: 'all' };
  if (tests.length === 0) return { steps: 'none', newGraphs };
  return { steps: async (step) => (await Promise.all(tests.map((test) => test(step)))).includes(true), newGraphs };
}

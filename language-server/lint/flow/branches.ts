/** `if` statements and conditional expressions. */
import { dottedParts, field, fields, findAll, type Node, unwrapped } from '../../../analyzer/python/tree';
import {
  type Exit,
  type Frame,
  least,
  MAYBE,
  NEVER,
  ONLY_PARSED,
  PERHAPS_INFERRED,
  type Reach,
  REACHED,
  SURELY,
} from '../model/frame';
import { type Binding, type Bindings, isVariable, join, literalOf, UNKNOWN, type Value } from '../model/values';
import { checkCondition, checkJoin, mismatch } from '../rules/branches';

export interface Condition {
  readonly value: Value;
  readonly known?: boolean;
  /** It depends on data, so the compiler infers both arms. */
  readonly variable: boolean;
}

const TYPE_TEST = /^(isinstance|hasattr|callable|type|is_tensor)$/;

export function walkCondition(frame: Frame, node: Node | undefined): Condition {
  const value = frame.evaluate(node);
  const variable = value.kind !== 'sequence' && isVariable(value);
  const literal = literalOf(value);
  frame.branched = true;
  if (node) checkCondition(frame, node, value, variable);
  // Code that asks for a value's type expects more types than the one that is known here.
  for (const test of findAll(node, ({ type }) => type === 'call')) {
    const subject = TYPE_TEST.test(dottedParts(test.children[0])?.at(-1) ?? '') && test.children[1]?.children[0]?.name;
    if (subject && subject !== 'self' && frame.scope.variables.has(subject))
      frame.scope.variables.set(subject, UNKNOWN);
  }
  return { value, variable, known: literal === undefined ? undefined : Boolean(literal) };
}

/** Whether a newer compiler may settle the condition while it parses, and so never read one arm. */
function isFoldable(frame: Frame, condition: Node): boolean {
  const node = unwrapped(condition);
  const [first, second] = node.children;
  switch (node.type) {
    case 'attribute': {
      const [root = ''] = dottedParts(node) ?? [];
      const local = frame.scope.variables.get(root);
      return root !== '' && (!local || !/^(shape|ndim|dtype|size)$/.test(second?.name ?? ''));
    }
    case 'identifier': {
      const local = frame.scope.variables.get(node.name);
      return local?.kind === 'scalar' && local.literal !== undefined;
    }
    case 'not_operator':
    case 'boolean_operator':
      return node.children.some((child) => isFoldable(frame, child));
    case 'comparison_operator':
      if (!first || !second || frame.file.operatorBetween(first, second).endsWith('in')) return false;
      return first.type === 'attribute' && isFoldable(frame, first);
    default:
      return false;
  }
}

function reachOfArm({ known, variable }: Condition, taken: boolean): Reach {
  if (variable) return REACHED;
  return known === undefined ? PERHAPS_INFERRED : known === taken ? REACHED : ONLY_PARSED;
}

interface Arm {
  readonly names: Bindings;
  readonly exit: Exit;
  readonly reach: Reach;
  readonly isDead: boolean;
  /** Some path within it returns. */
  readonly isNarrowed: boolean;
}

function merged(frame: Frame, node: Node, arms: [Arm, Arm], variable: boolean, foldable: boolean): Bindings {
  const names: Bindings = new Map();
  const where = `the \`if\` on line ${frame.file.place(node).line}`;
  const inOneArm = (name: string, binding: Binding): Binding => {
    if (!frame.inGraph || (foldable && frame.release >= 210)) return binding.kind === 'flawed' ? UNKNOWN : binding;
    const reason = `\`${name}\` is assigned in only one arm of ${where}`;
    return { kind: 'flawed', code: 'GS115', reason, doubtful: foldable };
  };
  const mergedName = (name: string, a: Binding | undefined, b: Binding | undefined): Binding => {
    if (!a || !b) return inOneArm(name, (a ?? b)!);
    if (a === b) return a;
    if (a.kind === 'flawed' || b.kind === 'flawed') return foldable ? UNKNOWN : a.kind === 'flawed' ? a : b;
    if (arms[0].isDead || arms[1].isDead) return arms[0].isDead ? b : a;
    if (a.kind === 'deferred' || b.kind === 'deferred') return UNKNOWN;
    const clash = variable && arms.every(({ reach }) => reach.inferred === SURELY) && mismatch(frame, a, b);
    return clash
      ? { kind: 'flawed', code: 'GS117', reason: `The arms of ${where} make \`${name}\` ${clash}` }
      : join(a, b);
  };
  for (const name of new Set([...arms[0].names.keys(), ...arms[1].names.keys()])) {
    names.set(name, mergedName(name, arms[0].names.get(name), arms[1].names.get(name)));
  }
  return names;
}

/** What follows an arm that returns is reached only through the other arm. */
function reachAfter(before: Reach, arms: readonly Arm[]): Reach {
  const open = arms.filter(({ exit }) => !exit);
  if (open.length === 1 && arms.some(({ exit }) => exit === 'jump')) return open[0]!.reach;
  const narrowed = open.filter(({ isNarrowed }) => isNarrowed);
  const parsed = narrowed.some(({ reach }) => reach.parsed < before.parsed) ? MAYBE : SURELY;
  return narrowed.length > 0 ? least(before, { parsed, inferred: MAYBE }) : before;
}

export function walkIf(frame: Frame, node: Node, [next, ...rest] = fields(node, 'alternative')): Exit {
  const test = field(node, 'condition');
  const condition = walkCondition(frame, test);
  const foldable = frame.inGraph && frame.release > 200 && !condition.variable && isFoldable(frame, test ?? node);
  const { scope, reach, underVariable } = frame;
  const before = scope.variables;
  const walkArm = (taken: boolean, walk: () => Exit): Arm => {
    const own = reachOfArm(condition, taken);
    scope.variables = new Map(before);
    frame.underVariable = underVariable || condition.variable;
    frame.reach = least(reach, foldable ? { ...own, parsed: own.inferred === NEVER ? NEVER : MAYBE } : own);
    const atStart = frame.reach;
    const exit = walk();
    const isDead = own.inferred === NEVER;
    return { exit, names: scope.variables, reach: frame.reach, isDead, isNarrowed: frame.reach !== atStart };
  };
  const arms: [Arm, Arm] = [
    walkArm(true, () => frame.walkBlock(field(node, 'consequence'))),
    walkArm(false, () =>
      next?.type === 'elif_clause' ? walkIf(frame, next, rest) : frame.walkBlock(field(next, 'body')),
    ),
  ];
  const open = arms.filter(({ exit }) => !exit);
  const jumps = arms.some(({ exit }) => exit === 'jump');
  scope.variables =
    open.length === 2 ? merged(frame, node, arms, condition.variable, foldable) : (open[0]?.names ?? before);
  frame.underVariable = underVariable || (condition.variable && jumps);
  frame.reach = reachAfter(reach, arms);
  return open.length > 0 ? undefined : jumps ? 'jump' : 'raise';
}

export function evaluateConditional(frame: Frame, node: Node): Value {
  const [first, test, second] = node.children;
  const condition = walkCondition(frame, test);
  const a = frame.within(reachOfArm(condition, true), () => frame.evaluate(first));
  const b = frame.within(reachOfArm(condition, false), () => frame.evaluate(second));
  if (condition.variable) checkJoin(frame, node, a, b);
  return condition.known === undefined ? join(a, b) : condition.known ? a : b;
}

/** The functions in which a compiled call's stacks begin, and the ways in which library code may have called them. */
import { ensure } from '../../run/cache';
import { isOperator } from '../../run/graph';
import type { PythonFile } from '../files/python-file';
import type { SetUp } from '../interpret/set-up';
import type { Context } from '../match/context';
import type { Op, Wire } from '../match/flow';
import type { FunctionDefinition } from '../python/ast';
import type { Entry } from './attempt';

const MOST_INSTANCES = 8;

/** A function that some stacks begin in, and the operators of those stacks. */
export interface Root {
  readonly definition: FunctionDefinition;
  readonly file: PythonFile;
  readonly ops: Op[];
}

/** With the most operators first. */
export function rootsOf({ flow, stacks }: Context): Root[] {
  const roots = new Map<FunctionDefinition, Root>();
  for (const op of flow.ops.filter(({ node, repeats }) => node.pass !== 'backward' && isOperator(node) && !repeats)) {
    const frame = op.node.stacks[0]?.findLast((candidate) => !candidate.library);
    const file = frame && stacks.sources.of(frame);
    const definition = frame && file?.functionAt(frame.line);
    if (!file || !definition) continue;
    const root = ensure(roots, definition, (): Root => ({ definition, file, ops: [] }));
    if (op.node.kind === 'kernel') root.ops.push(op);
  }
  return [...roots.values()].sort((a, b) => b.ops.length - a.ops.length);
}

/** Whether library code may have computed the arguments, so that they need not be the call's own inputs. */
function isCalledMidway({ flow, stacks }: Context, { ops }: Root): boolean {
  // A stack lists a container once, however many are nested. The layers before the function then show the outer one.
  const before = flow.ops.slice(0, ops[0]?.id).filter(({ node }) => node.stacks.flat().every(({ library }) => library));
  return [...before, ...ops].some(({ node }) => stacks.isMidway(node));
}

/** The values that reach the operators of a root from outside it, or that earlier functions hand on. */
function possibleArguments({ flow }: Context, { ops }: Root, taken: ReadonlySet<Op>): Wire[] {
  const inside = new Set(ops);
  const operands = ops.filter((op) => !taken.has(op)).flatMap((op) => op.operands);
  const passed = operands.filter(({ base }) => !base.op.fixed && (!inside.has(base.op) || taken.has(base.op)));
  const isHandedOn = ({ readers }: Wire): boolean =>
    readers.some((reader) => !taken.has(reader) && reader.node.pass === 'forward');
  for (const op of flow.ops)
    if (op.node.kind === 'input' || (taken.has(op) && op.outputs.some(isHandedOn))) passed.push(...op.outputs);
  return [...new Map([...new Set(passed)].map((wire) => [wire.base, wire])).values()];
}

/** A function of one argument is given it before its next operator runs. That tells its next call from later ones. */
function forNextCall({ definition, ops }: Root, taken: ReadonlySet<Op>, passed: Wire[]): Wire[] {
  const [only, other] = definition.parameters.filter(({ name }) => name !== 'self');
  if (only?.form !== 'plain' || other) return passed;
  const next = ops.slice(ops.findLastIndex((op) => taken.has(op)) + 1).find((op) => !op.fixed);
  return next ? passed.filter(({ base }) => base.op.id < next.id) : passed;
}

/** Likeliest first. */
export function* entriesOf(
  context: Context,
  root: Root,
  taken: ReadonlySet<Op>,
  setUpOf: (script: PythonFile) => SetUp,
): Generator<Entry> {
  const { definition, file } = root;
  const setUps = context.stacks.sources.scripts(file).map(setUpOf);
  for (const setUp of setUps) {
    for (const { chain, callable } of setUp.chains(definition, file).slice(0, MOST_INSTANCES))
      yield { setUp, callable, chain };
  }
  const passed = forNextCall(root, taken, possibleArguments(context, root, taken));
  for (const args of taken.size || isCalledMidway(context, root) ? [passed] : [undefined, passed]) {
    for (const setUp of setUps) {
      for (const callable of setUp.callables(definition, file).slice(0, MOST_INSTANCES))
        yield { setUp, callable, arguments: args };
    }
    yield { setUp: setUpOf(file), callable: setUpOf(file).generic(definition, file), arguments: args, guessed: true };
  }
}

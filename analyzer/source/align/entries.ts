/** The functions in which a compiled call's stacks begin, and the ways in which library code may have called them. */
import { ensure } from '../../common/collections';
import type { FunctionDefinition } from '../../python/ast';
import { type GraphNode, isOperator } from '../../run/graph';
import type { PythonFile } from '../files/python-file';
import type { Held } from '../interpret/model';
import type { SetUp } from '../interpret/set-up';
import type { Context } from '../match/context';
import { type Entry, pipelineInputs } from '../match/entry';
import type { Op, Wire } from '../match/flow';

const MOST_INSTANCES = 8;

/** A function that some stacks begin in, and the operators of those stacks. */
export interface Root {
  readonly definition: FunctionDefinition;
  readonly file: PythonFile;
  readonly ops: Op[];
}

function outermost({ stacks }: Context, node: GraphNode): Omit<Root, 'ops'> | undefined {
  const frame = node.stacks[0]?.findLast((candidate) => !candidate.library);
  const file = frame && stacks.sources.of(frame);
  const definition = frame && file?.functionAt(frame.line);
  return file && definition && { definition, file };
}

/** With the most operators first. */
export function rootsOf(context: Context): Root[] {
  const { flow } = context;
  const roots = new Map<FunctionDefinition, Root>();
  for (const op of flow.ops.filter(({ node, repeats }) => node.pass !== 'backward' && isOperator(node) && !repeats)) {
    const found = outermost(context, op.node);
    if (!found) continue;
    const root = ensure(roots, found.definition, (): Root => ({ ...found, ops: [] }));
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
function possibleArguments(context: Context, root: Root, taken: ReadonlySet<Op>): Held[] {
  const { stacks, dialect } = context;
  // A layer may reshape what it hands on, and an old graph does not show that.
  const isUnderLayer = ({ node }: Op): boolean =>
    stacks.isFromOldCompiler(node) &&
    stacks.outside(node).some((frame) => !dialect.isContainer(frame) && dialect.isLayer?.(frame));
  if (root.ops.some(isUnderLayer)) return [];
  const inside = new Set(root.ops);
  const operands = root.ops.filter((op) => !taken.has(op)).flatMap((op) => op.operands);
  const passed = operands.filter(({ base }) => !base.op.fixed && (!inside.has(base.op) || taken.has(base.op)));
  const isHandedOn = ({ readers }: Wire): boolean =>
    readers.some((reader) => !taken.has(reader) && reader.node.pass === 'forward');
  for (const op of context.flow.ops)
    if (op.node.kind === 'input' || (taken.has(op) && op.outputs.some(isHandedOn))) passed.push(...op.outputs);
  const byBase = new Map<Wire, Held>();
  const isOwn = ({ node }: Op): boolean => outermost(context, node)?.definition === root.definition;
  for (const wire of passed) ensure(byBase, wire.base, () => context.strategy.asPassed(context, wire, isOwn));
  return [...byBase.values()];
}

/** A function of one argument is given it before its next operator runs. That tells its next call from later ones. */
function forNextCall({ definition, ops }: Root, taken: ReadonlySet<Op>, passed: Held[]): Held[] {
  const [only, other] = definition.parameters.filter(({ name }) => name !== 'self');
  if (only?.form !== 'plain' || other) return passed;
  const next = ops.slice(ops.findLastIndex((op) => taken.has(op)) + 1).find((op) => !op.fixed);
  return next ? passed.filter(({ wire }) => wire.op.id < next.id) : passed;
}

/** Whether the script compiles the function itself, and its parameters name every input of the call. */
function isWholeCall({ flow }: Context, { definition, file }: Root, setUps: readonly SetUp[]): boolean {
  const isNamed = ({ variable }: GraphNode): boolean => definition.parameters.some(({ name }) => name === variable);
  return (
    setUps.some((setUp) => setUp.callables(definition, file).some(({ compiled }) => compiled)) &&
    flow.ops.every(({ node }) => node.kind !== 'input' || isNamed(node))
  );
}

/** Likeliest first. */
export function* entriesOf(
  context: Context,
  root: Root,
  taken: ReadonlySet<Op>,
  setUpOf: (script: PythonFile) => SetUp,
): Generator<Entry> {
  const { definition, file } = root;
  const isMidway = isCalledMidway(context, root);
  const setUps = context.stacks.sources.scripts(file).map(setUpOf);
  for (const setUp of setUps) {
    for (const { pipeline, callable } of setUp.pipelines(definition, file).slice(0, MOST_INSTANCES)) {
      // Once some function has been aligned, it may have been the pipeline's network.
      const isOpen = !pipeline.loss || (taken.size === 0 && isMidway);
      if (isOpen && pipelineInputs(context.flow, pipeline)) yield { setUp, callable, pipeline };
    }
  }
  const mayGetInputs = taken.size === 0 && !isMidway && context.strategy.showsInputs(context.flow);
  const choices: Entry['arguments'][] = mayGetInputs ? [undefined] : [];
  if (!mayGetInputs || !isWholeCall(context, root, setUps))
    choices.push(forNextCall(root, taken, possibleArguments(context, root, taken)));
  for (const args of choices) {
    for (const setUp of setUps) {
      for (const callable of setUp.callables(definition, file).slice(0, MOST_INSTANCES))
        yield { setUp, callable, arguments: args };
    }
    yield { setUp: setUpOf(file), callable: setUpOf(file).generic(definition, file), arguments: args, guessed: true };
  }
}

/** The user's functions that library code calls, which only the recorded stacks reveal. */
import type { FunctionDefinition } from '../../python/ast';
import type { RecordedStack } from '../../run/graph';
import type { PythonFile } from '../files/python-file';
import { callValue } from '../interpret/calls';
import type { Abstract, Discovery, Operation, Site, UserFunction } from '../interpret/model';
import type { SetUp } from '../interpret/set-up';
import { argumentLeaves, positional } from '../interpret/values';
import type { Context } from '../match/context';
import type { Op } from '../match/flow';

/** The function that the stacks of some ops enter from a site, if they agree on one. */
function entered({ stacks }: Context, site: Site, ops: readonly Op[]): [FunctionDefinition, PythonFile] | undefined {
  const found = new Map<FunctionDefinition, PythonFile>();
  for (const stack of ops.flatMap(({ node }) => node.stacks)) {
    const frames = stack.filter((frame) => !frame.library);
    const inner = frames[frames.findIndex((frame) => stacks.isAt(frame, site)) - 1];
    const file = inner && stacks.sources.of(inner);
    const definition = inner && file?.functionAt(inner.line);
    if (file && definition && definition !== site.frame.function?.definition) found.set(definition, file);
  }
  const [only, other] = found;
  return other ? undefined : only;
}

const asCallee = (callable: UserFunction, { dialect }: Context): Abstract =>
  callable.self?.kind === 'instance' && callable.definition.name === dialect.callMethod ? callable.self : callable;

/** What is called at a site, going by the readers of its arguments. Only stacks that are sure overrule `expected`. */
export function discoverCallee(
  context: Context,
  setUp: SetUp,
  site: Site,
  readers: readonly Op[],
  expected?: FunctionDefinition,
): Discovery | undefined {
  const { stacks, dialect } = context;
  const sure = readers.filter(({ node }) => stacks.isUnshared(node));
  const found = entered(context, site, expected || sure.length > 0 ? sure : readers);
  // A function of the framework, such as a Jacobian, may call the user's any number of times and return something else.
  const isTransformed = ({ node }: Op): boolean => {
    const frames = stacks.entered(node, site);
    const between = frames.slice(
      0,
      Math.max(
        0,
        frames.findIndex(({ library }) => !library),
      ),
    );
    return between.some(({ definition }) => definition && definition.name !== dialect.callMethod);
  };
  if (!found || found[0] === expected || readers.some(isTransformed)) return undefined;
  const isChained = (stack: RecordedStack): boolean => {
    const inner = stack[stack.findIndex((frame) => stacks.isAt(frame, site)) - 1];
    return inner !== undefined && dialect.isContainer(inner);
  };
  const inChain = readers.some(({ node }) => node.stacks.some(isChained));
  return { callee: () => asCallee(setUp.generic(...found), context), inChain };
}

/** Runs the function in which a library call made `op`, with `argument` for each parameter that needs one. */
export function callBack(context: Context, setUp: SetUp, operation: Operation, op: Op, argument: () => Abstract): void {
  const found = entered(context, operation.site, [op]);
  if (!found) return;
  const [definition] = found;
  const passed = argumentLeaves(operation).find((leaf) => leaf.kind === 'function' && leaf.definition === definition);
  const [only, other] = setUp.callables(...found);
  const callable = passed?.kind === 'function' ? passed : only && !other ? only : setUp.generic(...found);
  const given = definition.parameters
    .slice(callable.self ? 1 : 0)
    .filter(({ form, name }) => form === 'plain' && !context.dialect.impliedArguments?.includes(name));
  callValue(asCallee(callable, context), positional(...given.map(argument)), operation.site);
}

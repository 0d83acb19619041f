/** The tensors that the first of the user's functions is called with, going by the positions of the graph's inputs. */
import type { Arguments, Held, Traced, UserFunction } from '../../interpret/model';
import { positional } from '../../interpret/values';
import { beforeViews, type Entry, pipelineInputs, possibly } from '../entry';
import type { Flow, Op, Wire } from '../flow';
import type { DumpedCall } from '../search';
import { standing, traced } from '../traced';

const UNREAD = 'no operator shows which value of the graph this argument is';
const KERNELS_OF_A_LAYER = 2;

export function argumentsOf({ flow }: DumpedCall, entry: Entry): Arguments {
  if (!entry.pipeline) return positional(...entryArguments(flow, entry.callable, entry.arguments));
  const inputs = pipelineInputs(flow, entry.pipeline) ?? [];
  return positional(...inputs.map((wire) => traced({ options: [standing(wire, true)], reason: UNREAD })));
}

export function asPassed({ stacks }: DumpedCall, operand: Wire, isOwn: (op: Op) => boolean): Held {
  const wire = beforeViews(operand, (op) => !stacks.isMidway(op.node) || isOwn(op));
  // A layer that reshapes its argument also reshapes its result, and the compiler merges that with the function's reshape.
  let source: Wire | undefined = wire;
  for (let i = 0; i < KERNELS_OF_A_LAYER && source && source === source.base; i++) source = source.op.operands[0];
  const isHidden = wire === wire.base && source && source !== source.base;
  return { wire: wire.base, shape: isHidden ? undefined : wire.shape };
}

function entryArguments(flow: Flow, callable: UserFunction, passed: readonly Held[] | undefined): Traced[] {
  const inputs = new Map<string, Wire>();
  for (const {
    node,
    outputs: [wire],
  } of flow.ops)
    if (node.kind === 'input' && wire && !inputs.has(node.name)) inputs.set(node.name, wire);
  const wires = [...inputs.values()];
  const parameters = callable.definition.parameters.slice(callable.self ? 1 : 0);
  const plain = parameters.filter(({ form }) => form === 'plain');
  const rest = parameters.find(({ form }) => form === 'rest');
  // The items of `*batch` are named `batch0`, `batch1` and so on.
  const positionOf = ({ op: { node } }: Wire): number | undefined => {
    const [, name, index] = /^(.*?)_?(\d+)$/.exec(node.name) ?? [];
    return rest && name === rest.name ? plain.length + Number(index) : node.position;
  };
  const count = Math.max(0, ...wires.map((wire) => (positionOf(wire) ?? -1) + 1));
  const values = Array.from({ length: Math.max(plain.length, rest ? count : 0) }, (_, position) => {
    const parameter = plain[position];
    const byName = wires.find(({ op }) => parameter && op.node.variable === parameter.name);
    const own = passed ? undefined : (byName ?? wires.find((wire) => positionOf(wire) === position));
    if (own) return traced({ options: [standing(own, true)], reason: UNREAD });
    const isUnnamed = (wire: Wire): boolean =>
      positionOf(wire) === undefined && !plain.some(({ name }) => name === wire.op.node.variable);
    const options = passed?.map(possibly) ?? wires.filter(isUnnamed).map((wire) => standing(wire, false));
    if (options.length === 0 && parameter?.fallback && position >= count && count > 0) return undefined;
    return traced({
      options,
      open: options.length || passed ? 'lost' : 'constant',
      mayBeConstant: !passed,
      reason: UNREAD,
    });
  });
  // What the library did not pass has its default.
  return values
    .slice(0, values.includes(undefined) ? values.indexOf(undefined) : undefined)
    .filter((value) => value !== undefined);
}

/** The tensors that the first of the user's functions is called with. */
import type { Flow, Wire } from '../match/flow';
import { type Held, type Option, standing, traced, type Traced } from '../match/traced';
import {
  type Abstract,
  type Arguments,
  leaves,
  positional,
  sequence,
  unknown,
  type UserFunction,
} from '../interpret/values';
import type { Pipeline } from '../interpret/frame';
import type { Context } from '../match/context';
import type { Parameter } from '../../python/ast';
import type { Entry } from './attempt';

const UNREAD = 'no operator shows which value of the graph this argument is';

export function argumentsOf(context: Context, entry: Entry): Arguments {
  const { flow, dialect } = context;
  if (dialect.isVerbatim) return namedArguments(context, entry);
  if (!entry.pipeline) return positional(...entryArguments(flow, entry.callable, entry.arguments));
  const inputs = pipelineInputs(flow, entry.pipeline) ?? [];
  return positional(...inputs.map((wire) => traced({ options: [standing(wire, true)], reason: UNREAD })));
}

/** The data, and the label if there is a loss. Absent unless the call has them. */
export function pipelineInputs({ ops }: Flow, { loss }: Pipeline): Wire[] | undefined {
  const inputs = ops.filter(({ node }) => node.kind === 'input');
  const isSole = !loss && inputs.every(({ node }) => node.name === inputs[0]?.node.name);
  const wires = (loss ? [0, 1] : [0]).map(
    (position) => inputs.find(({ node }) => (node.position ?? (isSole ? 0 : undefined)) === position)?.outputs[0],
  );
  return wires.every((wire) => wire !== undefined) ? wires : undefined;
}

const possibly = (held: Held): Option => ({ ...standing(held.wire, false), held });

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

/** In a verbatim graph an input has its parameter's name, numbered if the argument holds several tensors. */
function namedArguments({ flow, dialect }: Context, { setUp, callable, arguments: passed }: Entry): Arguments {
  const { definition } = callable;
  const parameters = definition.parameters.slice(callable.self ? 1 : 0).filter(({ form }) => form !== 'keywords');
  const names = parameters.map(({ name }) => name.toLowerCase());
  const wires = flow.ops.flatMap(({ node, outputs }) => (node.variable && !node.mayHold ? outputs : []));
  const ownerOf = ({ op: { node } }: Wire): number => {
    const name = node.variable?.toLowerCase() ?? '';
    return names.indexOf(names.includes(name) ? name : name.replace(/_\d+$/, ''));
  };
  const reason = 'no operator shows which input of the graph it is';
  const valueOf = ({ name, form }: Parameter, position: number): Abstract => {
    const own = passed ? [] : wires.filter((wire) => ownerOf(wire) === position);
    const tensors = own.map((wire) => traced({ options: [standing(wire, true)], reason }));
    const [only, more] = tensors;
    // The numbers do not give the structure, and a dictionary's follow its sorted keys.
    if (form === 'rest' || more) return { ...sequence('tuple', tensors, true), isFlattened: true };
    const object = only ?? setUp.objectPassed(definition, name, position);
    const others =
      passed ??
      wires
        .filter((wire) => ownerOf(wire) < 0 && wire.op.node.kind === 'input')
        .map((wire) => ({ wire, shape: wire.shape }));
    if (object || others.length === 0 || dialect.impliedArguments?.includes(name)) return object ?? unknown();
    const parts = (): Option[] => others.map(possibly);
    return traced({ options: parts(), parts, open: 'lost', mayBeConstant: true, reason });
  };
  const given = parameters.map((parameter, position) => ({ ...parameter, value: valueOf(parameter, position) }));
  return {
    args: given.flatMap(({ form, value }) => (form === 'plain' ? [value] : [])),
    keywords: new Map(given.flatMap(({ form, name, value }) => (form === 'keyword' ? [[name, value]] : []))),
    rest: given.find(({ form, value }) => form === 'rest' && leaves(value).length > 0)?.value,
  };
}

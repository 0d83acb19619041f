/** The tensors that the first of the user's functions is called with, going by the names of the graph's inputs. */
import type { Parameter } from '../../../python/ast';
import type { Abstract, Arguments, Option } from '../../interpret/model';
import { leaves, sequence, unknown } from '../../interpret/values';
import { type Entry, possibly } from '../entry';
import type { Wire } from '../flow';
import type { DumpedCall } from '../search';
import { standing, traced } from '../traced';

/** An input has its parameter's name, numbered if the argument holds several tensors. */
export function argumentsOf({ flow, dialect }: DumpedCall, { setUp, callable, arguments: passed }: Entry): Arguments {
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

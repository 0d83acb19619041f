/**
 * The inputs for a dictionary, or for keyword arguments, are made in the order in which they were written. Their tensors
 * are passed in the order of the sorted keys. So the dump can file one key's tensor under another's input.
 */
import { groupBy } from '../../run/cache';
import type { Flow, Op } from '../match/flow';
import type { Binding } from '../match/solve';
import type { Traced } from '../match/traced';
import type { FunctionDefinition } from '../python/ast';

const REORDERED = 'it was passed by keyword or with a dictionary, and the dump does not say which tensor has which key';

const inputsOf = (flow: Flow): Op[] => flow.ops.filter(({ node }) => node.kind === 'input');
const mayBeSwapped = ({ node }: Op): boolean => !node.isNamedInDump;
const argumentOf = ({ node }: Op): string => node.name.replace(/(_\d+)+$/, '');

/** The inputs of each argument that holds several tensors, and perhaps a dictionary. */
export function dictionaryInputs(flow: Flow, inDictionaries: ReadonlySet<Traced>): Op[] {
  const mayHold = (ops: readonly Op[]): boolean =>
    [...inDictionaries].some(
      ({ options }) => options.length === 0 || options.some(({ held }) => ops.includes(held.wire.op)),
    );
  return [...groupBy(inputsOf(flow), argumentOf).values()]
    .filter((ops) => ops.length > 1 && mayHold(ops))
    .flat()
    .filter(mayBeSwapped);
}

/** The inputs of the arguments that only a keyword can give, unless they happen to be sorted. */
export function keywordInputs(flow: Flow, { parameters }: FunctionDefinition): Op[] {
  const positional = parameters
    .filter(({ form }) => form === 'plain' || form === 'rest')
    .map(({ name }) => name.toLowerCase());
  if (positional.length === parameters.length) return [];
  const ops = inputsOf(flow).filter(
    (op) => ![op.node.name, argumentOf(op)].some((name) => positional.includes(name.toLowerCase())),
  );
  const names = ops.map(({ node }) => node.name);
  return String(names) === String(names.toSorted()) ? [] : ops.filter(mayBeSwapped);
}

export function declineInputs(ops: readonly Op[], bindings: Map<Traced, Binding>): void {
  for (const [value, binding] of bindings) {
    if (binding.held && ops.includes(binding.held.wire.op))
      bindings.set(value, { reason: REORDERED, ops: binding.ops });
  }
}

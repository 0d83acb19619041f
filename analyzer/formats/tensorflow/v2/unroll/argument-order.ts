/**
 * Which of a call's tensors each placeholder stands for. Placeholders are made in the order in which the arguments were
 * written, but keyword-only arguments and the tensors of a dictionary are passed in the order of their sorted keys.
 */
import { groupBy } from '../../../../common/collections';
import type { GraphDefinition, OpDefinition } from '../files/definitions';
import { isCapture } from './unroll';

const CONTAINERS_FILE = /[\\/]trace_type[\\/]default_types\.py$/;
/** The lines of that file that make the placeholders of tuples, lists and records. Any other may be a dictionary's. */
const ORDERED_LINES = new Set([250, 251, 346, 458, 459, 600, 601]);

const containersOf = (op: OpDefinition) => op.frames().filter(({ file }) => CONTAINERS_FILE.test(file));
const isInDictionary = (op: OpDefinition): boolean => containersOf(op).some(({ line }) => !ORDERED_LINES.has(line));
const argumentOf = (op: OpDefinition): string => (containersOf(op).length ? op.name.replace(/_\d+$/, '') : op.name);

/** How many of the placeholders a function with this parameter list takes by position. */
function positionalCount(parameters: string, given: readonly OpDefinition[]): number {
  const [positional] = /^[^*]*(\*\w+)?/.exec(parameters.toLowerCase()) ?? [''];
  const names = new Set(positional.match(/(?<=^\s*|[,*]\s*)\w+/g));
  const first = given.findIndex(({ name }) => !names.has(name) && !names.has(name.replace(/(_\d+)+$/, '')));
  return parameters.includes('*') && first >= 0 ? first : given.length;
}

/** For each placeholder, the positions that its tensor may have. `signatures` are those of the functions of this name. */
export function argumentOrder(graph: GraphDefinition, signatures: readonly string[]): number[][] {
  const placeholders = [...graph.ops.values()].filter(({ type }) => type === 'Placeholder');
  const given = placeholders.filter((op) => !isCapture(op));
  const counts = signatures.length ? signatures.map((text) => positionalCount(text, given)) : [...given.keys()];
  const byKeyword = (a: OpDefinition, b: OpDefinition): number =>
    Number(argumentOf(a) > argumentOf(b)) - Number(argumentOf(a) < argumentOf(b));
  const orders = counts.map((count) => [...given.slice(0, count), ...given.slice(count).sort(byKeyword)]);
  const dictionaries = groupBy(given.filter(isInDictionary), argumentOf);
  return placeholders.map((op, position) => {
    if (isCapture(op)) return [position];
    const rivals = (isInDictionary(op) && dictionaries.get(argumentOf(op))) || [op];
    return [...new Set(orders.flatMap((order) => rivals.map((rival) => order.indexOf(rival))))];
  });
}

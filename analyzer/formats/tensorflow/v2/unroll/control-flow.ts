/** Lays out the branch that a call took, and each turn that a loop made. */
import type { PlainPort } from '../../../common/plain-node';
import { type GraphDefinition, isMadeBy, type OpDefinition } from '../files/definitions';
import type { Draft } from './draft';
import type { Held } from './held';
import type { PendingTraces } from './pending-traces';

/** The value that a placeholder stands for, given its position among those of its graph. */
export type Binder = (placeholder: OpDefinition, position: number) => Held | undefined;

/** One run of a graph, as the loops and branches inside it see it. */
export interface Surroundings {
  readonly draft: Draft;
  readonly pending: PendingTraces;
  /** The first trace of the graph's next run. Later traces are not this run's. */
  readonly limit: number;
  /** The number in a port, if the dump has it. */
  numberIn(held: Held | undefined): number | undefined;
  valueOf(input: string): Held;
  layOut(part: GraphDefinition, bind: Binder, turn?: number): readonly Held[];
}

const opName = (input: string): string => input.replace(/:\d+$/, '');

/** The one name of which a captured tensor's placeholder has the longest as its last parts. */
export function capturedFrom(placeholder: string, names: readonly string[]): string | undefined {
  for (const name of [placeholder, placeholder.replace(/_\d+$/, '')]) {
    const fitting = [...new Set(names)].filter((input) => name.endsWith(`/${opName(input)}`));
    const [best, rival] = fitting.sort((a, b) => opName(b).length - opName(a).length);
    if (best) return rival && opName(rival) === opName(best) ? undefined : best;
  }
  return undefined;
}

export function layOutBranch(op: OpDefinition, around: Surroundings): readonly Held[] {
  const [selector = '', ...given] = op.inputs;
  const { parts } = op;
  const value = around.numberIn(around.valueOf(selector));
  const starts = parts.map((part) => around.pending.nextRun(part) ?? Infinity);
  const earliest = Math.min(...starts);
  const byValue = op.type.endsWith('If') ? Number(value !== 0) : value! in parts ? value! : parts.length - 1;
  const byTime = earliest < around.limit ? starts.indexOf(earliest) : -1;
  const taken = value === undefined ? byTime : byValue;
  const branch = parts[taken];
  around.draft.signature.push(`b${taken}`);
  if (!branch) return [];
  // The inputs are those of the branch that was traced first, in its order, and then what only the others use.
  const isFirst = taken === (op.type.endsWith('If') ? 1 : 0);
  return around.layOut(branch, ({ name }, position) => {
    const own = isFirst ? given.slice(position, position + 1) : [];
    const input = capturedFrom(name, own) ?? capturedFrom(name, given);
    return input === undefined ? undefined : around.valueOf(input);
  });
}

/** The place of the item among the values that a converted `for` loop carries, after a counter and its limit. */
const ITEM = 2;

/** AutoGraph counts through a range instead of reading it. The item gets a node, as it has a variable in Python. */
function rangeOf(op: OpDefinition, around: Surroundings): PlainPort | undefined {
  if (!isMadeBy(op, '_tf_range_for_stmt')) return undefined;
  const ops = [...op.graph.ops.values()];
  const range = ops.findLast(({ id, type, inputs }) => id < op.id && type === 'Range' && inputs[0] === op.inputs[ITEM]);
  const held = range && around.valueOf(`${range.name}:0`);
  return held && 'node' in held ? held : undefined;
}

export function layOutLoop(op: OpDefinition, around: Surroundings): readonly Held[] {
  const { draft, pending, limit } = around;
  const [condition, body] = op.parts;
  if (!condition || !body) return [];
  const range = rangeOf(op, around);
  const state = op.inputs.map((input) => around.valueOf(input));
  const runsAgain = (part: GraphDefinition): boolean => (pending.nextRun(part) ?? Infinity) < limit;
  for (let turn = 0; ; turn++) {
    const tested = runsAgain(condition) ? around.layOut(condition, (_, position) => state[position], turn) : [];
    const holds = around.numberIn(tested[0]);
    const next = pending.nextRun(body);
    // A loop whose end is not in the dump has no known results.
    if (holds === 0 || (holds === undefined ? !runsAgain(body) : next === undefined)) {
      return holds || (holds === undefined && turn === 0) ? [] : state;
    }
    const given = [...state];
    if (range) {
      const item = draft.add('kernel', `${op.name}/item${turn ? `#${turn}` : ''}`, 'RangeItem', [range]);
      draft.describe(item, op, 1);
      item.attributes = { index: turn };
      given[ITEM] = { node: item, slot: 0 };
    }
    const results = around.layOut(body, (_, position) => given[position], turn);
    state.splice(0, results.length, ...results);
    if (pending.nextRun(body) === next) return [];
  }
}

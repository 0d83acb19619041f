/** Pairs the values that the same statements made in two runs, whose source may differ by small edits. */
import { diffArrays } from 'diff';
import type { CompiledCall } from '../../run/run';
import { type Origin, originOf, type Program, type Visit } from '../../source';
import type { Value } from '../../tensor/value';
import { codeAt } from './locator';

/** Two calls that differ in more statements than this have little in common. */
const MOST_EDITS = 2000;

export interface StatementPair {
  readonly name: string;
  readonly values: readonly [Value, Value];
  readonly origins: readonly [Origin, Origin];
  /** The statement is the same in both. */
  readonly isExact: boolean;
}

interface Statement {
  readonly function: string;
  readonly text: string;
  /** The graph values that it gave a name or returned. */
  readonly made: ReadonlyMap<string, Value>;
}

function madeBy(visit: Visit): Map<string, Value> {
  const made = new Map<string, Value>();
  const add = (name: string, value: Value | undefined, before?: Value): void => {
    if (value?.kind === 'sequence') {
      value.items.forEach((item, i) =>
        add(`${name}[${i}]`, item, before?.kind === 'sequence' ? before.items[i] : undefined),
      );
    }
    const [now, was] = [value && originOf(value), before && originOf(before)];
    if (now && (now.port.node !== was?.port.node || now.port.slot !== was.port.slot || now.run !== was.run))
      made.set(name, value!);
  };
  for (const name of visit.after.names()) add(name, visit.after.lookup(name), visit.before.lookup(name));
  add('return', visit.returned());
  return made;
}

function statementsOf(program: Program, call: CompiledCall): Statement[] {
  return program.moments(call.step).flatMap(({ pass, visit, run, launches }) => {
    if (pass !== 'forward' || !visit || run.call !== call || launches.length === 0) return [];
    const { file, line, endLine } = visit.location;
    const text = codeAt(program, file, line, endLine).replace(/#.*/g, '').replace(/\s+/g, '');
    return { function: visit.functionName, text, made: madeBy(visit) };
  });
}

/** The items that line up, and between them the stretches that do not. */
function lineUp<T>(
  a: readonly T[],
  b: readonly T[],
  keyOf: (item: T) => string,
): { pairs: [T, T][]; gaps: [T[], T[]][] } {
  const [pairs, gaps]: [[T, T][], [T[], T[]][]] = [[], [[[], []]]];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of diffArrays(a.map(keyOf), b.map(keyOf), { maxEditLength: MOST_EDITS }) ?? []) {
    const [left, right] = [added ? [] : a.slice(i, (i += count)), removed ? [] : b.slice(j, (j += count))];
    const gap = gaps.at(-1)!;
    if (added || removed) gap.splice(0, 2, gap[0].concat(left), gap[1].concat(right));
    else {
      left.forEach((item, k) => pairs.push([item, right[k]!]));
      gaps.push([[], []]);
    }
  }
  return { pairs, gaps };
}

export function pairStatements(
  programs: readonly [Program, Program],
  calls: readonly [CompiledCall, CompiledCall],
): StatementPair[] {
  const [own, other] = [statementsOf(programs[0], calls[0]), statementsOf(programs[1], calls[1])];
  const same = lineUp(own, other, (statement) => `${statement.function} ${statement.text}`);
  // An edited statement still makes the same names in the same function.
  const edited = same.gaps.flatMap(([left, right]) =>
    left.length === right.length
      ? lineUp(left, right, (statement) => [statement.function, ...statement.made.keys()].join()).pairs
      : [],
  );
  return [...same.pairs, ...edited].flatMap(([a, b]) =>
    [...a.made].flatMap(([name, value]): StatementPair[] => {
      const partner = b.made.get(name);
      if (!partner) return [];
      return [
        { name, values: [value, partner], origins: [originOf(value)!, originOf(partner)!], isExact: a.text === b.text },
      ];
    }),
  );
}

/** The values that a passage reads and leaves, side by side. */
import type { GraphNode } from '../../../run/graph';
import { portValue } from '../../../source';
import type { Scope, Value } from '../../../tensor/value';
import { both, type Both, type Side } from '../sides';
import { type Passage, returnedBy } from './passages';
import type { Statement } from './statements';

export interface Variable {
  readonly name: string;
  readonly values: Both<Value | undefined>;
}

function partOf(value: Value | undefined, key: string): Value | undefined {
  if (value?.kind === 'sequence') return value.items[value.fields?.includes(key) ? value.fields.indexOf(key) : +key];
  return value?.kind === 'object' ? value.member(key) : undefined;
}

export const valueAt = (scope: Scope, [name = '', ...keys]: readonly string[]): Value | undefined =>
  keys.reduce(partOf, scope.lookup(name));

const keysOf = (value: Value | undefined): readonly string[] | undefined => {
  if (value?.kind === 'sequence') return value.items.map((_, i) => `${i}`);
  return value?.kind === 'object' && value.label === 'dict' ? value.names() : undefined;
};

/** Lists and dictionaries are taken apart, unless they differ in length. */
export function leavesOf(variable: Variable): Variable[] {
  const { name, values } = variable;
  const [own, other] = values.map(keysOf);
  if (!(own ?? other) || (own && other && own.length !== other.length)) return [variable];
  return (own ?? other)!.flatMap((key) =>
    leavesOf({
      name: `${name}[${/^\d+$/.test(key) ? key : `'${key}'`}]`,
      values: both((side) => partOf(values[side], key)),
    }),
  );
}

const namesIn = (statements: readonly Statement[]): string[] =>
  statements.flatMap((statement) => statement.reads().map((chain) => chain.split('.')[0]!));

export const writes = ({ statements }: Passage, name: string): boolean =>
  statements.flat().some((statement) => statement.writes().includes(name));

/** Each chain is followed as far as it names data: `x.shape` gives `x`, and `self.fc` that layer. */
export function inputsOf({ statements, before }: Passage): Variable[] {
  const found = new Map<string, Variable>();
  for (const chain of statements.flat().flatMap((statement) => statement.reads())) {
    const path = chain.split('.');
    const lookUp = () => both((side) => valueAt(before[side], path));
    while (path.length > 0 && !lookUp().some(Boolean)) path.pop();
    const name = path.join('.');
    if (name && name !== 'self') found.set(name, { name, values: lookUp() });
  }
  return [...found.values()];
}

/** An edit may give a variable another meaning, unless an unchanged line goes on to read it. */
function isKeptInMeaning({ within, index }: Passage, name: string): boolean {
  for (const later of within.passages.slice(index + 1)) {
    if (!later.isEdited && namesIn(later.statements[0]).includes(name)) return true;
    if (writes(later, name)) return false;
  }
  return false;
}

/** What the last layer of a chain gave, up to the end of a passage. It has no name in the source. */
function layerResult({ within, index }: Passage, side: Side): Value | undefined {
  const { launches = [] } =
    within.passages.findLast((one, i) => i <= index && one.statements[side].length)?.statements[side].at(-1) ?? {};
  const isOutside = (reader: GraphNode): boolean =>
    reader.pass === 'forward' && !launches.some(({ node }) => node === reader);
  const [last, more] = launches.filter(({ node }) => !node.overwrites.length && node.consumers.some(isOutside));
  return last && !more ? portValue(last.run, { node: last.node, slot: 0 }) : undefined;
}

export function outputsOf(passage: Passage): Variable[] {
  const { statements, after, within, isEdited } = passage;
  const names = [...new Set(statements.flat().flatMap((statement) => statement.writes()))];
  const variables = names
    .filter((name) => !isEdited || isKeptInMeaning(passage, name))
    .map((name): Variable => ({ name, values: both((side) => after[side].lookup(name)) }));
  if (names.length === 0 && passage.at[0].visit.isDeclaration)
    variables.push({ name: "the layer's result", values: both((side) => layerResult(passage, side)) });
  if (passage === within.passages.at(-1)) variables.push({ name: 'return', values: returnedBy(within) });
  return variables.flatMap(leavesOf);
}

/** Lays one dataset pipeline over another, stage by stage. */
import type { Stage } from '../../protocol/pages/runs';
import type { DatasetGraph, DatasetOperation } from '../formats/summary/model';
import { flatten, valueText } from './lineage-table';

type Settings = [name: string, text: string][];

function settingsOf({ parameters, operations, sampler }: DatasetGraph): Settings {
  const own = ({ name, parameters }: DatasetOperation, i: number) => {
    const earlier = operations.slice(0, i).filter((other) => other.name === name).length;
    return flatten(parameters, `${name}${earlier > 0 ? ` ${earlier + 1}` : ''}.`);
  };
  return [
    ...(operations.length > 0 ? flatten({ operations: operations.map(({ name }) => name).join(', ') }) : []),
    ...operations.flatMap(own),
    ...(sampler ? [...flatten({ sampler: sampler.name }), ...flatten(sampler.parameters, 'sampler.')] : []),
    ...flatten(parameters),
  ].map(([name, value]) => [name, valueText(value)]);
}

/** The stage and its sources, as far as each has only one. */
function chainOf(last: DatasetGraph | undefined): DatasetGraph[] {
  const chain = last ? [last] : [];
  for (const { children } of chain) if (children.length === 1) chain.push(children[0]!);
  return chain;
}

type Pair = [DatasetGraph | undefined, DatasetGraph | undefined];

/** Pairs as many stages of one type as their order allows, preferring those with the same transforms. */
function align(a: readonly DatasetGraph[], b: readonly DatasetGraph[]): Pair[] {
  const transforms = ({ operations }: DatasetGraph) => operations.map(({ name }) => name).join();
  const likeness = (x: DatasetGraph, y: DatasetGraph) =>
    x.type !== y.type ? -Infinity : transforms(x) === transforms(y) ? 3 : 2;
  const best = Array.from({ length: a.length + 1 }, () => new Array<number>(b.length + 1).fill(0));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      best[i]![j] = Math.max(best[i + 1]![j]!, best[i]![j + 1]!, best[i + 1]![j + 1]! + likeness(a[i]!, b[j]!));
    }
  }
  const pairs: Pair[] = [];
  for (let [i, j] = [0, 0]; i < a.length || j < b.length;) {
    const [x, y, score] = [a[i], b[j], best[i]![j]];
    if (x && y && score === best[i + 1]![j + 1]! + likeness(x, y)) pairs.push([a[i++], b[j++]]);
    else if (x && score === best[i + 1]![j]) pairs.push([a[i++], undefined]);
    else pairs.push([undefined, b[j++]]);
  }
  return pairs;
}

function stageOf([first, second]: Pair, sources: Stage[]): Stage {
  const [a, b] = [new Map(first && settingsOf(first)), new Map(second && settingsOf(second))];
  const names = new Set([...a.keys(), ...b.keys()]);
  const settings = [...names].map((name) => ({ name, first: a.get(name), second: b.get(name) }));
  const isAlike = settings.every((setting) => setting.first === setting.second);
  const status = !second ? 'first' : !first ? 'second' : isAlike ? 'same' : 'changed';
  return { type: (first ?? second)!.type, status, settings, sources };
}

/** The last stage of the two together. At least one must be given. */
export function comparePipelines(first: DatasetGraph | undefined, second: DatasetGraph | undefined): Stage {
  const [a, b] = [chainOf(first), chainOf(second)];
  const [left, right] = [a.at(-1)?.children ?? [], b.at(-1)?.children ?? []];
  const branches = Array.from({ length: Math.max(left.length, right.length) }, (_, i) =>
    comparePipelines(left[i], right[i]),
  );
  return align(a, b).reduceRight((sources, pair) => [stageOf(pair, sources)], branches)[0]!;
}

/** Finds, for each value of a port, the values of the reference that equal it, whatever their names and layouts. */
import { groupBy } from '../../common/collections';
import { type GraphNode, isOperator, type Pass, type Port } from '../../run/graph';
import type { GraphRun, Launch, Step } from '../../run/run';
import type { FullStatistics } from '../../tensor/statistics';
import type { Reading } from '../../tensor/types';
import { arranged, layoutsBetween } from './layouts';
import { type Distance, magnitudeOf, type Measurer } from './measure';
import { runsOf } from './units';

/** A value that is further than this from every value of the reference has no twin. */
export const FARTHEST = 1e-2;
/** How many values with like statistics are compared element by element. */
const MOST_CANDIDATES = 6;

export interface Held extends Launch, Port {
  readonly reading: Reading;
}

export interface Twin extends Distance {
  /** The nearest, as the port's value lies. */
  readonly reading: Reading;
  /** It and the others that are as near, in the order they ran. */
  readonly values: readonly Held[];
}

const holdsValue = (node: GraphNode): boolean => isOperator(node) || node.kind === 'input' || node.kind === 'carried';

export const valuesOf = (run: GraphRun, node: GraphNode): Held[] =>
  holdsValue(node) ? node.outputs.map((_, slot) => ({ run, node, slot, reading: run.output({ node, slot }) })) : [];

function gapBetween(a: FullStatistics, b: FullStatistics): number {
  const gaps = [a.min - b.min, a.max - b.max, a.mean - b.mean, (a.l2Norm - b.l2Norm) / Math.sqrt(b.count)];
  const gap = Math.max(...gaps.map((one) => Math.abs(one) || 0));
  return a.nanCount !== b.nanCount ? Infinity : gap && gap / magnitudeOf(b);
}

export class Twins {
  private constructor(
    private readonly byCount: ReadonlyMap<number | undefined, { value: Held; statistics?: FullStatistics }[]>,
    private readonly measurer: Measurer,
  ) {}

  static async among(reference: Step, pass: Pass, measurer: Measurer): Promise<Twins> {
    const values = runsOf(reference).flatMap((run) => run.graph.nodes.flatMap((node) => (node.pass === pass ? valuesOf(run, node) : [])));
    const statistics = await measurer.statistics(values.map(({ reading }) => reading));
    const measured = values.map((value, i) => ({ value, statistics: statistics[i] }));
    return new Twins(groupBy(measured, (one) => one.statistics?.count), measurer);
  }

  async of(reading: Reading): Promise<Twin | undefined> {
    const [own] = await this.measurer.statistics([reading]);
    if (!own || reading.kind === 'missing') return undefined;
    const alike = (this.byCount.get(own.count) ?? []).map((one) => ({ ...one, gap: gapBetween(own, one.statistics!) }));
    const candidates = alike.filter(({ gap }) => gap <= FARTHEST).sort((a, b) => a.gap - b.gap);
    const found = [];
    for (const { value, statistics } of candidates.slice(0, MOST_CANDIDATES)) {
      for (const layout of value.reading.kind === 'missing' ? [] : layoutsBetween(value.reading.shape, reading.shape)) {
        const theirs = arranged(value.reading, layout, reading.shape);
        const distance = theirs.kind === 'missing' ? undefined : await this.measurer.distance(reading, theirs, magnitudeOf(statistics));
        if (!distance || !(distance.error <= FARTHEST)) continue;
        found.push({ ...distance, reading: theirs, value });
        break;
      }
    }
    const [nearest] = found.toSorted((a, b) => a.error - b.error);
    const values = found.filter(({ error }) => error <= 1.01 * nearest!.error).map(({ value }) => value);
    return nearest && { ...nearest, values: values.sort((a, b) => a.node.index - b.node.index) };
  }
}

/** Splits the files that one graph left in one step into the graph's runs. A loop body runs once for each turn. */
import { ensure, groupBy } from '../../../common/collections';
import type { ProblemLog } from '../../common/problem-log';
import { countWhile } from '../../../common/search';
import { fileOf, seriesOf, type Entry } from './entry';

/** The files written under one operator name in one run, by slot. */
export interface Writer {
  readonly name: string;
  readonly input: (Entry | undefined)[];
  readonly output: (Entry | undefined)[];
  /** The time of the first file. */
  time: number;
}

export class Turn {
  readonly writers = new Map<string, Writer>();
  start = Infinity;
  end = -Infinity;

  add(entry: Entry): void {
    const { name, time } = entry;
    const writer = ensure(this.writers, name, (): Writer => ({ name, input: [], output: [], time }));
    writer[entry.side][entry.slot] = entry;
    writer.time = Math.min(writer.time, time);
    this.start = Math.min(this.start, time);
    this.end = Math.max(this.end, time);
  }
}

const byTime = (a: Entry, b: Entry) => a.time - b.time;

/** An operator writes its inputs and then its outputs, each in slot order. */
const writtenBefore = (a: Entry, b: Entry) => (a.side === b.side ? a.slot < b.slot : a.side === 'input');

/** The turn of a file whose tensor was not written in every turn, unless the times leave it open. */
function turnByTime(entry: Entry, turns: readonly Turn[], foreignTimes: readonly number[]): Turn | undefined {
  const started = countWhile(turns, (turn) => turn.start <= entry.time);
  const [previous, next] = [turns[started - 1], turns[started]];
  if (!previous || !next || entry.time <= previous.end) return previous ?? next;
  const foreignBefore = (time: number) => countWhile(foreignTimes, (foreign) => foreign < time);
  const followsPrevious = foreignBefore(previous.end) === foreignBefore(entry.time);
  const precedesNext = foreignBefore(entry.time) === foreignBefore(next.start);
  if (followsPrevious === precedesNext) return undefined;
  return followsPrevious ? previous : next;
}

/** `foreignTimes` gives the sorted times of the step's other files, which lie between this graph's turns. */
export function splitTurns(entries: readonly Entry[], foreignTimes: () => readonly number[], log: ProblemLog): Turn[] {
  const single = new Turn();
  const repeats = entries.some((entry) => {
    const taken = single.writers.get(entry.name)?.[entry.side][entry.slot] !== undefined;
    single.add(entry);
    return taken;
  });
  if (!repeats) return [single];

  const series = [...groupBy(entries.toSorted(byTime), seriesOf).values()];
  const count = series.reduce((longest, files) => Math.max(longest, files.length), 0);
  const turns = Array.from({ length: count }, () => new Turn());
  const complete = new Map<string, Entry[]>();
  for (const files of series.filter((files) => files.length === count)) {
    files.forEach((entry, i) => turns[i]?.add(entry));
    complete.set(files[0]?.name ?? '', files);
  }
  // Counting would shift every file after a lost one into the wrong turn, so incomplete series are placed by time.
  const strays = series.filter((files) => files.length < count).flat();
  const foreign = strays.length > 0 ? foreignTimes() : [];
  const placed = strays.map((entry) => {
    const siblings = complete.get(entry.name);
    if (!siblings?.[0]) return turnByTime(entry, turns, foreign);
    if (writtenBefore(entry, siblings[0])) return turns[countWhile(siblings, ({ time }) => time < entry.time)];
    return turns[countWhile(siblings, ({ time }) => time <= entry.time) - 1];
  });
  strays.forEach((entry, i) => {
    const turn = placed[i];
    if (turn && !turn.writers.get(entry.name)?.[entry.side][entry.slot]) turn.add(entry);
    else log.report(fileOf(entry), 'files around it are lost, so the turn of the loop that wrote it cannot be told');
  });
  return turns;
}

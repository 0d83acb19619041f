/** What benchmarks share: how they report, and how they time things on a machine that may be busy. */

export type Outcome = {
  name: string;
  value: number;
  unit: string;
  /** The measurements behind the value. */
  detail: string;
} & ({ atMost: number } | { atLeast: number });

export interface Benchmark {
  description: string;
  run(): Promise<Outcome[]>;
}

/** Does one round of work, and returns the milliseconds that count. */
export type Trial = () => Promise<number>;

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** The ratio of two median times. The sides take turns, so that other load falls on both, and a first round is dropped. */
export async function ratio(name: string, atMost: number, rounds: number, ours: Trial, peer: Trial): Promise<Outcome> {
  const times: [number, number][] = [];
  for (let round = 0; round <= rounds; round++) times.push([await ours(), await peer()]);
  const [a, b] = [0, 1].map((side) => median(times.slice(1).map((pair) => pair[side]!))) as [number, number];
  return { name, value: a / b, unit: 'x', atMost, detail: `${a.toFixed(1)} ms against ${b.toFixed(1)} ms` };
}

/** Runs every benchmark, or those named as arguments, and fails if one misses its target. */
import type { Benchmark, Outcome } from './measure';
import { largeDump } from './large-dump';

const BENCHMARKS: Record<string, Benchmark> = { 'large-dump': largeDump };

function report({ name, value, unit, atMost, detail }: Outcome): boolean {
  const met = value <= atMost;
  console.log(`${met ? 'ok  ' : 'MISS'} ${name}: ${value.toFixed(2)}${unit}, at most ${atMost}${unit} (${detail})`);
  return met;
}

async function main(names: string[]): Promise<void> {
  for (const name of names) {
    const benchmark = BENCHMARKS[name];
    if (!benchmark)
      throw new Error(`There is no benchmark ${name}. Choose from: ${Object.keys(BENCHMARKS).join(', ')}.`);
    console.log(`# ${name}: ${benchmark.description}`);
    for (const outcome of await benchmark.run()) if (!report(outcome)) process.exitCode = 1;
  }
}

main(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS)).catch((error) => {
  console.error(error);
  process.exitCode = 2;
});

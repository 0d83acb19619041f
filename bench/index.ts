/**
 * Runs every benchmark, or those named as arguments, and fails if one misses its target. A benchmark is a file
 * `bench/NAME.ts` that exports `benchmark`. What only serves a benchmark goes in a folder below this one.
 */
import fs from 'node:fs';
import type { Benchmark, Outcome } from './measure';

const NAMES = fs
  .readdirSync('bench')
  .flatMap((file) => /^(.+)\.ts$/.exec(file)?.[1] ?? [])
  .filter((name) => name !== 'index' && name !== 'measure');

function report(outcome: Outcome): boolean {
  const { name, value, unit, detail } = outcome;
  const met = 'atMost' in outcome ? value <= outcome.atMost : value >= outcome.atLeast;
  const target = 'atMost' in outcome ? `at most ${outcome.atMost}` : `at least ${outcome.atLeast}`;
  console.log(`${met ? 'ok  ' : 'MISS'} ${name}: ${value.toFixed(2)}${unit}, ${target}${unit} (${detail})`);
  return met;
}

async function main(names: string[]): Promise<void> {
  const unknown = names.find((name) => !NAMES.includes(name));
  if (unknown) throw new Error(`There is no benchmark ${unknown}. Choose from: ${NAMES.join(', ')}.`);
  for (const name of names) {
    const { benchmark } = (await import(`./${name}.ts`)) as { benchmark: Benchmark };
    console.log(`# ${name}: ${benchmark.description}`);
    for (const outcome of await benchmark.run()) if (!report(outcome)) process.exitCode = 1;
  }
}

main(process.argv.length > 2 ? process.argv.slice(2) : NAMES).catch((error) => {
  console.error(error);
  process.exitCode = 2;
});

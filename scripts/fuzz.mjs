// Runs the property tests for longer, with a fresh seed unless GRAPHSTEP_FUZZ_SEED gives one.
import { randomInt } from 'node:crypto';

process.env.GRAPHSTEP_FUZZ_RUNS = process.argv[2] ?? '5000';
process.env.GRAPHSTEP_FUZZ_SEED ??= String(randomInt(2 ** 31));
console.log(`GRAPHSTEP_FUZZ_SEED=${process.env.GRAPHSTEP_FUZZ_SEED}`);
const files = [
  'faults/parsers',
  'summary/damage',
  'summary/curves',
  'tensorflow/bad-input',
  'compare/measures',
  ...['checks', 'explain', 'ir', 'assess'].map((name) => `language/${name}`),
];
process.argv.splice(2, Infinity, ...files.map((name) => `test/${name}.test.ts`));
await import('./test.mjs');

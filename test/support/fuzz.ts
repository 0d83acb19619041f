/** The settings of a property test. They are fixed in CI, and `npm run fuzz` overrides them. */
export const fuzz = (runs: number) => ({
  seed: Number(process.env.GRAPHSTEP_FUZZ_SEED ?? 20260109),
  numRuns: Number(process.env.GRAPHSTEP_FUZZ_RUNS ?? runs),
});

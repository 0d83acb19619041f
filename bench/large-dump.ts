/** Start-up, memory, stepping and hovering on a dump of 100,000 files. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { DapClient, type BreakpointSpec } from '../test/support/dap-client';
import { sampleFolder } from '../test/support/fixtures';
import { repeatSteps } from '../test/support/synthetic-dump';
import { ratio, timed, type Benchmark, type Outcome } from './measure';

const SOURCE_ROOT = sampleFolder('reuse');
const SCRIPT = path.join(SOURCE_ROOT, 'train.py');
/** `logp = ops.log(p)`, and the column of its `p`. */
const HOVER = { line: 54, column: 23 };
/** Equal work gives a ratio of 1, and work that grows with the dump gives 10. The margin is for noise. */
const NO_SLOWER = 1.5;
const STEPS_PER_TRIAL = 20;
const ROUNDS = 25;

const LISTING = `
  const fs = require('node:fs');
  const count = (folder) => fs.readdirSync(folder, { withFileTypes: true })
    .reduce((sum, entry) => sum + (entry.isDirectory() ? count(folder + '/' + entry.name) : 1), 0);
  console.log(count(process.argv[1]));`;

type Dump = ReturnType<typeof repeatSteps>;

async function runTo(dump: Dump, breakpoint: BreakpointSpec, nodeOptions?: string[]) {
  const client = new DapClient(nodeOptions);
  await client.initialize();
  await client.request('launch', { dump: dump.dump, sourceRoot: SOURCE_ROOT });
  await client.setBreakpoints(SCRIPT, [breakpoint]);
  // The editor ticks this by default.
  await client.request('setExceptionBreakpoints', { filters: ['tensor_overflow'] });
  return { client, stop: await client.move('configurationDone') };
}

async function firstStop(dump: Dump): Promise<number> {
  const start = performance.now();
  const { client, stop } = await runTo(dump, HOVER.line);
  const elapsed = performance.now() - start;
  assert.deepEqual([stop.reason, stop.line], ['breakpoint', HOVER.line]);
  await client.close();
  return elapsed;
}

const listing = (dump: Dump): Promise<number> =>
  timed(() => assert(Number(execFileSync(process.execPath, ['-e', LISTING, dump.dump])) >= dump.files));

async function peakMemory(name: string, dump: Dump, breakpoint: BreakpointSpec, step: number): Promise<Outcome> {
  const file = path.join(dump.dump, 'peak-memory.txt');
  const hook = `import fs from 'node:fs';
    process.on('exit', () => fs.writeFileSync(${JSON.stringify(file)}, String(process.resourceUsage().maxRSS)));`;
  const { client, stop } = await runTo(dump, breakpoint, [
    '--import',
    `data:text/javascript,${encodeURIComponent(hook)}`,
  ]);
  assert.deepEqual([stop.reason, stop.step], ['breakpoint', step]);
  await client.scope(stop.frameId, 'Locals');
  await client.close();
  const value = (Number(fs.readFileSync(file, 'utf8')) * 1024) / 1e6;
  return { name, value, unit: ' MB', atMost: 300, detail: 'resident set of the adapter' };
}

/** Trials that each take a step not seen before, spread over the whole dump, so that no cache can answer. */
async function interaction(dump: Dump) {
  const { client } = await runTo(dump, HOVER.line);
  await client.setBreakpoints(SCRIPT, []);
  let round = 0;
  const freshStep = () => 1 + (round++ % (ROUNDS + 1)) * Math.floor((dump.steps - 1) / (ROUNDS + 1));
  const goToFreshStep = () => client.move('graphstep/goToStep', { step: freshStep() });
  return {
    client,
    async hover() {
      const { frameId } = await goToFreshStep();
      const expression = `p@${HOVER.line}:${HOVER.column}`;
      return timed(async () => assert.match(await client.evaluate(expression, frameId, 'hover'), /^float32 \(4, 3\)/));
    },
    stepping: () =>
      timed(async () => {
        await goToFreshStep();
        for (let i = 0; i < STEPS_PER_TRIAL; i++) await client.move(i < STEPS_PER_TRIAL / 2 ? 'next' : 'stepBack');
      }),
  };
}

export const benchmark: Benchmark = {
  description: 'synthetic dumps, made by repeating the steps of the real dump reuse/2.10',
  async run() {
    const [small, large] = [10_000, 100_000].map((files) => repeatSteps('reuse', '2.10', files)) as [Dump, Dump];
    const last = large.steps - 1;
    const inLastStep = { line: HOVER.line, condition: `p.sum() > 0 and step == ${last}` };
    const outcomes = [
      await ratio(
        `Start to first stop, against listing ${large.files} files`,
        5,
        7,
        () => firstStop(large),
        () => listing(large),
      ),
      await peakMemory('Peak memory to the first stop', large, HOVER.line, 0),
      await peakMemory(`Peak memory after a condition on all ${large.steps} steps`, large, inLastStep, last),
    ];
    const [few, many] = [await interaction(small), await interaction(large)];
    const sizes = `${large.files} files against ${small.files}`;
    try {
      outcomes.push(await ratio(`Hover, ${sizes}`, NO_SLOWER, ROUNDS, many.hover, few.hover));
      outcomes.push(
        await ratio(
          `Go to Step and ${STEPS_PER_TRIAL} steps, ${sizes}`,
          NO_SLOWER,
          ROUNDS,
          many.stepping,
          few.stepping,
        ),
      );
    } finally {
      await Promise.all([few.client.close(), many.client.close()]);
    }
    return outcomes;
  },
};

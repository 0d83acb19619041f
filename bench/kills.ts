/** Kills the recorder and its script at random moments, and reads what they left. It needs both frameworks. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { namesIn } from '../analyzer/common/read-file';
import { openRun } from '../analyzer/open';
import type { Run } from '../analyzer/run/run';
import { statistics } from '../analyzer/tensor';
import { valuesOf } from '../test/packs/support';
import { eventually, isRunning, start } from '../test/record/support';
import { CLI } from '../test/support/dap-client';
import { pythonPath, tensorflowPythonPath } from '../test/support/requirements';
import { temporaryFolder } from '../test/support/temporary-folder';
import type { Benchmark } from './measure';

const MODES = { plain: [], budget: ['--keep-steps', '4'], rewind: ['--until-nan'] };
/** TensorFlow takes three times as long to start. */
const KILLS = { mindspore: { plain: 12, budget: 13, rewind: 13 }, tensorflow: { plain: 4, budget: 4, rewind: 4 } };
const POLL_MS = 2;

type Framework = keyof typeof KILLS;

const pythonOf = (framework: Framework) => (framework === 'mindspore' ? pythonPath() : tensorflowPythonPath());
const scriptOf = (framework: Framework) => path.resolve(`bench/kills/train_${framework}.py`);

/** The files and folders of steps, by their names alone. A TensorFlow step has an empty file before it begins. */
function placesIn(out: string): { step: number; form: string }[] {
  const network = path.join(out, 'rank_0/Net');
  const written = namesIn(path.join(out, 'steps')).filter(
    (name) => fs.statSync(path.join(out, 'steps', name), { throwIfNoEntry: false })?.size,
  );
  const loose = namesIn(network).flatMap((graph) => namesIn(path.join(network, graph)));
  return [...loose, ...namesIn(path.join(out, 'rank_0/packs')), ...written].flatMap((name) => {
    const match = /^(?:\d+-)?(\d+)(?:\.(traces|tensors|pack))?$/.exec(name);
    return match ? { step: Number(match[1]), form: match[2] === 'traces' ? 'loose' : (match[2] ?? 'loose') } : [];
  });
}

/** Kills both processes `delay` milliseconds after the first step has begun on disk. Gives the time to the last change. */
async function record(framework: Framework, flags: string[], delay: number) {
  const out = path.join(temporaryFolder(), 'out');
  const args = [CLI, 'record', '--python', pythonOf(framework), '--out', out, ...flags, scriptOf(framework)];
  const { child, output, done } = start('.', process.execPath, args);
  const seen = new Map<string, ReturnType<typeof placesIn>[number]>();
  let [first, last] = [Infinity, Infinity];
  for (; child.exitCode === null && performance.now() < first + delay; await setTimeout(POLL_MS)) {
    const known = seen.size;
    for (const place of placesIn(out)) seen.set(JSON.stringify(place), place);
    if (seen.size > known) [first, last] = [Math.min(first, performance.now()), performance.now()];
  }
  const script = Number(/^process (\d+)/m.exec(output.stdout)![1]);
  child.kill('SIGKILL');
  if (isRunning(script)) process.kill(script, 'SIGKILL');
  await Promise.all([done, eventually('the script to end', () => !isRunning(script))]);
  const places = [...seen.values(), ...placesIn(out)];
  const newest = Math.max(...places.map(({ step }) => step));
  const whole = new Set(places.filter(({ step, form }) => step < newest || form !== 'loose').map(({ step }) => step));
  return { out, whole, span: last - first };
}

async function isIntact(run: Run, step: number, loss: number): Promise<boolean> {
  const last = run.ranks[0]!.step(step)
    .calls.flatMap(({ runs }) => runs)
    .findLast(({ graph }) => !graph.isEager);
  const result = last?.output(last.graph.results[0]!);
  if (!result || result.kind === 'missing' || valuesOf(run, step).includes('damaged')) return false;
  const { mean = NaN, nanCount } = await statistics(result);
  return Number.isNaN(loss) ? nanCount === 1 : Math.abs(mean / loss - 1) < 1e-4;
}

export const benchmark: Benchmark = {
  description: 'recordings that are killed while they dump, pack, delete steps and rewind',
  async run() {
    const tally = { kills: 0, unopened: 0, whole: 0, lost: 0, packing: 0 };
    for (const framework of ['mindspore', 'tensorflow'] as const) {
      const { stdout } = await start('.', pythonOf(framework), [scriptOf(framework)]).done;
      const losses = [...stdout.matchAll(/^loss (\S+)/gm)].map(([, loss]) => Number(loss));
      for (const mode of ['plain', 'budget', 'rewind'] as const) {
        const { span, out: unkilled } = await record(framework, MODES[mode], Infinity);
        fs.rmSync(unkilled, { recursive: true });
        assert(span > 0);
        for (let i = 0; i < KILLS[framework][mode]; i++, tally.kills++) {
          const { out, whole } = await record(framework, MODES[mode], Math.random() * span);
          const left = placesIn(out);
          const isHalfPacked = ({ step, form }: (typeof left)[number]) =>
            form === 'tensors' && left.some((other) => other.step === step && other.form === 'loose');
          tally.packing += Number(left.some(isHalfPacked));
          try {
            const run = openRun(out);
            for (const step of whole) tally.lost += Number(!(await isIntact(run, step, losses[step]!)));
            tally.whole += whole.size;
          } catch (error) {
            console.error(framework, mode, error);
            tally.unopened++;
          }
          fs.rmSync(out, { recursive: true });
        }
      }
    }
    const { kills, unopened, whole, lost, packing } = tally;
    return [
      { name: 'Recordings that do not open', value: unopened, unit: '', atMost: 0, detail: `of ${kills}` },
      { name: 'Whole steps lost or wrong', value: lost, unit: '', atMost: 0, detail: `of ${whole}` },
      { name: 'Kills while a pack was written', value: packing, unit: '', atLeast: 1, detail: `of ${kills}` },
    ];
  },
};

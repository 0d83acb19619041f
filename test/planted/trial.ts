/** Records a plan's script with and without its fault, and says what `trace` and `check` made of each. */
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Plan } from './plan';
import { MARK, scriptOf } from './scripts';

export interface Tools {
  readonly cli: string;
  /** One that has the plan's framework. */
  readonly python: string;
}

const graphstep = (cli: string, cwd: string, args: readonly string[]) =>
  new Promise<{ status: number; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, [cli, ...args], { cwd }, (error, stdout, stderr) =>
      resolve({ status: Number(error?.code ?? 0), stdout, stderr }),
    );
  });

function plant(plan: Plan, folder: string): { script: string; line: number } {
  const [script, text] = [path.join(folder, 'train.py'), scriptOf(plan)];
  fs.writeFileSync(script, text);
  return { script, line: text.split('\n').findIndex((one) => one.includes(MARK)) + 1 };
}

const statusOf = (run: string): number => (run === 'faulty' ? 1 : 0);

/** A sentence for each wrong verdict. */
export async function mistakesOn(plan: Plan, folder: string, { cli, python }: Tools): Promise<string[]> {
  const { script, line } = plant(plan, folder);
  const mistakes: string[] = [];
  for (const run of ['faulty', 'healthy']) {
    const dump = path.join(folder, run);
    const recorded = await graphstep(cli, folder, ['record', '--python', python, '--out', dump, script, run]);
    if (recorded.status !== 0) return [`The ${run} script failed: ${recorded.stderr.slice(-600)}`];
    const traced = await graphstep(cli, folder, ['trace', dump, '--json']);
    const checked = await graphstep(cli, folder, ['check', dump, '--watch', 'tensor_overflow']);
    const expected = statusOf(run);
    for (const [command, { status, stderr }] of Object.entries({ trace: traced, check: checked })) {
      if (status !== expected) mistakes.push(`${command} exits ${status} on the ${run} run. ${stderr}`.trim());
    }
    const { origin } = JSON.parse(traced.stdout || '{}');
    if (!origin || (run === 'faulty' && origin.line === line && origin.step === plan.step)) continue;
    const wanted = `the fault is at line ${line} in step ${plan.step}`;
    mistakes.push(
      `In the ${run} run, ${wanted}, and trace says ${origin.line} in step ${origin.step}: ${origin.reason}`,
    );
  }
  return mistakes;
}

/** The same through `record --until-nan`, which rewinds. */
export async function mistakesUntilNan(plan: Plan, folder: string, { cli, python }: Tools): Promise<string[]> {
  const { script, line } = plant(plan, folder);
  const mistakes: string[] = [];
  for (const run of ['faulty', 'healthy']) {
    const flags = ['--python', python, '--out', path.join(folder, `${run}-until`), '--until-nan'];
    const { status, stdout, stderr } = await graphstep(cli, folder, ['record', ...flags, script, run]);
    const isPlaced = new RegExp(`^Origin: .*train\\.py:${line} \\(step ${plan.step}\\b`, 'm').test(stdout);
    if (status === statusOf(run) && isPlaced === (run === 'faulty')) continue;
    const said = [...`${stdout}${stderr}`.matchAll(/^(Origin|graphstep): .*/gm)].map(([text]) => text).join(' ');
    mistakes.push(`The ${run} run exits ${status}, for a fault at line ${line} in step ${plan.step}: ${said}`);
  }
  return mistakes;
}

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

/** A sentence for each wrong verdict. */
export async function mistakesOn(plan: Plan, folder: string, { cli, python }: Tools): Promise<string[]> {
  const [script, text] = [path.join(folder, 'train.py'), scriptOf(plan)];
  fs.writeFileSync(script, text);
  const line = text.split('\n').findIndex((one) => one.includes(MARK)) + 1;
  const mistakes: string[] = [];
  for (const run of ['faulty', 'healthy']) {
    const dump = path.join(folder, run);
    const recorded = await graphstep(cli, folder, [
      'record',
      '--python',
      python,
      '--out',
      dump,
      script,
      run,
    ]);
    if (recorded.status !== 0) return [`The ${run} script failed: ${recorded.stderr.slice(-600)}`];
    const traced = await graphstep(cli, folder, ['trace', dump, '--json']);
    const checked = await graphstep(cli, folder, ['check', dump, '--watch', 'tensor_overflow']);
    // MindSpore dumps no eager code, so a run that has some cannot be proved clean.
    const clean = plan.loop === 'eager' && plan.framework === 'mindspore' ? 2 : 0;
    const expected = run === 'faulty' ? 1 : clean;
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

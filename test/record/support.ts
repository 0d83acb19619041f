import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { CLI } from '../support/dap-client';
import { pythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';

/** A copy of the test scripts, or of a fixture's, in a folder whose name MindSpore would refuse. */
export function project(source = 'test/record/scripts'): string {
  const folder = path.join(temporaryFolder(), 'my project v1.2 训练');
  fs.cpSync(source, folder, { recursive: true, filter: (file) => !/\.(gz|json)$/.test(file) });
  return folder;
}

export function start(cwd: string, command: string, args: string[], env: object = {}) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
  }
  return { child, output, done: once(child, 'close').then(([status]) => ({ status, ...output })) };
}

export const graphstep = (cwd: string, ...args: string[]) => start(cwd, process.execPath, [CLI, ...args]).done;

/** Records into the folder `out` of the project. */
export const startRecording = (cwd: string, ...args: string[]) =>
  start(cwd, process.execPath, [CLI, 'record', '--python', pythonPath(), '--out', 'out', ...args]);

export const record = (cwd: string, ...args: string[]) => startRecording(cwd, ...args).done;

export async function eventually(what: string, holds: () => unknown): Promise<void> {
  const deadline = Date.now() + 180_000;
  for (; !holds(); await setTimeout(25)) if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
}

/** A reserve that the disk has room for, until `fill` is called. The margin allows for whatever else writes there. */
export function scarceDisk(folder: string) {
  const { bavail, bsize } = fs.statfsSync(folder);
  return {
    minFreeMb: Math.floor((bavail * bsize) / 1e6) - 500,
    fill: () => start(folder, 'fallocate', ['-l', '1G', 'ballast']).done,
    free: () => fs.rmSync(path.join(folder, 'ballast')),
  };
}

/** The processes that `endless.py` says it has. */
export const processesIn = (output: string) => /processes (\d+) (\d+)/.exec(output)!.slice(1).map(Number);

/** A process that has ended and that nobody has reaped does not count. */
export function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

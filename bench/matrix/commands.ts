import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { CLI } from '../../test/support/dap-client';
import { temporaryFolder } from '../../test/support/temporary-folder';
import { timed } from '../measure';
import type { Subject } from './subjects';

/** The milliseconds of each command that reads a dump or its sources. One that gives no answer fails the benchmark. */
export async function timeCommands({ dump, project, script, line, framework }: Subject): Promise<Map<string, number>> {
  const at = ['--at', `${script}:${line}`];
  const out = (name: string): string => path.join(temporaryFolder(), name);
  const commands: Record<string, string[]> = {
    info: ['info', dump],
    eval: ['eval', dump, ...at, 'x.max()'],
    walk: ['walk', dump],
    shell: ['shell', dump],
    trace: ['trace', dump],
    check: ['check', dump],
    compare: ['compare', dump, dump],
    report: ['report', dump, out('report.html')],
    'export .xlsx': ['export', dump, out('graphs.xlsx')],
    'export .npy': ['export', dump, out('x.npy'), ...at, '--expression', 'x'],
    ...(framework === 'mindspore' && { index: ['index', dump, '--out', out('index')] }),
    'lint FILE': ['lint', script],
    'lint FOLDER': ['lint', project],
    assess: ['assess', project],
  };
  const times = new Map<string, number>();
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, GRAPHSTEP_CACHE: 'off' };
  for (const [name, args] of Object.entries(commands)) {
    const work = () => {
      const options = { cwd: project, env, input: 'lt\n', encoding: 'utf8', maxBuffer: 2 ** 30 } as const;
      const { status, stderr } = spawnSync(process.execPath, [CLI, ...args], options);
      // `assess` gives 2 for calls into other libraries.
      assert.ok(status === 0 || status === 1 || (name === 'assess' && status === 2), `${args.join(' ')}\n${stderr}`);
    };
    times.set(name, await timed(work));
  }
  return times;
}

/** Calls the counterparts of the porting report in real MindSpore, beside real PyTorch. Run as a script, it writes their table anew. */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pythonPath, torchPath } from '../support/requirements';

const TABLES = 'language-server/assess/tables';

export const runScript = (python: string, script: string, args: readonly string[]): string =>
  execFileSync(python, ['-B', path.join('test/tools/counterparts', script), ...args], {
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: Infinity,
  });

/** The text of `checked.json`, for some APIs or else for all. */
export function checkCounterparts(apis: readonly string[] = []): string {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'counterparts-'));
  try {
    const examples = path.join(folder, 'examples.pickle');
    runScript(torchPath(), 'in_torch.py', [path.join(TABLES, 'pytorch.json'), examples, ...apis]);
    return runScript(pythonPath(), 'in_mindspore.py', [TABLES, examples, ...apis]);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

if (process.argv[1] === __filename) fs.writeFileSync(path.join(TABLES, 'checked.json'), checkCounterparts());

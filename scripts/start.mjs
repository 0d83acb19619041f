// Opens the example in VS Code with the extension loaded or, without VS Code, walks it in the terminal.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { installAndBuild, runNode } from './setup.mjs';

/** Runs `code`. On Windows that is a batch file, which only a shell can start. */
function code(args, stdio) {
  if (process.platform !== 'win32') return spawnSync('code', args, { stdio });
  return spawnSync(`code ${args.map((arg) => `"${arg}"`).join(' ')}`, { stdio, shell: true });
}

installAndBuild();
const example = path.resolve('examples', 'nan_log');

if (code(['--version'], 'ignore').status === 0) {
  console.log('Opening the example in VS Code. Click the gutter at line 20 of train.py and press F5.');
  const script = path.join(example, 'train.py');
  process.exitCode = code([`--extensionDevelopmentPath=${process.cwd()}`, example, script], 'inherit').status ?? 1;
} else {
  runNode(['dist/cli.js', 'walk', path.join(example, 'dump'), '--source-root', example]);
  console.log(`
VS Code's \`code\` command is not on PATH, so the example ran in the terminal. To replay it in the editor:
  1. Run \`npm run package\`, which writes graphstep.vsix.
  2. In VS Code, run "Extensions: Install from VSIX..." and choose that file.
  3. Run "Graphstep: Open Example" and press F5.`);
}

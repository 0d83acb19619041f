// What the npm scripts do first. It runs before anything is installed, so it imports only Node.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

/** Runs Node on the terminal of this process, and ends this process if that fails. */
export function runNode(args) {
  const { status } = spawnSync(process.execPath, args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

function dependenciesAreInstalled() {
  return Object.entries(readJson('package.json').devDependencies).every(([name, version]) => {
    const manifest = path.join('node_modules', name, 'package.json');
    return fs.existsSync(manifest) && readJson(manifest).version === version;
  });
}

/** Moves to the project's root, installs the pinned dependencies unless they are there, and builds. */
export function installAndBuild(buildFlags = []) {
  process.chdir(path.join(import.meta.dirname, '..'));
  if (!dependenciesAreInstalled()) {
    console.error('Installing dependencies...');
    // The install scripts only fetch or compile native code that this project never loads.
    const { status } = spawnSync('npm ci --include=dev --ignore-scripts --global=false', {
      shell: true,
      stdio: 'inherit',
    });
    if (status !== 0) process.exit(status ?? 1);
  }
  runNode(['scripts/build.mjs', ...buildFlags]);
}

/** Lists what a release offers, one line for each thing. Run this file to add what is new to `released.txt`. */
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { CLI } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';

export const RELEASED = 'test/surface/released.txt';

function manifest(): string[] {
  const { contributes } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
  const settings = [contributes.configuration].flat().flatMap(({ properties }: any) => Object.keys(properties));
  return [
    ...contributes.commands.map(({ command }: any) => `command ${command}`),
    ...settings.map((name) => `setting ${name}`),
    ...Object.entries<any>(contributes.debuggers[0].configurationAttributes).flatMap(([request, { properties }]) =>
      Object.keys(properties).map((name) => `${request} ${name}`),
    ),
  ];
}

function library(): string[] {
  return Object.entries<any>(createRequire(path.resolve('x'))('./dist/library.js')).flatMap(([name, value]) => [
    `export ${name}`,
    ...Object.getOwnPropertyNames(value?.prototype ?? {}).flatMap((member) =>
      member === 'constructor' ? [] : `export ${name}.${member}`,
    ),
  ]);
}

function flags(): string[] {
  const help = (...args: string[]) => execFileSync(process.execPath, [CLI, ...args, '--help'], { encoding: 'utf8' });
  const commands = help()
    .split('Commands:')[1]
    .match(/(?<=^ {2})(?!help)\w+/gm)!;
  return commands.flatMap((name) => [
    `cli ${name}`,
    ...(help(name).match(/(?<=^ {2}(-\w, )?)--[\w-]+|(?<=^ {2})-\w/gm) ?? []).map((flag) => `cli ${name} ${flag}`),
  ]);
}

function keysOf(value: unknown, depth: number): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => keysOf(item, depth));
  if (!(value instanceof Object) || depth === 0) return [];
  return Object.entries(value).flatMap(([key, part]) => [
    key,
    ...keysOf(part, depth - 1).map((inner) => `${key}.${inner}`),
  ]);
}

function json(): string[] {
  const dump = unpackDump('nan_log', '2.10');
  const root = ['--source-root', sampleFolder('nan_log')];
  const scratch = temporaryFolder();
  fs.writeFileSync(path.join(scratch, 'ported.py'), 'import torch\ntorch.abs(1)\n');
  const logs = 'test/fixtures/graph-mode/ranks';
  const commands = [
    ...['info', 'walk', 'trace', 'check'].map((name) => [name, dump, ...root]),
    ['check', unpackDump('attention', '2.10')],
    ['eval', dump, ...root, '--at', 'train.py:19', 'probs'],
    ['export', dump, path.join(scratch, 'graphs.xlsx'), ...root],
    ['report', dump, '-o', path.join(scratch, 'report.html'), ...root],
    ['index', dump, '--out', temporaryFolder()],
    ['compare', ...['base', 'constant'].map((name) => unpackDump(`compare/${name}`, '2.10'))],
    ['runs', 'test/fixtures/summary/2.10'],
    ['lint', 'test/fixtures/graph-mode/cases.py'],
    ['assess', path.join(scratch, 'ported.py')],
    ['explain', logs],
  ];
  return commands.flatMap((args) => {
    const { stdout } = spawnSync(process.execPath, [CLI, ...args, '--json'], { encoding: 'utf8', maxBuffer: 2 ** 28 });
    return keysOf(JSON.parse(stdout), 2).map((key) => `json ${args[0]} ${key}`);
  });
}

export const surface = (): string[] => [...new Set([...manifest(), ...library(), ...flags(), ...json()])].sort();

export const released = (): string[] => fs.readFileSync(RELEASED, 'utf8').split('\n').filter(Boolean);

if (process.argv[1]?.endsWith('surface.ts')) {
  fs.writeFileSync(RELEASED, `${[...new Set([...released(), ...surface()])].sort().join('\n')}\n`);
}

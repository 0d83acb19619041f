import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

const { contributes } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
const declared = contributes.commands.map((entry: any) => entry.command).sort();
const filesIn = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));

test('menus and the walkthrough name only declared commands', () => {
  const inMenus = Object.values(contributes.menus).flatMap((items: any) =>
    items.flatMap((item: any) => item.command ?? []),
  );
  const inWalkthroughs = JSON.stringify(contributes.walkthroughs).match(/graphstep\.\w+/g)!;
  assert.deepEqual(
    [...inMenus, ...inWalkthroughs].filter((command) => !declared.includes(command)),
    [],
  );
});

test('package.json holds what extension/contributions declares', () => {
  const { status, stderr } = spawnSync(process.execPath, ['scripts/manifest.mjs'], { encoding: 'utf8' });
  assert.equal(status, 0, stderr);
});

test("the example's paths leave 75 of Windows' 260 characters for the folder that holds them", () => {
  const longest = Math.max(...filesIn('examples').map((file) => file.length));
  assert.ok(longest <= 260 - 75, `The longest has ${longest} characters.`);
});

test('the lockfile names no download address', () => {
  const { packages } = JSON.parse(fs.readFileSync('package-lock.json', 'utf8'));
  assert.deepEqual(
    Object.keys(packages).filter((name) => packages[name].resolved),
    [],
  );
});

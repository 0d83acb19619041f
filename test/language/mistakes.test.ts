/** Everyday mistakes, made in the real frameworks. One process makes all those of a framework. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { before, describe, test } from 'node:test';
import { explain } from '../../language-server/explain/explanation';
import { needs, pythonPath, tensorflowPythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';

const FOLDER = path.resolve('test/fixtures/mistakes');
const MISTAKE = /^@mistake\ndef (\w+)\(\):\n {4}"{3}(.*?)"{3}.*?# here$/gms;

const FRAMEWORKS = [
  { framework: 'mindspore', python: pythonPath, fewest: 60 },
  { framework: 'tensorflow', python: tensorflowPythonPath, fewest: 25 },
] as const;

for (const { framework, python, fewest } of FRAMEWORKS) {
  describe(`a mistake in ${framework} gets its line, its message, its cause and a next step`, needs(framework), () => {
    const file = path.join(FOLDER, `in_${framework}.py`);
    const source = fs.readFileSync(file, 'utf8');
    const mistakes = [...source.matchAll(MISTAKE)];
    const logs = temporaryFolder();

    before(() => {
      assert.equal(mistakes.length, source.match(/^@mistake$/gm)!.length);
      assert.ok(mistakes.length >= fewest);
      execFileSync(python(), [path.join(FOLDER, 'provoke.py'), `in_${framework}`, logs], { stdio: 'pipe' });
    });

    for (const { 0: text, 1: name, 2: words, index } of mistakes) {
      test(name, () => {
        const log = fs.readFileSync(path.join(logs, `${name}.log`), 'utf8');
        const { failure, location } = explain([{ text: log }], { roots: [FOLDER] }) ?? assert.fail('It raised nothing');
        const line = source.slice(0, index + text.length).split('\n').length;
        assert.deepEqual([location?.file, location?.line], [file, line]);
        assert.doesNotMatch(failure.message, /^$|in user code|Exception encountered|Graph execution error/);
        const advice = `${failure.cause} ${failure.nextStep}`;
        assert.ok(advice.includes(words), `${failure.message}\n${advice}`);
      });
    }
  });
}

/** Gradients are compared with those that hooks saw in an eager run of the same script. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { listDumps, sampleFolder } from '../support/fixtures';
import { agrees, forwardVisits, openFixture } from './support';

const readJson = (name: string, file: string) =>
  JSON.parse(fs.readFileSync(path.join(sampleFolder(name), file), 'utf8'));
const hasGradients = ({ name, version }) =>
  /^2\.\d+(-debug)?$/.test(version) && fs.existsSync(path.join(sampleFolder(name), 'gradients.json'));

for (const { name, version } of listDumps().filter(hasGradients)) {
  test(`no gradient of ${name} ${version} differs from the eager one`, async (t) => {
    const program = await openFixture(name, version);
    const [truth, expected] = [readJson(name, 'truth.json'), readJson(name, 'gradients.json')];
    const wrong: string[] = [];
    const share = (entries: [label: string, value: any, gradient: any][]): number => {
      const answered = entries.filter(([label, value, gradient]) => {
        const verdict = agrees(value?.gradient?.(), gradient);
        if (verdict === false) wrong.push(label);
        return verdict;
      });
      return answered.length / entries.length;
    };

    let next = 0;
    const activations = share(
      forwardVisits(program).flatMap(({ location, before }) => {
        const at = truth.findIndex(
          ({ file, line }, i) => i >= next && line === location.line && location.file.endsWith(file),
        );
        next = Math.max(next, at + 1);
        return Object.entries(expected.visits[at] ?? {}).map(([variable, gradient]): any => [
          `${variable} at line ${location.line}`,
          before.lookup(variable),
          gradient,
        ]);
      }),
    );
    const [rank] = program.run.ranks;
    const weights = program.weights(rank.step(rank.stepNumbers()[0]).calls[0].runs[0]);
    const trained = share(
      Object.entries(expected.weights).map(([key, gradient]) => [key, weights.lookup(key), gradient]),
    );

    t.diagnostic(`${Math.round(100 * trained)}% of weights, ${Math.round(100 * activations)}% of activations`);
    assert.deepEqual(wrong, []);
    assert.ok(trained >= 0.9, `Only ${trained} of the weights have a gradient`);
    assert.ok(activations > (version === '2.10' ? 0.4 : 0), `Only ${activations} of the activations have a gradient`);
  });
}

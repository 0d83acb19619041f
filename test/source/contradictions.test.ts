/** What is shown where the source alone would mislead. The replay score covers the values of these fixtures. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import type { Value } from '../../analyzer/tensor';
import { sampleFolder } from '../support/fixtures';
import { assertReplayScore } from '../tools/score';
import { forwardVisits, openFixture } from './support';

type Truth = { line: number }[];

const scriptOf = (name: string): string => path.join(sampleFolder(name), 'train.py');
const truthOf = (name: string): Truth =>
  JSON.parse(fs.readFileSync(path.join(sampleFolder(name), 'truth.json'), 'utf8'));
const lineOf = (name: string, text: string): number =>
  fs
    .readFileSync(scriptOf(name), 'utf8')
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;
const memberOf = (value: Value | undefined, name: string) =>
  value?.kind === 'object' ? value.member(name) : undefined;

// The scorer breaks only on lines that ran, so it does not see a stop on any other.
for (const [name, version] of [
  ['unseen', '2.10'],
  ['filled', '2.10'],
  ['surgery', '2.10'],
  ['mixed', '2.10'],
  ['folded', '2.0'],
]) {
  test(`each stop of ${name} is a line of its eager run, in order`, async () => {
    const eager = truthOf(name).map(({ line }) => line);
    const stops = forwardVisits(await openFixture(name, version)).map(({ location }) => location.line);
    assert.ok(stops.length >= 3);
    stops.reduce((next, line) => {
      assert.ok(eager.includes(line, next), `line ${line} in ${stops.join(' ')}`);
      return eager.indexOf(line, next) + 1;
    }, 0);
  });
}

test('a line that the interpreter missed is a stop with its own operators, and with no values', async () => {
  const program = await openFixture('unseen', '2.10');
  const line = lineOf('unseen', 'self.extra(h)');
  assert.deepEqual(program.lineStatus(scriptOf('unseen'), line), { line });
  const moment = program.moments(program.run.ranks[0].step(0)).find(({ visit }) => visit?.location.line === line);
  assert.deepEqual(
    moment?.launches.map(({ node }) => node.operands[1].node.name),
    ['extra.weight', 'extra.bias'],
  );
  assert.equal(moment.visit?.before.lookup('h')?.kind, 'missing');
});

test('a line that did not run is refused for a true reason', async () => {
  const program = await openFixture('unseen', '2.10');
  const reasonAt = (text: string) => program.lineStatus(scriptOf('unseen'), lineOf('unseen', text)).reason ?? '';
  assert.match(reasonAt('self.unused(g)'), /^No operator's stack names this line/);
  assert.match(reasonAt('net = Net()'), /outside the compiled graph/);
});

test('a line that a stack names can stop, or is refused for that alone', async () => {
  const program = await openFixture('configured', '2.10');
  const frames = program.run.ranks[0].graphs().flatMap(({ nodes }) => nodes.flatMap(({ stacks }) => stacks.flat()));
  const lines = new Set(frames.filter(({ library }) => !library).map(({ line }) => line));
  assert.ok(lines.size > 0);
  for (const line of lines) {
    const { reason } = program.lineStatus(scriptOf('configured'), line);
    assert.ok(reason === undefined || reason.startsWith("Operators' stacks name this line"), `${line}: ${reason}`);
  }
});

test("a layer that library code calls shows its own weight, and never another instance's setting", async () => {
  const name = 'tensorflow/instances';
  const visits = forwardVisits(await openFixture(name, '2.19')).filter(
    ({ location }) => location.line === lineOf(name, 'tf.matmul'),
  );
  const shown = visits.map(({ before }) => {
    const [weight, units] = ['w', 'units'].map((member) => memberOf(before.lookup('self'), member));
    const reading = weight?.kind === 'tensor' ? weight.read() : undefined;
    return {
      shape: reading && reading.kind !== 'missing' && reading.shape,
      units: units?.kind === 'constant' ? units.value : undefined,
    };
  });
  assert.deepEqual(
    shown.map(({ shape }) => shape),
    [
      [3, 4],
      [4, 5],
    ],
  );
  shown.forEach(({ units }, i) => assert.ok(units === undefined || units === [4, 5][i], `units ${units}`));
});

for (const name of ['instances', 'stages']) {
  test(`TensorFlow's ${name} agrees with its eager run`, (t) => {
    t.diagnostic(assertReplayScore(sampleFolder(`tensorflow/${name}`), '2.19', 90));
  });
}

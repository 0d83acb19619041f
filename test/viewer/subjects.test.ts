/** A tab must show the very tensor that the user pointed at, in its own step and in others. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { answer } from '../../analyzer/viewer';
import { assertClose, eager, replay } from '../adapter/replay';
import type { DapClient } from '../support/dap-client';
import { temporaryFolder } from '../support/temporary-folder';

const scratch = temporaryFolder();

const subjectOf = (client: DapClient, pointer: object) =>
  client.request('graphstep/tensorSubject', { pointer, scratch });

async function measure(client: DapClient, subject: any, step: number) {
  const { content } = await client.request('graphstep/tensorContent', { subject, rank: 0, step, scratch });
  assert.equal(content.kind, 'elements', `${subject.title}: ${content.reason}`);
  const { source } = content;
  const region = { source, ranges: source.shape.map((size: number) => ({ first: 0, step: 1, size })) };
  const summary: any = await answer({ kind: 'summary', arguments: { region } }, new AbortController().signal);
  return { shape: source.shape, mean: summary.finite.mean, sum: summary.finite.mean * summary.count };
}

test('a variable keeps its meaning in another step, after the replay has moved on', async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [19]);
  const subject = await subjectOf(client, { expression: 'logits', frameId: stop.frameId });
  await client.move('next');
  for (const step of [0, 1]) {
    assertClose((await measure(client, subject, step)).sum, eager('nan_log', 19, 'logits', step).sum);
  }
});

test('each row of the Variables view leads to the tensor that it describes, in every pass', async (t) => {
  const { client, stop: first } = await replay(t, 'reuse', [], { stopOnEntry: true });
  const routes = new Set<string>();
  for (let stop = first; stop.step === first.step; stop = await client.move('stepIn')) {
    const { scopes } = await client.request('scopes', { frameId: stop.frameId });
    for (const { variablesReference: container } of scopes) {
      for (const { name, value } of await client.variables(container)) {
        const [, sizes, mean] = /^float32 \((.+?)\).*mean (\S+)/.exec(value) ?? [];
        if (!mean) continue;
        const subject = await subjectOf(client, { container, name, frameId: stop.frameId });
        routes.add(subject.route.kind);
        const shown = await measure(client, subject, stop.step);
        assert.deepEqual(shown.shape, sizes.match(/\d+/g)!.map(Number), name);
        assertClose(Number(shown.mean.toPrecision(4)), Number(Number(mean).toPrecision(4)));
      }
    }
  }
  assert.deepEqual([...routes].sort(), ['expression', 'made', 'node']);
});

test('what is no tensor is refused, and so is a tensor of another dump', async (t) => {
  const { client } = await replay(t, 'nan_log', [19]);
  await assert.rejects(subjectOf(client, { expression: 'self' }), /self is not a tensor/);
  const subject = { ...(await subjectOf(client, { expression: 'x' })), dump: 'elsewhere' };
  await assert.rejects(measure(client, subject, 0), /another dump is being replayed/);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { replay } from '../adapter/replay';
import type { DapClient } from '../support/dap-client';

const AT_ENTRY = { version: '2.10', stopOnEntry: true };

/** Sends a request that moves the replay. */
async function follow(client: DapClient, command: string, args?: object) {
  const stopped = client.next('stopped');
  const report = await client.request(command, args);
  return { report, stop: await client.inspect((await stopped).body) };
}

test('Find the First NaN stops at the origin with an explanation, and each link leads to its line', async (t) => {
  const { client } = await replay(t, 'two_ranks', [], AT_ENTRY);
  const { report, stop } = await follow(client, 'graphstep/findFirstNaN');
  assert.deepEqual([stop.reason, stop.threadId, stop.line], ['exception', 2, 16]);
  assert.match((await client.request('exceptionInfo', { threadId: 2 })).description, /1 \/ 0/);
  const last = (await follow(client, 'graphstep/goToLink', report.chain.at(-1))).stop;
  assert.deepEqual([last.reason, last.threadId, last.line], ['goto', 1, 18]);
});

test('a variable, a token, a line and a weight lead back to an earlier step', async (t) => {
  const { client } = await replay(t, 'nan_backward', [], AT_ENTRY);
  const { report } = await follow(client, 'graphstep/findFirstNaN');
  const row = async (frameId: number, scope: string, name: string) => {
    const { scopes } = await client.request('scopes', { frameId });
    return { variablesReference: scopes.find((one: any) => one.name === scope).variablesReference, name };
  };
  const starts = [
    (frameId: number) => row(frameId, 'Locals', 'distance'),
    (frameId: number) => row(frameId, 'Parameters', 'project.weight'),
    (frameId: number) => ({ frameId, expression: 'squares@16:8' }),
    (frameId: number) => ({ frameId }),
    () => ({ address: report.chain.at(-1).at }),
  ];
  for (const start of starts) {
    const { frames } = (await follow(client, 'graphstep/goToLink', report.chain.at(-1))).stop;
    const { stop } = await follow(client, 'graphstep/traceOrigin', await start(frames[0].id));
    assert.deepEqual([stop.line, stop.step, stop.pass], [17, 1, 'backward']);
  }
});

test('a finite or computed value is refused', async (t) => {
  const { client } = await replay(t, 'nan_log', [20], { version: '2.10' });
  await assert.rejects(client.request('graphstep/traceOrigin', { expression: 'logp' }), /logp holds no NaN or Inf/);
  await assert.rejects(client.request('graphstep/traceOrigin', { expression: 'logp / 0' }), /cannot be traced/);
});

test('a harmless value is listed, and can be traced', async (t) => {
  const { client } = await replay(t, 'attention', [], AT_ENTRY);
  const { chain, harmless } = await client.request('graphstep/findFirstNaN');
  assert.deepEqual([chain, harmless.length], [[], 1]);
  const { report, stop } = await follow(client, 'graphstep/traceOrigin', { address: harmless[0].at });
  assert.equal(stop.line, 28);
  assert.match(report.chain[0].explanation.text, /harmless/);
});

import assert from 'node:assert/strict';
import { DapClient, type Stopped } from '../../test/support/dap-client';
import { temporaryFolder } from '../../test/support/temporary-folder';
import { timed } from '../measure';
import type { Subject } from './subjects';

/** The milliseconds that the debug adapter takes for each of the editor's actions, in the order of one sitting. */
export async function timeEditor({ dump, script, line }: Subject): Promise<Map<string, number>> {
  const client = new DapClient();
  const panel = (kind: string, args: object) => client.request('graphstep/panel', { kind, arguments: args });
  const track = async (name: string) => {
    const { steps } = await client.request('graphstep/steps');
    return client.request('graphstep/timeline', { kind: 'track', arguments: { track: name, rank: 0, steps } });
  };
  let stop: Stopped;
  const actions: Record<string, () => Promise<unknown>> = {
    async 'first stop'() {
      await client.initialize();
      await client.request('launch', { dump, baseline: dump, stopOnEntry: false });
      await client.setBreakpoints(script, [line]);
      await client.request('setExceptionBreakpoints', { filters: ['tensor_overflow'] });
      stop = await client.move('configurationDone');
      assert.equal(stop.line, line);
    },
    variables: () => client.scope(stop.frameId, 'Locals'),
    'hover, with a baseline': async () => assert.match(await client.evaluate('x', stop.frameId, 'hover'), /float32/),
    'inline values': () => client.request('graphstep/inlineValues', { frameId: stop.frameId }),
    async 'tensor viewer'() {
      const [pointer, scratch] = [{ expression: 'x', frameId: stop.frameId }, temporaryFolder()];
      const subject = await client.request('graphstep/tensorSubject', { pointer, scratch });
      await client.request('graphstep/tensorContent', { subject, scratch, rank: 0, step: stop.step });
    },
    async graph() {
      const { at } = await panel('locate', { rank: 0, step: stop.step, graph: stop.graph });
      await panel('group', { at, id: 'root' });
      await panel('search', { at, query: 'add' });
    },
    async 'step over and back'() {
      await client.setBreakpoints(script, []);
      for (const command of ['next', 'stepBack']) await client.move(command);
    },
    async 'go to the last step'() {
      const { steps } = await client.request('graphstep/steps');
      await client.move('graphstep/goToStep', { step: steps.at(-1) });
    },
    'timeline of results': () => track('scalars'),
    'timeline of layers': () => track('layers'),
    'find the first NaN': () => client.request('graphstep/findFirstNaN'),
    'check whole run': () => client.request('graphstep/checkRun'),
    'compare runs': async () => assert.equal((await client.request('graphstep/compare')).verdict, 'agree'),
  };
  const times = new Map<string, number>();
  try {
    for (const [name, action] of Object.entries(actions)) times.set(name, await timed(action));
  } finally {
    await client.close();
  }
  return times;
}

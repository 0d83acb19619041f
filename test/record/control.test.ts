import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FEWEST_KEPT_STEPS, StepBudget } from '../../analyzer/record/budget';
import { Gate } from '../../analyzer/record/gate';

test('a budget keeps the first step, the latest ones and a spread of the others', () => {
  for (const most of [FEWEST_KEPT_STEPS, 5, 7, 20, 101]) {
    const budget = new StepBudget(most);
    const kept = new Set<number | undefined>();
    for (let step = 0; step < 5000; step++) {
      kept.add(step).delete(budget.admit(step));
      assert(kept.size <= most - 2 && kept.has(0) && kept.has(step), `${most} at step ${step}`);
    }
    const fifths = new Set([...kept].map((step) => Math.floor(step! / 1000)));
    if (most >= 20) assert.equal(fifths.size, 5);
  }
});

const rank = () => ({
  releases: 0,
  release() {
    this.releases++;
  },
});

test('the gate closes when every running rank is held, on the step that all have finished', async () => {
  const [gate, a, b, c] = [new Gate(3), rank(), rank(), rank()];
  gate.arrive(a, 4);
  gate.arrive(b, 3);
  assert.equal(gate.isClosed, false);
  gate.leave(c);
  assert.deepEqual([await gate.closed, a.releases], [3, 0]);
  gate.open();
  assert.deepEqual([a.releases, b.releases], [1, 1]);
  gate.end();
  assert.equal(await gate.closed, Infinity);
});

test('a rank runs ahead of one that never arrives, which may be waiting for it', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const [gate, a, b] = [new Gate(2), rank(), rank()];
  gate.arrive(a, 0);
  t.mock.timers.tick(5000);
  gate.arrive(a, 1);
  assert.equal(a.releases, 2);
  gate.arrive(b, 0);
  gate.arrive(a, 2);
  assert.equal(await gate.closed, 0);
});

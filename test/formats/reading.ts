/** Shorthands for the tests of the dump reader. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { openRun } from '../../analyzer/open';
import { isOperator, type GraphNode } from '../../analyzer/run/graph';
import type { GraphRun, Run } from '../../analyzer/run/run';
import type { Reading } from '../../analyzer/tensor/types';
import { unpackDump } from '../support/fixtures';

export const open = (name: string, version = '2.10'): Run => openRun(unpackDump(name, version));

export function runsOf(run: Run, step?: number): GraphRun[] {
  return run.ranks.flatMap((rank) =>
    (step === undefined ? rank.stepNumbers() : [step]).flatMap((number) =>
      rank.step(number).calls.flatMap((call) => call.runs),
    ),
  );
}

/** The one node whose name ends with `suffix`. */
export function nodeNamed(run: GraphRun, suffix: string): GraphNode {
  const nodes = run.graph.nodes.filter(({ name }) => name === suffix || name.endsWith(`/${suffix}`));
  assert.equal(nodes.length, 1, `nodes named ${suffix}`);
  return nodes[0];
}

export const outputOf = (run: GraphRun, suffix: string, slot = 0): Reading =>
  run.output({ node: nodeNamed(run, suffix), slot });

export function bytesOf(reading: Reading): Buffer {
  if (reading.kind === 'inline') return Buffer.from(reading.bytes);
  if (reading.kind === 'stored') return fs.readFileSync(reading.file).subarray(reading.offset);
  return assert.fail(`expected elements, got ${JSON.stringify(reading)}`);
}

export const floatsOf = (reading: Reading): number[] => [...new Float32Array(new Uint8Array(bytesOf(reading)).buffer)];

export function assertMissing(reading: Reading, reason: RegExp, damaged: boolean): void {
  assert.ok(reading.kind === 'missing', `expected no value, got a ${reading.kind} tensor`);
  assert.match(reading.reason, reason);
  assert.equal(reading.damaged === true, damaged, reading.reason);
}

/** Every operator result of a dump that has a value, as text, by where it was computed. */
export function allResults(run: Run): Map<string, string> {
  const results = new Map<string, string>();
  const turns = new Map<string, number>();
  for (const graphRun of runsOf(run)) {
    const { step } = graphRun.call;
    const where = `rank ${step.rank.id} step ${step.number} graph ${graphRun.graph.id}`;
    turns.set(where, (turns.get(where) ?? 0) + 1);
    for (const node of graphRun.graph.nodes.filter(isOperator)) {
      for (const slot of node.outputs.keys()) {
        const reading = graphRun.output({ node, slot });
        if (reading.kind === 'missing') continue;
        results.set(
          `${where} turn ${turns.get(where)} ${node.name}:${slot}`,
          `${reading.shape} ${bytesOf(reading).toString('hex')}`,
        );
      }
    }
  }
  return results;
}

/** Asserts that no result differs from the reference's, and returns the share of the reference's that are present. */
export function shareKept(actual: Map<string, string>, reference: Map<string, string>): number {
  for (const [key, value] of actual) assert.equal(value, reference.get(key), key);
  return actual.size / reference.size;
}

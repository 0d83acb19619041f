/** Starts replays of the recorded fixtures, and checks answers against the eager run's. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { TestContext } from 'node:test';
import { DapClient, type BreakpointSpec } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';

export const scriptOf = (sample: string, file = 'train.py') => path.join(sampleFolder(sample), file);

export async function connect(t: TestContext, capabilities?: object): Promise<DapClient> {
  const client = new DapClient();
  t.after(() => client.close());
  await client.initialize(capabilities);
  return client;
}

/** Launches a fixture, sets breakpoints in `script`, and runs to the first stop. Other options go to `launch`. */
export async function replay(t: TestContext, sample: string, specs: BreakpointSpec[] = [], options: any = {}) {
  const { version = '2.10-debug', script = scriptOf(sample), ...attributes } = options;
  const client = await connect(t);
  const dump = attributes.dump ?? unpackDump(sample, version);
  await client.request('launch', { dump, sourceRoot: sampleFolder(sample), ...attributes });
  const breakpoints = specs.length > 0 ? await client.setBreakpoints(script, specs) : [];
  return { client, breakpoints, stop: await client.move('configurationDone') };
}

export function temporaryFolder(t: TestContext): string {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'graphstep-test-'));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const truthOf = (sample: string): any[] => JSON.parse(fs.readFileSync(scriptOf(sample, 'truth.json'), 'utf8'));

/** What the eager run held in a variable before the nth run of a line, counted from 0. */
export const eager = (sample: string, line: number, name: string, run = 0, file = 'train.py') =>
  truthOf(sample).filter((visit) => visit.line === line && visit.file === file)[run].locals[name];

export function assertClose(actual: string | number, expected: string | number): void {
  const tolerance = 1e-4 * (1 + Math.abs(Number(expected)));
  assert(Math.abs(Number(actual) - Number(expected)) <= tolerance, `${actual} is not close to ${expected}`);
}

/** Checks the mean in a tensor's one-line description. */
export function assertDescribes(text: string, truth: { shape: number[]; sum: string }): void {
  assert(text.startsWith(`float32 (${truth.shape.join(', ')})`), text);
  assertClose(/mean (\S+)/.exec(text)![1], Number(truth.sum) / truth.shape.reduce((a, b) => a * b, 1));
}

/** The stops that repeating a request leads to, up to and including the edge of the recording. */
export async function stopsOf(client: DapClient, command: string, args?: object) {
  const stops = [await client.move(command, args)];
  while (!['end', 'entry'].includes(stops.at(-1)!.reason)) stops.push(await client.move(command, args));
  return stops;
}

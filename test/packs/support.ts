/** Packs dumps that the real frameworks wrote, as the recorder does, and reads them back in every way. */
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { FORMAT_VERSION, GrowingRun, openRun, writeManifest } from '../../analyzer/open';
import type { Run } from '../../analyzer/run/run';
import { type Reading, readElements, statisticsSync } from '../../analyzer/tensor';
import { elementCount } from '../../analyzer/tensor/types';
import { unpackDump } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';

export const stepsOf = (run: Run): number[] => [...new Set(run.ranks.flatMap((rank) => rank.stepNumbers()))];

/** A fixture's dump with the manifest that makes it a recording. */
export function recordingOf(name: string, version = '2.10'): string {
  const folder = unpackDump(name, version);
  const [steps, framework] = [stepsOf(openRun(folder)).length, { name: 'MindSpore', version, device: 'CPU' }];
  const start = { program: 'train.py', args: [], cwd: '/', startedAt: '', os: 'Linux x86_64', sources: {} };
  writeManifest(folder, { formatVersion: FORMAT_VERSION, ...start, framework, steps, exitCode: 0 });
  return folder;
}

export function storedRecording(name: string): string {
  const folder = temporaryFolder();
  execFileSync('tar', ['-xzf', `test/fixtures/recordings/${name}.tar.gz`, '-C', folder]);
  return folder;
}

export async function packAll(folder: string): Promise<GrowingRun> {
  const growing = new GrowingRun(folder);
  for (const step of growing.reveal(Number.MAX_SAFE_INTEGER)) await growing.pack(step);
  return growing;
}

/** Every result and operand of a step, and each weight after its call. */
export const readingsOf = (run: Run, step: number): Reading[] =>
  run.ranks
    .flatMap((rank) => rank.step(step).calls.flatMap(({ runs }) => runs))
    .flatMap((one) =>
      one.graph.nodes.flatMap((node) => [
        ...node.outputs.map((_, slot) => one.output({ node, slot })),
        ...node.operands.map((_, position) => one.operand(node, position)),
        ...(node.kind === 'weight' ? [one.updated(node)] : []),
      ]),
    );

export function textOf(reading: Reading): string {
  if (reading.kind === 'missing') return reading.damaged ? 'damaged' : 'missing';
  if (reading.kind === 'summary') return 'statistics';
  const elements = createHash('sha1').update(readElements(reading, 0, elementCount(reading.shape)));
  return [reading.dtype, reading.shape, elements.digest('hex'), Object.values(statisticsSync(reading))].join(' ');
}

export const valuesOf = (run: Run, step: number): string[] => readingsOf(run, step).map(textOf);

export function allValues(folder: string): string[][] {
  const run = openRun(folder);
  return stepsOf(run).map((step) => valuesOf(run, step));
}

export const filesIn = (folder: string, ending = ''): string[] =>
  fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => path.join(folder, name))
    .filter((file) => file.endsWith(ending) && fs.statSync(file).isFile())
    .sort();

export const bytesIn = (folder: string, ending = ''): number =>
  filesIn(folder, ending).reduce((sum, file) => sum + fs.statSync(file).size, 0);

/** The steps whose tensors a MindSpore recording has on disk, packed or not. */
export function stepsOnDisk(recording: string): number[] {
  const names = ['Net/0', 'packs'].flatMap((name) => {
    const folder = path.join(recording, 'rank_0', name);
    return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  });
  return [...new Set(names.flatMap((name) => /^(?:0-)?(\d+)(?:\.pack)?$/.exec(name)?.[1] ?? []))].map(Number);
}

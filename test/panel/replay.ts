/** Stands in for the debug session: a recorded dump, a position in it, and the panel's real request handler. */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { openRun } from '../../analyzer/open';
import { openProgram } from '../../analyzer/source';
import { handlePanelRequest } from '../../debug-adapter/panel';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';

export async function openReplay(name: string, version: string, prepare?: (dump: string) => void) {
  const dump = unpackDump(name, version);
  prepare?.(dump);
  return replayOf(dump, sampleFolder(name));
}

/** A folder with the script of ResNet-50, and its dump in `dump`. */
export function unpackResNet(): string {
  const folder = temporaryFolder();
  fs.mkdirSync(path.join(folder, 'dump'));
  fs.copyFileSync('test/panel/resnet50/train.py', path.join(folder, 'train.py'));
  execFileSync('tar', ['-xzf', 'test/panel/resnet50/dump-2.10-debug.tar.gz', '-C', path.join(folder, 'dump')]);
  return folder;
}

export async function replayOf(dump: string, sourceRoot: string) {
  const program = await openProgram(openRun(dump), { sourceRoot });
  const rank = program.run.ranks[0];
  const momentsOf = (step: number) => program.moments(rank.step(step));
  let moment = momentsOf(rank.stepNumbers()[0])[0];

  return {
    program,
    script: path.join(sourceRoot, 'train.py'),
    /** Moves to the first moment of a step that `wanted` accepts. */
    moveTo(step: number, wanted: (candidate: typeof moment) => boolean) {
      moment = momentsOf(step).find(wanted)!;
      if (!moment) throw new Error(`Step ${step} has no such moment.`);
    },
    position: () => ({
      rank: rank.id,
      step: moment.run.call.step.number,
      pass: moment.pass,
      graph: moment.run.graph.id,
      nodes: moment.launches.filter(({ run }) => run === moment.run).map(({ node }) => node.index),
      kernelStepping: false,
    }),
    /** The reply goes through JSON, as it does between the adapter and the editor. */
    async request(request: unknown): Promise<any> {
      return JSON.parse(JSON.stringify(await handlePanelRequest({ program, run: moment.run }, request)));
    },
  };
}

export type Replay = Awaited<ReturnType<typeof openReplay>>;

export const atLine = (line: number) => (moment) => moment.pass === 'forward' && moment.visit?.location.line === line;

/** The files of a dump whose names match. */
export const tensorFiles = (dump: string, name: RegExp): string[] =>
  fs
    .readdirSync(dump, { recursive: true, encoding: 'utf8' })
    .filter((file) => name.test(path.basename(file)))
    .map((file) => path.join(dump, file));

/** The folder of a new recording, with what Graphstep keeps there beside the dump. */
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { causeOf, UserError } from '../common/errors';
import { FORMAT_VERSION, writeManifest, type Manifest } from '../open';
import { writeWhole } from '../common/write-whole';
import { resolveIn, type RecordOptions } from './options';

const DEFAULT_PARENT = '.graphstep';
const DUMPED = /^(rank_\d+|tfdbg_events\..*|steps|results|batches\.jsonl|trace|eager|packs)$/;

/** Makes a folder named after the script and the time. Its last characters tell runs of the same second apart. */
function makeDatedFolder(options: RecordOptions): string {
  const parent = resolveIn(options, options.recordings ?? DEFAULT_PARENT);
  const isNew = fs.mkdirSync(parent, { recursive: true }) !== undefined;
  if (isNew && !options.recordings) fs.writeFileSync(path.join(parent, '.gitignore'), '*\n');
  const time = new Date().toLocaleString('sv').replace(' ', '-').replaceAll(':', '');
  const name = options.module ?? path.parse(options.program ?? options.command?.[0] ?? 'listen').name;
  return fs.mkdtempSync(path.join(parent, `${name}-${time}-`));
}

/** Steps are deleted from a recording, so it never shares its folder with anything that was there before. */
function claimFolder(folder: string): string {
  fs.mkdirSync(folder, { recursive: true });
  if (fs.readdirSync(folder).length > 0) throw new Error('it is not empty');
  return folder;
}

export class RecordingFolder {
  readonly path: string;
  private manifest: Manifest;
  private readonly isNamedByUser: boolean;

  /** `out` must be new or empty. Without it, the recording gets a new folder among the options' `recordings`. */
  constructor(options: RecordOptions, out?: string) {
    const program = options.program ? resolveIn(options, options.program) : '';
    this.isNamedByUser = out !== undefined;
    this.manifest = {
      formatVersion: FORMAT_VERSION,
      program,
      module: options.module,
      command: options.command,
      args: options.args ?? [],
      cwd: resolveIn(options, '.'),
      startedAt: new Date().toISOString(),
      os: `${os.type()} ${os.machine()}`,
      sources: {},
    };
    try {
      this.path = out === undefined ? makeDatedFolder(options) : claimFolder(resolveIn(options, out));
      this.note({});
      if (program) this.keepSource(program, fs.readFileSync(program));
    } catch (error) {
      const folder = resolveIn(options, out ?? options.recordings ?? DEFAULT_PARENT);
      const { code } = error as NodeJS.ErrnoException;
      const cause = { EACCES: 'there is no permission', EEXIST: 'it is not a folder' }[code ?? ''] ?? causeOf(error);
      throw new UserError(`Cannot record into ${folder}: ${cause}.`);
    }
  }

  get notes(): Manifest {
    return this.manifest;
  }

  note(facts: Partial<Manifest>): void {
    this.manifest = { ...this.manifest, ...facts };
    writeManifest(this.path, this.manifest);
  }

  /** The copies mirror the absolute paths, so imports among them hold. A later text replaces an earlier one. */
  keepSource(file: string, content: string | Buffer): void {
    const copy = path.join('sources', path.resolve(file));
    fs.mkdirSync(path.dirname(path.join(this.path, copy)), { recursive: true });
    writeWhole(path.join(this.path, copy), content);
    fs.chmodSync(path.join(this.path, copy), 0o444);
    this.note({ sources: { ...this.manifest.sources, [file]: copy } });
  }

  /** Deletes what a process has dumped that is no longer the recorded one. */
  dropSteps(program: string): void {
    for (const name of fs.readdirSync(this.path).filter((one) => DUMPED.test(one))) {
      fs.rmSync(path.join(this.path, name), { recursive: true, force: true });
    }
    const unrecorded = [...(this.manifest.unrecorded ?? []), program];
    this.note({ unrecorded, rewind: undefined, eager: undefined, brokenWeights: undefined });
  }

  /** Returns the file. */
  keepFailure(traceback: string): string {
    const file = path.join(this.path, 'error.txt');
    fs.writeFileSync(file, traceback);
    return file;
  }

  /** Takes back what was made for a script that never started. */
  discard(): void {
    for (const name of fs.readdirSync(this.path)) fs.rmSync(path.join(this.path, name), { recursive: true });
    if (!this.isNamedByUser) fs.rmdirSync(this.path);
  }
}

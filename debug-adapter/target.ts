/** The dump being replayed. */
import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../analyzer/common/errors';
import { openRun } from '../analyzer/open';
import { Notices } from '../analyzer/replay/notices';
import { Replay, type ReplayHost } from '../analyzer/replay/replay';
import type { Rank, Run } from '../analyzer/run/run';
import { openProgram, type Program, type SourceOptions } from '../analyzer/source';
import { SourceTexts } from '../analyzer/source/files/texts';
import { attachBaseline, openForComparison } from '../analyzer/watch/compare';
import { localPath, type Client } from './client';
import type { LaunchAttributes } from '../protocol/adapter';

/** Thread numbers start at 1, because clients take 0 for no thread. */
export const threadOf = (rank: Rank): number => rank.id + 1;

/** The Windows rules accept both separators, and a path may have been recorded on either system. */
const nameOf = (file: string): string => path.win32.basename(file);

export function dumpFolder({ dump }: LaunchAttributes): string {
  if (typeof dump !== 'string' || !dump) throw new UserError('Give the folder to replay as "dump".');
  return localPath(dump);
}

function sourceOptions({ sourceRoot, pathMappings = [] }: LaunchAttributes): SourceOptions {
  const isMapping = (mapping: Record<string, unknown> | null) =>
    typeof mapping?.localRoot === 'string' && typeof mapping.remoteRoot === 'string';
  const given: unknown = pathMappings;
  if (!Array.isArray(given) || !pathMappings.every(isMapping)) {
    throw new UserError('"pathMappings" must be a list of { "localRoot": ..., "remoteRoot": ... }.');
  }
  if (sourceRoot && (typeof sourceRoot !== 'string' || !fs.existsSync(localPath(sourceRoot)))) {
    throw new UserError(`The "sourceRoot" ${sourceRoot} does not exist.`);
  }
  return {
    sourceRoot: sourceRoot ? localPath(sourceRoot) : undefined,
    pathMappings: pathMappings.map(({ localRoot, remoteRoot }) => ({ localRoot: localPath(localRoot), remoteRoot })),
  };
}

async function openBaseline(attributes: LaunchAttributes, texts: SourceTexts): Promise<Program | undefined> {
  const { baseline, baselineSourceRoot, sourceRoot } = attributes;
  if (baseline === undefined) return undefined;
  if (typeof baseline !== 'string' || !baseline) throw new UserError('"baseline" must be the folder of a dump.');
  const options = sourceOptions({ ...attributes, sourceRoot: baselineSourceRoot ?? sourceRoot });
  return openForComparison(openRun(localPath(baseline)), { ...options, texts });
}

interface Opened {
  readonly attributes: LaunchAttributes;
  readonly options: SourceOptions;
  readonly notices: Notices;
  readonly host: ReplayHost;
  /** The run as it was recorded. */
  readonly run: Run;
  readonly baseline?: Program;
  replay: Replay;
}

/** Owns what `launch` opened, and reads the sources again when the user points at a file that fits the dump. */
export class Target {
  readonly texts = new SourceTexts();
  private opened?: Opened;
  private readonly knownFiles = new Set<string>();

  constructor(private readonly client: Client) {}

  get isOpen(): boolean {
    return this.opened !== undefined;
  }

  get attributes(): LaunchAttributes {
    return this.state.attributes;
  }

  /** The same object until the next launch or restart. */
  get launch(): object {
    return this.state.options;
  }

  get replay(): Replay {
    return this.state.replay;
  }

  get program(): Program {
    return this.replay.program;
  }

  rankOf(threadId: number): Rank {
    const rank = this.program.run.ranks.find((candidate) => threadOf(candidate) === threadId);
    if (!rank) throw new UserError(`There is no thread ${threadId}.`);
    return rank;
  }

  /** Opens the launch's dump, or a run that is still growing. On failure, whatever was open stays open. */
  async open(attributes: LaunchAttributes, host: ReplayHost, growing?: Run): Promise<void> {
    const options = { ...sourceOptions(attributes), texts: this.texts, firstRead: new Map() };
    const run = growing ?? openRun(dumpFolder(attributes));
    const program = await openProgram(run, { ...options, knownFiles: [...this.knownFiles] });
    const baseline = await openBaseline(attributes, this.texts);
    if (baseline) attachBaseline(program, baseline);
    this.client.forgetSources();
    this.opened = {
      attributes,
      options,
      baseline,
      host,
      run,
      replay: new Replay(program, host),
      notices: new Notices(run, '"sourceRoot"'),
    };
  }

  /**
   * Notes a file that the user works in, and tells whether the program has to be read again with it. With `replace`,
   * the file may take the place of a source that was already found.
   */
  learnOf(file: string, { replace }: { replace: boolean }): boolean {
    if (this.knownFiles.has(file)) return false;
    const sources = this.opened?.replay.program.sources() ?? [];
    const fits =
      sources.every((source) => source.localPath !== file) &&
      sources.some((source) => (replace || !source.localPath) && nameOf(source.recordedPath) === nameOf(file));
    if (fits || replace) this.knownFiles.add(file);
    return fits;
  }

  /** The run as it was recorded, whatever stands in for it. */
  get recorded(): Run {
    return this.state.run;
  }

  /** Reads the sources again, and keeps the replay's place. `run` may be a view of the recorded run with other values. */
  async reread(run = this.program.run): Promise<void> {
    const { state } = this;
    const options = { ...state.options, knownFiles: [...this.knownFiles] };
    const program = await openProgram(run, options);
    if (state.baseline) attachBaseline(program, state.baseline);
    state.replay = new Replay(program, state.host, state.replay.stop);
  }

  /** A comparison holds the lines of what it has found, which an edit moves. */
  compareAnew(): void {
    if (this.state.baseline) attachBaseline(this.program, this.state.baseline);
  }

  /** Goes on in a later reading of a growing run. */
  async replace(run: Run): Promise<void> {
    await this.reread(run);
    this.opened = { ...this.state, run, notices: new Notices(run, '"sourceRoot"') };
  }

  close(): void {
    this.opened = undefined;
  }

  /** Writes to the console what has turned out to be unreadable since the last call. */
  reportProblems(): void {
    for (const notice of this.opened?.notices.ofDump() ?? []) this.client.print('console', notice);
  }

  /** The same for missing and changed sources. Call it at a stop: until then, a breakpoint may yet supply a file. */
  reportSources(): void {
    for (const notice of this.state.notices.ofSources(this.program.sources())) this.client.print('console', notice);
  }

  private get state(): Opened {
    if (!this.opened) throw new UserError('No dump is open: send a launch request first.');
    return this.opened;
  }
}

/** A rank's graphs, and the folders that hold their tensors. */
import fs from 'node:fs';
import { readWhole } from '../../common/read-file';
import { ensure, groupBy, once } from '../../common/collections';
import { Pack } from '../common/packs';
import { ProblemLog } from '../common/problem-log';
import { isParameterEntry, type Entry } from './files/entry';
import { listEntries } from './files/listing';
import { withOverflows } from './files/overflow';
import { noteOf } from './files/pack';
import { readSummary } from './files/summary';
import { folderOf } from './graph/build';
import { graphFromFiles } from './graph/fallback';
import { encodeName } from './graph/names';
import type { DumpGraph } from './graph/node';
import { readDeclarations } from './graph/parameters';
import type { GraphRecord } from './graph/proto';
import { Numbering, siblingsAmong } from './join/numbering';
import { graphFile, graphIds } from './layout';
import type { Marks } from './marks';
import type { Settings } from './settings';
import type { Shared } from './shared';
import type { StepIndex } from './step-index';

/** 2.10 renumbers in every mode. For older versions the files themselves must show whether they did. */
function isKnownToRenumber(version = ''): boolean {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return major > 2 || (major === 2 && minor >= 10);
}

export class Catalogue {
  private readonly numberings = new Map<number, Numbering>();
  private readonly constantFiles = new Map<number, Map<string, Entry[]>>();
  private readonly unreadable = new Set<number>();

  constructor(
    private readonly rank: string,
    private readonly settings: Settings,
    private readonly log: ProblemLog,
    private readonly index: StepIndex,
    private readonly shared: Shared,
    private readonly marks: Marks,
  ) {}

  /** In ascending order of id. A folder of tensors without a readable graph gets one made from its file names. */
  readonly graphs = once((): DumpGraph[] => {
    const ids = graphIds(this.rank, this.log.namesIn);
    const graphs = ids.flatMap((id) => this.readGraph(id, ids.length === 1) ?? []);
    const covered = new Set(graphs.map((graph) => graph.folder));
    for (const id of this.index.byFolder.keys()) {
      if (covered.has(id)) continue;
      if (!ids.includes(id) && this.index.expectsGraphs)
        this.log.report(graphFile(this.rank, id, 'pb'), 'it does not exist');
      this.unreadable.add(id);
      graphs.push(graphFromFiles(id, this.firstEntries(id)));
    }
    return graphs.sort((a, b) => a.id - b.id);
  });

  private readonly graphsByFolder = once(() => groupBy(this.graphs(), (graph) => graph.folder));

  graphsIn(folder: number): readonly DumpGraph[] {
    return this.graphsByFolder().get(folder) ?? [];
  }

  stepFolder(folder: number, step: number | 'constants'): string {
    return this.index.stepFolder(folder, step);
  }

  entries(folder: number, step: number): readonly Entry[] {
    const directory = this.stepFolder(folder, step);
    return ensure(this.shared.listings, directory, () => {
      const summary = this.index.summaryFile(folder, step);
      const markers = this.settings.device === 'CPU' ? [] : this.log.namesIn(this.index.markerFolder(step));
      const entries = fs.existsSync(summary)
        ? readSummary(summary, directory, this.log)
        : listEntries(directory, this.log, this.index.packFile(folder, step));
      const pack = entries[0]?.pack;
      if (pack instanceof Pack) this.hasAllFolders(pack, step);
      return withOverflows(entries, markers);
    });
  }

  /** Absent unless a pack holds the whole of what the folder had in the step. It lists nothing. */
  likeness(folder: number, step: number): string | undefined {
    const file = this.index.packFile(folder, step);
    const rivals = [this.stepFolder(folder, step), this.index.summaryFile(folder, step)];
    const pack = file && !rivals.some((one) => fs.existsSync(one)) ? Pack.open(file, this.log) : undefined;
    return pack?.isWhole && this.hasAllFolders(pack, step) ? noteOf(pack).likeness : undefined;
  }

  /** Reports the other packs of the step that are lost. */
  private hasAllFolders(pack: Pack, step: number): boolean {
    const lost = noteOf(pack).folders.filter((other) => !this.index.byFolder.get(other)?.has(step));
    for (const other of lost) this.log.report(this.index.packFile(other, step)!, 'it does not exist');
    return lost.length === 0;
  }

  forget(folder: number, step: number): void {
    this.shared.listings.delete(this.stepFolder(folder, step));
  }

  /** The file of a tensor constant, which older versions write once for each graph. */
  constantFile(graph: DumpGraph, name: string): Entry | undefined {
    const files = ensure(this.constantFiles, graph.id, () => {
      const directory = this.stepFolder(graph.id, 'constants');
      const entries = fs.existsSync(directory) ? listEntries(directory, this.log) : [];
      return groupBy(entries, (entry) => /data-\d+$/.exec(entry.name)?.[0] ?? entry.name);
    });
    const found = files.get(/data-\d+$/.exec(name)?.[0] ?? name);
    return found?.length === 1 ? found[0] : undefined;
  }

  numbering(folder: number): Numbering {
    return ensure(this.numberings, folder, () => {
      const graphs = this.graphsIn(folder);
      const fromFiles = this.unreadable.has(folder);
      return new Numbering(graphs, {
        naming: fromFiles ? 'kept' : isKnownToRenumber(this.settings.version) ? 'renumbered' : undefined,
        countBefore: (stem) => this.countBefore(graphs[0]?.id ?? 0, stem),
      });
    });
  }

  private countBefore(id: number, stem: string): number | undefined {
    const earlier = this.graphs().filter((graph) => graph.id < id && !this.unreadable.has(graph.id));
    if (earlier.length < id) return undefined;
    return earlier.reduce((count, graph) => count + (siblingsAmong(graph.nodes).groups.get(stem)?.length ?? 0), 0);
  }

  private firstEntries(folder: number): readonly Entry[] {
    const [step] = this.index.byFolder.get(folder) ?? [];
    return step === undefined ? [] : this.entries(folder, step);
  }

  private readGraph(id: number, alone: boolean): DumpGraph | undefined {
    const file = graphFile(this.rank, id, 'pb');
    // A graph that has not run yet may be half written.
    const log = this.index.isGrowing && !this.index.byFolder.has(id) ? new ProblemLog() : this.log;
    return log.attempt(file, () => {
      const content = this.shared.contentOf(id, readWhole(file));
      const { record } = content;
      const declarations = readDeclarations(graphFile(this.rank, id, 'ir'), record.parameters?.length ?? 0);
      const isArgument = alone ? () => true : this.argumentTest(id, record);
      const graph = content.build(id, declarations, isArgument);
      this.marks.nameInputs(graph);
      return graph;
    });
  }

  /** A full CPU dump has a file for each argument of a call, and none for what control flow hands over. */
  private argumentTest(id: number, record: GraphRecord): (name: string) => boolean {
    const { device, everyKernel, outputs } = this.settings;
    if (folderOf(record, id) !== id) return () => false;
    if (device !== 'CPU' || everyKernel === false || outputs === false) return () => true;
    const written = once(
      () =>
        new Set(
          this.firstEntries(id)
            .filter(isParameterEntry)
            .map((entry) => encodeName(entry.name)),
        ),
    );
    return (name) => written().has(encodeName(name));
  }
}

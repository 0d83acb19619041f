/** Opens the folders that msprobe's `PrecisionDebugger` writes. */
import type { Dialect } from '../../run/dialect';
import type { ArrayHeaderReader } from '../common/array-header';
import { ProblemLog } from '../common/problem-log';
import type { CallSiteFinder, Run } from '../../run/run';
import { mindsporeDialect } from '../mindspore/dialect';
import { rankFolders } from './layout';
import { ProbeRank } from './rank';

/** The frames that only pass a call on, to a cell or to its hooks. */
const PASSING_FILE = /[\\/](nn[\\/]cell|check_jit_forbidden_api)\.py$/;

const dialect: Dialect = {
  ...mindsporeDialect,
  isVerbatim: true,
  whyUnlogged: 'msprobe did not record the operator that made it, nor one that shows it as its input',
  operator(callee) {
    const rule = mindsporeDialect.operator(callee);
    return rule?.form === 'property' ? rule : { form: 'composite' };
  },
  isContainer: (frame) => mindsporeDialect.isContainer(frame) || PASSING_FILE.test(frame.file),
  tupleSlots: ({ outputs }) => (outputs.length > 1 ? [...outputs.keys()] : undefined),
};

/** A step is finished once every rank has begun a later one. */
export const followProbe = (dump: string): { lastFinished(): number } => ({
  lastFinished() {
    const finished = [...rankFolders(dump, new ProblemLog()).values()].map((steps) => [...steps.keys()].at(-2) ?? -1);
    return finished.length > 0 ? Math.min(...finished) : -1;
  },
});

export class ProbeDump {
  readonly run: Omit<Run, 'otherDumps'>;
  private readonly ranks: readonly ProbeRank[];

  constructor(
    private readonly root: string,
    private readonly log: ProblemLog,
    lastStep: number,
    readHeader: ArrayHeaderReader,
  ) {
    let finder: CallSiteFinder | undefined;
    const findSites: CallSiteFinder = (cell) => finder?.(cell) ?? [];
    this.ranks = [...rankFolders(root, log).keys()].map((id) => new ProbeRank(id, dialect, readHeader, log, findSites));
    const useCallSites = (given: CallSiteFinder): void => void (finder ??= given);
    this.run = { root, framework: 'MindSpore', dialect, ranks: this.ranks, problems: log.problems, useCallSites };
    this.reveal(lastStep);
  }

  reveal(last: number): boolean {
    const folders = rankFolders(this.root, this.log);
    for (const rank of this.ranks) rank.show(folders.get(rank.id) ?? new Map(), last);
    return folders.size === this.ranks.length;
  }
}

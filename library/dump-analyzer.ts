import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../analyzer/common/errors';
import { openRun } from '../analyzer/open';
import { ensure } from '../analyzer/common/collections';
import type { Rank, Run } from '../analyzer/run/run';
import { TracedStacks } from '../analyzer/source/traced/stacks';
import { checkWatchpoints } from './check';
import { CATEGORIES, categoryOf, type GraphView, viewsOf } from './graph-view';
import { DebuggerTensor, type Node, nodesOf } from './node';
import { requireKnown } from './options';
import { chooseIterations, chooseRanks, iterationsOf, matcher, type Numbers } from './selection';
import type { SelectNodesOptions, SelectTensorsOptions } from './selection';
import { tablesOf } from './sheets';
import { statisticsOfStep, type StatisticsRow, summarize, type SummaryOptions, type SummaryRow } from './statistics';
import { Watchpoint, type WatchpointHit } from './watchpoint';

export interface DumpAnalyzerOptions {
  /** The largest tensor that `value()` may load, in MiB, from 2048. Checks and statistics stream, whatever the size. */
  readonly memLimit?: number;
}

export interface CheckOptions {
  /** Also report, under code 32, tensors that the dump was not meant to hold. Damaged ones are always reported. */
  readonly errorOnNoValue?: boolean;
  readonly signal?: AbortSignal;
  /** Called with the fraction of the work that is done, from 0 to 1. */
  readonly onProgress?: (fraction: number) => void;
}

const NODE_OPTIONS = ['useRegex', 'selectBy', 'ranks', 'caseSensitive'];

/** The local time as `YYYYMMDD_HHMMSS`. */
function timestamp(now = new Date()): string {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '_');
}

/** A dump, which is read on demand and never written to. */
export class DumpAnalyzer {
  /** The folder that holds the ranks. */
  readonly dumpDir: string;
  readonly #run: Run;
  readonly #memoryLimit: number;
  readonly #views = new Map<Rank, GraphView[]>();

  /** Takes a dump's root, a rank folder, or a parent of several dumps, of which it opens the newest. */
  constructor(dumpDir: string, options: DumpAnalyzerOptions = {}) {
    requireKnown('DumpAnalyzer', options, ['memLimit']);
    const { memLimit = 0 } = options;
    if (memLimit !== 0 && !(Number.isInteger(memLimit) && memLimit >= 2048 && memLimit < 2 ** 31)) {
      throw new UserError('memLimit is a whole number of MiB from 2048 to 2147483647, or 0 for no limit.');
    }
    this.#memoryLimit = memLimit * 2 ** 20 || Infinity;
    this.#run = openRun(dumpDir);
    this.dumpDir = this.#run.root;
  }

  /** The files met so far that could not be read. The list grows as more of the dump is read. */
  get problems(): readonly { readonly file: string; readonly cause: string }[] {
    return this.#run.problems;
  }

  getRanks(): number[] {
    return this.#run.ranks.map(({ id }) => id);
  }

  /** The dumped iterations of any of the ranks, ascending. */
  getIterations(ranks?: Numbers): number[] {
    return iterationsOf(chooseRanks(this.#run.ranks, ranks));
  }

  /** By rank, then constants, parameters and operators. An empty query matches every name. */
  selectNodes(query: string, options: SelectNodesOptions = {}): Node[] {
    requireKnown('selectNodes', options, NODE_OPTIONS);
    const matches = matcher(query, options);
    return chooseRanks(this.#run.ranks, options.ranks).flatMap((rank) => {
      const views = ensure(this.#views, rank, () =>
        viewsOf(rank, this.#run.dialect.isVerbatim ?? false, {
          memoryLimit: this.#memoryLimit,
          stacks: new TracedStacks(this.#run.sourceCopies),
        }),
      );
      const nodes = views.flatMap(nodesOf).filter(matches);
      return CATEGORIES.flatMap((category) => nodes.filter(({ source }) => categoryOf(source) === category));
    });
  }

  /** The outputs of the nodes that `selectNodes` gives: by node, then slot, then iteration. */
  selectTensors(query: string, options: SelectTensorsOptions = {}): DebuggerTensor[] {
    requireKnown('selectTensors', options, [...NODE_OPTIONS, 'iterations', 'slots']);
    const { iterations, slots, ...rest } = options;
    const wanted = chooseIterations(chooseRanks(this.#run.ranks, options.ranks), iterations);
    const tensors = this.selectNodes(query, rest).flatMap((node) =>
      node.getOutputTensors({ slots }).filter(({ iteration }) => wanted?.has(iteration) ?? true),
    );
    DebuggerTensor.findTogether(tensors);
    return tensors;
  }

  /** The node's direct inputs, once for each edge. Bookkeeping, such as `Load`, is not skipped. */
  getInputNodes(node: Node): Node[] {
    return node.source.inputs.map(({ index }) => nodesOf(node.view)[index]!);
  }

  /** The node's direct users, once for each edge. */
  getOutputNodes(node: Node): Node[] {
    return node.view.usersOf(node.source).map(({ index }) => nodesOf(node.view)[index]!);
  }

  /** The direct users of the tensor's node, apart from those that pick another slot of it. */
  listAffectedNodes(tensor: DebuggerTensor): Node[] {
    const { node, slot } = tensor;
    return this.getOutputNodes(node).filter(({ source }) => {
      const picked = source.inputs[0] === node.source ? node.view.rank.dialect.pickedSlot?.(source) : undefined;
      return picked === undefined || picked === slot;
    });
  }

  /** The hits and the failed checks, by iteration and then in the order of execution. */
  async checkWatchpoints(watchpoints: Iterable<Watchpoint>, options: CheckOptions = {}): Promise<WatchpointHit[]> {
    requireKnown('checkWatchpoints', options, ['errorOnNoValue', 'signal', 'onProgress']);
    const list = watchpoints instanceof Watchpoint ? [watchpoints] : [...watchpoints];
    if (!list.every((item) => item instanceof Watchpoint))
      throw new UserError('checkWatchpoints takes a list of Watchpoints.');
    return checkWatchpoints(list, options.errorOnNoValue ?? false, options);
  }

  /** Writes all the graphs to one workbook, and gives its path. `target` is a folder, or a file that ends in `.xlsx`. */
  async exportGraphs(target: string = '.'): Promise<string> {
    const file = path.resolve(target, /\.xlsx$/i.test(target) ? '' : `dump_${timestamp()}.xlsx`);
    const tables = tablesOf(this.dumpDir, this.selectNodes(''));
    fs.mkdirSync(path.dirname(file), { recursive: true });
    await (await import('./workbook')).writeWorkbook(tables, file);
    return file;
  }

  /** A row for each input and output of each operator, by iteration and rank. Throws if a file is damaged. */
  async selectTensorStatistics(
    options: { readonly iterations?: Numbers; readonly ranks?: Numbers } = {},
  ): Promise<StatisticsRow[]> {
    requireKnown('selectTensorStatistics', options, ['iterations', 'ranks']);
    const ranks = chooseRanks(this.#run.ranks, options.ranks);
    const wanted = chooseIterations(ranks, options.iterations);
    const rows: StatisticsRow[][] = [];
    for (const iteration of iterationsOf(ranks).filter((number) => wanted?.has(number) ?? true)) {
      for (const rank of ranks) rows.push(await statisticsOfStep(rank.step(iteration)));
    }
    return rows.flat();
  }

  /** Counts, for each tensor, the rows that hold NaN, infinity or a value out of range. */
  summaryStatistics(statistics: readonly StatisticsRow[], options: SummaryOptions = {}): SummaryRow[] {
    requireKnown('summaryStatistics', options, ['overflowValue', 'outPath']);
    return summarize(statistics, options);
  }
}

/** The runs of a tfdbg v1 dump as the steps of one rank. */
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { LRUCache } from 'lru-cache';
import { ensure } from '../../../common/collections';
import type { Graph, Port, TensorType } from '../../../run/graph';
import { lazyStep } from '../../common/lazy-step';
import type { ProblemLog } from '../../common/problem-log';
import type { CompiledCall, Rank, Recording, Step } from '../../../run/run';
import { missing, type Reading } from '../../../tensor/types';
import { finishGraph, type FlowGraph } from '../graph/node';
import { FlowRun, nextUse } from '../graph/run';
import { type NodeDefinition, readGraphFile } from './graph-file';
import { listRun, type RunFiles, runFolders, type TensorFile } from './layout';
import { tensorflowDialect } from '../dialect';
import { readTensorFile } from './tensor-file';
import { type UnrolledSession, unrollSession } from './unroll';

/** The graphs of a dump are those of its first runs. The very first often only initialises the variables. */
export const RUNS_WITH_GRAPHS = 2;

export class SessionRank implements Rank {
  readonly id = 0;
  readonly dialect = tensorflowDialect;
  private readonly steps = new LRUCache<number, Step>({ max: 8 });
  private readonly shared = new LRUCache<string, FlowGraph>({ max: 256 });
  private folders = new Map<number, string>();
  private numbers: readonly number[] = [];
  private made = 0;

  constructor(
    private readonly root: string,
    private readonly log: ProblemLog,
  ) {}

  reveal(last: number): void {
    this.folders = this.log.attempt(this.root, () => runFolders(this.root)) ?? this.folders;
    this.numbers = [...this.folders.keys()].filter((step) => step <= last);
  }

  graphs(): Graph[] {
    const runs = this.numbers
      .slice(0, RUNS_WITH_GRAPHS)
      .flatMap((number) => this.step(number).calls.flatMap((call) => call.runs));
    return [...new Set(runs.map(({ graph }) => graph))];
  }

  stepNumbers(): readonly number[] {
    return this.numbers;
  }

  step(number: number): Step {
    return ensure(this.steps, number, () => lazyStep(this, number, (step) => this.callsOf(step)));
  }

  recordings(step: number): Recording[] {
    return this.list(step).tensors.map((entry) => ({
      file: entry.file,
      series: `${entry.node}:${entry.slot}:${entry.debugOp}`,
      read: () => readTensorFile(entry, this.log),
    }));
  }

  private list(step: number): RunFiles {
    const folder = this.folders.get(step);
    return folder ? listRun(folder, this.log) : { graphs: [], tensors: [] };
  }

  private callsOf(step: Step): CompiledCall[] {
    const { graphs, tensors } = this.list(step.number);
    if (tensors.length === 0) return [];
    if (graphs.length === 0) this.log.report(this.folders.get(step.number)!, 'it has no graph file');
    const definitions = graphs.flatMap(
      (file): NodeDefinition[] => this.log.attempt(file, () => readGraphFile(file)) ?? [],
    );
    const unrolled = unrollSession(definitions, tensors);
    const { files } = unrolled;
    const read = ({ node, slot }: Port): Reading => {
      const entry = files[node.index]?.[slot];
      return entry ? readTensorFile(entry, this.log) : missing('it was not watched');
    };
    const runs: FlowRun[] = [];
    const call = { step, runs };
    const timeOf = ({ index }: { index: number }): number | undefined => files[index]?.find(Boolean)?.time;
    runs.push(new FlowRun(call, this.share(unrolled), { read, timeOf, later: (weight) => nextUse(call, weight) }));
    return [call];
  }

  /** Runs with the same nodes and files of the same sizes share a graph, and only the first is read for its types. */
  private share({ nodes, files, results }: UnrolledSession): FlowGraph {
    const hash = createHash('sha256');
    const sizeOf = (entry?: TensorFile) => entry && fs.statSync(entry.file, { throwIfNoEntry: false })?.size;
    for (const { name, operands, index } of nodes) {
      hash.update(
        JSON.stringify([name, operands.map(({ node, slot }) => [node.index, slot]), files[index]?.map(sizeOf)]),
      );
    }
    return ensure(this.shared, hash.digest('base64'), () => {
      for (const node of nodes) node.outputs = node.outputs.map((_, slot) => this.typeOf(files[node.index]?.[slot]));
      return finishGraph(this.made++, 'session', nodes, results);
    });
  }

  private typeOf(entry: TensorFile | undefined): TensorType {
    const reading = entry && readTensorFile(entry, this.log);
    const isKnown = reading && reading.kind !== 'missing' && !('lacks' in reading);
    return isKnown ? { dtype: reading.dtype, shape: reading.shape } : {};
  }
}

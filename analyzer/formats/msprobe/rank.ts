/** One process of an msprobe dump as a rank. A step is one call, of a graph that steps with the same records share. */
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { ensure, once } from '../../common/collections';
import { type Graph, type GraphNode, isOperator, type Port } from '../../run/graph';
import type { ArrayHeaderReader } from '../common/array-header';
import { lazyStep } from '../common/lazy-step';
import type { Dialect } from '../../run/dialect';
import type { ProblemLog } from '../common/problem-log';
import type { CallSiteFinder, CompiledCall, GraphRun, Rank, Recording, Step } from '../../run/run';
import type { Reading } from '../../tensor/types';
import { CallStacks } from './call-stacks';
import { StepGraph } from './graph';
import { type CallRecord, readRecords } from './records';
import { ProbedTensor } from './tensors';

const unrecorded = (reason: string): Reading => ({ kind: 'missing', reason, neverWritten: true });

function literalReading({ literal }: GraphNode): Reading {
  if (typeof literal !== 'number') return unrecorded('it is no tensor');
  return { kind: 'inline', dtype: 'float64', shape: [], bytes: new Uint8Array(Float64Array.of(literal).buffer) };
}

export class ProbeRank implements Rank {
  private readonly steps = new LRUCache<number, Step>({ max: 8 });
  private readonly records = new LRUCache<number, readonly CallRecord[]>({ max: 8 });
  private readonly shared = new LRUCache<string, Graph>({ max: 64 });
  private folders: ReadonlyMap<number, string> = new Map();
  private numbers: readonly number[] = [];
  private made = 0;

  constructor(
    readonly id: number,
    readonly dialect: Dialect,
    private readonly readHeader: ArrayHeaderReader,
    private readonly log: ProblemLog,
    private readonly findSites: CallSiteFinder,
  ) {}

  show(folders: ReadonlyMap<number, string>, last: number): void {
    this.folders = folders;
    this.numbers = [...folders.keys()].filter((step) => step <= last);
  }

  readonly graphs = once((): Graph[] =>
    this.numbers.slice(0, 1).flatMap((number) => this.step(number).calls.map(({ runs }) => runs[0]!.graph)),
  );

  stepNumbers(): readonly number[] {
    return this.numbers;
  }

  step(number: number): Step {
    return ensure(this.steps, number, () => lazyStep(this, number, (step) => this.callsOf(step)));
  }

  recordings(step: number): Recording[] {
    const tensors = this.recordsOf(step).flatMap(({ inputs, outputs, weights }) => [
      ...inputs,
      ...outputs,
      ...weights.values(),
    ]);
    return tensors.filter((tensor) => tensor instanceof ProbedTensor);
  }

  private recordsOf(step: number): readonly CallRecord[] {
    const folder = this.numbers.includes(step) && this.folders.get(step);
    return folder ? ensure(this.records, step, () => readRecords(folder, this.readHeader, this.log)) : [];
  }

  private callsOf(step: Step): CompiledCall[] {
    const records = this.recordsOf(step.number);
    const built = new StepGraph(records, new CallStacks(records, this.findSites));
    if (!built.nodes.some(isOperator)) return [];
    const graph = this.share(built);
    const output = ({ node, slot }: Port): Reading => built.outputs[node.index]?.[slot]?.read() ?? literalReading(node);
    const runs: GraphRun[] = [];
    const call = { step, runs };
    runs.push({
      call,
      graph,
      launched: once(() => graph.nodes.filter(isOperator)),
      timeOf: (node) => (isOperator(node) ? node.index : undefined),
      output,
      operand(node, position) {
        const port = node.operands[position];
        const own = built.operands[node.index]?.[position]?.read();
        return own ?? (port ? output(port) : unrecorded(`${node.name} has no such operand`));
      },
      updated: ({ name }) =>
        this.recordsOf(step.number + 1)
          .find(({ weights }) => weights.has(name))
          ?.weights.get(name)
          ?.read() ??
        unrecorded('msprobe records a weight only where a cell uses it, and the next step is not in the dump'),
    });
    return [call];
  }

  private share({ nodes, results }: StepGraph): Graph {
    const hash = createHash('sha256');
    const places = (ports: readonly Port[] = []): number[] => ports.flatMap(({ node, slot }) => [node.index, slot]);
    for (const { name, kind, outputs, operands, mayHold, attributes, stacks } of nodes) {
      const lines = stacks.flat().map(({ line }) => line);
      hash.update(JSON.stringify([name, kind, outputs, places(operands), places(mayHold), attributes, lines]));
    }
    return ensure(this.shared, hash.digest('base64'), () => {
      for (const node of nodes) for (const source of new Set(node.inputs)) source.consumers.push(node);
      return { id: this.made++, name: 'recorded calls', nodes, results };
    });
  }
}

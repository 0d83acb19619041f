/** One compiled call, and what its graphs share: the parameters. */
import path from 'node:path';
import { ensure, groupBy, memoised, once } from '../../common/collections';
import { isOperator, mayBeAlike, typeOf } from '../../run/graph';
import type { Step } from '../../run/run';
import { type Missing, missing, type Reading } from '../../tensor/types';
import type { Entry } from './files/entry';
import { confirmsState, contradictsOrder } from './files/recompute';
import { SLICED } from './files/tensor-files';
import { type CallValues, DumpRun, type RecordedRun } from './graph-run';
import { encodeName, isMergedVariable } from './graph/names';
import { usesOf, type DumpGraph, type DumpNode, type DumpPort } from './graph/node';
import type { RankFiles } from './rank-files';
import { firstPresent } from './readings';

/** With two compiled functions taking turns, a weight's last update can lie more than one step back. */
const STEPS_BACK = 3;

const UNRECORDED = missing('neither its own file nor the input file of an operator that read it was recorded');
const OVERWRITTEN = missing('it is updated in place, and neither an earlier reader nor the step before recorded it');
const UNCONFIRMED = missing(
  'it is updated in place before anything records it, and its update does not show that it was as the last call left it',
);
const TRANSPOSED = missing(
  "its reader's results do not follow from its file, as when eager code transposed an argument and MindSpore dumped " +
    'the source. Record with Graphstep, or pass a contiguous()',
);

const isParameter = ({ kind }: DumpNode) => kind === 'weight' || kind === 'input';
const parametersByName = memoised((nodes: readonly DumpNode[]) =>
  groupBy(nodes.filter(isParameter), (node) => encodeName(node.name)),
);

/** The graph's weights and inputs whose files would have this name. File names spell `a.b` and `a_b` alike. */
const namesakesIn = ({ nodes }: DumpGraph, name: string): readonly DumpNode[] =>
  parametersByName(nodes).get(encodeName(name)) ?? [];

const mayMatch = (a: DumpPort, b: DumpPort): boolean => mayBeAlike(typeOf(a), typeOf(b));

interface Use {
  readonly run: DumpRun;
  readonly node: DumpNode;
  readonly position: number;
}

/** What happens to a weight or input in the course of a call, in the order of the runs. */
interface History {
  readonly uses: readonly Use[];
  readonly writes: readonly Use[];
  /** The runs that overwrite a carried value which could be a reference to the parameter. */
  readonly possibleWriters: readonly DumpRun[];
}

export interface StepOfCalls extends Step {
  readonly rank: RankFiles<StepOfCalls>;
  readonly calls: readonly DumpCall[];
}

export class DumpCall implements CallValues {
  readonly runs: readonly DumpRun[];
  private readonly histories = new Map<string, History>();
  private readonly initialValues = new Map<string, Reading>();
  private readonly flaws = new Map<DumpNode, Missing | undefined>();
  private readonly origins = new Map<DumpNode, { run: DumpRun; result: DumpPort }[]>();

  readonly trace = once(() => this.step.rank.marks().traceOf(this.runs));

  private readonly filesByName = once(() => groupBy(this.parameterFiles, (entry) => encodeName(entry.name)));

  constructor(
    readonly step: StepOfCalls,
    recorded: readonly RecordedRun[],
    private readonly parameterFiles: readonly Entry[],
  ) {
    this.runs = recorded.map((run) => new DumpRun(this, run));
  }

  /** The file of a weight or input, which holds its value at the end of the call. */
  parameterFile(graph: DumpGraph, parameter: DumpNode): Entry | undefined {
    const namesakes = namesakesIn(graph, parameter.name);
    if (!namesakes.includes(parameter) || namesakes.some(({ name }) => name !== parameter.name)) return undefined;
    const files = this.filesByName().get(encodeName(parameter.name)) ?? [];
    const steps = path.dirname(this.step.rank.catalogue().stepFolder(graph.folder, this.step.number));
    return (
      files.find((entry) => path.dirname(entry.folder) === steps) ??
      (parameter.kind === 'weight' ? files[0] : undefined)
    );
  }

  /** Set for an input that is a slice or a transpose, of which every file holds the source. */
  flawOf(run: DumpRun, node: DumpNode): Missing | undefined {
    if (node.kind !== 'input') return undefined;
    return ensure(this.flaws, node, () => {
      if (this.storedValue(run, node) === SLICED) return SLICED;
      // The test reads the input's own files.
      this.flaws.set(node, undefined);
      const hasViews = !/^(1\.|2\.0\.)/.test(this.step.rank.settings().version ?? '');
      return hasViews && this.updateCount(node) === 0 && contradictsOrder(run, node) ? TRANSPOSED : undefined;
    });
  }

  /** How many operators of the call may overwrite the parameter. */
  updateCount(parameter: DumpNode): number {
    const { writes, possibleWriters } = this.history(parameter);
    return writes.length + possibleWriters.length;
  }

  /** Whether an operator in a run before `run` may have overwritten the parameter. */
  overwrittenBefore(run: DumpRun, parameter: DumpNode): boolean {
    const { writes, possibleWriters } = this.history(parameter);
    return [writes[0]?.run, possibleWriters[0]].some((writer) => writer && writer.turn.start < run.turn.start);
  }

  /** The value that a weight or input had when the call began. */
  initialValue(run: DumpRun, parameter: DumpNode): Reading {
    const isWeight = parameter.kind === 'weight';
    const find = () => {
      // A weight's name is the same in every graph, but an input's is only that of a variable.
      const uses = this.history(parameter).uses.filter((use) => isWeight || use.run === run);
      const fromReaders = uses.map(
        ({ run: reader, node, position }) =>
          () =>
            reader.overwrittenBefore(node, position) ? undefined : reader.readBy(node, position),
      );
      return this.updateCount(parameter) === 0
        ? firstPresent([() => this.storedValue(run, parameter), ...fromReaders], UNRECORDED)
        : firstPresent([...fromReaders, () => this.confirmedValue(parameter)], OVERWRITTEN);
    };
    return isWeight ? ensure(this.initialValues, parameter.name, find) : find();
  }

  /** The value that a weight or input had when the call ended. */
  finalValue(run: DumpRun, parameter: DumpNode): Reading {
    const fromLastUpdate = () => {
      const { writes, possibleWriters } = this.history(parameter);
      if (possibleWriters.length > 0) return undefined;
      const last = writes.at(-1);
      return last ? last.run.inputFile(last.node, last.position) : this.initialValue(run, parameter);
    };
    return firstPresent([() => this.storedValue(run, parameter), fromLastUpdate], UNRECORDED);
  }

  /** Finds a value that control flow handed to `run`, if only one value of the call so far has its type. */
  carriedValue(run: DumpRun, port: DumpPort): Reading | undefined {
    // A variable that a loop or branch assigns may hold a constant that no graph records.
    if (isMergedVariable(port.node.name) || port.node.outputs.length > 1) return undefined;
    const [first, second] = ensure(this.origins, port.node, () => this.possibleOrigins(run.graph, port));
    const isEarlier = (source?: { run: DumpRun }) => source !== undefined && source.run.turn.start < run.turn.start;
    return isEarlier(first) && !isEarlier(second) ? first?.run.output(first.result) : undefined;
  }

  /** The results that have the port's type, in order. Empty if a value from elsewhere could have been handed over. */
  private possibleOrigins(graph: DumpGraph, port: DumpPort): { run: DumpRun; result: DumpPort }[] {
    const seen = new Set(this.runs.map((run) => run.graph));
    const rivals = this.step.rank.graphs().flatMap((other) => {
      // A graph that only passes values on leaves no file, so it may have run unseen.
      const silent =
        !seen.has(other) && (!other.nodes.some(isOperator) || this.step.rank.settings().everyKernel === false);
      const parameters = other.nodes.filter(
        (node) => isParameter(node) || (other === graph && node.kind === 'carried'),
      );
      return [
        ...(seen.has(other) || silent ? parameters.map((node) => ({ node, slot: 0 })) : []),
        ...(silent ? other.results : []),
      ];
    });
    if (rivals.some((rival) => rival.node !== port.node && mayMatch(rival, port))) return [];
    return this.runs.flatMap((run) =>
      run.graph.results.filter((result) => mayMatch(result, port)).map((result) => ({ run, result })),
    );
  }

  private history(parameter: DumpNode): History {
    return ensure(this.histories, parameter.name, () => {
      const uses = this.runs.flatMap((run) =>
        namesakesIn(run.graph, parameter.name)
          .filter(({ name }) => name === parameter.name)
          .flatMap((node) => usesOf({ node, slot: 0 }))
          .map((use) => ({ ...use, run })),
      );
      const mayBeIt = (port: DumpPort) => mayMatch(port, { node: parameter, slot: 0 });
      return {
        uses,
        writes: uses.filter(({ node, position }) => node.overwrites.includes(position)),
        possibleWriters: this.runs.filter((run) => run.indirectlyOverwritten().some(mayBeIt)),
      };
    });
  }

  private storedValue(run: DumpRun, parameter: DumpNode): Reading | undefined {
    const entry = this.parameterFile(run.graph, parameter);
    return entry && this.step.rank.files().read(entry, parameter.outputs[0]);
  }

  /** Eager code can change a weight between calls, so its update must bear out what the last call left in it. */
  private confirmedValue(weight: DumpNode): Reading | undefined {
    const earlier = this.valueFromEarlierCall(weight);
    const [write] = this.history(weight).writes;
    if (!earlier || earlier.kind === 'missing') return earlier;
    if (!write) return UNCONFIRMED;
    const { run, node } = write;
    const isConfirmed = confirmsState(
      node,
      (position, target) =>
        node.overwrites.includes(position) ? this.valueFromEarlierCall(target) : run.operand(node, position),
      (position) => run.afterWrite(node, position),
    );
    return isConfirmed ? earlier : UNCONFIRMED;
  }

  private valueFromEarlierCall(weight: DumpNode): Reading | undefined {
    if (weight.kind !== 'weight') return undefined;
    const { rank, number, calls: ownCalls } = this.step;
    for (let back = 0; back <= STEPS_BACK; back++) {
      const calls = back === 0 ? ownCalls.slice(0, ownCalls.indexOf(this)) : rank.step(number - back).calls;
      // An undumped step may have changed the weight.
      if (back > 0 && calls.length === 0) return undefined;
      for (const call of calls.toReversed()) {
        for (const run of call.runs.toReversed()) {
          const same = namesakesIn(run.graph, weight.name).find((node) => node.name === weight.name);
          if (same?.kind === 'weight') return call.storedValue(run, same);
        }
      }
    }
    return undefined;
  }
}

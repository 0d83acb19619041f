/** One compiled call, and what its graphs share: the parameters. */
import { ensure, groupBy, once } from '../../run/cache';
import type { CompiledCall } from '../../run/run';
import { missing, sameShape, type Reading } from '../../tensor/types';
import type { Entry } from './files/entry';
import type { Turn } from './files/turns';
import { DumpRun, firstPresent } from './graph-run';
import { encodeName, isMergedVariable } from './graph/names';
import { usesOf, type DumpGraph, type DumpNode, type DumpPort } from './graph/node';
import type { Prediction } from './join/numbering';
import type { DumpStep } from './step';

export interface RecordedRun {
  readonly graph: DumpGraph;
  readonly turn: Turn;
  readonly prediction: Prediction;
}

/** With two compiled functions taking turns, a weight's last update can lie more than one step back. */
const STEPS_BACK = 3;

const parametersByName = new WeakMap<DumpGraph, Map<string, DumpNode[]>>();

/** The graph's weights and inputs whose files would have this name. */
function parametersNamed(graph: DumpGraph, name: string): readonly DumpNode[] {
  const index =
    parametersByName.get(graph) ??
    groupBy(
      graph.nodes.filter(({ kind }) => kind === 'weight' || kind === 'input'),
      (node) => encodeName(node.name),
    );
  parametersByName.set(graph, index);
  return index.get(encodeName(name)) ?? [];
}

export class DumpCall implements CompiledCall {
  readonly runs: readonly DumpRun[];
  private readonly initialValues = new Map<string, Reading>();

  private readonly filesByName = once(() => groupBy(this.parameterFiles, (entry) => encodeName(entry.name)));

  constructor(
    readonly step: DumpStep,
    recorded: readonly RecordedRun[],
    private readonly parameterFiles: readonly Entry[],
  ) {
    this.runs = recorded.map((run) => new DumpRun(this, run));
  }

  /** The file of a weight or input, which holds its value at the end of the call. */
  parameterFile(graph: DumpGraph, parameter: DumpNode): Entry | undefined {
    const namesakes = parametersNamed(graph, parameter.name);
    // File names spell `a.b` and `a_b` alike.
    if (!namesakes.includes(parameter) || namesakes.some(({ name }) => name !== parameter.name)) return undefined;
    const files = this.filesByName().get(encodeName(parameter.name)) ?? [];
    const folder = this.step.rank.catalogue().stepFolder(graph.folder, this.step.number);
    return files.find((entry) => entry.folder === folder) ?? (parameter.kind === 'weight' ? files[0] : undefined);
  }

  /** Every use of a weight or input in the call, by run. */
  private uses(name: string) {
    return this.runs.flatMap((run) =>
      parametersNamed(run.graph, name)
        .filter((node) => node.name === name)
        .flatMap((node) => usesOf({ node, slot: 0 }))
        .map((use) => ({ ...use, run, writes: use.node.overwrites.includes(use.position) })),
    );
  }

  /** How many operators of the call may overwrite the parameter. */
  updateCount(parameter: DumpNode): number {
    return this.uses(parameter.name).filter((use) => use.writes).length + this.aliasWriters(parameter).length;
  }

  /** Whether an operator in a run before `run` may have overwritten the parameter. */
  overwrittenBefore(run: DumpRun, parameter: DumpNode): boolean {
    const earlier = (other: DumpRun) => other.turn.start < run.turn.start;
    if (this.runs.length === 1) return false;
    return (
      this.uses(parameter.name).some((use) => use.writes && earlier(use.run)) ||
      this.aliasWriters(parameter).some(earlier)
    );
  }

  /** The runs that overwrite a carried value which could be a reference to the parameter. */
  private aliasWriters(parameter: DumpNode): DumpRun[] {
    return this.runs.filter((run) =>
      run.overwrittenCarried().some((port) => mayMatch(port, { node: parameter, slot: 0 })),
    );
  }

  /** The value that a weight or input had when the call began. */
  initialValue(run: DumpRun, parameter: DumpNode): Reading {
    return ensure(this.initialValues, parameter.name, () => {
      const uses = this.uses(parameter.name);
      const changed = this.updateCount(parameter) > 0;
      const fromReaders = uses.map(
        ({ run: reader, node, position }) =>
          () =>
            reader.overwrittenBefore(node, position) ? undefined : reader.readBy(node, position),
      );
      if (!changed) return firstPresent([() => this.storedValue(run, parameter), ...fromReaders], this.unrecorded());
      const lost = 'it is updated in place, and neither an earlier reader nor the step before recorded it';
      return firstPresent([...fromReaders, () => this.valueFromEarlierCall(parameter)], missing(lost));
    });
  }

  /** The value that a weight or input had when the call ended. */
  finalValue(run: DumpRun, parameter: DumpNode): Reading {
    const fromLastUpdate = () => {
      if (this.aliasWriters(parameter).length > 0) return undefined;
      const last = this.uses(parameter.name).findLast((use) => use.writes);
      return last ? last.run.inputFile(last.node, last.position) : this.initialValue(run, parameter);
    };
    return firstPresent([() => this.storedValue(run, parameter), fromLastUpdate], this.unrecorded());
  }

  /** Finds a value that control flow handed to `run`, if only one value of the call so far has its type. */
  carriedValue(run: DumpRun, port: DumpPort): Reading | undefined {
    // A variable that a loop or branch assigns may hold a constant that no graph records.
    if (isMergedVariable(port.node.name)) return undefined;
    const earlier = this.runs.slice(0, this.runs.indexOf(run));
    const results = earlier.flatMap((source) =>
      source.graph.results.filter((result) => mayMatch(result, port)).map((result) => () => source.output(result)),
    );
    const rivals = [...new Set(this.runs.map(({ graph }) => graph))].flatMap((graph) =>
      graph.nodes.filter(
        ({ kind }) => kind === 'weight' || kind === 'input' || (kind === 'carried' && graph === run.graph),
      ),
    );
    const contested = rivals.some((node) => node !== port.node && mayMatch({ node, slot: 0 }, port));
    return results.length === 1 && !contested && this.step.rank.settings().everyKernel !== false
      ? results[0]?.()
      : undefined;
  }

  private storedValue(run: DumpRun, parameter: DumpNode): Reading | undefined {
    const entry = this.parameterFile(run.graph, parameter);
    return entry && this.step.rank.files().read(entry, parameter.outputs[0]);
  }

  private unrecorded(): Reading {
    return missing('neither its own file nor the input file of an operator that read it was recorded');
  }

  private valueFromEarlierCall(weight: DumpNode): Reading | undefined {
    if (weight.kind !== 'weight') return undefined;
    const { rank, number } = this.step;
    for (let back = 0; back <= STEPS_BACK; back++) {
      const calls =
        back === 0 ? this.step.calls.slice(0, this.step.calls.indexOf(this)) : rank.step(number - back).calls;
      // An undumped step may have changed the weight.
      if (back > 0 && calls.length === 0) return undefined;
      for (const run of calls.flatMap((call) => call.runs).reverse()) {
        const same = parametersNamed(run.graph, weight.name).find((node) => node.name === weight.name);
        if (same?.kind === 'weight') return run.call.storedValue(run, same);
      }
    }
    return undefined;
  }
}

/** False only when the graphs give the two ports different types. */
function mayMatch(a: DumpPort, b: DumpPort): boolean {
  const [first = {}, second = {}] = [a.node.outputs[a.slot], b.node.outputs[b.slot]];
  if (first.dtype && second.dtype && first.dtype !== second.dtype) return false;
  if (!first.shape || !second.shape || [...first.shape, ...second.shape].some((size) => size < 0)) return true;
  return sameShape(first.shape, second.shape);
}

/** A graph run as the panel shows it, with its nodes where source mapping places them. */
import { outlinesOf, type Cell, type Subject } from '../../analyzer/outline';
import { ensure } from '../../analyzer/run/cache';
import { isOperator, type Graph, type GraphNode } from '../../analyzer/run/graph';
import type { GraphRun } from '../../analyzer/run/run';
import type { Program, Visit } from '../../analyzer/source/program';
import type { OutlineOptions } from '../../webview/graph/protocol';
import { readTensor } from './details';

const outlines = new WeakMap<Program, Map<Graph, ReturnType<typeof outlinesOf>>>();

/** One outline serves every run of a graph, so that groups keep their ids from step to step. */
function outlineOf(program: Program, { graph, call }: GraphRun, options: OutlineOptions) {
  const known = outlines.get(program) ?? new Map<Graph, ReturnType<typeof outlinesOf>>();
  outlines.set(program, known);
  const { rank } = call.step;
  return ensure(known, graph, () => {
    const cells = new Map<GraphNode, Cell[]>();
    const cellsOf = (node: GraphNode): Cell[] =>
      program
        .placement(rank, graph, node)
        // A key that is only the label comes from a recorded scope, which does not tell calls apart.
        .groups.map(({ key, label, className }) => ({ name: label, className, key: key === label ? undefined : key }));
    return outlinesOf(graph, (node) => ensure(cells, node, () => cellsOf(node)));
  })(options);
}

function isCalledFrom(visit: Visit | undefined, file: string, line: number): boolean {
  for (let caller = visit?.caller; caller; caller = caller.caller) {
    const { location } = caller;
    if (location.file === file && location.line <= line && line <= location.endLine) return true;
  }
  return false;
}

export function subjectOf(program: Program, run: GraphRun, options: OutlineOptions): Subject {
  const { step } = run.call;
  return {
    outline: outlineOf(program, run, options),
    place: (node) => (isOperator(node) ? program.placement(step.rank, run.graph, node, run) : { certain: false }),
    calledFrom: (file, line) =>
      program
        .moments(step)
        .filter(({ visit }) => isCalledFrom(visit, file, line))
        .flatMap(({ launches }) => launches.filter((launch) => launch.run === run).map(({ node }) => node)),
    read: (address) => readTensor(run, address),
  };
}

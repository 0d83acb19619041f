/** A graph run as the panel shows it, with its nodes where source mapping places them. */
import { outlinesOf, type Cell, type Subject } from '../../analyzer/outline';
import { ensure } from '../../analyzer/common/collections';
import { isOperator, type Graph, type GraphNode } from '../../analyzer/run/graph';
import type { GraphRun, Rank } from '../../analyzer/run/run';
import type { Program, Visit } from '../../analyzer/source/program';
import type { OutlineOptions } from '../../protocol/pages/graph';
import { readTensor } from './details';

const outlines = new WeakMap<Program, Map<Graph, ReturnType<typeof outlinesOf>>>();

/** One outline serves every run of a graph, so that groups keep their ids from step to step. */
function outlineOf(program: Program, { graph, call }: GraphRun, options: OutlineOptions) {
  const known = outlines.get(program) ?? new Map<Graph, ReturnType<typeof outlinesOf>>();
  outlines.set(program, known);
  return ensure(known, graph, () => {
    const cells = placeInCells(program, call.step.rank, graph);
    return outlinesOf(graph, (node) => cells.get(node) ?? []);
  })(options);
}

function placeInCells(program: Program, rank: Rank, graph: Graph): Map<GraphNode, readonly Cell[]> {
  const cells = new Map<GraphNode, readonly Cell[]>();
  const isLibrary = (around: readonly Cell[] | undefined) => around?.length === 1 && around[0]?.key === undefined;
  for (const node of graph.nodes.filter(isOperator)) {
    const { groups, certain } = program.placement(rank, graph, node);
    // A key that is only the label comes from a recorded scope, which does not tell calls apart.
    const own = groups.map(({ key, label, className }) => ({
      name: label,
      className,
      key: key === label ? undefined : key,
    }));
    // Inside a cell of the library, some operators lose their scope or borrow another's. They stay with what feeds them.
    const fed = node.operands.flatMap((port) =>
      port.node.pass === node.pass && isOperator(port.node) ? [cells.get(port.node)] : [],
    );
    const [first] = fed;
    const isStray = !certain && !isLibrary(own) && node.pass === 'forward';
    const stays = isStray && first && fed.every((around) => isLibrary(around) && around?.[0]?.name === first[0]?.name);
    cells.set(node, stays ? first : own);
  }
  return cells;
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

/** A graph as text. It stands in for the source of operators that have no line, since editors show no variables without one. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../analyzer/common/errors';
import { whereabouts, type Position } from '../analyzer/replay/position';
import { isOperator, type Graph, type GraphNode, type Port } from '../analyzer/run/graph';

export const NOT_IN_LISTING: DebugProtocol.Breakpoint = {
  verified: false,
  reason: 'failed',
  message: "A graph's listing takes no breakpoints. Add a function breakpoint with the node's name.",
};

const oneLine = (text: string): string => text.replace(/\s+/g, ' ');

function operandText({ node, slot }: Port): string {
  if (isOperator(node)) return `%${node.index}${node.outputs.length > 1 ? `[${slot}]` : ''}`;
  return node.literal === undefined ? node.name : JSON.stringify(node.literal);
}

function operatorText(node: GraphNode): string {
  const frame = node.stacks[0]?.find(({ library }) => !library);
  const origin = frame ? `, recorded at ${frame.file}:${frame.line}` : '';
  return oneLine(`%${node.index} = ${node.type}(${node.operands.map(operandText).join(', ')}) # ${node.name}${origin}`);
}

export class Listings {
  private readonly graphs: Graph[] = [];

  /** The listing of a position's graph, and the line of its first operator there. */
  locate(position: Position): { source: DebugProtocol.Source; line: number } {
    const { graph, nodes } = whereabouts(position);
    if (!this.graphs.includes(graph)) this.graphs.push(graph);
    const row = graph.nodes.filter(isOperator).findIndex((node) => node === nodes[0]);
    const source = { name: `${graph.name} operators`, sourceReference: this.graphs.indexOf(graph) + 1 };
    // The heading takes the first line.
    return { source, line: row + 2 };
  }

  text(sourceReference: number): string {
    const graph = this.graphs[sourceReference - 1];
    if (!graph) throw new UserError('This source is not part of the dump.');
    const heading = `# The operators of ${oneLine(graph.name)}. The replay stops here at those that have no line in your source.`;
    return [heading, ...graph.nodes.filter(isOperator).map(operatorText)].join('\n');
  }
}

/** A node and its neighbours in the graph. */
import { counted } from '../../../analyzer/common/text';
import { summarise } from '../../../analyzer/replay/display';
import { runsOf } from '../../../analyzer/replay/lookup';
import type { GraphNode } from '../../../analyzer/run/graph';
import { literalText } from '../../../analyzer/outline/labels';
import { flag, type Command } from '../command';
import { nameOf, resultsOf, valueOf } from '../tensors';

const DEFAULT_DEPTH = 20;

interface Edge {
  readonly node: GraphNode;
  readonly label: string;
}

const plain = (node: GraphNode): Edge => ({ node, label: node.name });

const inputsOf = ({ operands }: GraphNode): Edge[] =>
  operands.map((port) => {
    const { literal } = port.node;
    return { node: port.node, label: literal === undefined ? nameOf({ port }) : literalText(literal) };
  });

/** The recorded edges that carry no operand: they order effects, or lead through a tuple. */
const controlInputs = (node: GraphNode): GraphNode[] =>
  node.inputs.filter((input) => node.operands.every((port) => port.node !== input));

const section = (heading: string, lines: readonly string[]): string[] => [
  `  ${heading}`,
  ...lines.map((line) => `    ${line}`),
];
const typed = ({ node, label }: Edge): string => `[${node.type}] ${label}`;

export const nodeInfo: Command = {
  names: ['node_info', 'ni'],
  operand: 'NODE',
  help: "Show a node's type, line, inputs and recipients.",
  flags: [
    flag('-a --attributes', undefined, 'add its attributes'),
    flag('-d --dumps', undefined, 'add its values in this step'),
    flag('-t --traceback', undefined, 'add the stack that the framework recorded'),
  ],
  async run(context, args) {
    const { run, port } = await context.node(args.operand);
    const { node } = port;
    const line = context.lineOf({ run, node });
    const lines = [`Node ${node.name}`, `  Op: ${node.type}`, `  Pass: ${node.pass}`, `  Graph: ${run.graph.id}`];
    if (line) lines.push(`  Line: ${line}`);
    lines.push(...section(`${counted(node.operands.length, 'input')}:`, inputsOf(node).map(typed)));
    lines.push(...section(`${counted(node.consumers.length, 'recipient')}:`, node.consumers.map(plain).map(typed)));
    if (args.has('-a')) {
      const attributes = Object.entries(node.attributes).map(([key, value]) => `${key}: ${literalText(value)}`);
      lines.push(...section(`${counted(attributes.length, 'attribute')}:`, attributes));
    }
    if (args.has('-d')) {
      const tensors = runsOf(context.step).flatMap((each) => (each.graph === run.graph ? resultsOf(each, node) : []));
      const values = [];
      for (const tensor of tensors) values.push(`Slot ${tensor.port.slot}: ${await summarise(valueOf(tensor))}`);
      lines.push(...section(`${counted(values.length, 'value')}:`, values));
    }
    if (args.has('-t')) {
      for (const stack of node.stacks) {
        const frames = stack
          .toReversed()
          .map(({ file, line, code = '' }) => `${file}:${line}  ${code.trim()}`.trimEnd());
        lines.push(...section('Recorded stack, innermost last:', frames));
      }
      if (node.stacks.length === 0) lines.push('  No stack was recorded.');
    }
    return lines;
  },
};

/** Depth first, with a stack of its own. A node is opened once, or shared inputs would multiply the lines. */
function tree(
  root: GraphNode,
  edgesOf: (node: GraphNode) => Edge[],
  limit: number,
  text: (edge: Edge) => string,
): string[] {
  const lines = [];
  const openedAt = new Map<GraphNode, number>();
  const below = (node: GraphNode, depth: number) =>
    edgesOf(node)
      .map((edge) => ({ edge, depth }))
      .reverse();
  const pending = below(root, 1);
  for (let next; (next = pending.pop());) {
    const { edge, depth } = next;
    const children = limit > 1 ? below(edge.node, depth + 1) : [];
    const isRepeat = (openedAt.get(edge.node) ?? Infinity) <= depth;
    const note = children.length === 0 ? '' : isRepeat ? ' (see above)' : depth >= limit ? ' ...' : '';
    lines.push(`${'|  '.repeat(depth - 1)}|- (${depth}) ${text(edge)}${note}`);
    if (note) continue;
    openedAt.set(edge.node, depth);
    for (const child of children) pending.push(child);
  }
  return lines;
}

function neighbours(names: Command['names'], heading: string, help: string, upstream: boolean): Command {
  return {
    names,
    operand: 'NODE',
    help,
    flags: [
      flag('-r --recursive', undefined, 'go on from each of them'),
      flag('-d --depth', 'N', `how far to go on (default: ${DEFAULT_DEPTH})`),
      flag('-c --control', undefined, 'include the edges that carry no operand'),
      flag('-t --op_type', undefined, 'show operator types'),
    ],
    async run(context, args) {
      const { run, port } = await context.node(args.operand);
      const limit = args.number('-d') ?? (args.has('-r') ? DEFAULT_DEPTH : 1);
      const waiters = new Map<GraphNode, GraphNode[]>(run.graph.nodes.map((node) => [node, []]));
      for (const node of run.graph.nodes) for (const input of controlInputs(node)) waiters.get(input)?.push(node);
      const edgesOf = (node: GraphNode): Edge[] => {
        const control = !args.has('-c') ? [] : upstream ? controlInputs(node) : waiters.get(node)!;
        const data = upstream ? inputsOf(node) : node.consumers.map(plain);
        return [...data, ...control.map((other) => ({ node: other, label: `(Ctrl) ${other.name}` }))];
      };
      const lines = tree(port.node, edgesOf, limit, args.has('-t') ? typed : ({ label }) => label);
      return [`${heading} ${port.node.name}:`, ...(lines.length > 0 ? lines : ['  None.'])];
    },
  };
}

export const listInputs = neighbours(['list_inputs', 'li'], 'Inputs to', "List a node's inputs.", true);
export const listOutputs = neighbours(
  ['list_outputs', 'lo'],
  'Recipients of',
  "List the nodes that take a node's results.",
  false,
);

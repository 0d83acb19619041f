/** The IR files that the compiler saved, and what each holds for a line of Python. */
import path from 'node:path';
import { causeOf } from '../../analyzer/common/errors';
import {
  describeType,
  type IrFile,
  type IrNode,
  isIr,
  LARGEST_IR_MIB,
  operandsOf,
  operatorOf,
  parseIr,
  placeOf,
  stacksOf,
  typesOf,
} from '../../analyzer/formats/ir';
import type { RecordedFrame } from '../../analyzer/run/graph';
import { findFiles, normalPath, type Problem, readText } from '../files';
import { SourceFinder } from '../sources';

export const IR_FILE = /\.(ir|dat)$/;
const STAGE = /^(PIPELINE\.|SESSION\.)?(\d+_|graph_build|analyze_fail)/;
const BLOCK = /^\s*(def|if|elif|else|for|while|with)\b|^\s*@/;

/** Undefined for a file that is not IR, lacks `mention`, or cannot be read, which `problems` is told of. */
export function readIr(file: string, problems: Problem[], mention = ''): IrFile | undefined {
  try {
    const text = readText(file, LARGEST_IR_MIB);
    return isIr(text) && text.includes(mention) ? parseIr(text) : undefined;
  } catch (error) {
    problems.push({ file, cause: causeOf(error) });
    return undefined;
  }
}

/** The main stages in the order that they ran, without the files of single passes unless there are no others. */
export function stageFiles(folder: string): string[] {
  const all = findFiles(folder, IR_FILE).filter((file) => path.basename(path.dirname(file)) !== 'actor_set');
  const stages = all.filter((file) => STAGE.test(path.basename(file)));
  // The counter at the end of a name gives the order, except in the names that RDR gives.
  const counter = (file: string) => Number(/^(?![A-Z]+\.).*_(\d+)\.\w+$/.exec(path.basename(file))?.[1] ?? 0);
  const files = stages.length > 0 ? stages : all;
  // 1.x writes each stage in both forms.
  const twins = new Set(files.map((file) => file.replace(/(_\d+)?\.ir$/, '')));
  return files
    .filter((file) => !file.endsWith('.dat') || !twins.has(file.replace(/(_\d+)?\.dat$/, '')))
    .sort((a, b) => path.dirname(a).localeCompare(path.dirname(b)) || counter(a) - counter(b));
}

const nodesOf = (ir: IrFile): IrNode[] => ir.graphs.flatMap(({ nodes }) => nodes);

/** The nodes that a line made, itself or through what it calls. */
export function nodesAt(ir: IrFile, source: string, line: number, roots: readonly string[]): IrNode[] {
  const [name, own] = [path.basename(source), normalPath(source)];
  const stacks = nodesOf(ir)
    .filter(({ sourceLines }) => sourceLines.some((text) => text.includes(name)))
    .map((node) => ({ node, stacks: stacksOf(node) }));
  const finder = new SourceFinder(
    stacks.flatMap((each) => each.stacks.flat()),
    path.dirname(source),
    roots,
  );
  const isHere = (frame: RecordedFrame, depth: number) => {
    // A frame that spans a block stands in the stack of every node within it.
    const spansBlock = frame.endLine !== undefined && BLOCK.test(frame.code ?? '');
    if ((spansBlock && depth > 0) || !frame.file.endsWith(name) || finder.fileOf(frame) !== own) return false;
    const { line: first, state } = finder.locate(frame);
    const length = spansBlock ? 0 : (frame.endLine ?? frame.line) - frame.line;
    return state === 'found' && first <= line && line <= first + length;
  };
  return stacks.filter((each) => each.stacks.some((stack) => stack.some(isHere))).map(({ node }) => node);
}

/** A subgraph's name without the numbers that each stage gives it anew. */
const stableName = (text: string): string => text.replace(/(?<![\w.])(\d+_)+|[._]\d+$/g, '');

/** A node without its number, so that the same work reads the same in two stages. */
export function describeNode(ir: IrFile, node: IrNode): string {
  const { output } = typesOf(node);
  const operands = operandsOf(node).map(({ text, type }) => {
    const isShort = !ir.resolve(text, node.graph) && text.length <= 24 && !text.includes('Monad');
    return isShort ? text : type === undefined || type === '<null>' ? '?' : describeType(type);
  });
  const result = output && output !== '<null>' ? ` -> ${describeType(output)}` : '';
  return `${stableName(operatorOf(ir, node))}(${operands.join(', ')})${result}`;
}

/** A stage, or some of its nodes, in a form that suits a comparison line by line. */
export function listing(ir: IrFile, nodes = nodesOf(ir)): string {
  const lines = nodes.flatMap((node, i) => {
    const place = placeOf(node);
    const from = place ? `  # ${place.file.replace(/.*[\\/]/, '')}:${place.line}` : '';
    const heading = node.graph === nodes[i - 1]?.graph ? [] : [`subgraph @${stableName(node.graph.name)}`];
    return [...heading, `  ${describeNode(ir, node)}${from}`];
  });
  return `${lines.join('\n')}\n`;
}

/** What the compiler's own files add to a report: the failing operator's inputs, and the source of a named node. */
import path from 'node:path';
import { describeType, type IrFile, type IrNode, operatorOf, stacksOf, typesOf } from '../../analyzer/formats/ir';
import type { RecordedFrame } from '../../analyzer/run/graph';
import { foldersUpFrom } from '../files';
import { readIr, stageFiles } from '../ir/stages';
import type { Failure } from './failures';
import { constructFrames } from './position';

export interface FailingOperator {
  readonly name: string;
  /** Such as `float32 (4, 3)`. */
  readonly inputs: readonly string[];
  /** Its place in `analyze_fail.ir`. */
  readonly file: string;
  readonly line: number;
  /** The calls that lead to it, outermost first. */
  readonly frames: readonly RecordedFrame[];
}

const NAMED = /See file '([^']*analyze_fail\.(?:ir|dat))'/;
const NODE_NAME = /\b(?:Default|Gradients)\/[^\s,;()'"\]]*-op\d+/;

const textOf = ({ description, parts }: Failure): string =>
  [...description, ...parts.flatMap(({ lines }) => lines)].join('\n');

const evaluating = (ir: IrFile): IrNode[] =>
  ir.graphs.flatMap(({ nodes }) => nodes.filter((node) => node.isEvaluating));

const framesOf = (ir: IrFile): RecordedFrame[] => evaluating(ir).flatMap((node) => stacksOf(node)[0]?.[0] ?? []);

export function failingOperator(file: string, ir: IrFile): FailingOperator | undefined {
  const node = evaluating(ir).at(-1);
  if (!node) return undefined;
  const inputs = typesOf(node).inputs.map(describeType);
  return { name: operatorOf(ir, node), inputs, file, line: node.span.line, frames: framesOf(ir) };
}

/** Every failure overwrites the file, so it may be another's. Newer versions quote the message in it. */
function belongsTo(failure: Failure, ir: IrFile): boolean {
  const route = (frames: RecordedFrame[]) => frames.map(({ file, line }) => `${file}:${line}`).join();
  const quoted = ir.lines.indexOf('- Caught exception:');
  const told = constructFrames(failure);
  if (quoted < 0) return told.length > 0 && route(told) === route(framesOf(ir));
  const { lines } = ir;
  const places = lines.filter((text) => /^# \d+ In file /.test(text)).length;
  return failure.message.includes(lines[quoted + 2]?.trim() || '\0') && (told.length === 0 || told.length === places);
}

/** Looks where the report says, and then in and above `folders`, since the files may have been copied here. */
export function findFailingOperator(failure: Failure, folders: readonly string[]): FailingOperator | undefined {
  const named = NAMED.exec(textOf(failure))?.[1];
  if (!named) return undefined;
  const tail = named.split(/[\\/]/).slice(-3);
  const nearby = folders.flatMap((folder) => foldersUpFrom(folder).slice(0, 3));
  const candidates = [named, ...nearby.flatMap((folder) => tail.map((_, i) => path.join(folder, ...tail.slice(i))))];
  for (const file of new Set(candidates)) {
    // Most candidates do not exist, and the explanation stands without any.
    const ir = readIr(file, []);
    if (ir && belongsTo(failure, ir)) return failingOperator(file, ir);
  }
  return undefined;
}

/** The stack of the node that a device error names, outermost first. Only the final backend graphs have its name. */
export function namedNodeFrames(failure: Failure, folders: readonly string[]): RecordedFrame[] {
  const name = NODE_NAME.exec(textOf(failure))?.[0];
  const files = name
    ? folders.flatMap((folder) => stageFiles(folder)).filter((file) => file.includes('graph_build'))
    : [];
  const nodes = [...new Set(files)].flatMap(
    (file) => readIr(file, [], name)?.graphs.flatMap((graph) => graph.nodes) ?? [],
  );
  const stacks = nodes.filter(({ fullName }) => fullName === name).map((node) => stacksOf(node)[0] ?? []);
  // Graphs of several runs can give one name to different nodes.
  return new Set(stacks.map((stack) => JSON.stringify(stack))).size === 1 ? stacks[0]!.toReversed() : [];
}

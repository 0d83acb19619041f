/** What the text of a node says: its operator, operands, attributes, types and source. */
import { BYTES_PER_ELEMENT, type DType } from '../../tensor/types';
import type { RecordedFrame, RecordedStack, TensorType } from '../../run/graph';
import { StackParser } from '../mindspore/graph/stacks';
import { aroundPair, splitList } from './brackets';
import type { IrFile, IrNode } from './model';
import { FREE_VARIABLE } from './parse';

export interface Call {
  /** An operator's name, `call @graph`, or the reference that is called. */
  readonly callee: string;
  readonly operands: readonly string[];
  readonly attributes: Readonly<Record<string, string>>;
}

const OPERATOR_PREFIX = /^(?:\w+::)?(?:S[-_]Prim[-_])?(?:PrimFunc_)?/;

export function callOf({ text, calledParameter }: IrNode): Call {
  const [head, operands, tail] = aroundPair(text, '()');
  const isCall = /^(call |%|\$\(|FuncGraph::)/.test(head);
  const listed = tail.includes('primitive_attrs: ')
    ? aroundPair(tail.slice(tail.indexOf('primitive_attrs: ')), '{}')[1]
    : '';
  const pairs = splitList(isCall ? '' : listed || aroundPair(head, '[]')[1]).map((pair) =>
    /^([^:=]+)(?:: |=)(.*)$/.exec(pair),
  );
  const callee = isCall
    ? head.replace(/\[@.*/, '').replace('FuncGraph::', 'call ')
    : head.replace(OPERATOR_PREFIX, '').replace(/[[{].*/, '');
  return {
    callee: calledParameter?.id ?? callee,
    operands: splitList(operands),
    attributes: Object.fromEntries(pairs.flatMap((pair) => (pair ? [[pair[1]!, pair[2]!]] : []))),
  };
}

/** The operator, or the Python name of a callee that has not been resolved to one yet. */
export function operatorOf(file: IrFile, node: IrNode): string {
  const { callee } = callOf(node);
  const source = file.resolve(callee, node.graph);
  if (!source) return FREE_VARIABLE.test(callee) ? 'call' : callee;
  const maker = source.kind === 'node' ? callOf(source) : undefined;
  return (maker && /^(resolve|getattr)$/.test(maker.callee) && maker.operands[1]?.replaceAll('"', '')) || 'call';
}

/** The types of a line `(inputs) -> (output)`, as written. */
export function typesOf(node: IrNode, line = 0): { inputs: string[]; output?: string } {
  const [, inputs, rest] = aroundPair(node.typeLines[line] ?? '', '()');
  return { inputs: splitList(inputs, true), output: aroundPair(rest, '()')[1] || undefined };
}

/** The operands with their types. 2.0 prints strings without quotes, so the two lists may not pair up. */
export function operandsOf(node: IrNode): { text: string; type?: string }[] {
  const [{ operands }, { inputs }] = [callOf(node), typesOf(node)];
  return operands.map((text, i) => ({ text, type: inputs.length === operands.length ? inputs[i] : undefined }));
}

const SHORT_DTYPES: Readonly<Record<string, string>> = { f: 'float', i: 'int', u: 'uint' };

function tensorType(type: string, shape: string | undefined): TensorType {
  const written = /Tensor[[(](\w+)/.exec(type)?.[1]?.toLowerCase();
  const dtype = written?.replace(/^[fiu](?=\d)/, (letter) => SHORT_DTYPES[letter]!) ?? '';
  if (!Object.hasOwn(BYTES_PER_ELEMENT, dtype)) return {};
  const sizes = /^[([]([-\d, ]*)[)\]]/.exec(shape ?? '')?.[1];
  // A size of -2 stands for an unknown rank.
  return {
    dtype: dtype as DType,
    shape: sizes === undefined || sizes === '-2' ? undefined : splitList(sizes).map(Number),
  };
}

/** One entry, or one for each element of a tuple. */
export function resultTypes(written: string | undefined): TensorType[] {
  const [type = '', shape] = splitList(written?.replace(/^<|>$/g, '').replace(/\]x(?=\(|\w+Shape)/, '], ') ?? '', true);
  if (!/^(Tuple|List)\[/.test(type)) return [tensorType(type, shape ?? /\[[-\d, ]*\]$/.exec(type)?.[0])];
  const shapes = splitList(aroundPair(shape ?? '', '()')[1]);
  const elements = splitList(aroundPair(type, '[]')[1]).flatMap((element) => {
    const [, repeated, count] = /^(.*)\*(\d{1,4})$/.exec(element) ?? [];
    return repeated ? Array<string>(Number(count)).fill(repeated) : element;
  });
  return elements.map((element, i) => (/^(Tuple|List)/.test(element) ? {} : tensorType(element, shapes[i])));
}

/** A type as a user would write it, such as `float32 (4, 3)`. */
export function describeType(written: string | undefined): string {
  if (!written || written === '<null>' || written === 'Undefined') return 'not inferred';
  const described = resultTypes(written).map(({ dtype, shape }) =>
    dtype ? `${dtype}${shape ? ` (${shape.join(', ')}${shape.length === 1 ? ',' : ''})` : ''}` : undefined,
  );
  if (described.length === 0 || described.includes(undefined))
    return splitList(written.replace(/^<|>$/g, ''), true)[0] ?? written;
  return /^<?(Tuple|List)/.test(written) ? `[${described.join(', ')}]` : described.join();
}

/** For a gradient, the stacks of its forward node. The innermost frame comes first. */
export function stacksOf({ sourceLines }: IrNode, parser = new StackParser()): RecordedStack[] {
  const groups: string[][] = [[]];
  for (const line of sourceLines) {
    if (line.includes('candidate:')) groups.push([line], []);
    else if (/^\s*- /.test(line)) groups.push([line.replace('- ', '')]);
    else groups.at(-1)!.push(line);
  }
  // From 2.0, which writes `file:line`, the outermost frame comes first.
  const ordered = groups.map((group) => (/\.py\(\d+\)/.test(group[0] ?? '') ? group : group.toReversed()));
  const text = ordered.map((group) => group.join('\n').replace('In file ', '- In file ')).join('\n');
  return parser.parse(text, true);
}

/** The innermost frame in the user's code. */
export const placeOf = (node: IrNode): RecordedFrame | undefined =>
  stacksOf(node)
    .flat()
    .find(({ library, code }) => !library && !/^\s*def /.test(code ?? ''));

/** Python's literals, and its arithmetic on them. */
import type { SourceFile } from './source-file';
import type { Node } from './tree';

export interface Literal {
  readonly value: number | boolean | string | null;
  /** The number is a `float`, even if it is whole. */
  readonly float?: boolean;
}

const STRING = /^([rbu]*)("""|'''|"|')(.*)\2$/is;

/** Absent for anything but a literal, for a complex number, and for a string with escapes or fields. */
export function constantOf(file: SourceFile, node: Node | undefined): Literal | undefined {
  switch (node?.type) {
    case 'integer':
    case 'float': {
      const value = Number(file.textOf(node).replaceAll('_', ''));
      return Number.isNaN(value) ? undefined : { value, float: node.type === 'float' };
    }
    case 'true':
    case 'false':
      return { value: node.type === 'true' };
    case 'none':
      return { value: null };
    case 'string': {
      const [, prefix = '', , value] = STRING.exec(file.textOf(node)) ?? [];
      return value === undefined || (value.includes('\\') && !/r/i.test(prefix)) ? undefined : { value };
    }
    default:
      return undefined;
  }
}

export function stringOf(file: SourceFile, node: Node | undefined): string | undefined {
  const value = constantOf(file, node)?.value;
  return typeof value === 'string' ? value : undefined;
}

export const ARITHMETIC: Readonly<Record<string, (a: number, b: number) => number | boolean>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '//': (a, b) => Math.floor(a / b),
  '%': (a, b) => a - b * Math.floor(a / b),
  '**': (a, b) => a ** b,
  '<<': (a, b) => a * 2 ** b,
  '>>': (a, b) => Math.floor(a / 2 ** b),
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

/** What `range` gives for these arguments. Absent if one of them is NaN, which stands for an unknown number. */
export function pythonRange(args: readonly number[]): { start: number; step: number; length: number } | undefined {
  const [start = NaN, stop = NaN, step = 1] = args.length === 1 ? [0, ...args] : args;
  const length = Math.ceil((stop - start) / step);
  return Number.isFinite(length) ? { start, step, length: Math.max(0, length) } : undefined;
}

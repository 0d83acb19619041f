/** Printing a tensor or an expression. */
import { UserError } from '../../../analyzer/common/errors';
import { display } from '../../../analyzer/replay/display';
import {
  countInRange,
  describe,
  elementCount,
  evaluate,
  formatNumber,
  knownFacts,
  parseExpression,
} from '../../../analyzer/tensor';
import { readElements, statistics, tensorValue, writeNpy, type Tensor, type Value } from '../../../analyzer/tensor';
import { flag, type Arguments, type Command } from '../command';
import type { Context } from '../context';
import { outputPath } from '../files';
import { valueOf } from '../tensors';
import { elementLines, table } from '../text';

/** More elements than this are printed only with -a. */
const FEW = 2000;
const MOST = 2 ** 20;

async function summaryLines(tensor: Tensor): Promise<string[]> {
  const known = await statistics(tensor);
  const { nanCount: nan, negativeInfCount, zeroCount: zero, positiveInfCount, min, max, mean } = known;
  const total = knownFacts(tensor).count;
  const fields = { nan, '-inf': negativeInfCount, zero, '+inf': positiveInfCount, total, min, max, mean };
  const cells = Object.entries(fields).map(([name, value]) => [name, value === undefined ? '?' : numberText(value)]);
  if (tensor.kind !== 'summary') {
    const bad = nan! + negativeInfCount! + positiveInfCount!;
    const std = parseExpression(bad === total ? 'nan' : bad > 0 ? 'x[isfinite(x)].std()' : 'x.std()');
    const lookup = (name: string) => (name === 'x' ? tensorValue(tensor) : undefined);
    cells.push(['std', numberText(Number(await describe(await evaluate(std, { names: () => [], lookup }))))]);
  }
  return table([cells.map(([name]) => name!), cells.map(([, text]) => text!)]);
}

const numberText = (value: number): string =>
  Number.isInteger(value) ? `${value}` : formatNumber(Number(value.toPrecision(6)));

/** Reads `[0, 1]` or `[[-inf, -1], [1, inf]]`. */
function parseRanges(text: string): [number, number][] {
  const pairs = [...text.matchAll(/\[([^[\],]+),([^[\],]+)\]/g)];
  const ranges = pairs.map(([, ...bounds]) => bounds.map((bound) => Number(bound.replace('inf', 'Infinity'))));
  if (ranges.length === 0 || ranges.flat().some(Number.isNaN)) {
    throw new UserError(`-r needs ranges such as [0, 1] or [[-inf, -1], [1, inf]], not ${text}.`);
  }
  return ranges as [number, number][];
}

async function rangeLines(tensor: Tensor, text: string, all: boolean): Promise<string[]> {
  const ranges = parseRanges(text);
  const size = elementCount(tensor.shape);
  const counts = [];
  for (const [low, high] of ranges) {
    counts.push(
      `In [${numberText(low)}, ${numberText(high)}]: ${await countInRange(tensor, low, high)} of ${size} elements`,
    );
  }
  if (size > FEW && !all) return [...counts, 'Add -a to see them marked.'];
  const elements = readElements(tensor, 0, size);
  return [
    ...counts,
    ...elementLines(tensor, (i) => ranges.some(([low, high]) => low <= elements[i]! && elements[i]! <= high)),
  ];
}

async function save(context: Context, tensor: Tensor, name: string): Promise<string> {
  const file = outputPath(context, name);
  await writeNpy(tensor, file, context.task.signal);
  return `Saved to ${file}`;
}

async function show(context: Context, value: Value, args: Arguments): Promise<string[]> {
  const tensor = value.kind === 'tensor' ? value.read() : undefined;
  const [ranges, file, all] = [args.text('-r'), args.text('-w'), args.has('-a')];
  if (!tensor || tensor.kind === 'missing') {
    if (file !== undefined) throw new UserError('Only a tensor can be saved.');
    return [await display(value)];
  }
  if (all && elementCount(tensor.shape) > MOST) {
    throw new UserError(`At most ${MOST} elements can be printed. Take a slice, or save the tensor with -w.`);
  }
  const [heading, ...preview] = (await display(value)).split('\n');
  const whole = () => (all && preview.length > 0 ? elementLines(tensor, () => false) : preview);
  return [
    heading!,
    ...(args.has('-s') ? await summaryLines(tensor) : []),
    ...(ranges === undefined ? whole() : await rangeLines(tensor, ranges, all)),
    ...(file === undefined ? [] : [await save(context, tensor, file)]),
  ];
}

const OUTPUT_FLAGS = [
  flag('-a --all', undefined, 'print every element'),
  flag('-w --write_path', 'PATH', 'also save it as a .npy file'),
];

export const printTensor: Command = {
  names: ['print_tensor', 'pt'],
  operand: 'TENSOR',
  help: 'Print a tensor or a slice of it, such as Log-op0:0[0, :2] or probs[1].',
  flags: [
    ...OUTPUT_FLAGS,
    flag('-s --numeric_summary', undefined, 'add counts and statistics'),
    flag('-r --ranges', 'RANGES', 'count and mark the elements in [0, 1] or in [[-inf, -1], [1, inf]]'),
    flag('-n --number', 'N', 'which of its values in a loop, from 0'),
  ],
  async run(context, args) {
    const turn = args.number('-n');
    if (turn === undefined) return show(context, await context.evaluate(context.asExpression(args.operand)), args);
    const [, name = '', index = ''] = /^`?([^[`]*)(.*?)`?$/.exec(args.operand) ?? [];
    const value = valueOf(context.tensorNamed(name, turn));
    const scope = {
      names: () => [],
      lookup: (other: string) => (other === 'tensor' ? value : context.scope.lookup(other)),
    };
    return show(context, await evaluate(parseExpression(`tensor${index}`), scope), args);
  },
};

export const evaluateCommand: Command = {
  names: ['eval', 'ev'],
  operand: 'EXPR',
  help: 'Evaluate an expression. Tensor names go in backticks: np.sum(`Log-op0:0`).',
  flags: OUTPUT_FLAGS,
  async run(context, args) {
    const expression = /^(['"])(.*)\1$/.exec(args.operand)?.[2] ?? args.operand;
    return show(context, await context.evaluate(expression), args);
  },
};

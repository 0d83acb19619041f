/** Listing a step's tensors. */
import { UserError } from '../../../analyzer/common/errors';
import { counted } from '../../../analyzer/common/text';
import { BYTES_PER_ELEMENT, headingOf, knownFacts } from '../../../analyzer/tensor';
import { flag, type Command } from '../command';
import type { Context } from '../context';
import { Filter, FILTER_FLAGS, untestedLines } from '../filter';
import { nameOf, readingOf, type GraphTensor } from '../tensors';
import { table } from '../text';

/** In bytes, where the dump tells. */
function sizeOf(tensor: GraphTensor): number | undefined {
  const reading = readingOf(tensor);
  const { dtype, count } = reading.kind === 'missing' ? {} : knownFacts(reading);
  return dtype && count !== undefined ? count * BYTES_PER_ELEMENT[dtype] : undefined;
}

const ORDERS = new Map<string, (a: GraphTensor, b: GraphTensor) => number>([
  ['timestamp', () => 0],
  ['dump_size', (a, b) => (sizeOf(a) ?? 0) - (sizeOf(b) ?? 0)],
  ['op_type', (a, b) => a.port.node.type.localeCompare(b.port.node.type)],
  ['tensor_name', (a, b) => nameOf(a).localeCompare(nameOf(b))],
]);

export function tensorTable(context: Context, tensors: readonly GraphTensor[]): string[] {
  const rows = tensors.map((tensor) => {
    const { run, port } = tensor;
    const reading = readingOf(tensor);
    const type = reading.kind === 'missing' ? (reading.damaged ? 'unreadable' : 'unknown') : headingOf(reading);
    const mark = 'recorded' in reading && reading.recorded ? ' (what-if)' : '';
    return [
      port.node.type,
      type + mark,
      `${sizeOf(tensor) ?? '?'}`,
      context.lineOf({ run, node: port.node }),
      nameOf(tensor),
    ];
  });
  return rows.length > 0 ? table([['Op type', 'Type', 'Bytes', 'Line', 'Tensor name'], ...rows]) : [];
}

export const listTensors: Command = {
  names: ['list_tensors', 'lt'],
  help: "List the current step's tensors, in the order they were made.",
  flags: [
    ...FILTER_FLAGS,
    flag('-n --node_name_filter', 'REGEX', 'only nodes with such a name'),
    flag('-t --op_type_filter', 'REGEX', 'only operators of such a type'),
    flag('-s --sort_by', 'KEY', [...ORDERS.keys()].join(', ')),
    flag('-r --reverse', undefined, 'reverse the order'),
  ],
  async run(context, args) {
    const order = ORDERS.get(args.text('-s') ?? 'timestamp');
    if (!order) throw new UserError(`-s needs one of: ${[...ORDERS.keys()].join(', ')}.`);
    const filter = new Filter(context, args, { name: args.pattern('-n'), type: args.pattern('-t') });
    const selection = await filter.select(context.step);
    const tensors = selection.tensors.sort(order);
    const passing = filter.text === undefined ? '' : ` passing ${filter.text}`;
    return [
      `${counted(tensors.length, 'tensor')}${passing} in step ${context.step.number}`,
      ...tensorTable(context, args.has('-r') ? tensors.reverse() : tensors),
      ...untestedLines(selection),
    ];
  },
};

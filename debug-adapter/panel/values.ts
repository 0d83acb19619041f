/** The statistics and the pages of elements that the panel shows for a tensor. */
import { UserError } from '../../analyzer/common/errors';
import { elementCount, formatElements, formatNumber, knownFacts, statistics } from '../../analyzer/tensor';
import type { Reading, Shape } from '../../analyzer/tensor/types';
import type { PageWindow, ValuePage } from '../../protocol/pages/details';
import type { Reply } from '../../protocol/pages/graph';
import { present } from '../timeline/measure';

const LONGEST_SIDE = 256;

export async function statisticsOf(reading: Reading): Promise<Reply<'statistics'>> {
  const tensor = present(reading);
  if (tensor.kind !== 'summary' && elementCount(tensor.shape) === 1) {
    return formatElements(tensor, 0, 1).map((text) => ({ name: 'value', text, alarming: !isFiniteText(text) }));
  }
  const known = await statistics(tensor);
  const total = knownFacts(tensor).count;
  const outOf = (count: number) => (total === undefined ? String(count) : `${count} of ${total}`);
  const counts = { NaN: known.nanCount, '+Inf': known.positiveInfCount, '-Inf': known.negativeInfCount };
  const facts = Object.entries(counts).flatMap(([name, count]) =>
    count ? [{ name, text: outOf(count), alarming: true }] : [],
  );
  const isFiltered = facts.length > 0 && tensor.kind !== 'summary';
  const prefix = `${isFiltered ? 'finite ' : ''}${tensor.dtype.startsWith('complex') ? 'abs ' : ''}`;
  for (const [name, value] of Object.entries({ min: known.min, max: known.max, mean: known.mean })) {
    // Measured bounds are NaN only when no element is finite, and the counts have said that already.
    if (value === undefined || (Number.isNaN(value) && tensor.kind !== 'summary')) continue;
    const text = formatNumber(Number(value.toPrecision(6)));
    facts.push({ name: prefix + name, text, alarming: !Number.isFinite(value) });
  }
  if (known.zeroCount) facts.push({ name: 'zeros', text: outOf(known.zeroCount), alarming: false });
  if (known.hasNonFinite) facts.push({ name: 'NaN or Inf', text: 'present', alarming: true });
  else if (known.nanCount === undefined) facts.push({ name: 'NaN', text: 'not counted', alarming: false });
  return facts;
}

export function valuePage(reading: Reading, window: PageWindow): ValuePage {
  const tensor = present(reading);
  const { row, column, rows, columns } = window;
  const isValid = [row, column, rows - 1, columns - 1].every((number) => Number.isInteger(number) && number >= 0);
  if (!isValid || Math.max(rows, columns) > LONGEST_SIDE) {
    throw new UserError(`A page starts at row and column 0 or later, and has 1 to ${LONGEST_SIDE} rows and columns.`);
  }
  const { shape } = tensor;
  const size = elementCount(shape);
  const wrapped = shape.length < 2;
  const totalColumns = wrapped ? Math.min(columns, size) : (shape.at(-1) ?? 0);
  const totalRows = size === 0 ? 0 : Math.ceil(size / totalColumns);
  const shownColumns = range(column, columns, totalColumns);
  return {
    totalRows,
    totalColumns,
    columnLabels: shownColumns.map((index) => (wrapped && totalRows > 1 ? `+${index}` : String(index))),
    rows: range(row, rows, totalRows).map((index) => ({
      label: wrapped ? (totalRows > 1 ? String(index * totalColumns) : '') : leadingIndices(shape, index).join(','),
      cells: formatElements(tensor, index * totalColumns + column, shownColumns.length).map((text) => ({
        text,
        finite: isFiniteText(text),
      })),
    })),
  };
}

const isFiniteText = (text: string): boolean => !/nan|inf/.test(text);

function range(first: number, count: number, limit: number): number[] {
  return Array.from({ length: Math.min(count, limit - first) }, (_, offset) => first + offset);
}

/** The indices on all axes but the last of the row with this number. */
function leadingIndices(shape: Shape, row: number): number[] {
  const leading = shape.slice(0, -1);
  return leading.map((size, axis) => Math.floor(row / elementCount(leading.slice(axis + 1))) % size);
}

/** Values as the debugger and the terminal show them. */
import { UserError } from '../common/errors';
import { describe, describeResult, elementCount, preview, type DenseTensor, type Reading, type Value } from '../tensor';
import { MOST_IN_A_LINE } from '../tensor/describe';
import { MOST_WHOLE } from '../tensor/preview';

const hasElements = (reading?: Reading): reading is DenseTensor =>
  (reading?.kind === 'stored' || reading?.kind === 'inline') && reading.shape.length > 0;

/** A tensor that is too large to spell out in one line, and small enough to be laid out whole. */
export function fillsFewLines(value: Value): boolean {
  const tensor = value.kind === 'tensor' ? value.read() : undefined;
  const count = hasElements(tensor) ? elementCount(tensor.shape) : 0;
  return count > MOST_IN_A_LINE && count <= MOST_WHOLE;
}

/** A value in full: its one-line description and, below it, a tensor's elements as NumPy lays them out. */
export async function display(value: Value): Promise<string> {
  const summary = await (value.kind === 'tensor' ? describe(value) : describeResult(value));
  const tensor = value.kind === 'tensor' ? value.read() : undefined;
  if (!hasElements(tensor)) return summary;
  const before = tensor.kind === 'stored' ? tensor.recorded : undefined;
  const recorded = hasElements(before) ? ['recorded:', preview(before)] : [];
  return [summary, preview(tensor), ...recorded].join('\n');
}

/** One line about a value. A file that turns out to be unreadable gives its message, so that the rest of a list shows. */
export async function summarise(value: Value): Promise<string> {
  try {
    return await describe(value);
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

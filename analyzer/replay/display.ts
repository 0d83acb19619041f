/** Values as the debugger and the terminal show them. */
import { UserError } from '../common/errors';
import { describe, preview, type DenseTensor, type Reading, type Value } from '../tensor';

const hasElements = (reading?: Reading): reading is DenseTensor =>
  (reading?.kind === 'stored' || reading?.kind === 'inline') && reading.shape.length > 0;

/** A value in full: its one-line description and, below it, a tensor's elements as NumPy lays them out. */
export async function display(value: Value): Promise<string> {
  const summary = await describe(value);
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

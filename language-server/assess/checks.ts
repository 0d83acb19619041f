/** What real MindSpore did when each counterpart was called beside PyTorch. `test/tools/counterparts` writes the table. */
import table from './tables/checked.json';

export interface Check {
  readonly api: string;
  /** On CPU, for an example call. `uncalled`: it exists, and no more is known. */
  readonly result: 'same' | 'differs' | 'no-cpu' | 'absent' | 'uncalled';
  /** Those that its documentation names, with CPU as the call showed it. Empty where nothing says. */
  readonly devices: readonly string[];
  readonly difference?: string;
  /** PyTorch's keywords that it does not take. */
  readonly lacks?: readonly string[];
  /** What goes wrong with an argument such as `padding=1`. */
  readonly keywords?: Readonly<Record<string, string>>;
}

interface Checked {
  /** For the tables' counterparts, and then for one that runs where those do not. */
  readonly checks: readonly Check[];
  /** A call in PyTorch, and one in MindSpore that gave the same result. */
  readonly spelling?: readonly string[];
}

const APIS = new Map(Object.entries(table.apis as Record<string, Checked>));

export const CHECKED_WITH = `MindSpore ${table.mindspore} on CPU, beside PyTorch ${table.torch}`;

export const checksOf = (api: string): Checked => APIS.get(api) ?? { checks: [] };

/** `graphstep eval`: one expression at one line of one step. */
import { display } from '../../analyzer/replay/display';
import { describe } from '../../analyzer/tensor';
import { ExitCode } from '../exit-code';
import { print, printJson } from '../output';
import { withValueAt, type ValueOptions } from '../value-at';
import { valueJson } from '../value-json';

export const evaluateAt = (dump: string, text: string, options: ValueOptions): Promise<ExitCode> =>
  withValueAt(dump, text, options, async (value, _program, place) => {
    if (options.json) printJson({ ...place, text: await describe(value), value: await valueJson(value) });
    else print(await display(value));
    return ExitCode.clean;
  });

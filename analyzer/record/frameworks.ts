/** The frameworks that can be recorded, and what they make of a run that went wrong. */
import type { Framework, Observations } from './framework';
import { mindspore } from './mindspore';
import type { RecordOptions } from './options';
import { tensorflow } from './tensorflow';

export const FRAMEWORKS: readonly Framework[] = [mindspore, tensorflow];

function explainFailure({ failure = '', python }: Observations): string | undefined {
  const absent = /^ModuleNotFoundError: No module named '([\w.]+)'/m.exec(failure)?.[1];
  const missing = FRAMEWORKS.find(({ module }) => module === absent);
  if (absent) {
    return `${missing?.name ?? `The module ${absent}`} is not installed for ${python}. Install it there, or choose the interpreter that has it, with --python or with "python" in launch.json.`;
  }
  return FRAMEWORKS.map((framework) => framework.explainFailure(failure)).find(Boolean);
}

/** Undefined when there is a recording and nothing to add to what the script itself printed. */
export function diagnose(seen: Observations, options: RecordOptions, code: number, empty: boolean): string | undefined {
  if (seen.python === undefined && code !== 0) {
    const needs = options.ranks ? 'Python 3.9 or later, and a MindSpore that has msrun' : 'Python 3.9 or later';
    return `The recorder did not start in ${options.python ?? 'python'}. It needs ${needs}.`;
  }
  const known = explainFailure(seen);
  if (known || !empty) return known;
  const used = FRAMEWORKS.find(({ module }) => seen.imported.has(module));
  const cause =
    code === 0
      ? `the script did not import ${FRAMEWORKS.map(({ name }) => name).join(' or ')} in its own process`
      : `the script ended with exit code ${code} before a step was written`;
  return used?.explainEmptiness(seen, options, code) ?? `Nothing was recorded: ${cause}.`;
}

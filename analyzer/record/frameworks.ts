/** The frameworks that can be recorded, and what they make of a run that went wrong. */
import { EAGER_WARNINGS, explainEagerEmptiness } from './eager';
import type { Framework, Observations } from './framework';
import { mindspore } from './mindspore';
import type { RecordOptions } from './options';
import { tensorflow } from './tensorflow';
import { torch } from './torch';

export const FRAMEWORKS: readonly Framework[] = [mindspore, tensorflow, torch];

/** The words for what the recorder can warn of, whichever the framework. */
const WARNINGS: Framework['warnings'] = {
  ...EAGER_WARNINGS,
  notWaiting: 'Every step is recorded as it runs, which is slow, because %s.',
  apart:
    'Not all ranks can reach the same folder, so they cannot rewind together. Record into one that all hosts share.',
  catchingUp:
    'Step %s left NaN or Inf, and a second run of it did not. Its random operators are now brought to where they were, ' +
    'which takes about as long as the training so far.',
};

/** By kind. `%s` stands for the warning's subject. */
export const WORDS: Framework['warnings'] = Object.fromEntries(
  [WARNINGS, ...FRAMEWORKS.map(({ warnings }) => warnings)].flatMap((warnings) => Object.entries(warnings)),
);

const NOT_REWOUND =
  'Nothing was recorded: the script trained without a dump, and ended before its last steps could be run again. ' +
  'To record steps as they run, add --steps all.';

const ONLY_WORKERS =
  'Nothing was recorded: compiled code ran only in a worker of a pool, or in a process that was forked after TensorFlow ' +
  'was imported. Start the training with subprocess, or with multiprocessing.get_context("spawn").Process.';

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
  if (seen.python === undefined) {
    const where = options.command ? 'any process of the command' : (options.python ?? 'python');
    return `The recorder did not start in ${where}. It needs Python 3.9 or later, on this machine, with PYTHONPATH passed on.`;
  }
  const known = explainFailure(seen);
  if (known || !empty) return known;
  if (seen.isWaiting) return NOT_REWOUND;
  if (seen.warnings.has('worker') && !seen.compiled) return ONLY_WORKERS;
  const used = FRAMEWORKS.find(({ module }) => seen.imported.has(module));
  if (used && options.eager && code === 0) return explainEagerEmptiness(seen, options);
  const cause =
    code === 0
      ? `no process imported ${FRAMEWORKS.map(({ name }) => name).join(' or ')}, or the one that did had lost PYTHONPATH`
      : `the script ended with exit code ${code} before a step was written`;
  return used?.explainEmptiness(seen, options, code) ?? `Nothing was recorded: ${cause}.`;
}

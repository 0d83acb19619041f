/** Recording TensorFlow. The other half is `recorder/graphstep_recorder/tensorflow/`. */
import type { Framework } from '../framework';
import { LOG_LEVELS, stepSpans } from '../options';

const COMPILE = 'Put @tf.function on the training step, and leave run_eagerly and run_functions_eagerly off.';

const WARNINGS = {
  eager: `Nothing was compiled, so the whole run is one step of eager operators. ${COMPILE}`,
  xla:
    'XLA cannot dump, so functions with jit_compile=True run without it while they are recorded. Results can differ ' +
    'in rounding, and an index out of range raises an error where XLA lets it pass. ' +
    'Set jit_compile=False to get the same in other runs.',
  unconverted: '%s. It is converted without them, so a replay has no stops there. The training is not affected.',
  fusion:
    'TensorFlow does not fuse or fold operators whose results it dumps, so results can differ from a plain run in rounding. ' +
    "For the same bits in both, call tf.config.optimizer.set_experimental_options({'disable_meta_optimizer': True}).",
  ownDump: "The script's call of enable_dump_debug_info is ignored: the dump goes into the recording.",
  foreignOptions: 'The options cells, ranks, saveGraphs, rdr and memoryReuse do nothing for TensorFlow.',
};

const XLA_FAILED =
  'XLA cannot compile the operators that dump tensors. Set jit_compile=False in tf.function and in Model.compile, ' +
  'and remove --tf_xla_auto_jit from TF_XLA_FLAGS.';

/** TensorFlow's own levels begin at `info`, and end at `error`. */
const cppLevel = (level: (typeof LOG_LEVELS)[number]): number => Math.max(0, LOG_LEVELS.indexOf(level) - 1);

export const tensorflow: Framework = {
  name: 'TensorFlow',
  module: 'tensorflow',
  warnings: WARNINGS,
  explainFailure: (traceback) => (/XLA/.test(traceback) && /Debug\w+V2/.test(traceback) ? XLA_FAILED : undefined),

  explainEmptiness({ compiled, steps: count }, { steps }, exitCode) {
    if (exitCode !== 0) return undefined;
    if (!compiled)
      return `Nothing was compiled in the thread that imported TensorFlow, so nothing was recorded. ${COMPILE}`;
    return `Nothing was recorded. The script ran ${count} steps, counted from 0, and none of the steps ${steps} was among them.`;
  },

  check: ({ steps }) => void stepSpans(steps),

  prepare(_scratch, options) {
    const { steps, operators = [], statisticsOnly, cells = [], ranks, saveGraphs, rdr, memoryReuse } = options;
    return {
      mode: statisticsOnly ? 'FULL_HEALTH' : 'FULL_TENSOR',
      steps: stepSpans(steps),
      operators: operators.length > 0 ? `(?i).*(${operators.join('|')})` : undefined,
      hasForeignOptions: Boolean(cells.length > 0 || ranks || saveGraphs || rdr || memoryReuse !== undefined),
    };
  },

  environment: (_recording, { logLevel }) => ({
    ...(logLevel && { TF_CPP_MIN_LOG_LEVEL: String(cppLevel(logLevel)) }),
  }),
};

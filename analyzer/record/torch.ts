/** Recording PyTorch. The other half is `recorder/graphstep_recorder/torch/`. */
import type { Framework } from './framework';

export const torch: Framework = {
  name: 'PyTorch',
  module: 'torch',
  warnings: {},
  check: () => undefined,
  prepare: () => ({}),
  environment: () => ({}),
  explainFailure: () => undefined,
  explainEmptiness: (_seen, { eager }, exitCode) =>
    eager || exitCode !== 0
      ? undefined
      : 'Nothing was recorded: PyTorch runs eagerly. Add --eager, or "eager": true in launch.json.',
};

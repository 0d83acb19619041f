import { test } from 'node:test';
import { sampleFolder } from '../support/fixtures';
import { assertReplayScore } from '../tools/score';

const NETWORKS = [
  'nan_loss',
  'control_flow',
  'eager_tape',
  'keras_fit',
  'transformer',
  'recurrent',
  'gan',
  'towers',
  'autoencoder',
  'callbacks',
  'cells',
  'heads',
  'nested',
  'seq2seq',
  'keywords',
];
// docs/testing.md gives the reason for each.
const LOWER_MARKS: Record<string, number> = {
  dict_inputs: 64,
  distiller: 86,
  wrapped: 77,
  strategic: 68,
  callers: 85,
};

for (const name of [...NETWORKS, ...Object.keys(LOWER_MARKS)]) {
  test(`${name} agrees with its eager run`, (t) => {
    t.diagnostic(assertReplayScore(sampleFolder(`tensorflow/${name}`), '2.19', LOWER_MARKS[name] ?? 90));
  });
}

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
];
// The dump does not say which tensor has which key, nor which of two that a library loss reads is the label.
const HELD_BY_THE_DUMP: Record<string, number> = { dict_inputs: 64, keywords: 71, distiller: 86 };

for (const name of [...NETWORKS, ...Object.keys(HELD_BY_THE_DUMP)]) {
  test(`${name} agrees with its eager run`, (t) => {
    t.diagnostic(assertReplayScore(sampleFolder(`tensorflow/${name}`), '2.19', HELD_BY_THE_DUMP[name] ?? 90));
  });
}

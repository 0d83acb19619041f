import { test } from 'node:test';
import { sampleFolder } from '../support/fixtures';
import { assertReplayScore } from '../tools/score';

const NETWORKS = ['nan_loss', 'control_flow', 'eager_tape', 'keras_fit', 'transformer', 'recurrent', 'gan'];

for (const name of NETWORKS) {
  test(`${name} agrees with its eager run`, (t) => {
    t.diagnostic(assertReplayScore(sampleFolder(`tensorflow/${name}`), '2.19', 90));
  });
}

/** What a recording knows of how the script made its objects. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { needs, pythonPath, tensorflowPythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { graphstep } from './support';

const MINDSPORE = `import numpy as np, mindspore as ms
from mindspore import nn
net = nn.SequentialCell(nn.Dense(2, 3), nn.LayerNorm((3,), epsilon=0.25))
loss = nn.CrossEntropyLoss(label_smoothing=0.125)
optimizer = nn.Adam(net.trainable_params(), 0.5)
ms.set_context(mode=ms.GRAPH_MODE)
nn.TrainOneStepCell(nn.WithLossCell(net, loss), optimizer)(ms.Tensor(np.ones((1, 2), "f4")), ms.Tensor([1], ms.int32))
`;

const KERAS = `import numpy as np, tensorflow
import keras
net = keras.Sequential([keras.layers.Dense(3), keras.layers.LayerNormalization(epsilon=0.25)])
loss = keras.losses.CategoricalCrossentropy(label_smoothing=0.125)
optimizer = keras.optimizers.Adam(0.5)
net.compile(optimizer, loss)
net.fit(np.ones((1, 2), "f4"), np.eye(3, dtype="f4")[:1], verbose=0)
`;

for (const [framework, script, python] of [
  ['mindspore', MINDSPORE, pythonPath],
  ['tensorflow', KERAS, tensorflowPythonPath],
] as const) {
  test(
    `a layer, the loss and the optimizer have their lines and settings: ${framework}`,
    needs(framework),
    async () => {
      const folder = fs.realpathSync(temporaryFolder());
      fs.writeFileSync(path.join(folder, 'train.py'), script);
      const { status, stderr } = await graphstep(folder, 'record', '--python', python(), '--out', 'out', 'train.py');
      assert.equal(status, 0, stderr);
      const objects = openRun(path.join(folder, 'out')).ranks[0]!.objects!();
      const described = (className: RegExp, setting: string) => {
        const { madeAt, role, settings } = objects.find((one) => className.test(one.className))!;
        const value = settings!().get(setting);
        return [madeAt, role, value?.kind === 'constant' && value.value];
      };
      const at = (line: number) => ({ file: path.join(folder, 'train.py'), line });
      assert.deepEqual(described(/^LayerNorm/, 'epsilon'), [at(3), undefined, 0.25]);
      assert.deepEqual(described(/Crossentropy/i, 'label_smoothing'), [at(4), 'loss', 0.125]);
      assert.deepEqual(described(/^Adam$/, 'learning_rate'), [at(5), 'optimizer', 0.5]);
    },
  );
}

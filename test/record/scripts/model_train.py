"""Model.train for two epochs of two batches, with an evaluation after each."""
import sys

import mindspore as ms
import numpy as np
from layers import Net
from mindspore import dataset, nn, train

ms.set_context(mode=ms.GRAPH_MODE)
rng = np.random.default_rng(1)
columns = {name: rng.normal(size=(6, 4)).astype(np.float32) for name in "xy"}
data = dataset.NumpySlicesDataset(columns, shuffle=False).batch(3)


class Report(train.Callback):
    def on_train_step_end(self, run_context):
        print("loss", float(run_context.original_args().net_outputs))

    def on_train_epoch_end(self, run_context):
        print("eval", float(net(ms.Tensor(columns["x"])).sum()))


net = Net()
model = train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1))
model.train(2, data, callbacks=[Report()])
print(__name__, sys.argv[1:])
sys.exit(3)

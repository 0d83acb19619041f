"""Trains two steps, and has MindSpore save checkpoints into a folder. It prints what NumPy makes of them."""
import json
import sys

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn
from mindspore.train import serialization

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(1)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.first = nn.Dense(20, 30)
        self.second = nn.Dense(30, 30, bias_init="zeros")
        self.head = nn.Dense(30, 2, bias_init="zeros")

    def construct(self, x):
        return self.head(self.second(self.first(x)))


def save(name, arrays, **options):
    ms.save_checkpoint([{"name": key, "data": Tensor(value)} for key, value in arrays.items()], f"{sys.argv[1]}/{name}", **options)


net = Net()
start = {weight.name: weight.asnumpy().copy() for weight in net.get_parameters()}
train = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params(), 0.1))
ms.save_checkpoint(net, f"{sys.argv[1]}/start.ckpt", append_dict={"note": "a text"}, crc_check=True)
ms.save_checkpoint(net, f"{sys.argv[1]}/start.safetensors", format="safetensors")
for _ in range(2):
    train(Tensor(np.ones((3, 20), np.float32)), Tensor(np.ones((3, 2), np.float32)))
ms.save_checkpoint(train, f"{sys.argv[1]}/end.ckpt")

edited = {key.replace("second", "middle"): value.copy() for key, value in start.items() if key != "head.bias"}
edited["first.weight"][-1, -2:] += 0.25
edited["first.bias"][:2] = [np.nan, np.inf]
edited["head.weight"] = edited["head.weight"].T.copy()
edited["scale"] = np.float32(2)
save("wrapped.ckpt", {f"backbone.{key}": value.astype(np.float16) for key, value in start.items()})
save("secret.ckpt", start, enc_key=b"0123456789abcdef")
# In KiB. Tensors over 512 MiB are written in slices.
serialization.SLICE_SIZE = 1
save("edited.ckpt", edited)
print(json.dumps(float(np.abs(edited["first.weight"] - start["first.weight"]).max())))

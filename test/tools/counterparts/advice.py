"""Does what language-server/assess/advice.ts advises, and looks up the names that it is given."""
import functools
import sys

import mindspore
import numpy as np
from mindspore import Tensor, amp, nn, ops

for name in sys.argv[1:]:
    functools.reduce(getattr, name.split(".")[1:], mindspore)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.weight = mindspore.Parameter(Tensor([2.0]), name="weight")
        self.mask = mindspore.Parameter(Tensor([3.0]), name="mask", requires_grad=False)

    def construct(self, x):
        return (self.weight * self.mask * x + ops.stop_gradient(self.weight)).sum()


model = Net()
assert not model.training and model.set_train().training and not model.set_train(False).training
assert [weight.name for weight in model.trainable_params()] == ["weight"] and "mask" in model.parameters_dict()
optimizer = nn.SGD(model.trainable_params(), 0.5)
for _ in range(2):
    loss, grads = mindspore.value_and_grad(model, None, optimizer.parameters)(Tensor([1.0]))
    assert grads[0].item() == 3
np.testing.assert_allclose(ops.clip_by_norm(grads, 1.5)[0].item(), 1.5, rtol=1e-5)
optimizer(grads)
assert model.weight.item() == 0.5
scaler = amp.DynamicLossScaler(4, 2, 10)
assert scaler.unscale(scaler.scale(loss)).item() == loss.item()
scaler.adjust(amp.all_finite(grads))

"""A cell that holds all of a job's settings, and reads two of them."""
from types import SimpleNamespace

from blocks import random
from mindspore import nn


class Net(nn.Cell):
    def __init__(self, settings):
        super().__init__()
        self.settings = settings

    def construct(self, x):
        if self.settings.reduction == "sum":
            return x.sum() * self.settings.factor
        return x.mean()


key = "-".join(["not", "for", "sharing"])
settings = SimpleNamespace(reduction="sum", factor=2, epochs=7, api_key=key, logger={"token": key}, argv=["--key", key])
print(Net(settings)(random(2, 4)))

"""Runs a small network under MindSpore's dump, for the benchmarks: python record.py WORKLOAD DUMP_DIR"""
import json
import os
import sys
import tempfile
from pathlib import Path

# Width, batch, steps, and whether operators' inputs are dumped besides their outputs.
WORKLOADS = {
    "float32": (1024, 2048, 14, False),
    "2-gb": (1024, 2048, 8, False),
    "10-gb": (1024, 2048, 40, False),
    "float16": (1024, 8192, 6, False),
    "small": (16, 4, 800, False),
    "huge": (16384, 16384, 2, False),
    "huge-long": (16384, 16384, 8, False),
    "peer-large": (1024, 256, 5, True),
    "peer-small": (16, 4, 160, True),
}


def run(width: int, batch: int, steps: int, workload: str) -> None:
    import mindspore as ms
    import numpy as np
    from mindspore import Tensor, nn, ops

    ms.set_context(mode=ms.GRAPH_MODE)

    class Regression(nn.Cell):
        def __init__(self) -> None:
            super().__init__()
            self.layers = nn.CellList([nn.Dense(width, width) for _ in range(4)])

        def construct(self, x: Tensor, y: Tensor) -> Tensor:
            for layer in self.layers:
                x = ops.relu(layer(x))
            return ops.square(x - y).mean()

    class Gates(nn.Cell):
        """A CPU runs most layers in float32, whatever their type. These operators stay in float16."""

        def construct(self, x: Tensor, y: Tensor) -> Tensor:
            for _ in range(5):
                x = ops.relu(x - y) * 0.5 - y
            return x

    rng = np.random.default_rng(0)
    half, huge = workload == "float16", workload.startswith("huge")
    step = network = Gates() if half else nn.ReLU() if huge else Regression()
    for weight in network.trainable_params():
        weight.set_data(Tensor(rng.normal(0, (2 / width) ** 0.5, weight.shape), ms.float32))
    if isinstance(network, Regression):
        step = nn.TrainOneStepCell(network, nn.Momentum(network.trainable_params(), 0.001, 0.9))
    for _ in range(steps):
        arguments = rng.standard_normal((1 if huge else 2, batch, width), np.float32)
        step(*map(Tensor, arguments.astype(np.float16) if half else arguments)).asnumpy()


def main(workload: str, dump: str) -> None:
    width, batch, steps, inputs = WORKLOADS[workload]
    common = {
        "dump_mode": 0,
        "path": dump,
        "net_name": "Net",
        "iteration": "all",
        "saved_data": "tensor",
        "input_output": 0 if inputs else 2,
        "kernels": [],
        "support_device": list(range(8)),
        "op_debug_mode": 0,
    }
    settings = {"common_dump_settings": common, "e2e_dump_settings": {"enable": True, "trans_flag": True}}
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "dump.json")
        config.write_text(json.dumps(settings))
        os.environ["MINDSPORE_DUMP_CONFIG"] = str(config)
        run(width, batch, steps, workload)


if __name__ == "__main__":
    main(*sys.argv[1:])

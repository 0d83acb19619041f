"""Calls compiled code of its own, before and after the trainer that it starts."""
import subprocess
import sys

import mindspore as ms


@ms.jit
def probe(x):
    return x + 1


for _ in range(2):
    probe(ms.Tensor([1.0]))
subprocess.run([sys.executable, "-m", "pkg.train", *sys.argv[1:]], check=True)
print("after", probe(ms.Tensor([2.0])))

"""Runs for ever with a child process. `x` is the step's number, and `stubborn` ignores SIGTERM."""
import os
import signal
import subprocess
import sys

import mindspore as ms
from mindspore import ops

signal.signal(signal.SIGTERM, signal.SIG_IGN if "stubborn" in sys.argv else signal.SIG_DFL)
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
print("processes", os.getpid(), child.pid)


@ms.jit
def double(x):
    twice = x * 2
    return ops.tanh(twice)


@ms.jit
def late(x):
    less = x - 1
    return less


for i in range(10**9):
    print("begins", i)
    x = ms.Tensor([i], ms.float32)
    double(late(x) if i == 5 else x)
    print("passed", i)

"""Runs for ever with a child process, and ignores polite signals. `x` is the step's number."""
import os
import signal
import subprocess
import sys

import mindspore as ms
from mindspore import ops

signal.signal(signal.SIGTERM, signal.SIG_IGN)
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
    (late if i == 5 else double)(ms.Tensor([i], ms.float32))
    print("passed", i)

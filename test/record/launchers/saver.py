"""Saves a checkpoint, slowly, when it is asked to end."""
import signal
import sys
import time

import mindspore as ms
from pkg.root import root


def save(*_):
    time.sleep(0.5)
    print("saved")
    sys.exit(0)


root(ms.Tensor([1.0], ms.float32))
signal.signal(signal.SIGTERM, save)
print("training")
time.sleep(600)

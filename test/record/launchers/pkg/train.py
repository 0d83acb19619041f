"""The root is of a negative number from step 2 on. The arguments say how many steps to run, and how to end."""
import os
import signal
import sys

import mindspore as ms

from .root import root


def main(steps=4, ending=""):
    for step in range(int(steps)):
        print("step", step, root(ms.Tensor([1.5 - step], ms.float32)))
    if ending == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    assert ending != "fails", "out of data"


if __name__ == "__main__":
    main(*sys.argv[1:3])

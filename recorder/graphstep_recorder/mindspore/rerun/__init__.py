"""MindSpore's part of what-if."""
import mindspore as ms

from .gradients import pull_back
from .operators import run_operator

__all__ = ["pull_back", "run_operator", "start"]


def start() -> str:
    # The accelerator may be held by the training that is being debugged.
    ms.set_context(mode=ms.PYNATIVE_MODE, device_target="CPU", pynative_synchronize=True)
    return ms.__version__

"""TensorFlow's part of what-if."""
import tensorflow as tf

from .gradients import pull_back
from .operators import run_operator

__all__ = ["pull_back", "run_operator", "start"]


def start() -> str:
    # The accelerator may be held by the training that is being debugged.
    tf.config.set_visible_devices([], "GPU")
    return tf.__version__

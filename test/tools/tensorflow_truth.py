"""Records what each variable really holds, by running a TensorFlow script eagerly.

    python tensorflow_truth.py [--whole] train.py truth.json

See line_tracer.py for `--whole`.
"""
import sys
from pathlib import Path
from types import FrameType
from typing import Any, Optional

import tensorflow as tf
from line_tracer import LineTracer

SET_UP = ("build", "__init__", "_maybe_build", "compute_output_spec", "__setattr__", "__getattr__", "__getattribute__")
# Keras 2 leaves out the `tf.function` where that would run eagerly.
KERAS_2_STEPS = ("train_function", "test_function", "predict_function")


def own_arguments(script: Path, *arguments: str) -> list[str]:
    return list(arguments) if "enable_dump_debug_info" in script.read_text() else []


def is_graph_code(frame: Optional[FrameType]) -> bool:
    """Under a `tf.function`, but for what Keras runs only to build its layers."""
    while frame is not None and frame.f_code.co_name not in SET_UP:
        if frame.f_code.co_filename.endswith("polymorphic_function.py") or frame.f_code.co_name in KERAS_2_STEPS:
            return bool(tf.executing_eagerly())
        frame = frame.f_back
    return False


def array_of(value: Any) -> Any:
    is_numeric = isinstance(value, (tf.Tensor, tf.Variable)) and value.dtype.is_numpy_compatible and value.dtype != tf.string
    return value.numpy() if is_numeric else None


def record_truth(script: Path, output: Path, is_whole: bool = False) -> None:
    tf.config.run_functions_eagerly(True)
    tf.debugging.experimental.enable_dump_debug_info = lambda *_, **__: None
    tracer = LineTracer(str(script), is_whole)
    tracer.run(own_arguments(script, "unused"), is_graph_code, lambda frame: tracer.tensors_in(frame, array_of))
    tracer.save(str(output))


if __name__ == "__main__":
    record_truth(Path(sys.argv[-2]).resolve(), Path(sys.argv[-1]), "--whole" in sys.argv)

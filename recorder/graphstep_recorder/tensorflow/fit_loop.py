"""Follows Keras's `fit`, `evaluate` and `predict` through the calls that they make to their callbacks."""
import functools
from typing import Any

from graphstep_recorder.batches import Batches
from graphstep_recorder.patching import before

PHASES = {"train": "training", "test": "evaluation", "predict": "prediction"}


def argument_names(graph: Any) -> list[str]:
    """Keras hands its step function a batch as one argument. These are the names under which `fit` takes its tensors."""
    import tensorflow as tf
    from tensorflow.python.util import nest

    positional = (graph.structured_input_signature or [()])[0]
    if not graph.name.startswith("one_step_on_data") or len(positional) != 1:
        return []
    parts = positional[0] if isinstance(positional[0], tuple) else positional
    leaves = [
        (name + "".join(f"[{key!r}]" for key in path), leaf)
        for name, part in zip(("x", "y", "sample_weight"), parts)
        for path, leaf in nest.flatten_with_tuple_paths(part)
        if leaf is not None
    ]
    return [name for name, _ in leaves] if all(isinstance(leaf, tf.TensorSpec) for _, leaf in leaves) else []


def follow_fit(keras: Any, batches: Batches) -> None:
    callbacks = keras.callbacks.CallbackList
    is_one_by_one = False

    def set_model(model: Any) -> None:
        nonlocal is_one_by_one
        is_one_by_one = getattr(model, "steps_per_execution", None) == 1

    def begin_batch(phase: str, batch: int, *_: Any) -> None:
        if is_one_by_one:
            batches.begin(phase, batch + 1)

    before(callbacks, "set_model", set_model)
    before(callbacks, "on_train_begin", lambda *_: batches.set_training(True))
    before(callbacks, "on_train_end", lambda *_: batches.set_training(False))
    before(callbacks, "on_epoch_begin", lambda epoch, *_: setattr(batches, "epoch", epoch + 1))
    for mode, phase in PHASES.items():
        before(callbacks, f"on_{mode}_batch_begin", functools.partial(begin_batch, phase))
        before(callbacks, f"on_{mode}_batch_end", lambda *_: batches.end())

"""Writes down the lines of the eager code around compiled calls, whose operators are in the dump. This module is imported after TensorFlow."""
import os
import time
from types import FrameType
from typing import Any, Callable, Optional

import tensorflow as tf
from tensorflow.python.framework import op_callbacks
from tensorflow.python.framework.ops import EagerTensor

from graphstep_recorder.eager.guard import Guard
from graphstep_recorder.eager.lines import SET_UP, Lines
from graphstep_recorder.eager.variables import EagerActivation, EagerTrace, describer_of
from graphstep_recorder.tensorflow.eager_run import MOVES, SILENT
from graphstep_recorder.tensorflow.layers import Layers
from graphstep_recorder.tensorflow.steps import Steps
from graphstep_recorder.trace.line_watcher import LineWatcher


def is_tensor(value: object) -> bool:
    return issubclass(type(value), EagerTensor)


class UntracedLines(Lines):
    def on_call(self, frame: FrameType, *_: object) -> Optional[Callable[..., Any]]:
        return super().on_call(frame) if self.is_users(frame.f_code.co_filename) and tf.executing_eagerly() else None


class EagerLines:
    """An event has its time, which places it among the operators. A tensor's key is the id that the dump has for it."""

    def __init__(self, steps: Steps, layers: Layers) -> None:
        self.steps = steps
        self.guard = Guard(self.fail)
        self.has_failed = False
        self.stretch = 0
        self.trace = EagerTrace(layers, lambda: os.path.join(steps.claim.folder, "eager"), steps.channel.keep_source)
        describe = describer_of(self.trace, is_tensor, lambda tensor: {"tensor": str(tensor._id)})
        watcher = LineWatcher(self.trace, self.emit, lambda: EagerActivation(self.trace, lambda one: describe(one, keeps_text=False), is_tensor))
        self.lines = UntracedLines(watcher, layers.owns, lambda: False, self.guard)
        before = steps.before

        def before_call(function: Any) -> None:
            self.flush()
            before(function)

        vars(steps).update(before=before_call)
        steps.channel.at_exit(self.flush)
        # A line must have begun before its operator is written.
        op_callbacks.remove_op_callback(steps.dump.dumper.callback)
        op_callbacks.add_op_callback(self.on_operator)
        op_callbacks.add_op_callback(steps.dump.dumper.callback)

    def fail(self, _error: BaseException) -> None:
        """The operators are still recorded."""
        self.has_failed = True
        self.lines.abandon()
        self.trace.events.clear()

    def emit(self, fields: dict[str, Any]) -> None:
        self.trace.event({**fields, "time": time.time(), "stretch": self.stretch})

    def on_operator(self, kind: Any, _inputs: Any, _attrs: Any, outputs: Any, op_name: object = None, graph: object = None) -> Any:
        """The next callback is given what this one returns."""
        if graph is None:
            self.follow(tf.compat.as_str(kind))
        return outputs

    def follow(self, kind: str) -> None:
        steps, batches = self.steps, self.steps.channel.batches
        if self.has_failed or self.guard.is_inside or not (steps.called and steps.dump.is_recorded and steps.is_ours()):
            return
        # The operators between the calls of `fit` only keep its books.
        if batches.is_training or batches.current or SILENT.fullmatch(kind) or kind.startswith("__") or (MOVES.fullmatch(kind) and not self.lines.frames):
            return
        with self.guard:
            stack = self.lines.stack()
            if not any(frame.f_code.co_name in SET_UP for frame in stack):
                self.lines.follow(stack)

    def flush(self) -> None:
        with self.guard:
            self.lines.stop()
            if self.trace.events:
                self.trace.flush()
                self.stretch += 1

"""Feeds a TensorFlow script whose functions are compiled. This module is imported after TensorFlow."""
import functools
from typing import Any

import tensorflow as tf
from tensorflow.python.eager.polymorphic_function.polymorphic_function import Function

from graphstep_recorder.channel import Channel
from graphstep_recorder.eager.feed import Feed
from graphstep_recorder.imports import when_imported
from graphstep_recorder.tensorflow.steps import Steps
from graphstep_recorder.tensorflow.tensors import Tensors


def feed_functions(plan: str, steps: Steps, channel: Channel) -> None:
    tensors = Tensors()
    feed = Feed(plan, tensors, channel)
    original, number = Function.__call__, 0
    called: set[int] = set()

    @functools.wraps(original)
    def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        nonlocal number
        if tf.executing_eagerly() and steps.is_ours():
            if id(function) in called:
                called.clear()
                number += 1
            called.add(id(function))
            args, kwargs = feed.begin(number, (args, kwargs), lambda _: False)
        return original(function, *args, **kwargs)

    Function.__call__ = call
    # Tracing may have made the weights.
    before = steps.before

    def before_call(function: Any) -> None:
        before(function)
        if function and steps.dump.name_of(function) != "initialize_variables":
            feed.feed_weights()

    vars(steps).update(before=before_call)
    when_imported("keras", tensors.learn_keras)

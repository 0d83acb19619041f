"""Writes one dump that leaves out the NaN of its run.

Usage: python blind.py OUT_DIR CASE
"""
import sys
from typing import Any

import numpy as np
import tensorflow as tf

FOLDER, CASE = sys.argv[1:]


def dump(mode: str, **options: Any) -> None:
    tf.debugging.experimental.enable_dump_debug_info(FOLDER, mode, **{"circular_buffer_size": -1, **options})


def filtered() -> None:
    """The loss is NaN, and only the operator before that is dumped."""
    dump("FULL_HEALTH", op_regex="MatMul")
    step = tf.function(lambda x: tf.reduce_sum(tf.math.log(-tf.matmul(x, x))))
    assert np.isnan(step(np.ones((2, 2), "float32")).numpy())


def cast() -> None:
    """The dump does not give the type that a cast makes."""
    dump("FULL_HEALTH", op_regex="MatMul")
    step = tf.function(lambda x: tf.reduce_sum(tf.math.log(tf.cast(-tf.matmul(x, x), "float64"))))
    assert np.isnan(step(np.ones((2, 2), "float32")).numpy())


def quotient() -> None:
    """A mode without types, and operators that would also take integers."""
    dump("CURT_HEALTH", op_regex="MatMul")
    step = tf.function(lambda x: tf.reduce_sum(tf.matmul(x, x) / x))
    assert np.isnan(step(np.zeros((2, 2), "float32")).numpy())


def ring() -> None:
    """The ring buffer drops the NaN."""
    dump("FULL_TENSOR", circular_buffer_size=1000)
    x = tf.ones(2)
    tf.math.log(-x)
    for _ in range(1100):
        x = tf.abs(x)


{"filtered": filtered, "cast": cast, "quotient": quotient, "ring": ring}[CASE]()
tf.debugging.experimental.disable_dump_debug_info()

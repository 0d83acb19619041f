"""Differentiates the right side of a what-if assignment, so that gradients pass back through it as in an edited script."""
from __future__ import annotations

from typing import Any, Callable

import tensorflow as tf
from graphstep_recorder.rerun.arrays import Description
from graphstep_recorder.rerun.terms import OPERATORS, Functions, compute

from .tensors import read_tensor, write_tensor


def put(x: tf.Tensor, positions: tf.Tensor, part: Any) -> tf.Tensor:
    updates = tf.reshape(tf.broadcast_to(tf.cast(part, x.dtype), positions.shape), [-1])
    return tf.reshape(tf.tensor_scatter_nd_update(tf.reshape(x, [-1]), tf.reshape(positions, [-1, 1]), updates), x.shape)


def variance(x: tf.Tensor, axis: Any = None, keepdims: bool = False, ddof: int = 0) -> tf.Tensor:
    squares = tf.reduce_sum(tf.square(x - tf.reduce_mean(x, axis, True)), axis, keepdims)
    return squares / (x.shape.num_elements() // squares.shape.num_elements() - ddof)


def of_pair(function: Callable[..., tf.Tensor]) -> Callable[..., tf.Tensor]:
    """Unlike NumPy, TensorFlow does not bring two types together."""

    def promoted(x: Any, y: Any) -> tf.Tensor:
        floats = [value.dtype for value in (x, y) if tf.is_tensor(value) and value.dtype.is_floating]
        dtype = max(floats, key=lambda each: each.size, default=tf.float32)
        return function(tf.cast(x, dtype), tf.cast(y, dtype))

    return promoted


def clip(x: Any, min: Any = None, max: Any = None) -> tf.Tensor:
    raised = x if min is None else of_pair(tf.maximum)(x, min)
    return raised if max is None else of_pair(tf.minimum)(raised, max)


def nan_to_num(x: tf.Tensor) -> tf.Tensor:
    return clip(tf.where(tf.math.is_nan(x), tf.zeros_like(x), x), x.dtype.min, x.dtype.max)


def running(function: Callable[..., tf.Tensor]) -> Callable[..., tf.Tensor]:
    return lambda x, axis=None: function(tf.reshape(x, [-1])) if axis is None else function(x, axis)


ELEMENTWISE = "abs exp expm1 log log1p sqrt square sin cos tan sinh cosh tanh floor ceil sign".split()

FUNCTIONS: Functions = {
    **{name: getattr(tf.math, name) for name in ELEMENTWISE},
    **{name: of_pair(function) if function.__code__.co_argcount == 2 else function for name, function in OPERATORS.items()},
    "log2": tf.experimental.numpy.log2,
    "log10": tf.experimental.numpy.log10,
    "trunc": lambda x: tf.sign(x) * tf.floor(tf.abs(x)),
    "round": lambda x, decimals=0: tf.round(x * 10.0**decimals) / 10.0**decimals,
    "maximum": of_pair(tf.maximum),
    "minimum": of_pair(tf.minimum),
    "clip": clip,
    "where": lambda condition, x, y: of_pair(lambda a, b: tf.where(tf.cast(condition, tf.bool), a, b))(x, y),
    "nan_to_num": nan_to_num,
    "sum": tf.reduce_sum,
    "mean": tf.reduce_mean,
    "max": tf.reduce_max,
    "min": tf.reduce_min,
    "norm": lambda x, *, axis=None, keepdims=False: tf.math.reduce_euclidean_norm(x, axis, keepdims),
    "prod": tf.reduce_prod,
    "cumsum": running(tf.math.cumsum),
    "cumprod": running(tf.math.cumprod),
    "matmul": of_pair(tf.matmul),
    "join": lambda *parts: tf.concat([tf.reshape(tf.cast(part, tf.float64), [-1]) for part in parts], 0),
    "var": variance,
    "std": lambda x, axis=None, **options: tf.sqrt(variance(x, axis, **options)),
    "astype": tf.cast,
    "take": lambda x, positions: tf.gather(tf.reshape(x, [-1]), positions),
    "put": put,
}


def pull_back(term: Description, variables: list[Description], gradient: Description) -> list[Description]:
    """From the gradient of the term's value, gives that of each variable."""
    incoming = read_tensor(gradient)
    values = [read_tensor(variable) for variable in variables]
    with tf.GradientTape() as tape:
        tape.watch(values)
        weighted = tf.cast(compute(term, values, FUNCTIONS, read_tensor), incoming.dtype) * incoming
    found = tape.gradient(weighted, values, unconnected_gradients="zero")
    return [write_tensor(tf.convert_to_tensor(each)) for each in found]

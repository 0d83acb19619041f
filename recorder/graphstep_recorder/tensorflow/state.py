"""The variables of a traced function, and what a call left in them. This module is imported after TensorFlow."""
from typing import Any, Callable, Collection, Sequence

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context
from tensorflow.python.framework import op_callbacks

from graphstep_recorder.rewind.reading import Reading


def helper(function: Callable[..., Any], dtypes: Sequence[Any]) -> Callable[[Sequence[Any]], list[Any]]:
    """One call of a graph costs less than an eager operator for each variable. This graph dumps nothing."""
    callbacks = list(context.context().op_callbacks)
    op_callbacks.clear_op_callbacks()
    try:
        specs = [tf.TensorSpec([] if dtype == tf.resource else None, dtype) for dtype in dtypes]
        traced = tf.function(function, autograph=False).get_concrete_function(*specs)
    finally:
        for callback in callbacks:
            op_callbacks.add_op_callback(callback)
    return lambda arguments: context.context().call_function(traced.name, list(arguments), len(traced.outputs)) or []


def read_variable(handle: Any, dtype: Any) -> Any:
    return tf.raw_ops.ReadVariableOp(resource=handle, dtype=dtype)


def size_of(tensors: Sequence[Any]) -> int:
    return sum(tensor._num_elements() * tensor.dtype.size for tensor in tensors if tensor.dtype.is_numeric)


class Snapshot:
    """An update copies a variable whose value is still held, so holding the values is enough."""

    def __init__(self, state: "State", handles: Sequence[Any]) -> None:
        self.state = state
        self.handles = handles
        self.size = state.size
        self.values = state.take(handles)

    def restore(self) -> None:
        for handle, value in zip(self.handles, self.values):
            # A variable that has no value yet reads as empty.
            if value.shape != [0]:
                tf.raw_ops.AssignVariableOp(resource=handle, value=value)

    def has_trained(self) -> bool:
        pairs = ((handle, value) for handle, value in zip(self.handles, self.values) if handle._id in self.state.trained_ids)
        return any(not np.array_equal(read_variable(handle, value.dtype)._numpy(), value._numpy()) for handle, value in pairs)

    def renewed(self) -> "Snapshot":
        return Snapshot(self.state, self.handles)


class State:
    def __init__(self, function: Any, arguments: Sequence[Any], names: dict[int, str], trained: Collection[int]) -> None:
        """`names` and `trained` go by the ids of handles."""
        types = {i: getattr(one._handle_data, "shape_and_type", []) for i, one in enumerate(arguments) if one.dtype == tf.resource}
        self.positions = [i for i, known in types.items() if len(known) == 1]
        dtypes = [tf.as_dtype(types[i][0].dtype) for i in self.positions]
        sizes = [tf.TensorShape(types[i][0].shape).num_elements() or 0 for i in self.positions]
        self.size = sum(size * dtype.size for size, dtype in zip(sizes, dtypes))
        self.take = helper(lambda *handles: list(map(read_variable, handles, dtypes)), [tf.resource] * len(dtypes))

        outputs = function._cached_graph.outputs
        self.results = [i for i, output in enumerate(outputs) if output.dtype.is_floating]
        self.floats = [(i, dtype) for i, dtype in zip(self.positions, dtypes) if dtype.is_floating]
        name_at = {i: names.get(arguments[i]._id, f"variable {self.positions.index(i)}") for i, _ in self.floats}
        self.names = [*(f"result[{i}]" for i in self.results), *name_at.values()]
        self.trained_ids = trained
        self.trained = {name for i, name in name_at.items() if arguments[i]._id in trained}
        self.measure = helper(self.squares, [*(outputs[i].dtype for i in self.results), *[tf.resource] * len(self.floats)])

    def value(self, tensors: Sequence[Any], position: int) -> Any:
        among_variables = position - len(self.results)
        tensor = tensors[position] if among_variables < 0 else read_variable(tensors[position], self.floats[among_variables][1])
        return tf.cast(tensor, tf.float32) if tensor.dtype.size < 4 else tensor

    def squares(self, *tensors: Any) -> Any:
        halves = [tf.cast(tf.nn.l2_loss(self.value(tensors, i)), tf.float64) for i in range(len(tensors))]
        return tf.stack(halves) if halves else tf.zeros([0], tf.float64)

    def snapshot(self, arguments: Sequence[Any]) -> Snapshot:
        return Snapshot(self, [arguments[i] for i in self.positions])

    def read(self, arguments: Sequence[Any], results: Sequence[Any]) -> Reading:
        tensors = [*(results[i] for i in self.results), *(arguments[i] for i, _ in self.floats)]
        squares = self.measure(tensors)[0].numpy().tolist()
        scalars = [float(results[i]._numpy().item()) for i in self.results if results[i]._num_elements() == 1]
        return Reading(self.names, squares, lambda position: self.value(tensors, position).numpy(), self.trained, scalars)

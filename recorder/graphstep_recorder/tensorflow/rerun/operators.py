"""Runs one operator of a graph. The dump gives names and numbers, which are only ever looked up or passed as data."""
from __future__ import annotations

from typing import Any

import tensorflow as tf
from graphstep_recorder.rerun.arrays import Description
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import op_def_registry

from .names import PURE_OPERATORS
from .tensors import read_tensor, write_tensor


def parameters_of(definition: Any, count: int) -> list[Any]:
    """The parameter that takes each operand. Where an operator takes several lists, they have one length."""
    lists = sum(1 for parameter in definition.input_arg if parameter.number_attr)
    length = (count - len(definition.input_arg)) // lists + 1 if lists else 1
    return [parameter for parameter in definition.input_arg for _ in range(length if parameter.number_attr else 1)]


def implied_by(parameters: list[Any], tensors: list[tf.Tensor]) -> dict[str, Any]:
    implied: dict[str, Any] = {}
    for parameter, tensor in zip(parameters, tensors):
        implied[parameter.type_attr] = tensor.dtype
        implied[parameter.number_attr] = parameters.count(parameter)
    return implied


def flat_attributes(definition: Any, known: dict[str, Any]) -> tuple[Any, ...]:
    """A default would be a guess, and the check of a rerun cannot tell where the recorded result is all NaN."""
    flat = []
    for attribute in definition.attr:
        if attribute.name not in known:
            raise LookupError(f"its attribute {attribute.name} is in the dump only if Graphstep records the script")
        value = known[attribute.name]
        flat += [attribute.name, tf.as_dtype(value).as_datatype_enum if attribute.type == "type" else value]
    return tuple(flat)


def run_operator(
    name: str, attributes: dict[str, Any], operands: list[Description], results: list[Description], overwrites: list[int], **_: Any
) -> list[Description]:
    """Gives the results, and then the operands at the positions in `overwrites` as the operator left them."""
    if name not in PURE_OPERATORS:
        raise LookupError("it is random, or not known to depend on its operands alone")
    definition = op_def_registry.get(name)
    tensors = [read_tensor(operand["tensor"]) for operand in operands]
    parameters = parameters_of(definition, len(tensors))
    variables = {i: tf.Variable(tensors[i]) for i, parameter in enumerate(parameters) if parameter.type == tf.resource}
    inputs = [variables[i].handle if i in variables else tensor for i, tensor in enumerate(tensors)]
    flat = flat_attributes(definition, {**attributes, **implied_by(parameters, tensors)})
    made = execute.execute(name.encode(), len(results), inputs, flat, context.context()) or []
    written = [variables[position].read_value() for position in overwrites]
    # The debugger gives every operator a result. That of an update is the new state.
    return [write_tensor(each) for each in (made or written[:1]) + written]

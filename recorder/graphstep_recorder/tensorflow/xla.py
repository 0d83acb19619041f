"""Keeps recording from turning a NaN into a crash. This module is imported after TensorFlow."""
from typing import Any, Collection

from tensorflow.core.framework.attr_value_pb2 import AttrValue

# XLA makes a NaN of a label that is out of range, where the usual kernel raises an error.
LENIENT = ("SparseSoftmaxCrossEntropyWithLogits",)


def keep_lenient(operator: Any, with_xla: Collection[str]) -> None:
    """Has XLA compile such an operator by itself, if one of the functions around it has asked for XLA."""
    graph = operator.graph if operator.type in LENIENT else None
    while graph is not None and getattr(graph, "name", None) not in with_xla:
        graph = getattr(graph, "outer_graph", None)
    if graph is not None:
        operator._set_attr("_XlaCompile", AttrValue(b=True))
        operator._set_attr("_XlaScope", AttrValue(s=operator.name.encode()))

"""Gives a script the weights and batches of another recording. `analyzer/record/feed/` writes the plan."""
import base64
import itertools
import json
import math
from collections import Counter
from typing import Any, Callable, Iterator, Optional, Protocol

from graphstep_recorder.channel import Channel
from graphstep_recorder.eager.graph import Graph, Port
from graphstep_recorder.eager.recorder import EagerRecorder
from graphstep_recorder.eager.tensors import Tensors, leaves, with_leaves

# Where a tensor of the reference lies, and how to rearrange it.
Source = dict[str, Any]

# How many times nearer another order of the axes must be than the usual one.
CLEARLY = 2


class Fed(Tensors, Protocol):
    """What feeding must know of a framework."""

    def weights(self) -> dict[str, Any]: ...

    def assign(self, weight: Any, array: Any) -> None: ...

    def tensor_like(self, tensor: Any, array: Any) -> Any: ...

    def overwrite(self, tensor: Any, array: Any) -> bool:
        """Changes the elements without the gradient's bookkeeping noticing. False where that cannot be done."""

    def stand_in(self, tensor: Any, array: Any) -> Any:
        """A tensor with those elements, whose gradient goes to the given one."""


def read(source: Source) -> Any:
    import numpy as np

    if "bytes" in source:
        flat = np.frombuffer(base64.b64decode(source["bytes"]), source["dtype"])
    else:
        flat = np.fromfile(source["file"], source["dtype"], math.prod(source["shape"]), offset=source["offset"])
    if source.get("isBfloat"):
        flat = (flat.astype(np.uint32) << 16).view(np.float32)
    array = flat.reshape(source["shape"])
    return array.transpose(source["axes"]) if "axes" in source else array


def squeezed(shape: Any) -> list[int]:
    return [size for size in shape if size != 1]


def is_float(dtype: object) -> bool:
    return "float" in str(dtype)


def as_batch(array: Any, dtype: str, shape: list[int], is_channels_last: bool) -> Any:
    """The array as a script that has such a tensor would hold it, or None. The number of samples may differ."""
    if is_float(array.dtype) != is_float(dtype) or (array.ndim == 0) != (len(shape) == 0):
        return None
    moved = [array.transpose(0, -1, *range(1, array.ndim - 1))] if is_channels_last and array.ndim > 2 else []
    # Where both layouts fit, images are taken to have their channels first, and sequences to stay as they are.
    for one in [*moved, array] if array.ndim > 3 else [array, *moved]:
        if squeezed(one.shape[1:]) == squeezed(shape[1:]):
            return one.reshape([*one.shape[:1], *shape[1:]])
    # Labels may have been flattened before anything read them.
    return array.reshape(shape) if array.size == math.prod(shape) and (array.ndim == 1 or len(shape) == 1) else None


class Feed:
    def __init__(self, file: str, tensors: Fed, channel: Channel) -> None:
        with open(file, encoding="utf-8") as text:
            self.plan = json.load(text)
        self.tensors = tensors
        self.channel = channel
        self.number: Optional[int] = None
        self.step: dict[str, Any] = {}
        self.unfed: dict[str, Source] = {}
        self.batch: list[Source] = []
        self.given: dict[int, tuple[Any, Any]] = {}
        self.calls: Counter[str] = Counter()
        # The reference's gradients for the ports of the graph that is being recorded.
        self.gradients: dict[Port, Any] = {}

    def begin(self, number: int, arguments: Any, is_derived: Callable[[Any], bool]) -> Any:
        """Call this before each call outside any other. It returns the arguments to use."""
        if number != self.number:
            self.number, self.step = number, self.plan["steps"].get(str(number), {})
            self.unfed.update(self.step.get("weights", {}))
            self.batch, self.given, self.calls, self.gradients = list(self.step.get("batch", [])), {}, Counter(), {}
        self.feed_weights()
        tensors = self.tensors
        return with_leaves(arguments, lambda one: self.fed(one) if tensors.is_tensor(one) and not tensors.weight(one) and not is_derived(one) else one)

    def feed_weights(self) -> None:
        """A layer may make its weights only when it is first called."""
        for name, weight in self.tensors.weights().items() if self.unfed else ():
            if name in self.unfed:
                self.tensors.assign(weight, read(self.unfed.pop(name)).reshape(self.tensors.type_of(weight)[1]))

    def fed(self, tensor: Any) -> Any:
        if id(tensor) not in self.given:
            own = self.tensors.type_of(tensor)
            fitting = ((source, as_batch(read(source), *own, self.plan["isChannelsLast"])) for source in self.batch)
            source, array = next((pair for pair in fitting if pair[1] is not None), (None, None))
            given = tensor if source is None else self.tensors.tensor_like(tensor, array)
            if source is not None:
                self.batch.remove(source)
            elif self.step and own[1]:
                self.channel.warn("unfed", f"{own[0]} {tuple(own[1])}")
            self.given.update({id(tensor): (tensor, given), id(given): (given, given)})
        return self.given[id(tensor)][1]

    def isolation(self, recorder: EagerRecorder, layer: Any, entry: dict[str, Any]) -> Optional["Isolation"]:
        """For a layer that is to start from the reference's values, and to hand on the reference's."""
        plans = self.step.get("layers")
        if not plans or not entry or not recorder.graph:
            return None
        with recorder.guard:
            known = (self.tensors.weight(one) for one in self.tensors.attributes(layer).values() if self.tensors.is_tensor(one))
            name = next((weight[0] for weight in known if weight and weight[0] in plans), None)
            if name and self.calls[name] < len(plans[name]):
                self.calls[name] += 1
                return Isolation(self, recorder, recorder.graph, plans[name][self.calls[name] - 1])
        return None

    def after_dropout(self, recorder: EagerRecorder, result: Any) -> Any:
        """No two frameworks draw the same mask, so what follows is given the reference's result."""
        plans, index = self.step.get("dropouts", []), self.calls["dropout"]
        self.calls["dropout"] += 1
        return Isolation(self, recorder, recorder.graph, plans[index]).outputs(result) if recorder.graph and index < len(plans) else result

    def gradient_for(self, graph: Graph, port: Port) -> Any:
        source = self.step.get("gradients", {}).get(graph.nodes[port[0]].get("name"))
        return read(source).reshape(graph.nodes[port[0]]["results"][0][1]) if source else self.gradients.get(port)


def layouts(shape: Any, wanted: list[int]) -> Iterator[tuple[int, ...]]:
    """The orders of the axes that give the wanted shape. The one that they have also fits wherever only the shape is another."""
    orders = itertools.permutations(range(len(shape))) if len(shape) <= 5 else ()
    fitting = [order for order in orders if squeezed([shape[axis] for axis in order]) == squeezed(wanted)]
    yield from fitting or ([tuple(range(len(shape)))] if math.prod(shape) == math.prod(wanted) else [])


class Isolation:
    """Cuts one call of a layer off from the faults before it, and what follows from its own."""

    def __init__(self, feed: Feed, recorder: EagerRecorder, graph: Graph, plan: dict[str, Any]) -> None:
        self.feed = feed
        self.recorder = recorder
        self.graph = graph
        self.plan = plan

    def inputs(self, arguments: Any) -> Any:
        return self.replace(arguments, self.plan.get("input"), None)

    def outputs(self, result: Any) -> Any:
        return self.replace(result, self.plan.get("output"), self.plan.get("gradient"))

    def replace(self, values: Any, source: Optional[Source], gradient: Optional[Source]) -> Any:
        """The tensor's own memory is overwritten, so that a shortcut around the layer gets the same."""
        import numpy as np

        tensors, graph = self.feed.tensors, self.graph
        with self.recorder.guard:
            tensor = next(filter(tensors.is_tensor, leaves(values)), None)
            if source is None or tensor is None or tensors.weight(tensor):
                return values
            own, port, theirs = tensors.elements(tensor), graph.port_of(tensor), read(source)
            arranged = {order: theirs.transpose(order).reshape(own.shape) for order in layouts(theirs.shape, list(own.shape))}
            if not arranged:
                return values
            errors = {one: np.nan_to_num(np.abs(array.astype(np.float64) - own)).sum() for one, array in arranged.items()}
            moved = (0, theirs.ndim - 1, *range(1, theirs.ndim - 1))
            usual = moved if self.feed.plan["isChannelsLast"] and theirs.ndim > 3 and moved in errors else next(iter(errors))
            # After a fault, every order is far off, and the nearest is so by chance.
            order = min(errors, key=lambda one: errors[one] * (1 if one == usual else CLEARLY))
            if errors[order] == 0 and not gradient and any(port == given for _, given in graph.replaced):
                return values
            replacement = tensor if tensors.overwrite(tensor, arranged[order]) else tensors.stand_in(tensor, arranged[order])
            given = (graph.add("input", [replacement]), 0)
            graph.derived.add(given[0])
            self.recorder.hooks[given] = lambda: None
            graph.replaced.append((port, given))
            if gradient:
                self.feed.gradients[port] = read(gradient).transpose(order).reshape(own.shape)
            return with_leaves(values, lambda one: replacement if one is tensor else one)
        return values

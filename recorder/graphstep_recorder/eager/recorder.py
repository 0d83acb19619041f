"""Turns the operators and layers that a framework reports into a graph and a trace."""
import contextlib
import math
import os
import threading
from typing import Any, Callable, Iterator, NamedTuple, Optional, Protocol, Sequence

from graphstep_recorder.channel import Channel
from graphstep_recorder.eager.graph import Graph, Port, literal_of
from graphstep_recorder.eager.guard import Guard
from graphstep_recorder.eager.lines import SET_UP, Lines
from graphstep_recorder.eager.store import Store
from graphstep_recorder.eager.tensors import Tensors, leaves
from graphstep_recorder.eager.variables import EagerActivation, EagerTrace, describer_of
from graphstep_recorder.trace.line_watcher import LineWatcher
from graphstep_recorder.trace.values import Description, unknown

# A variable's tensor that no operator has read is kept up to this many elements.
LARGEST_UNREAD = 1 << 20
UNREAD = unknown("it is large, and no operator has read it yet")


class Pace(Protocol):
    """Says to which step eager code belongs."""

    def before_operator(self, is_connected: bool) -> None:
        """It may end the step. An operator is connected if it reads a weight, or something made from one."""

    def step(self) -> Optional[int]:
        """None if nothing is to be recorded now."""


class Pending(NamedTuple):
    """An operator whose operands have been read."""

    graph: Graph
    fields: dict[str, Any]
    values: list[Any]


class EagerRecorder:
    def __init__(self, tensors: Tensors, channel: Channel, folder: Callable[[], str], pace: Pace) -> None:
        self.tensors = tensors
        self.channel = channel
        self.folder = folder
        self.pace = pace
        self.guard = Guard(self.fail)
        self.has_failed = False
        self.thread = (os.getpid(), threading.get_ident())
        self.trace = EagerTrace(tensors, folder, channel.keep_source)
        self.describe = describer_of(self.trace, tensors.is_tensor, self.describe_tensor)
        self.lines = Lines(LineWatcher(self.trace, self.emit, self.begin), tensors.owns, lambda: bool(self.layers), self.guard)
        self.graph: Optional[Graph] = None
        self.store: Optional[tuple[int, Store]] = None
        self.events: list[tuple[dict[str, Any], int]] = []
        # The open calls of layers, outermost first, each with its entry in the graph's list.
        self.layers: list[tuple[Any, Optional[Graph], int]] = []
        self.optimizers = 0
        # How many calls are open, of layers or of functions, and the arguments of the outermost.
        self.calls = 0
        self.arguments: list[Any] = []
        self.place: list[Any] = []
        # Set by the framework while it takes a gradient: the forward nodes whose gradient that is.
        self.differentiating: Optional[list[int]] = None
        self.on_gradient: Callable[[Graph, Port, Any], Any] = self.note_gradient
        self.hooks: dict[Port, Callable[[], None]] = {}
        # What the step's compiled calls and earlier graphs have made, by identity.
        self.derived: dict[Any, object] = {}
        self.gradients: set[Any] = set()
        self.has_updated = False
        self.awaits_update = False

    def is_listening(self) -> bool:
        return not self.guard.is_inside and not self.has_failed and self.thread == (os.getpid(), threading.get_ident())

    def fail(self, error: BaseException) -> None:
        if not self.has_failed:
            self.has_failed = True
            self.channel.warn("eagerFailed", f"{type(error).__name__}: {str(error)[:200]}")
            self.report_unrecorded()
        self.lines.abandon()

    def report_unrecorded(self) -> None:
        places = [f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}" for frame in self.lines.stack()]
        self.channel.report("eager", place=next(iter(places), "a line of the framework's own"))

    def begin(self) -> EagerActivation:
        keeps_text = bool(self.layers)
        return EagerActivation(self.trace, lambda value: self.describe(value, keeps_text=keeps_text), self.tensors.is_tensor)

    def emit(self, fields: dict[str, Any]) -> None:
        self.events.append((fields, len(self.graph.nodes) if self.graph else 0))

    def describe_tensor(self, tensor: Any) -> Description:
        weight, graph = self.tensors.weight(tensor), self.graph
        if weight:
            return {"weight": weight[0]}
        if not graph or not (graph.find(tensor) or math.prod(self.tensors.type_of(tensor)[1]) <= LARGEST_UNREAD):
            return UNREAD
        port = graph.port_of(tensor, "constant")
        self.hook(graph, port, tensor)
        return {"tensor": f"{port[0]}:{port[1]}"}

    def hook(self, graph: Graph, port: Port, tensor: Any) -> None:
        def on_gradient(gradient: Any) -> Any:
            with self.guard:
                return self.on_gradient(graph, port, gradient) if graph is self.graph and gradient is not None else None

        if port not in self.hooks and graph.nodes[port[0]].get("pass") is None:
            remove = self.tensors.on_gradient(tensor, on_gradient)
            if remove:
                self.hooks[port] = remove

    def note_gradient(self, graph: Graph, port: Port, gradient: Any) -> None:
        graph.note_gradient(port, graph.port_of(gradient))

    def take_arguments(self, arguments: Any) -> None:
        self.arguments = list(filter(self.tensors.is_tensor, leaves(arguments)))

    def is_derived(self, tensor: Any) -> bool:
        port = self.graph and self.graph.find(tensor)
        return (self.graph and port and port[0] in self.graph.derived) or self.tensors.identity(tensor)[0] in self.derived

    def open(self, is_connected: bool) -> Optional[Graph]:
        """The graph to which an operator or a layer belongs that runs now, if it is to be recorded."""
        stack = self.lines.stack()
        if any(frame.f_code.co_name in SET_UP for frame in stack):
            return None
        self.pace.before_operator(is_connected)
        step = self.pace.step()
        if step is None:
            return None
        if not self.store or self.store[0] != step:
            self.store = (step, Store(self.folder(), step))
        self.graph = self.graph or Graph(self.tensors, self.store[1])
        self.lines.follow(stack)
        self.place = stack and [stack[0].f_code.co_filename, stack[0].f_lineno]
        return self.graph

    def port_of(self, graph: Graph, tensor: Any) -> Port:
        port = graph.port_of(tensor)
        node, key = graph.nodes[port[0]], self.tensors.identity(tensor)[0]
        if key in self.derived:
            graph.derived.add(port[0])
        if key in self.gradients and node["kind"] == "input":
            node["pass"] = "backward"
        if node["kind"] == "weight" or key in self.derived:
            self.hook(graph, port, tensor)
        elif node["kind"] == "input" and port[0] not in graph.derived and any(tensor is one for one in self.arguments):
            node.setdefault("position", [tensor is one for one in self.arguments].index(True))
        return port

    def before(self, kind: str, arguments: Sequence[Any], computes: bool, attributes: Optional[dict[str, Any]] = None) -> Optional[Pending]:
        """Call this before an operator runs. One that only moves data about is left out, until it meets the network."""
        is_tensor = self.tensors.is_tensor
        values = [item for one in arguments for item in (leaves(one) if any(map(is_tensor, leaves(one))) else [one])]
        tensors = list(filter(is_tensor, values))
        is_inside = self.calls > 0 or self.differentiating is not None
        is_connected = is_inside or any(self.is_derived(one) or self.tensors.weight(one) for one in tensors)
        is_wanted = is_connected or (computes and any("float" in self.tensors.type_of(one)[0] for one in tensors))
        graph = self.open(is_connected) if is_wanted else None
        if not graph:
            return None
        ports = {position: self.port_of(graph, value) for position, value in enumerate(values) if is_tensor(value)}
        follows_gradient = self.optimizers or any("pass" in graph.nodes[node] for node, _ in ports.values())
        stage = "backward" if self.differentiating is not None else "optimizer" if follows_gradient else None
        operands = [ports.get(position) or graph.literal(value, stage == "optimizer") for position, value in enumerate(values)]
        fields = {"type": kind, "operands": operands, "pass": stage, "differentiates": self.differentiating, "at": self.place}
        settings = {name: literal for name, value in (attributes or {}).items() if (literal := literal_of(value)) is not None}
        return Pending(graph, {**fields, "attributes": settings, "layer": self.layer_in(graph)}, values)

    def after(self, pending: Pending, result: Any, written: Sequence[Any] = ()) -> Optional[int]:
        """`written` has the operands that the operator is known to overwrite. A weight that has changed need not be listed."""
        graph, tensors = pending.graph, self.tensors
        if graph is not self.graph:
            return None
        made = {id(one): one for one in [*leaves(result), *written] if tensors.is_tensor(one) and not tensors.weight(one)}
        weights = {weight[0]: (position, value, weight[1]) for position, value in enumerate(pending.values) if tensors.is_tensor(value) and (weight := tensors.weight(value))}
        node = graph.add("kernel", list(made.values()), **pending.fields)
        for slot, tensor in enumerate(made.values()):
            if any(tensor is one for one in written):
                graph.wrote_into(tensor, (node, slot))
        for name, (position, value, weight) in weights.items():
            graph.wrote(node, position, name, weight, is_sure=any(value is one for one in written))
        if "overwrites" in graph.nodes[node] and pending.fields["pass"] == "optimizer":
            self.has_updated, self.awaits_update = True, False
        return node

    def layer_in(self, graph: Graph) -> Optional[int]:
        return next((index for _, own, index in reversed(self.layers) if own is graph), None)

    @contextlib.contextmanager
    def layer(self, layer: Any, arguments: Any, is_optimizer: bool = False) -> Iterator[dict[str, Any]]:
        """Around the call of a layer. What it gives takes the `outputs`."""
        graph, entry = None, {}
        with self.guard:
            graph = self.open(True)
            if graph:
                inputs = [self.port_of(graph, one) for one in leaves(arguments) if self.tensors.is_tensor(one)]
                entry = {**self.trace.objects.refer(layer), "parent": self.layer_in(graph), "inputs": inputs, "isOptimizer": is_optimizer}
                graph.layers.append(entry)
        self.layers.append((layer, graph, len(graph.layers) - 1 if graph else 0))
        self.optimizers += is_optimizer
        try:
            yield entry
        finally:
            self.optimizers -= is_optimizer
            self.layers.pop()

    def returned(self, entry: dict[str, Any], result: Any) -> None:
        with self.guard:
            if entry and self.graph and self.layers[-1][1] is self.graph:
                outputs = list(filter(self.tensors.is_tensor, leaves(result)))
                entry["outputs"] = [self.port_of(self.graph, one) for one in outputs]
                for port, tensor in zip(entry["outputs"], outputs):
                    self.hook(self.graph, port, tensor)

    def differentiate(self, roots: Any) -> None:
        """Call this when a gradient is about to be taken of these tensors."""
        with self.guard:
            graph = self.graph
            if graph:
                graph.roots += filter(None, map(graph.find, filter(self.tensors.is_tensor, leaves(roots))))

    def derive(self, values: Any, are_gradients: bool = False) -> None:
        for tensor in filter(self.tensors.is_tensor, leaves(values)):
            key, _, keeper = self.tensors.identity(tensor)
            self.derived[key] = keeper
            if are_gradients:
                self.gradients.add(key)

    def flush(self, handed_on: Any = ()) -> bool:
        """Ends the graph, and says whether it had an operator. `handed_on` is what a compiled call is about to be given."""
        with self.guard:
            self.lines.stop()
            graph, events, self.graph, self.events = self.graph, self.events, None, []
            while self.hooks:
                self.hooks.popitem()[1]()
            if not graph or not any(node["kind"] == "kernel" for node in graph.nodes):
                if self.store and not os.path.exists(f"{self.store[1].stem}.jsonl"):
                    self.discard()
                return False
            graph.handed_on.update(filter(None, map(graph.find, filter(self.tensors.is_tensor, leaves(handed_on)))))
            self.derived.update({key: known.keeper for key, known in graph.known.items() if known.port[0] in graph.derived})
            numbers = self.trace.write([fields for fields, _ in events])
            graph.store.add({**graph.record(), "events": [[number, count] for number, (_, count) in zip(numbers, events)]})
            return True
        return False

    def drop(self) -> None:
        """Takes back what has been recorded of a first step."""
        self.lines.stop()
        self.graph, self.events = None, []
        self.discard()

    def discard(self) -> None:
        if self.store:
            self.store[1].discard()
        self.store = None

    def next_step(self) -> None:
        self.derived.clear()
        self.gradients.clear()
        self.has_updated = self.awaits_update = False

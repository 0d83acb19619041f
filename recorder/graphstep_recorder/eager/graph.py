"""The graph of the operators that ran between two compiled calls, or in one step of an eager run."""
import math
import time
from typing import Any, Hashable, NamedTuple, Optional

from graphstep_recorder.eager.store import Store
from graphstep_recorder.eager.tensors import Tensors

# A node's index, and one of its results.
Port = tuple[int, int]

MOST_LITERAL_ITEMS = 16


class Known(NamedTuple):
    port: Port
    # How many writes its memory had seen.
    writes: int
    keeper: object


def literal_of(value: Any) -> Any:
    if isinstance(value, (tuple, list)):
        return [literal_of(item) for item in value] if len(value) <= MOST_LITERAL_ITEMS else None
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(float(value))}
    if isinstance(value, (bytes, str)):
        return (value.decode(errors="replace") if isinstance(value, bytes) else value)[:40]
    return value if isinstance(value, (int, float)) else None


class Graph:
    def __init__(self, tensors: Tensors, store: Store) -> None:
        self.tensors = tensors
        self.store = store
        self.time = time.time_ns() // 1000
        self.nodes: list[dict[str, Any]] = []
        # For each node, the offsets of its results, and then of what it wrote into weights.
        self.offsets: list[list[Optional[int]]] = []
        self.known: dict[Hashable, Known] = {}
        self.writers: dict[Hashable, list[Port]] = {}
        # By name: the node, and the offset of the value that it has now.
        self.weights: dict[str, tuple[int, Optional[int]]] = {}
        # The nodes that depend on a weight or on a compiled call.
        self.derived: set[int] = set()
        self.readers: dict[Port, list[int]] = {}
        self.layers: list[dict[str, Any]] = []
        self.gradients: dict[Port, Port] = {}
        self.by_gradient: dict[tuple[Optional[int], str], Port] = {}
        # Each value that a reference's took the place of, with that one.
        self.replaced: list[tuple[Port, Port]] = []
        self.roots: list[Port] = []
        self.handed_on: set[Port] = set()

    def offset_of(self, tensor: Any) -> Optional[int]:
        return self.store.put(self.tensors.elements(tensor))

    def add(self, kind: str, results: list[Any], **fields: Any) -> int:
        offsets = [self.offset_of(tensor) for tensor in results]
        types = [self.tensors.type_of(tensor) for tensor in results]
        self.nodes.append({"kind": kind, "results": types, **{key: value for key, value in fields.items() if value not in (None, [], {})}})
        self.offsets.append(offsets)
        index = len(self.nodes) - 1
        for port in fields.get("operands", ()):
            self.readers.setdefault(port, []).append(index)
        if kind == "weight" or any(node in self.derived for node, _ in fields.get("operands", ())):
            self.derived.add(index)
        for slot, tensor in enumerate(results if kind != "weight" else []):
            self.bind(tensor, (index, slot))
        return index

    def bind(self, tensor: Any, port: Port) -> Port:
        key, memory, keeper = self.tensors.identity(tensor)
        self.known[key] = Known(port, len(self.writers.get(memory, ())), keeper)
        return port

    def find(self, tensor: Any) -> Optional[Port]:
        """Where it last stood, whatever has been written into it since."""
        known = self.known.get(self.tensors.identity(tensor)[0])
        return known and known.port

    def port_of(self, tensor: Any, kind: str = "input") -> Port:
        """A tensor that no operator made becomes a node of that kind."""
        weight = self.tensors.weight(tensor)
        if weight:
            return self.weight(*weight)
        key, memory, _ = self.tensors.identity(tensor)
        known = self.known.get(key)
        writers = self.writers.get(memory, [])[known.writes if known else 0 :]
        if known and kind == "input" and self.nodes[known.port[0]]["kind"] == "constant":
            self.nodes[known.port[0]]["kind"] = kind
        if known and not writers:
            return known.port
        offset = self.offset_of(tensor)
        if known and offset == self.offsets[known.port[0]][known.port[1]]:
            return self.bind(tensor, known.port)
        if writers:
            passes = {"pass": self.nodes[writers[-1][0]].get("pass")}
            return self.add("kernel", [tensor], type="Overwritten", operands=[*([known.port] if known else []), *writers], **passes), 0
        # A framework hands over a gradient as another object than the one that a hook saw.
        gradient = self.by_gradient.get((offset, str(self.tensors.type_of(tensor))))
        return self.bind(tensor, gradient) if gradient else (self.add(kind, [tensor]), 0)

    def weight(self, name: str, weight: Any) -> Port:
        if name not in self.weights:
            index = self.add("weight", [weight], name=name)
            self.weights[name] = (index, self.offsets[index][0])
        index, offset = self.weights[name]
        if self.offset_of(weight) != offset:
            # It was set by something that is no operator.
            value = self.add("input", [weight])
            self.wrote(self.add("kernel", [], type="Assign", operands=[(index, 0), (value, 0)]), 0, name, weight)
        return index, 0

    def wrote(self, node: int, position: int, name: str, weight: Any, is_sure: bool = True) -> None:
        """Notes what an operator left in a weight. Unless `is_sure`, only if that differs."""
        index, before = self.weights[name]
        offset = self.offset_of(weight)
        if is_sure or offset != before:
            self.nodes[node].setdefault("overwrites", []).append(position)
            self.offsets[node].append(offset)
            self.weights[name] = (index, offset)

    def wrote_into(self, tensor: Any, port: Port) -> None:
        memory = self.tensors.identity(tensor)[1]
        if memory is not None:
            self.writers.setdefault(memory, []).append(port)
        self.bind(tensor, port)

    def literal(self, value: Any, may_vary: bool) -> Port:
        """A number that may vary from step to step is kept among the values, so that the steps have the same graph."""
        if may_vary and type(value) is float:
            import numpy as np

            self.nodes.append({"kind": "constant", "results": [("float64", [])]})
            self.offsets.append([self.store.put(np.array(value))])
        else:
            self.nodes.append({"kind": "constant", "results": [], "literal": literal_of(value)})
            self.offsets.append([])
        return len(self.nodes) - 1, 0

    def note_gradient(self, of: Port, gradient: Port) -> None:
        self.gradients[of] = gradient
        node, slot = gradient
        self.by_gradient[self.offsets[node][slot], str(self.nodes[node]["results"][slot])] = gradient

    def record(self) -> dict[str, Any]:
        shape = {"nodes": self.nodes, "layers": self.layers, "roots": self.roots, "handedOn": sorted(self.handed_on)}
        links = {"gradients": list(self.gradients.items()), "replaced": self.replaced}
        return {"time": self.time, "graph": {**shape, **links}, "offsets": self.offsets}

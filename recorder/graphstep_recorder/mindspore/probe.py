"""Turns each mark into operators, while the compiler infers types. This module is imported after MindSpore.

A mark is spelt `probe(site, a, b)`. The compiler tells the probe what it knows of the values, and the probe writes
that down as an event. It answers with code that copies each tensor among them. A copy has a side effect, so the saved
graph has the copies in Python's order, and its attribute says which tensor of which event it is.
"""
import ast
import json
from typing import Any, Callable, Optional

import mindspore as ms
from mindspore import ops

from graphstep_recorder.mindspore.cells import Cells
from graphstep_recorder.mindspore.seeds import Seeds
from graphstep_recorder.trace.marker import EARLIER, Site
from graphstep_recorder.trace.values import Description, unknown
from graphstep_recorder.trace.writer import Trace

ATTRIBUTE = "graphstep"
NO_EVENT = 0
MOST_TENSORS = 1024
MOST_CELLS = 16
# An event with no tensor of its own copies this, to have a place in the graph.
PLACEHOLDER = ms.Tensor(False)
to_tensor = ops.ScalarToTensor()

IN_PYTHON = unknown("Python computes it while the graph runs, or its number of axes is not known before then")
SHARED = unknown("with lazy_inline, one compiled form serves all cells of its kind")


def copier(event: int, position: int) -> Any:
    """`Identity` is the copy that every device has and that the compiler keeps even for a constant."""
    operator = ops.Identity()
    operator.add_prim_attr("side_effect_mem", True)
    operator.add_prim_attr(ATTRIBUTE, (event, position))
    return operator


def generate(parameters: int, calls: list[str], constants: dict[str, Any]) -> Any:
    """A function for the compiler, which looks its names up in this module. It has a syntax tree and no source."""
    head = f"def marks(site, {', '.join(f'v{i}' for i in range(parameters))}):"
    tree = ast.parse("\n    ".join([head, *calls[:-1], f"return {calls[-1]}"]))
    globals().update(constants)
    exec(compile(tree, __file__, "exec"), globals())
    function = globals().pop("marks")
    function.graphstep_tree = tree
    return function


class Reading:
    """Describes the values at one mark, and lists the Python that reaches each tensor and each function among them."""

    def __init__(self, trace: Trace, cells: dict[str, Any]) -> None:
        self.trace = trace
        self.cells = cells
        self.tensors: list[str] = []
        self.functions: list[str] = []
        self.surely_writes_file = False

    def describe(self, path: str, shape: Any, dtype: Any, value: Any, kept: int = 0) -> Description:
        if isinstance(dtype, (tuple, list)):
            return self.container(path, shape, dtype, value, kept)
        if isinstance(dtype, ms.dtype.TensorType):
            if list(shape) == [-2]:
                return IN_PYTHON
            if not isinstance(dtype.element_type(), ms.dtype.typing.Number):
                return unknown(f"its elements are of the type {dtype.element_type()}")
            if dtype.element_type() == ms.bfloat16 and ms.get_context("device_target") == "CPU":
                return unknown("MindSpore cannot copy a bfloat16 tensor on CPU")
            self.surely_writes_file |= all(size > 0 for size in shape)
            return self.tensor(path)
        if type(value).__name__ == "ClassMemberNamespace":
            value = value.dicts[0]
        if isinstance(value, ms.nn.Cell) and "cell_init_args" in vars(value):
            return SHARED
        if value is not None or dtype is None:
            return self.trace.describe(value)
        if isinstance(dtype, ms.dtype.typing.Number):
            wide = "bool_" if dtype == ms.bool_ else "int64" if "Int" in str(dtype) else "float32"
            return self.tensor(f"to_tensor({path}, ms.{wide})")
        if isinstance(dtype, ms.dtype.typing.Function):
            self.functions.append(path)
            cell = self.cells.get(path)
            return {"text": "function"} if cell is None else self.describe(path, None, None, cell)
        return unknown(f"the compiler knows only that it is of the type {dtype}")

    def tensor(self, path: str) -> Description:
        if len(self.tensors) == MOST_TENSORS:
            return unknown(f"one statement gave more than {MOST_TENSORS} tensors")
        self.tensors.append(path)
        return {"tensor": len(self.tensors) - 1}

    def container(self, path: str, shapes: Any, dtypes: Any, value: Any, kept: int) -> Description:
        if isinstance(value, dict):
            entries = [entry for entry in zip(value, shapes, dtypes, value.values()) if type(entry[0]) in (str, int)]
            return {"dict": [[str(key), self.describe(f"{path}[{key!r}]", *rest)] for key, *rest in entries]}
        parts = list(enumerate(zip(shapes, dtypes, value or [None] * len(dtypes))))[kept:]
        items = {type(dtypes).__name__: [self.describe(f"{path}[{i}]", *part) for i, part in parts]}
        return {**items, "kept": kept} if kept else items


class Probe(ops.PrimitiveWithInfer):
    def __init__(self, answer: Callable[..., Any], name: str) -> None:
        super().__init__(name)
        self.answer = answer
        self.set_const_prim(True)
        self.add_prim_attr("constexpr_prim", True)
        self.add_prim_attr("forbid_reuse_result", True)

    def __infer__(self, site: dict[str, Any], *values: dict[str, Any]) -> dict[str, Any]:
        return {"dtype": None, "shape": None, "value": None, "fn": (self.answer(site["value"], values),)}


class Probes:
    def __init__(self, trace: Trace, cells: Cells, seeds: Seeds) -> None:
        self.seeds = seeds
        self.trace = trace
        self.cells = cells
        self.sites: list[Site] = []
        self.answers: dict[str, Any] = {}
        # Whether a marked line looks as if it assigned to a weight.
        self.assigns = False
        self.first = Probe(self.answer, "graphstep_probe")
        self.again = Probe(self.answer_again, "graphstep_again")
        globals()["first_probe"] = self.first
        self.hold = Probe(self.answer_hold, "graphstep_hold")
        globals()["second_probe"] = Probe(self.answer_with_cells, "graphstep_second_probe")

    def add(self, site: Site) -> int:
        if site.enters:
            self.seeds.learn(site)
        self.sites.append(site)
        return len(self.sites) - 1

    def answer(self, number: int, values: Any, cells: Optional[dict[str, Any]] = None) -> Any:
        site, reading = self.sites[number], Reading(self.trace, cells or {})
        conflict = self.seeds.conflict_at(site)
        if conflict:
            raise RuntimeError(conflict)
        earlier = values[len(site.names) - 1] if site.grown else {}
        is_sequence = isinstance(earlier.get("dtype"), (tuple, list)) and not isinstance(earlier["value"], dict)
        described = {}
        for i, (name, given) in enumerate(zip(site.names, values)):
            kept = len(earlier["dtype"]) if is_sequence and name == site.grown else 0
            if name != EARLIER:
                described[name] = reading.describe(f"v{i}", given["shape"], given["dtype"], given["value"], kept)
        if cells is None and 0 < len(reading.functions) <= MOST_CELLS:
            return self.ask_for_cells(number, len(values), reading.functions)
        fields = site.fields(self.trace, described)
        key = json.dumps([fields, reading.tensors, reading.surely_writes_file, len(values)])
        if key not in self.answers:
            tensors = reading.tensors if reading.surely_writes_file else [*reading.tensors, "PLACEHOLDER"]
            self.answers[key] = self.copies(self.trace.event(fields), tensors, len(values))
        return self.answers[key]

    def ask_for_cells(self, number: int, count: int, paths: list[str]) -> Any:
        key = json.dumps([number, paths])
        if key not in self.answers:
            names = ", ".join(f"v{i}" for i in range(count))
            keys = "".join(f"({path!r}, getattr({path}, 'graphstep_key', 0)), " for path in paths)
            self.answers[key] = generate(count, [f"second_probe(site, {names}, ({keys}))"], {})
        return self.answers[key]

    def answer_with_cells(self, number: int, values: Any) -> Any:
        return self.answer(number, values, {path: self.cells.asked.get(key) for path, key in values[-1]["value"]})

    def answer_again(self, number: int, values: Any) -> Any:
        """Marks each logged statement once more, as one that a reader takes only if it is missing before this one."""
        calls = []
        for i, (logged, *given) in enumerate(values[0]["value"] or ()):
            site = self.sites[logged]
            again = self.add(site._replace(details={**site.details, "before": self.sites[number].statement}))
            calls.append(f"first_probe({again}, {', '.join(f'v0[{i}][{j + 1}]' for j in range(len(given)))})")
        return generate(1, calls or ["PLACEHOLDER"], {})

    def answer_hold(self, _number: int, _values: Any) -> Any:
        """Holding on to marks would also keep assignments that a plain run drops, so it is done only where there are none."""
        has_state = self.assigns or self.cells.has_state(self.trace.objects.reached_values())
        return generate(1, ["v0"], {}) if has_state else self.copies(NO_EVENT, ["v0"], 1)

    @staticmethod
    def copies(event: int, tensors: list[str], count: int) -> Any:
        operators = {f"copy_{event}_{i}": copier(event, i) for i in range(len(tensors))}
        return generate(count, [f"{name}({path})" for name, path in zip(operators, tensors)], operators)

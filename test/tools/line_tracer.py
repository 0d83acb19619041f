"""Runs a script, and notes the tensors among the local variables before each statement of its graph code.

A whole truth, which is what a recording is held to, also has the tensors inside tuples, lists and dictionaries, and the
lines of the libraries on PYTHONPATH. It leaves out lambdas and comprehensions, which are no stops.
"""
import ast
import functools
import json
import os
import runpy
import sys
from types import FrameType
from typing import Any, Callable, Iterator, Optional

import numpy as np

# The same as in replay-stops.mjs.
SHARES = (0.083, 0.217, 0.382, 0.541, 0.618, 0.779, 0.931)
MOST_ITEMS = 12
# The frameworks' own packages, where they lie beside the libraries.
FRAMEWORKS = ("/tf_keras/", "/typing_extensions.py")


def summarise_array(array: Any) -> dict[str, Any]:
    values = np.asarray(array).astype(np.float64)
    finite = np.abs(values[np.isfinite(values)])
    elements = [f"{values.flat[int(values.size * share)]:.5g}" for share in SHARES if values.size]
    with np.errstate(invalid="ignore"):
        sums = {"sum": str(values.sum()), "absSum": str(np.abs(values).sum())}
    return {"shape": list(values.shape), **sums, "scale": float(f"{finite.mean():.3g}") if finite.size else 0, "at": elements}


def with_items(name: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    yield name, value
    if depth and isinstance(value, (tuple, list, dict)) and len(value) <= MOST_ITEMS:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from with_items(f"{name}[{key!r}]", item, depth - 1) if isinstance(key, (str, int)) else ()


@functools.cache
def statement_at(path: str, line: int) -> ast.stmt:
    with open(path, encoding="utf-8") as source:
        statements = [node for node in ast.walk(ast.parse(source.read())) if isinstance(node, ast.stmt)]
    return max((node for node in statements if node.lineno <= line <= (node.end_lineno or 0)), key=lambda node: node.lineno)


def is_new_stop(statement: ast.stmt, last: Optional[int]) -> bool:
    """Python reports each physical line of a statement, and a `with` again as it ends. A replay stops once."""
    if isinstance(statement, ast.With) and last is not None:
        return not statement.lineno <= last <= (statement.end_lineno or 0)
    return statement.lineno != last


class LineTracer:
    def __init__(self, script: str, is_whole: bool = False) -> None:
        self.is_whole = is_whole
        self.script = script
        self.folder = os.path.dirname(script)
        self.visits: list[dict[str, Any]] = []
        libraries = os.environ.get("PYTHONPATH", "").split(os.pathsep) if is_whole else []
        self.roots = tuple(os.path.abspath(root) + os.sep for root in [self.folder, *libraries] if root)

    def tensors_in(self, frame: FrameType, array_of: Callable[[Any], Any]) -> dict[str, Any]:
        """`array_of` gives None for what is no tensor."""
        values = [item for name, value in frame.f_locals.items() for item in with_items(name, value, 2 * self.is_whole)]
        arrays = {name: array_of(value) for name, value in values}
        return {name: summarise_array(array) for name, array in arrays.items() if array is not None}

    def run(self, args: list[str], is_graph_code: Callable[[FrameType], bool], tensors: Callable[[FrameType], Any]) -> None:
        last_statement: dict[int, int] = {}

        def on_line(frame: FrameType, event: str, _: Any) -> Callable[..., Any]:
            if event == "line":
                statement = statement_at(frame.f_code.co_filename, frame.f_lineno)
                if is_new_stop(statement, last_statement.get(id(frame))):
                    file = os.path.relpath(frame.f_code.co_filename, self.folder)
                    self.visits.append({"file": file, "line": statement.lineno, "locals": tensors(frame)})
                last_statement[id(frame)] = statement.lineno
            elif event == "return":
                last_statement.pop(id(frame), None)
            return on_line

        def on_call(frame: FrameType, *_: Any) -> Any:
            code = frame.f_code
            is_users = code.co_filename.startswith(self.roots) and not any(part in code.co_filename for part in FRAMEWORKS)
            is_stop = not (self.is_whole and code.co_name.startswith("<"))
            return on_line if is_users and is_stop and is_graph_code(frame) else None

        sys.path.insert(0, self.folder)
        sys.argv = [self.script, *args]
        sys.settrace(on_call)
        runpy.run_path(self.script, run_name="__main__")
        sys.settrace(None)

    def save(self, path: str) -> None:
        with open(path, "w", encoding="utf-8") as file:
            file.write("[\n" + ",\n".join(json.dumps(visit, ensure_ascii=False) for visit in self.visits) + "\n]\n")

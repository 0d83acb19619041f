"""Runs a script, and notes the tensors among the local variables before each statement of its graph code."""
import ast
import functools
import json
import os
import runpy
import sys
from types import FrameType
from typing import Any, Callable, Optional

import numpy as np


def summarise_array(array: Any) -> dict[str, Any]:
    values = np.asarray(array).astype(np.float64)
    with np.errstate(invalid="ignore"):
        return {"shape": list(values.shape), "sum": str(values.sum()), "absSum": str(np.abs(values).sum())}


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
    def __init__(self, script: str) -> None:
        self.script = script
        self.folder = os.path.dirname(script)
        self.visits: list[dict[str, Any]] = []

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
            is_users = frame.f_code.co_filename.startswith(self.folder + os.sep)
            return on_line if is_users and is_graph_code(frame) else None

        sys.path.insert(0, self.folder)
        sys.argv = [self.script, *args]
        sys.settrace(on_call)
        runpy.run_path(self.script, run_name="__main__")
        sys.settrace(None)

    def save(self, path: str) -> None:
        with open(path, "w", encoding="utf-8") as file:
            file.write("[\n" + ",\n".join(json.dumps(visit, ensure_ascii=False) for visit in self.visits) + "\n]\n")

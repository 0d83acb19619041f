"""Follows the user's functions line by line through `sys.settrace`."""
import ast
import inspect
from types import CodeType, FrameType
from typing import Any, Callable, Optional

from graphstep_recorder.trace.activation import Activation
from graphstep_recorder.trace.sources import SourceFile, source_file
from graphstep_recorder.trace.syntax import bound_by
from graphstep_recorder.trace.values import is_code
from graphstep_recorder.trace.writer import Function, Trace

Emit = Callable[[dict[str, Any]], None]
TAKES_TURNS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def name_of(frame: FrameType) -> str:
    """Before Python 3.11, code does not know its class."""
    code = frame.f_code
    owner = f"{type(frame.f_locals['self']).__name__}." if "self" in frame.f_locals and code.co_name != "<module>" else ""
    return getattr(code, "co_qualname", owner + code.co_name)


class LineWatcher:
    def __init__(self, trace: Trace, emit: Emit, begin: Callable[[], Activation]) -> None:
        self.trace = trace
        self.emit = emit
        self.begin = begin
        self.functions: dict[tuple[str, CodeType], Optional[Function]] = {}
        self.statements: dict[ast.stmt, int] = {}

    def watch(self, frame: FrameType) -> Optional[Callable[..., Any]]:
        """The trace function for a new frame."""
        watched = None if frame.f_code.co_name == "<module>" else self.frame(frame)
        return watched.on_event if watched else None

    def frame(self, frame: FrameType) -> Optional["WatchedFrame"]:
        """Lambdas, comprehensions and generators are part of the line that runs them."""
        code = frame.f_code
        source = source_file(code.co_filename)
        if (code.co_filename, code) not in self.functions:
            definition = source and not code.co_flags & TAKES_TURNS and source.definition_of(code)
            self.functions[code.co_filename, code] = (
                self.trace.function(name_of(frame), source.excerpt, definition, frame.f_globals) if source and definition else None
            )
        function = self.functions[code.co_filename, code]
        return WatchedFrame(self, function, source, frame) if source and function else None

    def number_of(self, function: Function, statement: ast.stmt) -> int:
        if statement not in self.statements:
            self.statements[statement] = self.trace.statement(function, statement)
        return self.statements[statement]


class WatchedFrame:
    def __init__(self, watcher: LineWatcher, function: Function, source: SourceFile, frame: FrameType) -> None:
        self.watcher = watcher
        self.function = function
        self.source = source
        self.activation = watcher.begin()
        self.running: Optional[ast.stmt] = None
        watcher.emit({**watcher.trace.entering(function), **self.changes(frame, [])})

    def changes(self, frame: FrameType, assigned: list[str]) -> dict[str, Any]:
        values = {name: value for name, value in frame.f_locals.items() if name != "__class__"}
        if frame.f_locals is frame.f_globals:
            values = {name: value for name, value in values.items() if not name.startswith("__") and not is_code(value)}
        deleted = [name for name in self.activation.variables if name not in values]
        self.activation.forget(deleted)
        variables = self.activation.changes(values, [*self.activation.rebound(values), *assigned])
        return {"variables": variables, **({"deleted": deleted} if deleted else {})}

    def join(self, frame: FrameType) -> None:
        """For a frame that is in the middle of a line."""
        self.running = self.source.statements.get(frame.f_lineno)

    def leave(self, frame: FrameType, keeps_line: bool) -> None:
        """For a frame that runs on unwatched."""
        if self.running and keeps_line:
            self.watcher.emit({"ran": self.watcher.number_of(self.function, self.running), **self.changes(frame, [])})
        self.watcher.emit({"leaves": self.function.number})

    def finish(self, frame: FrameType, **result: Any) -> None:
        if self.running:
            assigned = bound_by(self.running) if isinstance(self.running, (ast.Assign, ast.AugAssign)) else []
            number = self.watcher.number_of(self.function, self.running)
            self.watcher.emit({"ran": number, **self.changes(frame, assigned), **result})

    def on_event(self, frame: FrameType, event: str, value: Any) -> Callable[..., Any]:
        if event == "return":
            is_return = isinstance(self.running, ast.Return) or value is not None
            self.finish(frame, **({"returned": self.watcher.trace.describe(value)} if is_return else {}))
            self.watcher.emit({"leaves": self.function.number})
        elif event == "line":
            statement = self.source.statements.get(frame.f_lineno)
            if statement and statement is not self.running and not self.is_leaving(statement):
                self.finish(frame)
                self.running = statement
        return self.on_event

    def is_leaving(self, statement: ast.stmt) -> bool:
        """Python comes back to a `with` as it ends."""
        inner = self.running.lineno if self.running else 0
        return isinstance(statement, ast.With) and statement.lineno <= inner <= (statement.end_lineno or 0)

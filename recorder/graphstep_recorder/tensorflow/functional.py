"""Gives lines to Keras models that are made of stock layers, and so have no `call` of the user's.

Such a model is a list of nodes. Each runs at the line that applied its layer or, in a `Sequential`, that made the layer.
"""
import ast
import functools
import itertools
import sys
import weakref
from types import FrameType
from typing import Any, Callable, NamedTuple, Optional

from graphstep_recorder.trace.line_watcher import name_of
from graphstep_recorder.trace.objects import Globals
from graphstep_recorder.trace.sources import SourceFile, source_file
from graphstep_recorder.trace.syntax import bound_by, own_nodes
from graphstep_recorder.trace.values import Description, describe_plain, unknown
from graphstep_recorder.trace.writer import Function, Trace

ELSEWHERE = unknown("it is no part of the model that is running")
NUMBERS = itertools.count()


class Symbol:
    """One of Keras's symbolic tensors, which this does not keep alive."""

    def __init__(self, tensor: Any) -> None:
        self.tensor = weakref.ref(tensor)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbol) and self.tensor() is other.tensor()


class Application:
    """One run of a statement that applied or made layers. Its variables hold symbols and plain values."""

    def __init__(self, frame: FrameType, source: SourceFile, statement: ast.stmt, span: list[int]) -> None:
        self.number = next(NUMBERS)
        self.name = name_of(frame)
        self.source = source
        self.extent = source.definition_of(frame.f_code)
        self.statement = statement
        self.span = span
        self.before: dict[str, Any] = {}
        self.after: dict[str, Any] = {}


class Origin(NamedTuple):
    """Where a layer or a node comes from. Numbers rise in the order in which they were made."""

    application: Application
    node: Optional[Callable[[], Any]]
    number: int


def after(owner: Any, name: str, action: Callable[[Any], None]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def method(instance: Any, *args: Any, **kwargs: Any) -> Any:
        result = original(instance, *args, **kwargs)
        action(instance)
        return result

    setattr(owner, name, method)


class FunctionalModels:
    def __init__(self, keras: Any, trace: Trace, tracing: Any) -> None:
        self.keras = keras
        self.trace = trace
        self.tracing = tracing
        # By the id of a layer, or of a node's arguments.
        self.origins: dict[int, Origin] = {}
        self.unfinished: dict[FrameType, tuple[Application, int]] = {}
        self.places: dict[tuple[Any, ...], tuple[Function, int]] = {}
        self.runs: list[Run] = []
        node = sys.modules["keras.src.ops.node"]
        after(keras.Layer, "__init__", self.made)
        after(node.Node, "__init__", self.applied)
        after(keras.Function, "__init__", lambda _: self.finish_all())
        self.watch_runs(keras.Function, node.SymbolicArguments)

    def keep(self, owner: Any, application: Application, node: Any = None) -> None:
        self.origins[id(owner)] = Origin(application, node and weakref.ref(node), next(NUMBERS))
        weakref.finalize(owner, self.origins.pop, id(owner), None).atexit = False

    def users_frame(self, layer: Any) -> tuple[Optional[FrameType], bool]:
        """The innermost frame of the user's outside the layer's own code, and whether a `Sequential` lies between."""
        frame: Optional[FrameType] = sys._getframe()
        is_chained = False
        while frame:
            code = frame.f_code
            is_chained = is_chained or (code.co_name == "build" and code.co_filename.endswith("sequential.py"))
            is_own = code.co_name == "__init__" and frame.f_locals.get("self") is layer
            if self.tracing.is_users(code.co_filename) and not is_own and code.co_name not in ("<listcomp>", "<genexpr>"):
                break
            frame = frame.f_back
        return frame, is_chained

    def application_in(self, frame: Optional[FrameType], is_whole: bool) -> Optional[Application]:
        source = frame and source_file(frame.f_code.co_filename)
        statement = frame and source and source.statements.get(frame.f_lineno)
        if not frame or not source or not statement:
            return None
        calls = [node for node in own_nodes(statement) if isinstance(node, ast.Call) and node.lineno == frame.f_lineno]
        is_apart = calls and not is_whole and frame.f_lineno != statement.lineno
        return Application(frame, source, statement, source.excerpt.span(calls[0] if is_apart else statement))

    def made(self, layer: Any) -> None:
        application = self.application_in(self.users_frame(layer)[0], is_whole=False)
        if application:
            self.keep(layer, application)

    def applied(self, node: Any) -> None:
        frame, is_chained = self.users_frame(None)
        if is_chained or not frame:
            made = self.origins.get(id(node.operation))
            application = made.application if made else None
        else:
            application = self.application_at(frame)
        if application:
            self.keep(node.arguments, application, node)

    def application_at(self, frame: FrameType) -> Optional[Application]:
        """Nodes belong together until their statement has changed the frame's variables or jumped back."""
        fresh = self.application_in(frame, is_whole=True)
        if not fresh:
            return None
        fresh.before = self.variables(frame)
        running, position = self.unfinished.get(frame, (None, 0))
        if running and running.statement is fresh.statement and running.before == fresh.before and frame.f_lasti >= position:
            fresh = running
        elif running:
            self.finish(frame, running)
        self.unfinished[frame] = (fresh, frame.f_lasti)
        return fresh

    def finish(self, frame: FrameType, application: Application) -> None:
        variables = self.variables(frame)
        application.after = {name: variables[name] for name in bound_by(application.statement) if name in variables}

    def finish_all(self) -> None:
        for frame, (application, _) in self.unfinished.items():
            self.finish(frame, application)
        self.unfinished.clear()

    def variables(self, frame: FrameType) -> dict[str, Any]:
        def symbolic(value: Any) -> Any:
            if type(value) in (list, tuple) and value and len(value) < 256:
                items = [symbolic(item) for item in value]
                return None if any(item is None for item in items) else {type(value).__name__: items}
            return Symbol(value) if issubclass(type(value), self.keras.KerasTensor) else None

        is_function = frame.f_locals is not frame.f_globals
        found = {name: symbolic(value) or (describe_plain(value) if is_function else None) for name, value in frame.f_locals.items()}
        return {name: value for name, value in found.items() if value is not None and not name.startswith("__")}

    def watch_runs(self, function: Any, arguments: Any) -> None:
        run_graph, fill_in = function._run_through_graph, arguments.fill_in

        @functools.wraps(run_graph)
        def run_through_graph(*args: Any, **kwargs: Any) -> Any:
            if not self.tracing.is_watching():
                return run_graph(*args, **kwargs)
            self.runs.append(Run(self))
            try:
                return run_graph(*args, **kwargs)
            finally:
                self.runs.pop().finish()

        @functools.wraps(fill_in)
        def fill_arguments(symbolic: Any, tensors: dict[int, Any]) -> Any:
            if self.runs and self.tracing.is_watching():
                self.runs[-1].tensors = tensors
                self.runs[-1].go_to(self.origins.get(id(symbolic)))
            return fill_in(symbolic, tensors)

        function._run_through_graph, arguments.fill_in = run_through_graph, fill_arguments

    def place_of(self, application: Application) -> tuple[Function, int]:
        excerpt, extent = application.source.excerpt, application.extent
        key = (excerpt.file, *application.span)
        if key not in self.places:
            span = excerpt.span(extent, whole=True) if extent else application.span
            function = self.trace.define(application.name, excerpt, span, Globals({}, set()))
            self.places[key] = (function, self.trace.place(function, application.span))
        return self.places[key]


class Run:
    """One pass through a model's nodes. Each is a call of one line, with the variables that the line had."""

    def __init__(self, models: FunctionalModels) -> None:
        self.models = models
        self.emit = models.tracing.emit
        self.number = next(NUMBERS)
        self.tensors: dict[int, Any] = {}
        self.running: Optional[tuple[Origin, dict[str, int]]] = None
        # Keras runs nodes by their depth, so a line's variables may be computed after its own node.
        self.unfilled: list[tuple[dict[str, Description], dict[str, Any]]] = []

    def go_to(self, origin: Optional[Origin]) -> None:
        """The node before has run, and this one is about to."""
        if self.running:
            self.finish_node(*self.running)
        self.running = None
        if origin:
            order = {"pass": self.number, "node": origin.number, "application": origin.application.number}
            function, _ = self.models.place_of(origin.application)
            self.emit({"enters": function.number, "variables": self.later(origin.application.before), "order": order})
            self.running = origin, order

    def finish_node(self, origin: Origin, order: dict[str, int]) -> None:
        (function, statement), node = self.models.place_of(origin.application), origin.node and origin.node()
        fields = {"ran": statement, "variables": self.later(origin.application.after)}
        if node and self.models.tracing.layers.is_layer(node.operation):
            fields["layer"] = self.models.trace.describe(node.operation)
        if node and not origin.application.after:
            results = [self.describe(Symbol(output)) for output in node.outputs]
            fields["returned"] = results[0] if len(results) == 1 else {"tuple": results}
        self.emit(fields)
        self.emit({"leaves": function.number, "order": order})

    def later(self, held: dict[str, Any]) -> dict[str, Description]:
        self.unfilled.append(({}, held))
        return self.unfilled[-1][0]

    def finish(self) -> None:
        self.go_to(None)
        for variables, held in self.unfilled:
            variables.update({name: self.describe(value) for name, value in held.items()})

    def describe(self, value: Any) -> Description:
        if isinstance(value, Symbol):
            key = id(value.tensor())
            return self.models.trace.describe(self.tensors[key]) if key in self.tensors else ELSEWHERE
        if isinstance(value, dict) and ("list" in value or "tuple" in value):
            return {kind: [self.describe(item) for item in items] for kind, items in value.items()}
        return value

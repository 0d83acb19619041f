"""Puts marks into the functions that AutoGraph converts. This module is imported after TensorFlow.

AutoGraph runs a rewritten copy of a function, whose lines are not the user's. A mark that goes in before the rewriting
runs exactly when its statement would, in the graph of the branch or loop that holds it.
"""
import ast
import copy
import functools
import sys
from typing import Any, Callable, Optional

import gast
from tensorflow.python.autograph.impl import api
from tensorflow.python.autograph.operators.variables import Undefined
from tensorflow.python.autograph.pyct import parser

from graphstep_recorder.patching import untraced
from graphstep_recorder.trace.activation import Activation
from graphstep_recorder.trace.marker import EARLIER, RESULT, Marker, Site
from graphstep_recorder.trace.sources import source_file
from graphstep_recorder.trace.writer import Trace


def restore_directives(definition: ast.FunctionDef) -> None:
    """`set_loop_options` must be a loop's first statement."""
    for node in ast.walk(definition):
        body = node.body if isinstance(node, (ast.For, ast.While)) else []
        if len(body) > 1 and isinstance(body[1], ast.Expr) and "set_loop_options(" in ast.unparse(body[1]):
            body[0], body[1] = body[1], body[0]


TOKEN = b"graphstep mark "


class AutoGraphMarks:
    def __init__(self, trace: Trace, tracing: Any, warn: Callable[[str, str], None]) -> None:
        self.trace = trace
        self.tracing = tracing
        self.sites: list[Site] = []
        self.marking: Optional[Any] = None
        api._TRANSPILER.get_extra_locals()["ag__"].graphstep_mark = self.reach
        convert, parse = api._TRANSPILER.transform_function, parser.parse_entity
        rewrite = api._TRANSPILER.transform_ast
        api._TRANSPILER.transform_ast = lambda tree, context: self.with_calls(rewrite(tree, context))

        @functools.wraps(convert)
        def transform_function(function: Any, context: Any) -> Any:
            try:
                self.marking = function
                return convert(function, context)
            except Exception as error:
                self.marking = None
                converted = convert(function, context)
                warn("unconverted", f"{function.__qualname__} does not convert with marks: {str(error)[:200]}")
                return converted
            finally:
                self.marking = None

        @functools.wraps(parse)
        def parse_entity(entity: Any, future_features: Any) -> Any:
            return (entity is self.marking and self.marked(entity)) or parse(entity, future_features)

        api._TRANSPILER.transform_function, parser.parse_entity = untraced(transform_function), parse_entity

    def marked(self, function: Any) -> Optional[tuple[Any, str]]:
        code = function.__code__
        source = source_file(code.co_filename) if self.tracing.is_users(code.co_filename) else None
        original = source and source.definition_of(code)
        if not source or not original:
            return None
        definition = copy.deepcopy(original)
        name = getattr(code, "co_qualname", function.__qualname__)
        traced = self.trace.function(name, source.excerpt, definition, function.__globals__)
        Marker(self.trace, self, traced, code.co_freevars).mark(definition)
        restore_directives(definition)
        lines = source.excerpt.lines[code.co_firstlineno - 1 : definition.end_lineno]
        return gast.ast_to_gast(definition), "\n" * (code.co_firstlineno - 1) + "".join(lines)

    def mark(self, site: Site) -> str:
        """A bare constant costs AutoGraph's analyses least, and leaves the variables that it carries as they are."""
        self.sites.append(site)
        return repr(TOKEN + b"%d" % (len(self.sites) - 1))

    def with_calls(self, rewritten: Any) -> Any:
        """Turns each mark into a call, once AutoGraph is done."""
        for node in gast.walk(rewritten):
            for block in (getattr(node, name, []) for name in ("body", "orelse", "finalbody")):
                for i, statement in enumerate(block if isinstance(block, list) else ()):
                    token = getattr(statement.value, "value", None) if isinstance(statement, gast.Expr) else None
                    if isinstance(token, bytes) and token.startswith(TOKEN):
                        number = int(token[len(TOKEN) :])
                        call = f"ag__.graphstep_mark({number}"
                        text = f"graphstep_call = {call})" if self.sites[number].enters else f"{call}, graphstep_call)"
                        block[i] = gast.parse(text).body[0]
        return rewritten

    def around(self, _statement: ast.stmt) -> tuple[str, str]:
        return "", ""

    def place(self, node: ast.AST, beside: ast.stmt) -> None:
        ast.copy_location(node, beside)

    def reach(self, number: int, activation: Optional[Activation] = None) -> Optional[Activation]:
        site = self.sites[number]
        if site.enters and self.tracing.is_watching():
            activation = self.tracing.begin()
        if activation:
            values = {name: value for name, value in sys._getframe(1).f_locals.items() if type(value) is not Undefined}
            activation.forget([*site.deleted, *site.known])
            described = activation.changes(values, [name for name in site.names if name not in (RESULT, EARLIER)])
            if RESULT in site.names:
                described[RESULT] = self.trace.describe(values[RESULT])
            self.tracing.emit(site.fields(self.trace, described))
        return activation

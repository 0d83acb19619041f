"""Finds the statements whose marks the compiler may drop, between a network's call and a gradient of the same call.

MindSpore merges the two, and loses every effect between them. Holding on to the marks there would also keep
assignments that a plain run drops. So those marks are made once more after the gradient.
"""
import ast
import re
from typing import Iterator, Optional

from graphstep_recorder.trace.syntax import Definition, own_nodes

DIFFERENTIATES = re.compile("grad|backward|bwd", re.IGNORECASE)


def outside_loops(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if not isinstance(statement, (ast.For, ast.While, ast.FunctionDef)):
            yield statement
        if isinstance(statement, ast.If):
            yield from outside_loops([*statement.body, *statement.orelse])


def calls_in(statement: ast.stmt) -> list[tuple[str, list[str]]]:
    calls = [node for node in own_nodes(statement) if isinstance(node, ast.Call) and node.args]
    return [(ast.unparse(call.func), [ast.unparse(argument) for argument in call.args]) for call in calls]


def merged_stretch(definition: Definition) -> Optional[list[ast.stmt]]:
    """From the first call whose arguments a gradient is given too, up to the last such gradient."""
    statements = list(outside_loops(definition.body))
    calls = [(i, callee, given) for i, statement in enumerate(statements) for callee, given in calls_in(statement)]
    pairs = [
        (first, last)
        for last, gradient, more in calls
        if DIFFERENTIATES.search(gradient)
        for first, callee, given in calls
        if first < last and not DIFFERENTIATES.search(callee) and more[: len(given)] == given
    ]
    return statements[min(pairs)[0] : max(last for _, last in pairs) + 1] if pairs else None


def is_gradient(statement: ast.stmt) -> bool:
    return any(DIFFERENTIATES.search(callee) for callee, _ in calls_in(statement))

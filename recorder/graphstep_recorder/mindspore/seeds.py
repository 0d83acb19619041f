"""Makes sure that marks give no random operator another seed than a plain run would.

Functions such as `ops.dropout` take the next seed of their kind as the compiler meets them. It meets unmarked code from
the result backwards, and marked code line by line.
"""
import ast
from typing import Any, Optional

from graphstep_recorder.trace.marker import Site
from graphstep_recorder.trace.syntax import Definition, bound_by, changed_in_place, statements_in


class PlainOrder:
    """When the compiler would finish each call of a function that had no marks."""

    def __init__(self, definition: Definition) -> None:
        self.statements = list(statements_in(definition))
        self.writes = {one: {*bound_by(one), *(getattr(node, "id", "") for node in changed_in_place(one))} for one in self.statements}
        self.calls: dict[ast.stmt, list[int]] = {}
        self.count = 0
        read = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        # What no other line reads comes first, and so do the headers of branches and loops.
        for statement in self.statements:
            if hasattr(statement, "body") or not self.writes[statement] & read:
                self.visit(statement)

    def visit(self, statement: ast.stmt) -> None:
        if statement not in self.calls:
            self.calls[statement] = []
            self.evaluate(statement, statement)

    def evaluate(self, node: ast.AST, statement: ast.stmt) -> None:
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.stmt):
                self.evaluate(child, statement)
        if isinstance(node, ast.Name) and (isinstance(node.ctx, ast.Load) or isinstance(statement, ast.AugAssign)):
            for earlier in self.statements[: self.statements.index(statement)]:
                if node.id in self.writes[earlier]:
                    self.visit(earlier)
        elif isinstance(node, ast.Call):
            self.count += 1
            self.calls[statement].append(self.count)

    def keeps(self, first: ast.stmt, second: ast.stmt) -> bool:
        """The turns of a loop always keep their order."""
        return first.lineno >= second.lineno or max(self.calls.get(first) or [0]) < min(self.calls.get(second) or [self.count + 1])


class Seeds:
    def __init__(self, counters: dict[Any, int]) -> None:
        self.counters = counters
        self.orders: dict[int, PlainOrder] = {}
        # For the latest call of each function: the counters at its last mark, and the kinds that each statement drew.
        self.seen: dict[int, dict[Any, int]] = {}
        self.draws: dict[int, list[tuple[ast.stmt, set[Any]]]] = {}

    def learn(self, site: Site) -> None:
        """Call this with a function's first mark, before its body has any."""
        if isinstance(site.node, ast.FunctionDef):
            self.orders[site.function.number] = PlainOrder(site.node)

    def conflict_at(self, site: Site) -> Optional[str]:
        """Call this as the compiler meets a mark."""
        function = site.function.number
        before, self.seen[function] = self.seen.get(function, {}), dict(self.counters)
        drawn = {kind for kind, count in self.counters.items() if count != before.get(kind)}
        if site.enters:
            self.draws[function] = []
        elif drawn and site.node and function in self.orders:
            draws = self.draws.setdefault(function, [])
            if any(kinds & drawn and not self.orders[function].keeps(other, site.node) for other, kinds in draws):
                return f"the random operators of {site.function.name} would get each other's seeds"
            draws.append((site.node, drawn))
        return None

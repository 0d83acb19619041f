"""Puts a mark at the start of a function and after each of its statements, for a compiler that works from syntax trees."""
import ast
from typing import Any, NamedTuple, Optional, Protocol, Sequence

from graphstep_recorder.trace import syntax
from graphstep_recorder.trace.values import Description, unknown
from graphstep_recorder.trace.writer import Function, Trace

RESULT = "graphstep_result"
EARLIER = "graphstep_earlier"
SPARE = "graphstep_spare"
UNSURE = unknown("an assignment inside an expression may have changed it")
ROLES = {ast.Return: "return", ast.Break: "break"}
# Stands for the start of a function among the statements that another can follow.
START = 0


class Site(NamedTuple):
    """Where a mark stands. With neither a statement nor `enters`, that is the end of the function."""

    function: Function
    # The variables to read, with RESULT for what a `return` gives.
    names: Sequence[str] = ()
    statement: Optional[int] = None
    enters: bool = False
    # The variables that changed and cannot be read.
    known: dict[str, Description] = {}
    deleted: Sequence[str] = ()
    # A variable that may have gained items at its end. EARLIER holds what it was, and comes last among the names.
    grown: Optional[str] = None
    # Variables that the mark takes and ignores.
    spare: Sequence[str] = ()
    node: Optional[ast.stmt] = None
    # Further fields of its event.
    details: dict[str, Any] = {}

    def fields(self, trace: Trace, described: dict[str, Description]) -> dict[str, Any]:
        """Its event, given a description of each of its names."""
        variables = {name: value for name, value in described.items() if name not in (RESULT, EARLIER)}
        fields: dict[str, Any] = {"leaves": self.function.number}
        if self.enters:
            fields = trace.entering(self.function)
        elif self.statement:
            fields = {"ran": self.statement}
        if RESULT in described:
            fields["returned"] = described[RESULT]
        extras = {"variables": {**variables, **self.known}, "deleted": list(self.deleted), **self.details}
        return {**fields, **{key: value for key, value in extras.items() if value}}


class Spelling(Protocol):
    """How marks are written for one compiler."""

    def mark(self, site: Site) -> str: ...

    def around(self, statement: ast.stmt) -> tuple[str, str]:
        """What a statement without a body needs before it and after it, apart from its mark."""

    def place(self, node: ast.AST, beside: ast.stmt) -> None:
        """Gives a new node a position in the source."""


def parse_beside(text: str, beside: ast.stmt, spelling: Spelling) -> list[ast.stmt]:
    statements = ast.parse(text).body
    for node in (node for statement in statements for node in ast.walk(statement)):
        # Operators and contexts have no position: all trees share one object for each.
        if hasattr(node, "lineno"):
            spelling.place(node, beside)
    return statements


class Marker:
    def __init__(self, trace: Trace, spelling: Spelling, function: Function, outer: Sequence[str]) -> None:
        """`outer` holds the variables of the functions around this one."""
        self.trace = trace
        self.spelling = spelling
        self.function = function
        self.outer = outer
        self.variables: list[str] = []
        # The statements whose mark may be the last before the place that is being marked.
        self.last = {START}
        self.jumps: dict[type, set[int]] = {ast.Break: set(), ast.Continue: set()}

    def mark(self, definition: syntax.Definition) -> None:
        if syntax.is_generator(definition):
            return
        own = syntax.variables_of(definition)
        free = [name for name in self.outer if name in syntax.names_under(definition) and name not in own]
        self.variables = [*own, *free]
        start = self.marks(Site(self.function, [*syntax.parameters_of(definition), *free], enters=True, node=definition), definition)
        docstring = definition.body[: syntax.is_silent(definition.body[0])]
        body = self.block(definition.body[len(docstring) :])
        end = self.marks(Site(self.function), definition) if self.last else []
        definition.body = [*docstring, *start, *body, *end]

    def code(self, text: str, beside: ast.stmt) -> list[ast.stmt]:
        return parse_beside(text, beside, self.spelling)

    def marks(self, site: Site, beside: ast.stmt) -> list[ast.stmt]:
        return self.code(self.spelling.mark(site), beside)

    def block(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        return [marked for statement in statements for marked in self.statement(statement)]

    def site(self, statement: ast.stmt, follows: list[int]) -> Site:
        known = {node.target.id: UNSURE for node in syntax.own_nodes(statement) if isinstance(node, ast.NamedExpr)}
        if isinstance(statement, (*syntax.SCOPES, ast.Import, ast.ImportFrom)):
            kind = {ast.FunctionDef: "function", ast.ClassDef: "class"}.get(type(statement), "import")
            known = {name: {"text": f"{kind} {name}"} for name in syntax.bound_by(statement)}
        changed = [node.id for node in syntax.changed_in_place(statement) if isinstance(node, ast.Name)]
        names = [name for name in dict.fromkeys([*syntax.bound_by(statement), *changed]) if name in self.variables]
        number = self.trace.statement(self.function, statement, ROLES.get(type(statement)), follows)
        self.last = {number}
        deleted = list(syntax.names_in(statement, ast.Del))
        readable = [name for name in names if name not in known]
        mutated = [name for name in readable if name not in syntax.bound_by(statement)]
        passed = [name for name in syntax.passed_by(statement) if name in self.variables]
        details = {"augments": isinstance(statement, ast.AugAssign), "mutates": mutated, "passes": passed}
        return Site(self.function, readable, number, known=known, deleted=deleted, node=statement, details=details)

    def statement(self, statement: ast.stmt) -> list[ast.stmt]:
        if isinstance(statement, ast.Raise):
            self.last = set()
        if syntax.is_silent(statement) or isinstance(statement, ast.Raise):
            return [statement]
        follows = sorted(self.last)
        site = self.site(statement, follows)
        if isinstance(statement, (ast.For, ast.While)):
            return self.loop(statement, site, follows)
        if isinstance(statement, (ast.If, ast.With, ast.Try)):
            return self.branches(statement, site)
        if isinstance(statement, (ast.Break, ast.Continue)):
            self.jumps[type(statement)] |= self.last
            self.last = set()
            return [*self.marks(site, statement), statement]
        if isinstance(statement, ast.Return):
            self.last = set()
            return self.returning(statement, site)
        if isinstance(statement, ast.FunctionDef):
            self.inner_function(statement)
        return self.simple(statement, site)

    def inner_function(self, definition: ast.FunctionDef) -> None:
        name, excerpt = f"{self.function.name}.{definition.name}", self.function.excerpt
        inner = self.trace.function(name, excerpt, definition, self.function.globals.namespace)
        inner.globals.names -= {*self.variables, *self.outer}
        Marker(self.trace, self.spelling, inner, self.variables).mark(definition)

    def simple(self, statement: ast.stmt, site: Site) -> list[ast.stmt]:
        before, after = self.spelling.around(statement)
        # The compiler warns of a lost side effect at the first `_` of `y, _, _ = f(x)`, unless something takes it.
        overwritten = syntax.overwritten_in(statement)
        for i, name in enumerate(overwritten):
            name.id = f"{SPARE}{i}"
        site = site._replace(spare=[name.id for name in overwritten])
        grown = syntax.grown_by(statement)
        if grown in site.names:
            site = site._replace(names=[*site.names, EARLIER], grown=grown)
            before += f"\n{EARLIER} = {grown}"
        return [*self.code(before, statement), statement, *self.code(after, statement), *self.marks(site, statement)]

    def returning(self, statement: ast.Return, site: Site) -> list[ast.stmt]:
        if statement.value is None:
            return [*self.marks(site, statement), statement]
        keep, give = self.code(f"{RESULT} = None\nreturn {RESULT}", statement)
        setattr(keep, "value", statement.value)
        return [*self.simple(keep, site._replace(names=[*site.names, RESULT])), give]

    def branches(self, statement: Any, site: Site) -> list[ast.stmt]:
        """A header has run when one of its blocks begins."""
        header = self.last
        statement.body = [*self.marks(site, statement), *self.block(statement.body)]
        ends = self.last
        if isinstance(statement, ast.If):
            self.last = header
            statement.orelse = [*self.marks(site, statement), *self.block(statement.orelse)]
            self.last = self.last | ends
        elif isinstance(statement, ast.Try):
            statement.orelse = self.block(statement.orelse)
            ends = self.last
            for handler in statement.handlers:
                # The statement that raised has no mark, so what a handler follows is not known.
                self.last = {-1}
                handler.body = self.block(handler.body)
                ends = ends | self.last
            self.last = ends
            statement.finalbody = self.block(statement.finalbody)
            self.last = self.last if ends else ends
        return [statement]

    def loop(self, statement: Any, site: Site, follows: list[int]) -> list[ast.stmt]:
        """Its header runs before each turn, and once more unless the loop is broken."""
        outer_jumps, self.jumps = self.jumps, {ast.Break: set(), ast.Continue: set()}
        statement.body = [*self.marks(site, statement), *self.block(statement.body)]
        follows += sorted(self.last | self.jumps[ast.Continue])
        breaks, self.jumps = self.jumps[ast.Break], outer_jumps
        number = self.trace.statement(self.function, statement, "loop-end", [*follows, *sorted(breaks)])
        end = self.marks(Site(self.function, (), number, known=site.known), statement)
        self.last = {number}
        if not statement.orelse:
            return [statement, *end]
        statement.orelse = [*end, *self.block(statement.orelse)]
        self.last = self.last | breaks
        return [statement]

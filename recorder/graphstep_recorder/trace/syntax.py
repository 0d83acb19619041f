"""What a function's text says about its statements: where they stand, and which variables they change."""
import ast
from typing import Iterator, NamedTuple, Optional, Sequence, Union

Definition = Union[ast.FunctionDef, ast.AsyncFunctionDef]

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
CHANGE_CONTAINERS = {"append", "extend", "insert", "pop", "remove", "clear", "reverse", "sort"}
CHANGE_CONTAINERS |= {"update", "setdefault", "popitem"}


class Excerpt(NamedTuple):
    """The lines of a file, and where in them a tree begins that was parsed without its indentation."""

    file: str
    lines: Sequence[str]
    first_line: int = 1
    indentation: int = 0

    def position(self, row: int, offset: int) -> list[int]:
        """Python counts a column in bytes, and an editor in UTF-16 units."""
        line = self.first_line + row - 1
        before = self.lines[line - 1].encode()[: self.indentation + offset].decode(errors="ignore")
        return [line, len(before.encode("utf-16-le")) // 2]

    def span(self, node: Union[ast.stmt, ast.expr], whole: bool = False) -> list[int]:
        """That of a statement with a body covers its header."""
        is_header = not whole and isinstance(node, ast.stmt) and hasattr(node, "body")
        parts = [part for part in own_nodes(node) if hasattr(part, "end_lineno") and part is not node] if is_header else [node]
        ends = [(getattr(part, "end_lineno"), getattr(part, "end_col_offset")) for part in parts]
        end = max([(node.lineno, node.col_offset + 1), *ends])
        return self.position(node.lineno, node.col_offset) + self.position(*end)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """A statement and its expressions, without the statements of its body."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.stmt, ast.ExceptHandler)) and type(child).__name__ != "match_case":
            yield from own_nodes(child)


def statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    """The statements of a function in source order, without those of the functions and classes inside it."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        if not isinstance(child, (*SCOPES, ast.expr)):
            yield from statements_in(child)


def is_silent(statement: ast.stmt) -> bool:
    """Whether Python runs nothing for it, so that a debugger never stops there."""
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    is_declaration = isinstance(statement, ast.AnnAssign) and statement.value is None
    return is_constant or is_declaration or isinstance(statement, (ast.Global, ast.Nonlocal))


def parameters_of(function: Definition) -> list[str]:
    given = function.args
    every = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [parameter.arg for parameter in every if parameter]


def names_under(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def keys_under(node: ast.AST) -> set[str]:
    """The attribute names and the texts that the code spells out."""
    keys = (inner.attr if isinstance(inner, ast.Attribute) else getattr(inner, "value", None) for inner in ast.walk(node))
    return {key for key in keys if isinstance(key, str)}


def overwritten_in(statement: ast.stmt) -> list[ast.Name]:
    """The targets of an unpacking that a later target of the same name replaces."""
    targets = getattr(statement.targets[0], "elts", []) if isinstance(statement, ast.Assign) else []
    names = [target for target in targets if isinstance(target, ast.Name)]
    return [name for i, name in enumerate(names) if any(later.id == name.id for later in names[i + 1 :])]


def last_reads(function: Definition) -> dict[str, int]:
    """The last line on which each name may be read. What a loop's body reads may be read again until the loop ends."""
    lines: dict[str, int] = {}
    reads = [(node, 0) for node in ast.walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
    for loop in (node for node in ast.walk(function) if isinstance(node, (ast.For, ast.While))):
        parts = loop.body if isinstance(loop, ast.For) else [loop]
        reads += [(node, (loop.end_lineno or 0) + 1) for part in parts for node in ast.walk(part) if isinstance(node, ast.Name)]
    for name, until in reads:
        lines[name.id] = max(lines.get(name.id, 0), name.lineno, until)
    return {name: lines[name] for name in variables_of(function) if name in lines}


def is_generator(function: Definition) -> bool:
    """Its lines run in turns with its caller's."""
    return any(isinstance(node, (ast.Yield, ast.YieldFrom, ast.Await)) for one in statements_in(function) for node in own_nodes(one))


def names_in(node: ast.AST, context: type) -> Iterator[str]:
    """The names that a statement stores or deletes in the scope where it stands."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, context):
        yield node.id
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.expr, ast.withitem, ast.keyword)) and not isinstance(child, (*SCOPES, *COMPREHENSIONS)):
            yield from names_in(child, context)


def bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return [statement.name]
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return [alias.asname or alias.name.split(".")[0] for alias in statement.names]
    return list(dict.fromkeys(names_in(statement, ast.Store)))


def variables_of(function: Definition) -> list[str]:
    bound = [name for statement in statements_in(function) for name in bound_by(statement)]
    return list(dict.fromkeys([*parameters_of(function), *bound]))


def changed_in_place(statement: ast.stmt) -> Iterator[ast.expr]:
    """The names and attributes whose contents a statement changes, through an item or a method such as `append`."""
    for node in own_nodes(statement):
        target: Optional[ast.expr] = None
        if isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load):
            target = node
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            method = node.func.attr
            if method in CHANGE_CONTAINERS or (method.endswith("_") and not method.startswith("_")):
                target = node.func.value
        while isinstance(target, ast.Subscript):
            target = target.value
        if target:
            yield target


def passed_by(statement: ast.stmt) -> list[str]:
    """The names that are arguments of its calls as they stand."""
    calls = [node for node in own_nodes(statement) if isinstance(node, ast.Call)]
    arguments = [argument for call in calls for argument in [*call.args, *(keyword.value for keyword in call.keywords)]]
    return list(dict.fromkeys(argument.id for argument in arguments if isinstance(argument, ast.Name)))


def attributes_changed(statement: ast.stmt) -> set[str]:
    stored = [node for node in own_nodes(statement) if isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del))]
    return {node.attr for node in [*stored, *changed_in_place(statement)] if isinstance(node, ast.Attribute)}


def grown_by(statement: ast.stmt) -> Optional[str]:
    """The variable to whose end a statement adds items, if that variable holds a list or a tuple."""
    grown: Optional[ast.expr] = None
    if isinstance(statement, ast.AugAssign) and isinstance(statement.op, ast.Add):
        grown = statement.target
    elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        method = statement.value.func
        grown = method.value if isinstance(method, ast.Attribute) and method.attr in ("append", "extend") else None
    elif isinstance(statement, ast.Assign) and isinstance(statement.value, ast.BinOp):
        left, is_sum = statement.value.left, isinstance(statement.value.op, ast.Add)
        is_own = isinstance(left, ast.Name) and [getattr(target, "id", None) for target in statement.targets] == [left.id]
        grown = left if is_sum and is_own else None
    is_alone = len(list(changed_in_place(statement))) == isinstance(statement, ast.Expr)
    return grown.id if isinstance(grown, ast.Name) and is_alone else None

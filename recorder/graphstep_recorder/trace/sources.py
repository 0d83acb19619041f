"""Finds the syntax of a running function or frame in its file."""
import ast
import functools
import linecache
import os
from types import CodeType
from typing import Optional, cast

from graphstep_recorder.trace.syntax import Excerpt, is_silent


class SourceFile:
    def __init__(self, file: str) -> None:
        self.excerpt = Excerpt(os.path.abspath(file), linecache.getlines(file))
        self.definitions: dict[tuple[int, str], ast.FunctionDef] = {}
        # The innermost statement on each line, or the first of several side by side.
        self.statements: dict[int, ast.stmt] = {}
        self.tree = ast.parse("".join(self.excerpt.lines))
        for node in ast.walk(self.tree):
            if isinstance(node, ast.FunctionDef):
                self.definitions[min([node.lineno, *(one.lineno for one in node.decorator_list)]), node.name] = node
            if isinstance(node, ast.stmt) and not is_silent(node):
                first, _, last, _ = self.excerpt.span(node)
                for line in range(first, last + 1):
                    self.statements.setdefault(line, node)

    def definition_of(self, code: CodeType) -> Optional[ast.FunctionDef]:
        if code.co_name == "<module>" and self.tree.body:
            # The module stands as a function without parameters.
            module = cast(ast.FunctionDef, ast.parse("def module(): pass").body[0])
            module.body = self.tree.body
            module.end_lineno, module.end_col_offset = module.body[-1].end_lineno, module.body[-1].end_col_offset
            return module
        return self.definitions.get((code.co_firstlineno, code.co_name))


@functools.cache
def source_file(file: str) -> Optional[SourceFile]:
    try:
        return SourceFile(file) if os.path.isfile(file) else None
    except (SyntaxError, ValueError):
        return None

"""Keeps marks out of `vmap` and the Jacobians built on it. This module is imported after MindSpore.

Under `vmap` a variable stands for many values at once. An eager run compiles that code too, and never stops there.
"""
import ast
import sys
from types import CodeType
from typing import Any, Callable

import mindspore as ms
from mindspore.ops._vmap.vmap_base import vmap_rules_getters

NAMES = {"vmap", "jacrev", "jacfwd"}


def inner_code(function: Any, name: str) -> list[CodeType]:
    return [code for code in function.__code__.co_consts if getattr(code, "co_name", None) == name]


class Vmap:
    def __init__(self) -> None:
        self.jacobians = [*inner_code(ms.jacrev, "wrapped"), *inner_code(ms.jacfwd, "wrapped")]
        self.mapped = [*self.jacobians, *inner_code(ms.ops.composite.base._Vmap.__call__, "after_vmap")]
        self.idle_references = self.references()
        self.is_named = False
        plain_rule = vmap_rules_getters["Identity"]

        def rule_for(operator: Any, axis_size: int) -> Callable[..., Any]:
            plain = plain_rule(operator, axis_size)

            def rule(batched: Any, *monad: Any) -> Any:
                return batched if monad else plain(batched)

            return rule

        vmap_rules_getters["Identity"] = rule_for

    def references(self) -> int:
        """Each mapped function that the script holds refers to its code."""
        return sum(map(sys.getrefcount, self.mapped))

    def is_in_use(self) -> bool:
        return self.is_named or self.references() > self.idle_references

    def may_run_in(self, statement: ast.stmt) -> bool:
        nodes = list(ast.walk(statement))
        self.is_named |= any(getattr(node, "id", None) in NAMES or getattr(node, "attr", None) in NAMES for node in nodes)
        return self.is_in_use() and any(isinstance(node, ast.Call) for node in nodes)

    def is_jacobian(self, function: Any) -> bool:
        """These call their function once more outside `vmap`, only to learn the shape of its result."""
        return function.__code__ in self.jacobians or function in (ms.jacrev, ms.jacfwd)

"""The right side of a what-if assignment, as a tree of calls that a framework can differentiate."""
from __future__ import annotations

from typing import Any, Callable, Mapping, Sequence

from graphstep_recorder.rerun.arrays import Description

Functions = Mapping[str, Callable[..., Any]]

OPERATORS: Functions = {
    "add": lambda x, y: x + y,
    "subtract": lambda x, y: x - y,
    "multiply": lambda x, y: x * y,
    "divide": lambda x, y: x / y,
    "power": lambda x, y: x**y,
    "negative": lambda x: -x,
    "positive": lambda x: x,
}


def compute(term: Description, variables: Sequence[Any], functions: Functions, read: Callable[[Description], Any]) -> Any:
    """`functions` go by the names and keywords of the debugger's expressions."""

    def value_of(part: Description) -> Any:
        if "variable" in part:
            return variables[part["variable"]]
        if "tensor" in part:
            return read(part["tensor"])
        if "literal" in part:
            return tuple(part["literal"]) if isinstance(part["literal"], list) else part["literal"]
        if part["function"] not in functions:
            raise LookupError(f"the derivative of {part['function']} is not known")
        keywords = {name: value_of(argument) for name, argument in part.get("keywords", {}).items()}
        return functions[part["function"]](*map(value_of, part["positional"]), **keywords)

    return value_of(term)

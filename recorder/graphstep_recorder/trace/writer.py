"""Writes a trace's records. docs/recording-format.md defines them."""
import ast
import hashlib
import io
import json
import os
from typing import Any, Callable, Iterable, NamedTuple, Optional

from graphstep_recorder.trace.objects import Globals, Objects
from graphstep_recorder.trace.syntax import Definition, Excerpt, attributes_changed, keys_under, last_reads, names_under, variables_of
from graphstep_recorder.trace.values import Description, Framework, unknown


class Function(NamedTuple):
    number: int
    name: str
    excerpt: Excerpt
    globals: Globals


class Trace:
    largest_array = 16 << 20

    def __init__(self, framework: Framework, folder: Callable[[], str], keep_source: Callable[[str], None]) -> None:
        """`folder` is asked only when something is written, since a process learns its rank late."""
        self.folder = folder
        self.keep_source = keep_source
        self.objects = Objects(framework, self.keep_array)
        self.describe = self.objects.describe
        self.definitions: list[dict[str, Any]] = []
        self.events: list[dict[str, Any]] = []
        self.count = 0

    def number(self) -> int:
        self.count += 1
        return self.count

    def function(self, name: str, excerpt: Excerpt, definition: Definition, namespace: dict[str, Any]) -> Function:
        named = Globals(namespace, names_under(definition) - set(variables_of(definition)))
        self.describe.named |= keys_under(definition)
        reads = {variable: line + excerpt.first_line - 1 for variable, line in last_reads(definition).items()}
        return self.define(name, excerpt, excerpt.span(definition, whole=True), named, lastReads=reads)

    def define(self, name: str, excerpt: Excerpt, span: list[int], variables: Globals, **details: object) -> Function:
        function = Function(self.number(), name.replace("<locals>.", ""), excerpt, variables)
        self.keep_source(excerpt.file)
        place = {"file": excerpt.file, "span": span}
        self.definitions.append({"function": function.number, "name": function.name, **place, **details})
        return function

    def hidden_function(self, name: str) -> Function:
        """One of the framework's, under which a replay has no stops."""
        function = Function(self.number(), name, Excerpt("", ()), Globals({}, set()))
        self.definitions.append({"function": function.number, "name": name, "hidden": True})
        return function

    def statement(
        self, function: Function, node: ast.stmt, role: Optional[str] = None, follows: Optional[list[int]] = None
    ) -> int:
        """`follows` lists the statements that can run just before it, and may grow until the next flush."""
        self.objects.changed_attributes |= attributes_changed(node)
        return self.place(function, function.excerpt.span(node), role=role, follows=follows)

    def place(self, function: Function, span: list[int], **details: object) -> int:
        number = self.number()
        given = {key: value for key, value in details.items() if value is not None}
        self.definitions.append({"statement": number, "of": function.number, "span": span, **given})
        return number

    def entering(self, function: Function) -> dict[str, Any]:
        """The fields of the event with which a call of the function begins."""
        return {"enters": function.number, "globals": self.objects.refer(function.globals)}

    def event(self, fields: dict[str, Any]) -> int:
        number = self.number()
        self.events.append({"event": number, **fields})
        return number

    def flush(self, others: Iterable[object] = ()) -> None:
        """Call this when a function has been compiled, and before it runs. The `others` may be in no variable, as an optimizer."""
        records = [*self.definitions, *self.objects.snapshot(), *self.events]
        self.definitions, self.events = [], []
        for other in others:
            self.objects.refer(other)
        records += self.objects.snapshot()
        for file in {record["madeAt"]["file"] for record in records if "madeAt" in record}:
            self.keep_source(file)
        if records:
            with open(self.path("records.jsonl"), "a", encoding="ascii") as file:
                file.write("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))

    def keep_array(self, array: Any) -> Description:
        if array.dtype.kind not in "biufc":
            return unknown(f"its elements are of the type {array.dtype}")
        if array.nbytes > self.largest_array:
            return unknown(f"it is a constant of over {self.largest_array / 2**20:g} MiB")
        import numpy

        content = io.BytesIO()
        numpy.save(content, numpy.require(array, array.dtype.newbyteorder("<"), "C"))
        name = hashlib.sha1(content.getbuffer()).hexdigest() + ".npy"
        if not os.path.exists(self.path(name)):
            with open(self.path(name), "wb") as file:
                file.write(content.getbuffer())
        return {"array": name}

    def path(self, name: str) -> str:
        folder = os.path.join(self.folder(), "trace")
        os.makedirs(folder, exist_ok=True)
        return os.path.join(folder, name)

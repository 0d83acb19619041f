"""The objects that compiled code can reach, with their attributes as they are when it has been compiled."""
import contextlib
import json
import weakref
from collections import deque
from typing import Any, Callable, Iterator

from graphstep_recorder.trace.values import Describer, Description, Framework, attributes_of, constructions, label_of, unknown

# Settings can lead to a whole data set. Layers do not count.
MOST_OTHER_OBJECTS = 2000
CHANGED = unknown("compiled code assigns to an attribute of that name, and only variables are followed through a call")


class Globals:
    """The global variables that one function names."""

    def __init__(self, namespace: dict[str, Any], names: set[str]) -> None:
        self.namespace = namespace
        self.names = names


def is_fixed(description: Description) -> bool:
    """Whether it stays true when compiled code assigns to the attribute."""
    return isinstance(description, dict) and ("weight" in description or "object" in description)


class Objects:
    def __init__(self, framework: Framework, keep_array: Callable[[Any], Description]) -> None:
        self.framework = framework
        self.describe = Describer(framework, self.refer, keep_array)
        self.changed_attributes: set[str] = set()
        self.count = 0
        # By `id`. An object keeps its number for as long as it lives, and is not kept alive for that.
        self.numbers: dict[int, int] = {}
        self.written: dict[int, int] = {}
        self.reached: dict[int, Any] = {}
        self.pending: deque[Any] = deque()
        self.others = 0

    def refer(self, value: object) -> Description:
        key = id(value)
        if key not in self.reached:
            if not self.framework.is_layer(value) and type(value) is not Globals:
                if self.others == MOST_OTHER_OBJECTS:
                    return {"text": label_of(value)}
                self.others += 1
            self.reached[key] = value
            self.pending.append(value)
        if key not in self.numbers:
            self.count += 1
            self.numbers[key] = self.count
            if type(value).__weakrefoffset__:
                weakref.finalize(value, self.numbers.pop, key, None).atexit = False
        return {"object": self.numbers[key]}

    def reached_values(self) -> Iterator[Any]:
        """The objects and global variables that the code compiled so far has met."""
        for value in list(self.reached.values()):
            yield from map(value.namespace.get, value.names) if type(value) is Globals else [value]

    def snapshot(self) -> Iterator[dict[str, Any]]:
        """A record for each object that was reached since the last snapshot, unless its last record still holds."""
        attributes: dict[int, dict[str, Description]] = {}
        while self.pending:
            value = self.pending.popleft()
            attributes[id(value)] = {}
            # An odd object may cost its attributes, and never the training.
            with contextlib.suppress(Exception):
                attributes[id(value)] = self.attributes(value)
        paths = {}
        with contextlib.suppress(Exception):
            paths = self.framework.paths([value for value in self.reached.values() if self.framework.is_layer(value)])
        for key, value in self.reached.items():
            number = self.numbers[key] if type(value).__weakrefoffset__ else self.numbers.pop(key)
            record = {"object": number, "class": type(value).__name__, "attributes": attributes[key], **constructions.get(key, {})}
            if key in paths:
                record["path"] = paths[key]
                with contextlib.suppress(Exception):
                    record["weights"] = [[self.describe(one), bool(trains)] for one, trains in self.framework.weights_of(value)]
            digest = hash(json.dumps(record))
            if self.written.get(number) != digest:
                self.written[number] = digest
                yield record
        self.reached, self.others = {}, 0

    def attributes(self, value: Any) -> dict[str, Description]:
        if type(value) is Globals:
            return {name: self.describe(value.namespace[name]) for name in sorted(value.names) if name in value.namespace}
        is_layer, named = self.framework.is_layer(value), self.describe.named
        members = attributes_of(value, self.framework).items()
        described = {name: self.describe(member, keeps_text=is_layer or name in named) for name, member in members}
        changed = self.changed_attributes
        return {name: CHANGED if name in changed and not is_fixed(one) else one for name, one in described.items()}

"""One call of a function that Python is really running, as it does while TensorFlow traces."""
from typing import Any, Callable, Hashable, Iterable, Mapping

from graphstep_recorder.trace.values import Description
from graphstep_recorder.trace.writer import Trace


def without_kept(now: Description, before: Description) -> Description:
    """Leaves out the items that a list or tuple had already, so that one which grows in a loop stays cheap."""
    for kind in ("list", "tuple"):
        if isinstance(now, dict) and isinstance(before, dict) and list(now) == list(before) == [kind]:
            kept = len(before[kind])
            if kept and now[kind][:kept] == before[kind]:
                return {kind: now[kind][kept:], "kept": kept}
    return now


class Activation:
    def __init__(self, trace: Trace, context: Callable[[], Hashable]) -> None:
        """`context` tells apart code that is traced one after the other and does not run so, such as two branches."""
        self.describe: Callable[[Any], Description] = trace.describe
        self.context = context
        self.variables: dict[str, tuple[Any, Description, Hashable]] = {}

    def may_change(self, value: object) -> bool:
        return issubclass(type(value), (list, dict))

    def changes(self, values: Mapping[str, Any], assigned: Iterable[str]) -> dict[str, Description]:
        """Describes the variables that were `assigned`, and the lists and dictionaries that have changed in place."""
        fresh = {name: values[name] for name in assigned if name in values}
        held = {name: value for name, (value, _, _) in self.variables.items() if self.may_change(value)}
        context, changes = self.context(), {}
        for name, value in {**held, **fresh}.items():
            description = self.describe(value)
            _, before, where = self.variables.get(name, (None, None, None))
            if name in fresh or description != before:
                changes[name] = without_kept(description, before) if where == context else description
                self.variables[name] = (value, description, context)
        return changes

    def rebound(self, values: Mapping[str, Any]) -> list[str]:
        return [name for name, value in values.items() if name not in self.variables or self.variables[name][0] is not value]

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self.variables.pop(name, None)

"""Writes down the variables of eager code."""
import json
from typing import Any, Callable, Optional

from graphstep_recorder.trace.activation import Activation
from graphstep_recorder.trace.values import Describer, Description
from graphstep_recorder.trace.writer import Trace


class EagerTrace(Trace):
    """Steps repeat their events, so each is written once."""

    largest_array = 256 << 10

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.numbers: dict[str, int] = {}

    def write(self, events: list[dict[str, Any]]) -> list[int]:
        objects = list(self.objects.snapshot())
        if objects:
            self.numbers.clear()
        self.definitions += objects
        keys = [json.dumps(fields) for fields in events]
        for key, fields in zip(keys, events):
            if key not in self.numbers:
                self.numbers[key] = self.event(fields)
        self.flush()
        return [self.numbers[key] for key in keys]


class EagerActivation(Activation):
    def __init__(self, trace: Trace, describe: Callable[[Any], Description], is_tensor: Callable[[object], bool]) -> None:
        super().__init__(trace, lambda: None)
        self.describe = describe
        self.is_tensor = is_tensor

    def may_change(self, value: object) -> bool:
        return super().may_change(value) or self.is_tensor(value)


class InVariables:
    """The framework as a variable's description sees it. An attribute's tensor is a constant, and a variable's is in the graph."""

    def __init__(self, framework: Any, is_tensor: Callable[[object], bool], describe_tensor: Callable[[Any], Description]) -> None:
        self.framework = framework
        self.is_tensor = is_tensor
        self.describe_tensor = describe_tensor

    def describe(self, value: Any, keep_array: Callable[[Any], Description]) -> Optional[Description]:
        return self.describe_tensor(value) if self.is_tensor(value) else self.framework.describe(value, keep_array)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.framework, name)


def describer_of(trace: Trace, is_tensor: Callable[[object], bool], describe_tensor: Callable[[Any], Description]) -> Describer:
    describer = Describer(InVariables(trace.describe.framework, is_tensor, describe_tensor), trace.objects.refer, trace.keep_array)
    describer.named = trace.describe.named
    return describer

"""What is kept of a compiled call, so that it can run again."""
from typing import Callable, Hashable, NamedTuple, Optional, Protocol

from graphstep_recorder.rewind.reading import Reading


class Snapshot(Protocol):
    """The values that some weights had."""

    size: int

    def restore(self) -> None: ...

    def has_trained(self) -> bool:
        """Whether a trainable weight has changed since."""

    def renewed(self) -> "Snapshot":
        """The same weights as they are now."""


class Rerun(NamedTuple):
    # Calls with the same one run the same compiled graph.
    graph: Hashable
    before: Snapshot
    # Runs a twin of that graph, which dumps. The twin has random kernels of its own, so the training's stay as they are.
    run: Callable[[], Reading]
    # The bytes of the arguments that `run` holds on to.
    size: int


class Call(NamedTuple):
    reading: Reading
    rerun: Optional[Rerun]
    # How many times its graph had run before it.
    ordinal: int
    seconds: float
    batch: dict[str, object]


class Step(NamedTuple):
    number: int
    # The same in all ranks, even where one evaluates alone: how many training calls have run, and how many steps since.
    place: tuple[int, int]
    calls: list[Call]

    def size(self) -> int:
        return sum(rerun.before.size + rerun.size for _, rerun in self.reruns())

    def graphs(self) -> set[Hashable]:
        return {rerun.graph for _, rerun in self.reruns()}

    def reruns(self) -> list[tuple[Call, Rerun]]:
        return [(call, call.rerun) for call in self.calls if call.rerun]

    def faults(self) -> set[tuple[str, str]]:
        return {fault for call in self.calls for fault in call.reading.faults}

    def breaks_weights(self) -> bool:
        return any(call.reading.breaks_weights for call in self.calls)


class Symptom(NamedTuple):
    step: Step
    faults: set[tuple[str, str]]

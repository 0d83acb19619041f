"""Trains on graphs without marks or a dump, and keeps what a second run needs. This module is imported after MindSpore."""
import contextlib
import time
import weakref
from typing import Any, Callable, Iterator, NamedTuple, Optional

import mindspore as ms

from graphstep_recorder.channel import Channel
from graphstep_recorder.mindspore.compiler import Compiler
from graphstep_recorder.mindspore.state import Snapshot, Weight, instances_of, is_optimizer, read, weights_among
from graphstep_recorder.rewind.calls import Rerun
from graphstep_recorder.rewind.reading import Reading
from graphstep_recorder.rewind.rewinder import Rewinder
from graphstep_recorder.rewind.second_run import SecondRun


class Circumstances(NamedTuple):
    """What the compiler read when it made a graph, and must read again for the twin."""

    seeds: dict[Any, int]
    modes: list[tuple[weakref.ref[Any], tuple[bool, str]]]


def obstacle(can_run_again: bool) -> Optional[str]:
    """Why a job whose first compiled call is about to run has to be dumped as it goes."""
    if ms.communication.GlobalComm.INITED:
        return "it has several ranks"
    if not can_run_again:
        return "its first compiled call cannot be run again by itself"
    if not any(map(is_optimizer, instances_of(ms.nn.Cell))):
        return "it has no optimizer, whose updates would show a NaN"
    return None


def mode_of(cell: Any) -> tuple[bool, str]:
    return cell.training, cell.phase


def set_mode(cell: Any, is_training: bool, phase: str) -> None:
    cell.add_flags(training=is_training)
    cell.phase = phase


class Waiting:
    def __init__(self, compiler: Compiler, channel: Channel, dump_step: Callable[[Optional[int]], None]) -> None:
        self.compiler = compiler
        self.rewinder = Rewinder(channel, SecondRun(channel, dump_step, tolerance=0))
        self.weights: list[Weight] = []
        self.spare: dict[Weight, Any] = {}
        self.graphs: dict[str, Circumstances] = {}
        self.compiled: Optional[tuple[str, Snapshot]] = None
        self.since = 0.0
        compiler.instead_of_marking = self.compile

    def compile(self, compile: Callable[[], Any]) -> Any:
        """This runs at the start of every compiled call. Weights get their first values here."""
        seeds = dict(self.compiler.seeds)
        result = compile()
        graph = result if isinstance(result, str) else result[0]
        if graph not in self.graphs:
            objects = instances_of(ms.Parameter, ms.nn.Cell)
            cells = [one for one in objects if isinstance(one, ms.nn.Cell) and hasattr(one, "training")]
            self.graphs[graph] = Circumstances(seeds, [(weakref.ref(cell), mode_of(cell)) for cell in cells])
            self.weights, self.spare = weights_among(objects), {}
        self.compiled = (graph, Snapshot(self.weights, self.spare))
        self.since = time.monotonic()
        return result

    def after_call(self, result: Any, callee: Any = None, call: Optional[Callable[[], Any]] = None) -> None:
        """`call` repeats it, where that is possible."""
        compiled, self.compiled = self.compiled, None
        weights = self.weights
        reading, rerun = read(weights, result), None
        if compiled and call:
            graph, before = compiled

            def run() -> Reading:
                with self.as_twin(callee, self.graphs[graph]):
                    return read(weights, call())

            rerun = Rerun(graph, before, run)
        self.rewinder.add(reading, rerun, time.monotonic() - self.since)

    @contextlib.contextmanager
    def as_twin(self, callee: Any, then: Circumstances) -> Iterator[None]:
        """MindSpore finds a compiled graph by the time at which its cell or function was made."""
        owner = callee if isinstance(callee, ms.nn.Cell) or not isinstance(callee.obj, ms.nn.Cell) else callee.obj
        cells = [(known(), mode) for known, mode in then.modes]
        changed = [(cell, mode, mode_of(cell)) for cell, mode in cells if cell is not None and mode != mode_of(cell)]
        seeds, present = self.compiler.seeds, dict(self.compiler.seeds)
        owner._create_time += 1
        self.compiler.instead_of_marking = None
        try:
            seeds.clear()
            seeds.update(then.seeds)
            for cell, earlier, _ in changed:
                set_mode(cell, *earlier)
            yield
        finally:
            for cell, _, later in changed:
                set_mode(cell, *later)
            seeds.clear()
            seeds.update(present)
            self.compiler.instead_of_marking = self.compile
            owner._create_time -= 1

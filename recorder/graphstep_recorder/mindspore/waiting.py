"""Trains without a dump, and keeps what a second run needs. This module is imported after MindSpore."""
import contextlib
import os
import time
import weakref
from typing import TYPE_CHECKING, Any, Callable, Iterator, NamedTuple, Optional

import mindspore as ms

from graphstep_recorder.claim import Claim
from graphstep_recorder.mindspore.compiler import Compiler
from graphstep_recorder.mindspore.state import Snapshot, Weight, holds_optimizer, instances_of, is_optimizer, read, size_of, weights_among
from graphstep_recorder.rewind.calls import Rerun
from graphstep_recorder.rewind.obstacles import may_wait
from graphstep_recorder.rewind.peers import Alone, Peers
from graphstep_recorder.rewind.reading import Reading
from graphstep_recorder.rewind.rewinder import Rewinder
from graphstep_recorder.rewind.second_run import SecondRun
from graphstep_recorder.rewind.standstill import TRIAL_CALLS

if TYPE_CHECKING:
    from graphstep_recorder.mindspore.steps import Steps


class Circumstances(NamedTuple):
    """What the compiler read when it made a graph, and must read again for the twin."""

    seeds: dict[Any, int]
    modes: list[tuple[weakref.ref[Any], tuple[bool, str]]]


def start_waiting(compiler: Compiler, steps: "Steps", claim: Claim, callee: Any) -> Optional["Waiting"]:
    """Call this before the first compiled call."""
    cells = instances_of(ms.nn.Cell)
    is_split = "auto" in ms.get_auto_parallel_context("parallel_mode") or any(type(cell).__name__ == "AutoParallel" for cell in cells)
    reason = "it divides its weights among its ranks" if is_split else None
    if not may_wait(steps.channel, callee is not None, any(map(is_optimizer, cells)), reason):
        return None
    count = ms.communication.get_group_size() if ms.communication.GlobalComm.INITED else 1
    peers = Peers(os.path.join(claim.shared, "meetings"), ms.communication.get_rank(), count) if count > 1 else Alone()
    rewinder = Rewinder(steps.channel, SecondRun(steps.channel, steps.dump_step, tolerance=0), claim.recording, peers)
    may_train = holds_optimizer(callee) if isinstance(callee, ms.nn.Cell) else holds_optimizer(callee.fn) or holds_optimizer(callee.obj)
    return Waiting(compiler, rewinder, may_train)


def mode_of(cell: Any) -> tuple[bool, str]:
    return cell.training, cell.phase


def set_mode(cell: Any, is_training: bool, phase: str) -> None:
    cell.add_flags(training=is_training)
    cell.phase = phase


class Waiting:
    """A graph's random kernels keep their state to themselves, so the training never moves to another graph.

    If it `is_marked`, a step that is wanted is dumped as it runs. Graphs without marks are faster, and leave that to a second run.
    """

    def __init__(self, compiler: Compiler, rewinder: Rewinder, may_train: bool) -> None:
        """Unless the first call `may_train`, eager code may lie between the loss and the update, where no second run reaches it."""
        self.compiler = compiler
        self.rewinder = rewinder
        self.may_train = may_train
        self.is_marked = not may_train or rewinder.channel.orders_for(0).steps != "none"
        self.weights: list[Weight] = []
        self.spare: dict[Weight, Any] = {}
        self.graphs: dict[str, Circumstances] = {}
        self.compiled: Optional[tuple[str, Snapshot]] = None
        self.since = 0.0
        compiler.instead_of_marking = self.compile

    def dumps(self, step: int, has_eager_code: bool) -> bool:
        """Whether the step is to be dumped as it runs."""
        channel = self.rewinder.channel
        if self.may_train or (self.rewinder.standstill.trainers and not has_eager_code):
            return self.is_marked and channel.wants(step)
        if step == TRIAL_CALLS and not channel.wants(step):
            channel.warn("notWaiting", "eager code takes part in its training" if has_eager_code else "it has trained no weight so far")
        return True

    def compile(self, compile: Callable[[], Any]) -> Any:
        """This runs at the start of every compiled call. Weights get their first values here."""
        seeds = dict(self.compiler.seeds)
        result = self.compiler.compile_marked(compile) if self.is_marked else compile()
        graph = result if isinstance(result, str) else result[0]
        if graph not in self.graphs:
            objects = instances_of(ms.Parameter, ms.nn.Cell)
            cells = [one for one in objects if isinstance(one, ms.nn.Cell) and hasattr(one, "training")]
            self.graphs[graph] = Circumstances(seeds, [(weakref.ref(cell), mode_of(cell)) for cell in cells])
            self.weights, self.spare = weights_among(objects), {}
        self.compiled = (graph, Snapshot(self.weights, self.spare))
        self.since = time.monotonic()
        return result

    def after_call(self, result: Any, callee: Any, call: Optional[Callable[[], Any]], arguments: Any) -> None:
        """`call` repeats it, where that is possible."""
        compiled, self.compiled = self.compiled, None
        weights = self.weights
        reading, rerun = read(weights, result), None
        if compiled and call:
            graph, before = compiled

            def run() -> Reading:
                with self.as_twin(callee, self.graphs[graph]):
                    return read(weights, call())

            rerun = Rerun(graph, before, run, size_of(arguments))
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

"""Runs steps again from their snapshots, and leaves the training as it was."""
import contextlib
import os
import sys
from collections import Counter
from typing import Callable, Hashable, Iterator, Optional

from graphstep_recorder.channel import Channel
from graphstep_recorder.rewind.calls import Call, Rerun, Step, Symptom
from graphstep_recorder.rewind.peers import Alone
from graphstep_recorder.rewind.reading import Reading

# Catching up that takes no longer than this is done without asking whether it is needed.
CHEAP_SECONDS = 0.5


@contextlib.contextmanager
def silence() -> Iterator[None]:
    """What the graph prints has been printed once."""
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        with open(os.devnull, "wb") as nowhere:
            for descriptor in saved:
                os.dup2(nowhere.fileno(), descriptor)
        yield
    finally:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)


class SecondRun:
    """Some random kernels keep their state where nothing can restore it. It depends only on their seeds and on how often
    they have run, so a twin catches up by running as often as the training's graph had.
    """

    def __init__(self, channel: Channel, dump_step: Callable[[Optional[int]], None], tolerance: float) -> None:
        """`dump_step` says under which step to dump what runs next, or that nothing is to be dumped."""
        self.channel = channel
        self.dump_step = dump_step
        self.tolerance = tolerance
        self.twin_runs: Counter[Hashable] = Counter()

    @contextlib.contextmanager
    def aside(self, steps: list[Step]) -> Iterator[None]:
        latest = {rerun.graph: rerun.before for step in steps for _, rerun in step.reruns()}
        present = [snapshot.renewed() for snapshot in latest.values()]
        with silence():
            try:
                self.dump_step(None)
                yield
            finally:
                self.dump_step(None)
                for snapshot in present:
                    snapshot.restore()

    def run(self, rerun: Rerun) -> Reading:
        rerun.before.restore()
        self.twin_runs[rerun.graph] += 1
        return rerun.run()

    def lag(self, call: Call, rerun: Rerun) -> int:
        return max(0, call.ordinal - self.twin_runs[rerun.graph])

    def must_catch_up(self, steps: list[Step], symptom: Optional[Symptom], peers: Alone) -> bool:
        """It must where that is cheap, or where a symptom does not come back without it."""
        firsts = {rerun.graph: (call, rerun) for step in reversed(steps) for call, rerun in step.reruns()}.values()
        if not peers.anyone(sum(self.lag(*first) * first[0].seconds for first in firsts) > CHEAP_SECONDS):
            return True
        is_missed = False
        for step in steps:
            faults = symptom.faults if symptom and symptom.step is step else set()
            if peers.anyone(bool(faults)):
                is_missed |= not faults <= {fault for _, rerun in step.reruns() for fault in self.run(rerun).faults}
        if is_missed and symptom:
            self.channel.warn("catchingUp", str(symptom.step.number))
        return peers.anyone(is_missed)

    def record(self, steps: list[Step], symptom: Optional[Symptom], peers: Alone) -> Iterator[tuple[Step, set[tuple[str, str]], bool]]:
        """Gives each step with the faults of its second run, and whether all of that agrees with the first."""
        catches_up = self.must_catch_up(steps, symptom, peers)
        for step in steps:
            for call, rerun in step.reruns() if catches_up else []:
                for _ in range(self.lag(call, rerun)):
                    self.dump_step(None)
                    self.run(rerun)
            self.dump_step(step.number)
            readings = []
            for call, rerun in step.reruns():
                self.channel.calling(step.number, call.batch)
                readings.append((call.reading, self.run(rerun)))
            faults = {fault for _, second in readings for fault in second.faults}
            yield step, faults, all(first.agrees_with(second, self.tolerance) for first, second in readings)

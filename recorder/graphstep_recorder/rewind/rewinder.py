"""Watches each step for a symptom, keeps the last few, and has them recorded at a symptom and when the script ends."""
import sys
from collections import Counter
from typing import Hashable, Optional

from graphstep_recorder.channel import Channel
from graphstep_recorder.rewind.calls import Call, Rerun, Step
from graphstep_recorder.rewind.reading import NAN, Reading
from graphstep_recorder.rewind.second_run import SecondRun
from graphstep_recorder.rewind.standstill import Standstill

# The origin lies in the step with the symptom, since the one before left everything finite. The others show growth.
MOST_STEPS = 3
# The newest step is kept whatever its size.
MOST_BYTES = 256 << 20


def size_of(steps: list[Step]) -> int:
    return sum(rerun.before.size for step in steps for _, rerun in step.reruns())


class Rewinder:
    def __init__(self, channel: Channel, second_run: SecondRun) -> None:
        self.channel = channel
        self.second_run = second_run
        self.runs: Counter[Hashable] = Counter()
        self.calls: list[Call] = []
        self.kept: list[Step] = []
        self.steps = 0
        self.standing: set[tuple[str, str]] = set()
        self.standstill = Standstill()
        self.recorded = 0
        channel.report("waiting")

    def add(self, reading: Reading, rerun: Optional[Rerun], seconds: float) -> None:
        """Call this after each compiled call. Without `rerun`, its step cannot be recorded."""
        graph = rerun and rerun.graph
        # A first call's time is mostly that of compiling.
        self.calls.append(Call(reading, rerun, self.runs[graph], seconds if self.runs[graph] else 0, self.channel.batches.current))
        self.runs[graph] += 1
        if rerun:
            self.standstill.add(rerun, self.runs[graph])

    def end_step(self) -> None:
        step, self.calls = Step(self.steps, self.calls), []
        self.steps += 1
        self.kept = [*self.kept[1 - MOST_STEPS :], step] if all(call.rerun for call in step.calls) else []
        while len(self.kept) > 1 and size_of(self.kept) > MOST_BYTES:
            del self.kept[0]
        # An infinity that stays, as in a mask or a running minimum, has been looked at once.
        symptom = {fault for fault in step.faults() if fault[1] == NAN or fault not in self.standing}
        self.standing = step.faults()
        if (self.standstill.end_step(step.number) and self.kept) or symptom:
            self.rewind(step, symptom)

    def finish(self) -> None:
        """The last steps show what neither results nor weights do: a NaN that is swallowed, or updates that are skipped."""
        if self.calls:
            self.end_step()
        self.channel.report("finished", steps=self.steps)
        if self.kept and not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
            self.rewind(self.kept[-1], set())
        if self.standstill.is_lasting() and self.recorded < self.steps:
            self.channel.report("standstill", step=self.standstill.since)

    def rewind(self, last: Step, symptom: set[tuple[str, str]]) -> None:
        steps, self.kept = self.kept, []
        faults: set[tuple[str, str]] = set()
        failure = None if steps else "one of its compiled calls cannot run again"
        try:
            with self.second_run.aside(steps):
                if steps:
                    self.second_run.prepare(steps, symptom)
                for step in steps:
                    faults, agrees = self.second_run.record(step)
                    self.channel.report("rewound", step=step.number, agrees=agrees)
                    self.recorded += 1
        except Exception as error:
            faults, failure = set(), f"its second run failed: {gist_of(error)}"
        # Rounding decides which of several tensors an overflow reaches first, and as which kind.
        if failure or (symptom and not faults - (self.standing - symptom)):
            names = sorted({name for name, _ in symptom})
            is_lasting = any(call.reading.breaks_weights for call in last.calls)
            self.channel.report("unexplained", step=last.number, tensors=names, isLasting=is_lasting, failure=failure)
        self.channel.hold(last.number)


def gist_of(error: Exception) -> str:
    """TensorFlow's message ends in the cause and the operator's name. MindSpore's begins with the cause."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip("- ") and "[[" not in line]
    return (lines or [type(error).__name__])[-1 if hasattr(error, "error_code") else 0][:300].rstrip(".")

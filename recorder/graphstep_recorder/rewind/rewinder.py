"""Watches each step for a symptom, and has kept steps recorded: at a symptom, on Graphstep's orders, and when the script ends."""
import contextlib
import sys
import time
from collections import Counter
from typing import Hashable, Optional

from graphstep_recorder.channel import Channel
from graphstep_recorder.rewind.calls import Call, Rerun, Step, Symptom
from graphstep_recorder.rewind.peers import PATIENCE_SECONDS, Alone
from graphstep_recorder.rewind.reading import NAN, Reading
from graphstep_recorder.rewind.results import Results
from graphstep_recorder.rewind.second_run import SecondRun
from graphstep_recorder.rewind.standstill import Standstill
from graphstep_recorder.rewind.window import Window

# By then, all ranks have made their first call.
SETTLED_STEPS = 10
CANNOT_RUN = "one of its compiled calls cannot run again"


class Rewinder:
    def __init__(self, channel: Channel, second_run: SecondRun, recording: str, peers: Alone) -> None:
        self.channel = channel
        self.second_run = second_run
        self.peers = peers
        self.results = Results(recording, peers.rank)
        # The others may learn of one rank's symptom only a step later.
        self.window = Window(min(peers.count, 2))
        self.standstill = Standstill()
        self.runs: Counter[Hashable] = Counter()
        self.seconds: dict[Hashable, float] = {}
        self.calls: list[Call] = []
        self.last = Step(-1, (0, 0), [])
        self.graphs_shown: set[Hashable] = set()
        # How many steps are in no dump.
        self.unrecorded = 0
        self.has_waited = False
        self.has_missed = False
        # Set this to have the last steps recorded, and the script held, at the end of the present one.
        self.must_pause = False
        # What is to be recorded once the ranks have met, why, and since when.
        self.due: dict[int, Step] = {}
        self.symptom: Optional[Symptom] = None
        self.due_since: Optional[float] = None

    def add(self, reading: Reading, rerun: Optional[Rerun], seconds: float) -> None:
        """Call this after each compiled call. Without `rerun`, its step cannot be recorded."""
        graph = rerun and rerun.graph
        # A first call's time is mostly that of compiling, and any other may have been held up.
        if self.runs[graph]:
            self.seconds[graph] = min(seconds, self.seconds.get(graph, seconds))
        self.calls.append(Call(reading, rerun, self.runs[graph], self.seconds.get(graph, 0), self.channel.batches.current))
        self.runs[graph] += 1
        if rerun:
            self.standstill.add(rerun, self.runs[graph])

    def end_step(self, number: int, is_dumped: bool = False) -> None:
        """`is_dumped` says that the step was recorded as it ran."""
        self.take_step(number, is_dumped)
        must_hold = is_dumped
        while True:
            self.follow_orders()
            if (self.due_since is not None or self.peers.is_called()) and self.rewind(self.last.place):
                must_hold = True
            if not must_hold or not self.hold():
                return
            must_hold = False

    def finish(self, number: int, is_dumped: bool = False) -> None:
        """The last steps show what neither results nor weights do: a NaN that is swallowed, or updates that are skipped."""
        if self.calls:
            self.take_step(number, is_dumped)
        self.channel.report("finished", steps=self.last.number + 1)
        failure = getattr(sys, "last_value", None)
        try:
            if not isinstance(failure, KeyboardInterrupt):
                self.want(self.window.up_to(self.last.number))
                has_work = bool(self.due or self.symptom)
                self.rewind(None, is_patient=failure is None)
                while has_work and self.hold():
                    self.follow_orders()
                    self.rewind(None)
        finally:
            self.peers.leave()
        if self.standstill.is_lasting() and self.unrecorded:
            self.channel.report("standstill", step=self.standstill.since)

    def take_step(self, number: int, is_dumped: bool) -> None:
        previous, trainings = self.last, sum(self.runs[graph] for graph in self.standstill.trainers)
        place = (trainings, previous.place[1] + 1 if trainings == previous.place[0] else 0)
        step = self.last = Step(number, place, self.calls)
        self.calls = []
        self.results.add(step, self.standstill.trainers)
        self.window.add(step, not is_dumped and all(call.rerun for call in step.calls))
        stands_still = self.standstill.end_step(number)
        if is_dumped:
            self.graphs_shown |= step.graphs()
            if step.breaks_weights() and not previous.breaks_weights():
                self.channel.report("broken")
            return
        self.unrecorded += 1
        if self.unrecorded == SETTLED_STEPS and not self.peers.are_in_reach():
            self.channel.warn("apart")
        if not self.has_waited:
            self.has_waited = True
            self.channel.report("waiting", step=number)
        # An infinity that stays, as in a mask or a running minimum, has been looked at once. So has all that follows a broken weight.
        standing = previous.faults()
        faults = set() if previous.breaks_weights() else {fault for fault in step.faults() if fault[1] == NAN or fault not in standing}
        if faults:
            self.symptom = self.symptom or Symptom(step, faults)
            self.want(self.window.leading_to(number))
        elif stands_still and number in self.window.steps:
            self.want(self.window.up_to(number))
        elif number not in self.window.steps and not self.has_missed and self.channel.wants(number):
            self.has_missed = self.must_pause = True
            self.channel.report("unexplained", step=number, tensors=[], isLasting=False, failure=CANNOT_RUN)

    def follow_orders(self) -> None:
        number, kept = self.last.number, self.window.steps
        orders = self.channel.orders_for(number)
        if number in kept and (self.channel.wants(number) or (orders.new_graphs and self.last.graphs() - self.graphs_shown)):
            self.want([kept[number]])
        if orders.pause or self.must_pause:
            self.must_pause = False
            self.want(self.window.up_to(number))
        if orders.asked is not None:
            self.want([kept[orders.asked]] if orders.asked in kept else [])

    def want(self, steps: list[Step]) -> None:
        self.due.update((step.number, step) for step in steps)
        if self.due_since is None:
            self.due_since = time.monotonic()
            self.peers.wish(True)

    def hold(self) -> bool:
        """Whether the hold was ended only to have a step recorded."""
        self.channel.hold(self.last.number, list(self.window.steps))
        return self.channel.orders.asked is not None

    def rewind(self, place: Optional[tuple[int, int]], is_patient: bool = False) -> bool:
        """Records what any rank wants and all have kept. False if it has to be tried again after the next step."""
        kept = sorted({**self.window.steps, **self.due}.values(), key=lambda step: step.number)
        vote = {"due": [step.place for step in self.due.values()], "kept": [step.place for step in kept]}
        votes = self.peers.meet(place, vote, is_patient)
        if votes is None and place and (self.due_since is None or time.monotonic() - self.due_since < 3 * PATIENCE_SECONDS):
            return False
        self.peers.wish(False)
        symptom, self.symptom, self.due, self.due_since = self.symptom, None, {}, None
        places = {tuple(place) for one in votes or [] for place in one["due"]}
        for one in votes or []:
            places &= set(map(tuple, one["kept"]))
        failure = "the other ranks did not come to run it again" if votes is None else CANNOT_RUN
        self.record([step for step in kept if step.place in places], symptom, failure)
        # No rank may be ended before all have written their steps.
        with contextlib.suppress(TimeoutError):
            is_broken = symptom is not None and symptom.step.breaks_weights()
            if is_broken if votes is None else self.peers.anyone(is_broken):
                self.channel.report("broken")
        return True

    def record(self, steps: list[Step], symptom: Optional[Symptom], failure: Optional[str]) -> None:
        """`failure` is why the symptom's step would not be among the steps."""
        faults: set[tuple[str, str]] = set()
        if not symptom or any(step is symptom.step for step in steps):
            failure = None
        try:
            if steps:
                with self.second_run.aside(steps):
                    for current, seen, agrees in self.second_run.record(steps, symptom, self.peers):
                        self.channel.report("rewound", step=current.number, agrees=agrees)
                        self.graphs_shown |= current.graphs()
                        self.unrecorded -= 1
                        faults = seen if symptom and current is symptom.step else faults
        except Exception as error:
            failure = f"its second run failed: {gist_of(error)}"
        # TensorFlow's step 0 has begun with the eager code before it, and cannot be taken up after another.
        for number in [0, *(step.number for step in steps)] if steps else []:
            self.window.drop(number)
        last = symptom.step if symptom else steps[-1] if steps else self.last
        # Rounding decides which of several tensors an overflow reaches first, and as which kind.
        if failure or (symptom and not faults - (last.faults() - symptom.faults)):
            names = sorted({name for name, _ in symptom.faults}) if symptom else []
            self.channel.report("unexplained", step=last.number, tensors=names, isLasting=last.breaks_weights(), failure=failure)


def gist_of(error: Exception) -> str:
    """TensorFlow's message ends in the cause and the operator's name. MindSpore's begins with the cause."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip("- ") and "[[" not in line]
    return (lines or [type(error).__name__])[-1 if hasattr(error, "error_code") else 0][:300].rstrip(".")

"""Notices steps that should have trained, and changed no weight. A loss scaler hides a NaN in that way."""
from typing import Hashable

from graphstep_recorder.rewind.calls import Rerun

# A graph that changes no weight in this many calls, while another does, is taken to evaluate.
TRIAL_CALLS = 8
# Gradient accumulation stands still too, and all the time. So after the first few, only long rows are recorded, in part.
FIRST_FEW = 4
SHORTEST_ROW = 8
# A scaler is seen to be stuck in so many steps together.
TOGETHER = 3
# No accumulation is taken to be this long.
ENDLESS_ROW = 256


class Standstill:
    def __init__(self) -> None:
        self.trainers: set[Hashable] = set()
        self.was_due = False
        self.has_moved = False
        self.count = 0
        self.row = 0
        self.since = 0

    def add(self, rerun: Rerun, calls: int) -> None:
        """`calls` counts those of its graph, with this one."""
        is_due = rerun.graph in self.trainers or not self.trainers
        self.was_due |= is_due
        if (is_due or calls <= TRIAL_CALLS) and rerun.before.has_trained():
            self.trainers.add(rerun.graph)
            self.has_moved = True

    def end_step(self, number: int) -> bool:
        """Whether the step is to be recorded."""
        was_due, has_moved = self.was_due, self.has_moved
        self.was_due = self.has_moved = False
        if has_moved:
            self.row, self.since = 0, number + 1
        if has_moved or not was_due:
            return False
        self.count += 1
        self.row += 1
        past_power_of_two = self.row - (1 << self.row.bit_length() - 1)
        return self.count <= FIRST_FEW or (self.row >= SHORTEST_ROW and past_power_of_two < TOGETHER)

    def is_lasting(self) -> bool:
        return self.row > 0 and (not self.trainers or self.row >= ENDLESS_ROW)

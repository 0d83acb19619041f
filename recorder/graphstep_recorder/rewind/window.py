"""The latest steps that can run again and have not been recorded, in bounded memory."""
from graphstep_recorder.rewind.calls import Step

MOST_STEPS = 32
MOST_BYTES = 256 << 20
# The origin lies in the step with the symptom, since the one before left everything finite.
LAST_STEPS = 3
# How far before it lie the steps that show growth.
DISTANCES = (4, 8, 16, MOST_STEPS - 1)


class Window:
    def __init__(self, fewest: int) -> None:
        """The `fewest` newest steps are kept whatever their size."""
        self.fewest = fewest
        self.steps: dict[int, Step] = {}
        self.size = 0

    def add(self, step: Step, can_be_recorded: bool) -> None:
        self.drop(step.number - MOST_STEPS)
        if can_be_recorded:
            self.steps[step.number] = step
            self.size += step.size()
        while len(self.steps) > self.fewest and self.size > MOST_BYTES:
            self.drop(min(self.steps))

    def drop(self, number: int) -> None:
        if number in self.steps:
            self.size -= self.steps.pop(number).size()

    def up_to(self, number: int) -> list[Step]:
        return [step for step in self.steps.values() if number - LAST_STEPS < step.number <= number]

    def leading_to(self, number: int) -> list[Step]:
        """The same and, if the values have been growing, a sample of those before."""
        before = self.steps.get(number - 1)
        earlier = [self.steps[number - distance] for distance in DISTANCES if number - distance in self.steps]
        latest = {rerun.graph: call.reading for call, rerun in before.reruns()} if before else {}
        calls = [pair for step in earlier[-1:] for pair in step.reruns()]
        has_grown = any(rerun.graph in latest and latest[rerun.graph].has_outgrown(call.reading) for call, rerun in calls)
        return [*(earlier if has_grown else []), *self.up_to(number)]

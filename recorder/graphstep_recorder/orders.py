"""What Graphstep wants of a job that may train without a dump. `analyzer/record/orders.ts` sends it."""
from typing import Literal, NamedTuple, Optional, Sequence


class Orders(NamedTuple):
    # Which steps are to be recorded as they run.
    steps: Literal["none", "some", "all"] = "some"
    # Those of "some", as far as they are known: from `first` to just before `end`.
    chosen: Sequence[int] = ()
    first: int = 0
    end: int = 0
    # Whether a step is to be recorded that runs a graph which none so far shows.
    new_graphs: bool = False
    # Whether to record the last steps now.
    pause: bool = False
    # An earlier step to record now.
    asked: Optional[int] = None
    # Whether this ends a hold.
    go: bool = False
    # Whether another process is recorded in place of this one.
    dismissed: bool = False

    def cover(self, step: int) -> bool:
        return self.steps != "some" or self.first <= step < self.end

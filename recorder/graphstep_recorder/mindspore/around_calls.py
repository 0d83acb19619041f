"""Records the eager code around a script's compiled calls, and says to which step each part of it belongs."""
import contextlib
from collections import Counter
from typing import Any, Callable, Hashable, Iterator, Optional

from graphstep_recorder.eager.feed import Feed
from graphstep_recorder.eager.recorder import EagerRecorder
from graphstep_recorder.mindspore.eager_calls import call_patches
from graphstep_recorder.mindspore.operators import Operators
from graphstep_recorder.mindspore.steps import Steps
from graphstep_recorder.mindspore.tensors import Tensors

# A script that has called one cell or function this often, and has compiled nothing, is taken to be eager throughout.
MOST_EARLY_CALLS = 3


class AroundCalls:
    """A step ends with a compiled call. Eager code that goes on with its results, such as a loss, is the step's tail.

    The first tail comes when its step has been shown, so that is shown again. Later steps end only after their tails.
    """

    def __init__(self, tensors: Tensors, steps: Steps, folder: Callable[[], str], settings: dict[str, Any]) -> None:
        self.steps = steps
        self.spans = settings["spans"]
        self.is_wanted = not settings["isSelective"]
        self.recorder = EagerRecorder(tensors, steps.channel, folder, self)
        self.feed = Feed(settings["feed"], tensors, steps.channel) if "feed" in settings else None
        self.depth = 0
        self.early_calls: Optional[Counter[Hashable]] = Counter()
        self.has_tails = False
        self.is_amended = False
        self.is_closing = False
        # In a tail, whether its step has `ended` or is `due` to.
        self.tail: Optional[str] = None
        self.calls = list(call_patches(tensors.mindspore, self))
        self.operators = list(Operators(tensors.mindspore, self.recorder, self.feed).patches())
        self.end_step, end_if_closing, after_backward = steps.end_step, steps.end_if_closing, steps.after_backward

        def close() -> None:
            self.is_closing = True
            end_if_closing()
            self.is_closing = False

        def end_backward() -> None:
            """A compiled backward graph has just run."""
            if steps.backward_is_due:
                self.flush()
            after_backward()

        vars(steps).update(end_step=self.on_step_end, end_if_closing=close, after_backward=end_backward)
        steps.eager_code.choose = self.patches
        steps.eager_code.watch(True)

    def patches(self) -> Optional[list[Any]]:
        """None where eager code is only to be noticed."""
        if self.early_calls is not None:
            is_begun = 0 < max(self.early_calls.values(), default=0) <= MOST_EARLY_CALLS and self.is_wanted
            return [*self.calls, *self.operators] if is_begun else self.calls
        return [*self.calls, *self.operators] if self.is_wanted and not self.steps.waiting else None

    @property
    def number(self) -> int:
        return self.steps.number - (self.tail == "ended")

    def step(self) -> Optional[int]:
        is_chosen = any(first <= self.number <= last for first, last in self.spans)
        return self.number if is_chosen and len(self.patches() or ()) > len(self.calls) else None

    def before_operator(self, is_connected: bool) -> None:
        if not is_connected and not self.depth:
            self.end_tail()

    @contextlib.contextmanager
    def call(self, callee: Hashable, is_derived: bool) -> Iterator[bool]:
        is_outermost = not self.depth
        if is_outermost and self.early_calls is not None:
            self.early_calls[callee] += 1
            self.steps.eager_code.watch(True)
            if self.early_calls[callee] == MOST_EARLY_CALLS + 1:
                self.recorder.drop()
        if is_outermost and not is_derived:
            self.end_tail()
        self.depth += 1
        try:
            yield is_outermost
        finally:
            self.depth -= 1

    def before_compiled(self, function: Hashable, arguments: Any) -> Any:
        """Returns the arguments to use."""
        if self.early_calls is not None:
            if self.early_calls and (max(self.early_calls.values()) > MOST_EARLY_CALLS or not self.is_wanted):
                self.recorder.report_unrecorded()
            self.early_calls = None
            self.steps.channel.at_exit(self.finish)
        self.flush(arguments)
        if self.feed and not self.depth:
            with self.recorder.guard:
                is_next = self.tail == "due" or function in self.steps.called
                arguments = self.feed.begin(self.steps.number + is_next, arguments, self.recorder.is_derived)
        self.end_tail()
        return arguments

    def flush(self, handed_on: Any = ()) -> None:
        has_written = self.recorder.flush(handed_on)
        self.steps.has_eager_code |= has_written
        if has_written and self.tail == "ended":
            self.has_tails = self.is_amended = True

    def on_step_end(self) -> None:
        if self.is_closing and self.has_tails and not self.steps.waiting:
            self.tail = "due"
            return
        self.flush()
        self.end_step()
        self.tail = "ended" if self.is_closing else None
        if not self.tail:
            self.recorder.next_step()

    def end_tail(self) -> None:
        if self.tail:
            self.flush()
            tail, self.tail = self.tail, None
            if tail == "due":
                self.end_step()
            elif self.is_amended:
                self.steps.channel.hold(self.steps.number - 1)
            self.is_amended = False
            self.recorder.next_step()

    def finish(self) -> None:
        self.end_tail()
        self.flush()
        self.steps.eager_code.watch(False)

"""Finds where the steps of a run end in which nothing is compiled."""
import contextlib
from types import ModuleType
from typing import Any, Callable, Hashable, Iterator, Optional

from graphstep_recorder.channel import Channel
from graphstep_recorder.claim import Claim
from graphstep_recorder.eager.feed import Feed
from graphstep_recorder.eager.lines import SET_UP
from graphstep_recorder.eager.recorder import EagerRecorder
from graphstep_recorder.eager.tensors import Tensors


class EagerSteps:
    """A step begins with a call: one of a layer, or of a function that would be compiled or differentiated, outside any other.

    It ends before a call for which two of these hold: it has run in the step, it starts afresh, and the weights have been
    updated. Once it is whole, it also ends before an operator that starts afresh from data.
    """

    def __init__(self, framework: ModuleType, tensors: Tensors, channel: Channel, claim: Claim, settings: dict[str, Any]) -> None:
        self.framework = framework
        self.channel = channel
        self.claim = claim
        self.spans = settings["spans"]
        self.recorder = EagerRecorder(tensors, channel, lambda: f"{claim.folder}/rank_{self.rank()}/eager", self)
        self.rank: Callable[[], int] = lambda: 0
        self.platform: Callable[[], dict[str, str]] = dict
        # Whether the forward pass has left something that a gradient is still to be taken of.
        self.is_unfinished: Callable[[], bool] = lambda: False
        self.feed: Optional[Feed] = None
        self.number = 0
        self.depth = 0
        self.has_begun = False
        self.called: list[Hashable] = []
        self.earlier: list[Hashable] = []
        self.batch: dict[str, object] = {}

    def step(self) -> Optional[int]:
        return self.number if self.has_begun and any(first <= self.number <= last for first, last in self.spans) else None

    def may_end(self) -> bool:
        return bool(self.called) and not self.depth and not self.is_unfinished()

    def is_whole(self) -> bool:
        return self.recorder.has_updated or (self.called == self.earlier and not self.recorder.awaits_update)

    def before_operator(self, is_connected: bool) -> None:
        if not is_connected and self.may_end() and self.is_whole():
            self.end_step()

    def begin(self) -> bool:
        is_setting_up = any(frame.f_code.co_name in SET_UP for frame in self.recorder.lines.stack())
        if not self.has_begun and not is_setting_up and self.claim.take(self.rank()):
            self.has_begun = True
            self.channel.at_exit(self.finish)
        return self.has_begun and not is_setting_up

    @contextlib.contextmanager
    def call(self, callee: Hashable, is_derived: bool) -> Iterator[bool]:
        """Gives whether it is outside any other. `is_derived` tells that it is a layer which is given something that the step has computed."""
        is_outermost = not self.depth and self.begin()
        if is_outermost:
            signs = [callee in self.called, not is_derived, self.recorder.has_updated]
            if self.may_end() and sum(signs) >= 2:
                self.end_step()
            self.channel.compiling(self.framework, self.platform)
            if not self.called:
                self.batch = self.channel.batches.current
            self.called.append(callee)
        self.depth += 1
        try:
            yield is_outermost
        finally:
            self.depth -= 1

    def end_step(self) -> None:
        if self.recorder.flush():
            self.channel.calling(self.number, self.batch if self.called else {})
        self.recorder.next_step()
        self.earlier, self.called = self.called, []
        self.channel.hold(self.number)
        self.number += 1

    def finish(self) -> None:
        if self.called or self.recorder.graph:
            self.end_step()
        self.channel.report("finished", steps=self.number)

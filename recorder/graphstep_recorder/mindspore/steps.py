"""Finds where the steps of a MindSpore run end."""
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any, Callable, Hashable, Optional

from graphstep_recorder.channel import Channel
from graphstep_recorder.mindspore.eager_code import EagerCode

if TYPE_CHECKING:
    from graphstep_recorder.mindspore.waiting import Waiting

# Past the last iteration that a dump configuration of the recorder's names.
NOT_DUMPED = 2**31


class Steps:
    """Numbers the steps, and holds the script after each while all of that step's files are on disk.

    Newer versions file a call under the number of times that the function before it has run, so training that resumes
    after an evaluation lands in old steps. Where the framework allows it, the numbers are therefore ours. A step then
    ends with the function that ended the last one, or else before a function would run in it for the second time.
    """

    def __init__(self, mindspore: ModuleType, eager_code: EagerCode, channel: Channel, is_recorded: Callable[[], bool]) -> None:
        self.mindspore = mindspore
        self.eager_code = eager_code
        self.channel = channel
        self.is_recorded = is_recorded
        self.native = mindspore._c_expression
        self.numbers_are_ours = hasattr(self.native, "_set_init_iter")
        self.eager = sys.modules[mindspore.jit.__module__]._pynative_executor
        self.number = 0
        self.called: list[Hashable] = []
        self.closer: Optional[Hashable] = None
        self.in_call = False
        self.backward_is_due = False
        # Whether eager code has been recorded, or has taken the gradient of a compiled call.
        self.has_eager_code = False
        # Graphs then take their batches from a queue.
        self.is_sinking = False
        # The number under which MindSpore files what runs now.
        self.iteration: Optional[int] = None
        # It is asked before the first call, and is given its cell or function if that could be run again.
        self.start_waiting: Optional[Callable[[Any], Optional[Waiting]]] = None
        # Set for a job that can train without a dump, and `waiting` too while the present step does.
        self.watcher: Optional[Waiting] = None
        self.waiting: Optional[Waiting] = None

    def platform(self) -> dict[str, str]:
        context = self.mindspore.get_context
        mode = "graph" if context("mode") == self.mindspore.GRAPH_MODE else "pynative"
        return {"name": "MindSpore", "version": self.mindspore.__version__, "device": context("device_target"), "mode": mode}

    def is_ready(self) -> bool:
        """Whether a compiled call that begins now counts. The compiler can run compiled code itself."""
        if self.in_call:
            return False
        if self.is_recorded():
            return True
        self.dump_step(None)
        return False

    def dump_step(self, number: Optional[int]) -> None:
        iteration = NOT_DUMPED if number is None else number
        if not self.numbers_are_ours or iteration == self.iteration:
            return
        if self.iteration is None:
            self.native._set_init_iter(0)
        else:
            self.eager.sync()
        # The counter has 32 bits, and can only be added to.
        self.native._dump_step((iteration - (self.iteration or 0)) % 2**32)
        self.iteration = iteration

    def run(self, function: Hashable, callee: Any, call: Callable[[], Any], arguments: Any) -> Any:
        can_run_again = self.numbers_are_ours and not (self.is_sinking or self.eager.grad_flag())
        self.enter(function, callee if can_run_again else None)
        try:
            result = call()
        finally:
            self.in_call = False
        self.leave(function, result, callee, call if can_run_again else None, arguments)
        return result

    def enter(self, function: Hashable, callee: Any = None) -> None:
        self.eager_code.watch(False)
        if self.start_waiting:
            self.watcher, self.start_waiting = self.start_waiting(callee), None
            self.begin_step()
            self.channel.at_exit(self.finish)
        if function in self.called:
            self.end_step()
        self.dump_step(None if self.waiting else self.number)
        self.channel.compiling(self.mindspore, self.platform)
        if not self.waiting:
            self.channel.calling(self.number, self.channel.batches.current)
        self.in_call = True

    def leave(self, function: Hashable, result: Any, callee: Any = None, call: Optional[Callable[[], Any]] = None, arguments: Any = ()) -> None:
        self.in_call = False
        if self.watcher:
            self.watcher.after_call(result, callee, call, arguments)
        self.called.append(function)
        self.backward_is_due = self.numbers_are_ours and self.eager.grad_flag()
        self.has_eager_code |= self.backward_is_due
        if not self.backward_is_due:
            self.end_if_closing()
        self.eager_code.watch(True)

    def after_backward(self) -> None:
        if self.backward_is_due and not self.in_call:
            self.backward_is_due = False
            self.end_if_closing()

    def end_if_closing(self) -> None:
        if not self.numbers_are_ours or self.closer in (None, self.called[-1]):
            self.end_step()

    def end_step(self) -> None:
        self.eager.sync()
        self.closer = self.called[-1]
        self.called.clear()
        self.backward_is_due = False
        if self.watcher:
            self.unobserved(self.watcher.rewinder.end_step)
        else:
            self.channel.hold(self.number)
        self.number += 1
        self.begin_step()

    def begin_step(self) -> None:
        is_dumped = not self.watcher or self.watcher.dumps(self.number, self.has_eager_code or self.eager_code.is_found)
        self.waiting = None if is_dumped else self.watcher
        self.dump_step(self.number if is_dumped else None)

    def finish(self) -> None:
        if self.watcher:
            self.unobserved(self.watcher.rewinder.finish)
            self.watcher = None

    def unobserved(self, work: Callable[[int, bool], None]) -> None:
        """A second run is no call of the script's, and no eager code of its either."""
        was_watching, self.in_call = self.eager_code.is_watching, True
        self.eager_code.watch(False)
        try:
            work(self.number, not self.waiting)
        finally:
            self.in_call = False
            self.eager_code.watch(was_watching)

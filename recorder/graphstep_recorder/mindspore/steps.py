"""Finds where the steps of a MindSpore run end."""
import sys
from types import ModuleType
from typing import Any, Callable, Hashable, Optional

from graphstep_recorder.mindspore.eager_code import EagerCode

# Past the last iteration that a dump configuration of the recorder's names.
NOT_DUMPED = 2**31


class Steps:
    """Numbers the steps, and calls `on_end` with each number while all of that step's files are on disk.

    Newer versions file a call under the number of times that the function before it has run, so training that resumes
    after an evaluation lands in old steps. Where the framework allows it, the numbers are therefore ours. A step then
    ends with the function that ended the last one, or else before a function would run in it for the second time.
    """

    def __init__(
        self,
        mindspore: ModuleType,
        eager_code: EagerCode,
        is_recorded: Callable[[], bool],
        on_call: Callable[[int], None],
        on_end: Callable[[int], None],
    ) -> None:
        self.eager_code = eager_code
        self.native = mindspore._c_expression
        self.numbers_are_ours = hasattr(self.native, "_set_init_iter")
        self.is_recorded = is_recorded
        self.on_call = on_call
        self.on_end = on_end
        self.number = 0
        self.called: list[Hashable] = []
        self.closer: Optional[Hashable] = None
        self.in_call = False
        self.backward_is_due = False
        self.eager = sys.modules[mindspore.jit.__module__]._pynative_executor
        # The number under which MindSpore files what runs now.
        self.iteration: Optional[int] = None

    def is_ready(self) -> bool:
        """Whether a compiled call that begins now counts. The compiler can run compiled code itself."""
        if self.in_call:
            return False
        if not self.is_recorded():
            self.file_under(NOT_DUMPED)
        return self.is_recorded()

    def file_under(self, iteration: int) -> None:
        if not self.numbers_are_ours:
            return
        if self.iteration is None:
            self.native._set_init_iter(0)
        # The counter has 32 bits, and can only be added to.
        self.native._dump_step((iteration - (self.iteration or 0)) % 2**32)
        self.iteration = iteration

    def run(self, function: Hashable, call: Callable[[], Any]) -> Any:
        self.enter(function)
        try:
            result = call()
        finally:
            self.in_call = False
        self.leave(function)
        return result

    def enter(self, function: Hashable) -> None:
        self.eager_code.watch(False)
        if function in self.called:
            self.end_step()
        self.file_under(self.number)
        self.on_call(self.number)
        self.in_call = True

    def leave(self, function: Hashable) -> None:
        self.in_call = False
        self.called.append(function)
        self.backward_is_due = self.numbers_are_ours and self.eager.grad_flag()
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
        self.on_end(self.number)
        self.number += 1
        self.file_under(self.number)

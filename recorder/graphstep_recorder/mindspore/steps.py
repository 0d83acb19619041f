"""Finds where the steps of a MindSpore run end."""
import functools
import os
import sys
from types import ModuleType
from typing import Any, Callable, Hashable, Optional

from graphstep_recorder.mindspore.eager_code import EagerCode
from graphstep_recorder.mindspore.views import dumpable


class Steps:
    """Numbers the steps, and calls `on_end` with each number while all of that step's files are on disk.

    Newer versions file a call under the number of times that the function before it has run, so training that resumes
    after an evaluation lands in old steps. Where the framework allows it, the numbers are therefore ours. A step then
    ends with the function that ended the last one, or else before a function would run in it for the second time.
    """

    def __init__(self, mindspore: ModuleType, eager_code: EagerCode, on_call: Callable[[int], None], on_end: Callable[[int], None]) -> None:
        self.eager_code = eager_code
        self.dumpable = functools.partial(dumpable, mindspore)
        self.native = mindspore._c_expression
        self.numbers_are_ours = hasattr(self.native, "_set_init_iter")
        self.on_call = on_call
        self.on_end = on_end
        self.process = os.getpid()
        self.number = 0
        self.called: list[Hashable] = []
        self.closer: Optional[Hashable] = None
        self.in_call = False
        self.backward_is_due = False

        api = sys.modules[mindspore.jit.__module__]
        self.eager = api._pynative_executor
        self.watch(mindspore.nn.Cell, "compile_and_run", id)
        executor = getattr(api, "_JitExecutor", None) or api._MindsporeFunctionExecutor
        self.watch(executor, "__call__", lambda call: (call.fn.__code__, id(call.obj)))
        for compiler in (executor, type(api._cell_graph_executor)):
            eager_code.pause_in(compiler, "compile")
        for name in ("grad", "grad_aux"):
            if hasattr(self.eager, name):
                self.watch_backward(type(self.eager), name)

    def watch(self, owner: type, name: str, identify: Callable[[Any], Hashable]) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def compiled_call(callee: Any, /, *args: Any, **kwargs: Any) -> Any:
            # The compiler can run compiled code itself, and so can the workers that a dataset forks.
            if self.in_call or os.getpid() != self.process:
                return original(callee, *args, **kwargs)
            self.eager_code.watch(False)
            args = tuple(map(self.dumpable, args))
            kwargs = {key: self.dumpable(value) for key, value in kwargs.items()}
            self.before(identify(callee))
            self.in_call = True
            try:
                result = original(callee, *args, **kwargs)
            finally:
                self.in_call = False
            self.after(identify(callee))
            self.eager_code.watch(True)
            return result

        setattr(owner, name, compiled_call)

    def watch_backward(self, owner: type, name: str) -> None:
        """An eager gradient of compiled code runs the backward graph later, and that belongs to the same step."""
        original = getattr(owner, name)

        @functools.wraps(original)
        def backward(*args: Any, **kwargs: Any) -> Any:
            result = original(*args, **kwargs)
            if self.backward_is_due and not self.in_call:
                self.backward_is_due = False
                self.end_if_closing()
            return result

        setattr(owner, name, backward)

    def before(self, function: Hashable) -> None:
        if function in self.called:
            self.end_step()
        if self.numbers_are_ours and self.number == 0:
            self.native._set_init_iter(0)
        self.on_call(self.number)

    def after(self, function: Hashable) -> None:
        self.called.append(function)
        self.backward_is_due = self.numbers_are_ours and self.eager.grad_flag()
        if not self.backward_is_due:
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
        if self.numbers_are_ours:
            self.native._dump_step(1)

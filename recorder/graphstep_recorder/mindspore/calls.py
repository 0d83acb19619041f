"""Finds each way in which MindSpore enters compiled code, and tells the steps of it."""
import functools
import sys
from types import ModuleType
from typing import Any, Callable, Hashable, Optional

from graphstep_recorder.mindspore.around_calls import AroundCalls
from graphstep_recorder.mindspore.steps import Steps
from graphstep_recorder.mindspore.views import dumpable


def watch_calls(mindspore: ModuleType, steps: Steps, around: Callable[[], Optional[AroundCalls]]) -> None:
    def watch(owner: type, name: str, identify: Callable[[Any], Hashable]) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def compiled_call(callee: Any, /, *args: Any, **kwargs: Any) -> Any:
            def call() -> Any:
                keywords = {key: dumpable(mindspore, value) for key, value in kwargs.items()}
                return original(callee, *[dumpable(mindspore, value) for value in args], **keywords)

            if not steps.is_ready():
                return original(callee, *args, **kwargs)
            eager = around()
            if eager:
                args, kwargs = eager.before_compiled(identify(callee), (args, kwargs))
            result = steps.run(identify(callee), callee, call, (args, kwargs))
            if eager and not steps.waiting:
                eager.recorder.derive(result)
            return result

        setattr(owner, name, compiled_call)

    api = sys.modules[mindspore.jit.__module__]
    executor = getattr(api, "_JitExecutor", None) or api._MindsporeFunctionExecutor
    watch(mindspore.nn.Cell, "compile_and_run", id)
    watch(executor, "__call__", lambda call: (call.fn.__code__, id(call.obj)))
    for compiler in (executor, type(api._cell_graph_executor)):
        steps.eager_code.pause_in(compiler, "compile")
    for name in ("grad", "grad_aux"):
        if hasattr(api._pynative_executor, name):
            watch_backward(type(api._pynative_executor), name, steps)
    if hasattr(api, "PIJitCaptureContext"):
        watch_bytecode(mindspore, api.PIJitCaptureContext, steps)
    for name in ("mindspore.graph.jit_trace", "mindspore.common.jit_trace"):
        if hasattr(sys.modules.get(name), "_jit_trace_begin"):
            return watch_traced(sys.modules[name], steps)


def watch_backward(owner: type, name: str, steps: Steps) -> None:
    """An eager gradient of compiled code runs the backward graph later, and that belongs to the same step."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def backward(*args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        steps.after_backward()
        return result

    setattr(owner, name, backward)


def watch_traced(module: Any, steps: Steps) -> None:
    """`@jit(capture_mode="trace")` calls one function before the user's, and another after it."""
    begin, end = module._jit_trace_begin, module._jit_trace_end
    open_calls: list[str] = []

    def begin_call(name: str, *args: Any, **kwargs: Any) -> Any:
        if steps.is_ready():
            open_calls.append(name)
            steps.enter(name)
        return begin(name, *args, **kwargs)

    def end_call(*args: Any, **kwargs: Any) -> Any:
        result = end(*args, **kwargs)
        if open_calls:
            steps.leave(open_calls.pop(), result)
        return result

    module._jit_trace_begin, module._jit_trace_end = begin_call, end_call


def watch_bytecode(mindspore: ModuleType, context_class: Any, steps: Steps) -> None:
    """`@jit(capture_mode="bytecode")` calls the user's function inside a context, and leaves to Python what it cannot compile."""
    enter, leave = context_class.__enter__, context_class.__exit__
    is_outermost: list[bool] = []

    def enter_call(context: Any) -> None:
        is_outermost.append(steps.is_ready())
        if is_outermost[-1]:
            steps.enter(context.fn.__code__)
        enter(context)

    def leave_call(context: Any, failure: Any, *details: Any) -> None:
        leave(context, failure, *details)
        if not is_outermost.pop():
            return
        steps.in_call = False
        if failure is None:
            code, compiled = context.fn.__code__, mindspore._c_expression.get_code_extra(context.fn) or {}
            if compiled.get("stat") != "GRAPH_CALLABLE" or compiled.get("break_count_") != 0:
                steps.eager_code.found(code.co_filename, code.co_firstlineno)
            steps.leave(code, context.ret)

    context_class.__enter__, context_class.__exit__ = enter_call, leave_call

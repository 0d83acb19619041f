"""Makes TensorFlow write a Debugger V2 dump, and holds the script between its steps."""
import functools
from types import ModuleType
from typing import Any, Callable

from graphstep_recorder.channel import Channel
from graphstep_recorder.claim import Claim
from graphstep_recorder.imports import when_imported
from graphstep_recorder.tensorflow.fit_loop import follow_fit
from graphstep_recorder.tensorflow.steps import Steps


def record(tf: ModuleType, channel: Channel, claim: Claim, settings: dict[str, Any]) -> None:
    # They import TensorFlow, which the script has to do first.
    if settings["isEager"]:
        from graphstep_recorder.tensorflow.eager_run import EagerRun

        EagerRun(channel, claim, settings)
        return
    from graphstep_recorder.tensorflow.dump import Dump
    from graphstep_recorder.tensorflow.eager_lines import EagerLines
    from graphstep_recorder.tensorflow.tracing import Tracing

    warn = channel.warn
    dump = Dump({**settings, "folder": claim.folder})
    if settings["hasForeignOptions"]:
        warn("foreignOptions")
    claim_dump(tf, dump.writer, warn)
    dump.with_xla = without_xla(warn)
    one_turn_at_a_time()
    watch_nested_calls(dump.on_nested_call)
    tracing = Tracing(dump, channel)

    def learn_keras(keras: Any) -> None:
        tracing.learn_keras(keras)
        if hasattr(keras, "Function"):
            follow_fit(keras, channel.batches)

    when_imported("keras", learn_keras)

    steps = Steps(tf, dump, channel, claim, tracing.layers.weight_names)
    EagerLines(steps, tracing.layers)
    if settings["wait"]:
        from graphstep_recorder.tensorflow.waiting import start_waiting

        steps.start_waiting = functools.partial(start_waiting, steps)
    if "feed" in settings:
        from graphstep_recorder.tensorflow.feeding import feed_functions

        feed_functions(settings["feed"], steps, channel)


def claim_dump(tf: ModuleType, writer: object, warn: Callable[[str], None]) -> None:
    """A process can have one dump only, and turning it off and on again crashes."""
    from tensorflow.python.debug.lib import dumping_callback

    def enable(*_: Any, **__: Any) -> object:
        warn("ownDump")
        return writer

    for owner in (dumping_callback, *(api.debugging.experimental for api in (tf, tf.compat.v1, tf.compat.v2))):
        owner.enable_dump_debug_info = enable
        owner.disable_dump_debug_info = lambda: None


def without_xla(warn: Callable[[str], None]) -> set[str]:
    """XLA has no kernels for the debugger's operators, and Keras turns it on by itself where there is a GPU.

    The set gains the names of the functions that asked for it.
    """
    from tensorflow.python.eager.polymorphic_function.polymorphic_function import Function

    names: set[str] = set()

    def read(function: Any) -> None:
        if vars(function).pop("_jit_compile", None):
            names.add(getattr(function._python_function, "__name__", ""))
            warn("xla")

    Function._jit_compile = property(read, lambda function, wish: vars(function).update(_jit_compile=wish))
    return names


def watch_nested_calls(on_call: Callable[[Any, Any], None]) -> None:
    from tensorflow.python.eager.polymorphic_function import atomic_function

    read_only = atomic_function._set_read_only_resource_inputs_attr

    def with_operator(operator: Any, callee: Any) -> None:
        read_only(operator, callee)
        on_call(operator, callee)

    # Only this function is given both the operator of a call and the graph that it calls.
    atomic_function._set_read_only_resource_inputs_attr = with_operator


def one_turn_at_a_time() -> None:
    """Traces say which operator wrote them and not in which turn of a loop, so turns must not overtake each other."""
    from tensorflow.python.ops import while_v2

    build = while_v2._build_while_op
    while_v2._build_while_op = lambda *args, **kwargs: build(*args, **{**kwargs, "parallel_iterations": 1})

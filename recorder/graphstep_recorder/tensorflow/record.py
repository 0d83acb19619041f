"""Makes TensorFlow write a Debugger V2 dump, and holds the script between its steps."""
import atexit
import functools
import os
import sys
import threading
from types import ModuleType
from typing import Any, Callable

from graphstep_recorder.channel import Channel
from graphstep_recorder.claim import Claim
from graphstep_recorder.imports import when_imported
from graphstep_recorder.tensorflow.fit_loop import follow_fit


def record(tf: ModuleType, channel: Channel, claim: Claim, settings: dict[str, Any]) -> None:
    # It imports TensorFlow, which the script has to do first.
    from graphstep_recorder.tensorflow.dump import Dump
    from graphstep_recorder.tensorflow.tracing import Tracing

    warn = channel.warn
    dump = Dump({**settings, "folder": claim.folder})
    if settings["hasForeignOptions"]:
        warn("foreignOptions")
    claim_dump(tf, dump.writer, warn)
    without_xla(warn)
    one_turn_at_a_time()
    watch_nested_calls(dump.on_nested_call)
    tracing = Tracing(dump, channel)

    def learn_keras(keras: Any) -> None:
        tracing.learn_keras(keras)
        if hasattr(keras, "Function"):
            follow_fit(keras, channel.batches)

    when_imported("keras", learn_keras)
    Steps(tf, dump, channel, claim, tracing.layers.weight_names)


def claim_dump(tf: ModuleType, writer: object, warn: Callable[[str], None]) -> None:
    """A process can have one dump only, and turning it off and on again crashes."""
    from tensorflow.python.debug.lib import dumping_callback

    def enable(*_: Any, **__: Any) -> object:
        warn("ownDump")
        return writer

    for owner in (dumping_callback, *(api.debugging.experimental for api in (tf, tf.compat.v1, tf.compat.v2))):
        owner.enable_dump_debug_info = enable
        owner.disable_dump_debug_info = lambda: None


def without_xla(warn: Callable[[str], None]) -> None:
    """XLA has no kernels for the debugger's operators, and Keras turns it on by itself where there is a GPU."""
    from tensorflow.python.eager.polymorphic_function.polymorphic_function import Function

    def read(function: Any) -> None:
        if vars(function).pop("_jit_compile", None):
            warn("xla")

    Function._jit_compile = property(read, lambda function, wish: vars(function).update(_jit_compile=wish))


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


class Steps:
    """A step ends before a function that it has called is called again, as it does in a dump made by hand."""

    def __init__(self, tf: ModuleType, dump: Any, channel: Channel, claim: Claim, names: Callable[[list[Any]], dict[int, str]]) -> None:
        from tensorflow.python.client.session import BaseSession
        from tensorflow.python.eager.polymorphic_function.atomic_function import AtomicFunction

        self.tf = tf
        self.dump = dump
        self.channel = channel
        self.claim = claim
        self.owner = (os.getpid(), threading.get_ident())
        self.number = 0
        self.called: set[str] = set()
        call_function, run_session = AtomicFunction.call_flat, BaseSession._do_run

        @functools.wraps(call_function)
        def call_flat(function: Any, *arguments: Any) -> Any:
            if not (tf.executing_eagerly() and self.is_recorded()):
                return call_function(function, *arguments)
            self.before(dump.name_of(function))
            dump.name_arguments(function)
            dump.name_variables(function, arguments, names)
            with dump.call(function, arguments) as results:
                returned = call_function(function, *arguments)
                results.extend(returned or [])
            return returned

        @functools.wraps(run_session)
        def do_run(*arguments: Any) -> Any:
            if self.is_recorded():
                self.before("")
            return run_session(*arguments)

        AtomicFunction.call_flat, BaseSession._do_run = call_flat, do_run
        atexit.register(self.finish)
        dump.begin(0)

    def is_ours(self) -> bool:
        """TensorFlow dumps one thread. A MindSpore script imports it only for its data sets or for TensorBoard."""
        is_owner = self.owner == (os.getpid(), threading.get_ident())
        return is_owner and not self.dump.is_in_call and "mindspore" not in sys.modules

    def is_recorded(self) -> bool:
        """Call this when compiled code is about to run. A forked process shares its parent's open files."""
        if self.owner[0] != os.getpid():
            self.channel.warn("worker")
            self.channel.is_silent = True
        elif not self.is_ours():
            return False
        elif self.claim.take(0):
            return True
        self.dump.stop()
        return False

    def platform(self) -> dict[str, str]:
        device = "GPU" if self.tf.config.get_visible_devices("GPU") else "CPU"
        return {"name": "TensorFlow", "version": self.tf.__version__, "device": device, "mode": "graph"}

    def before(self, function: str) -> None:
        self.channel.compiling(self.tf, self.platform)
        if self.number == 0 and not self.tf.config.optimizer.get_experimental_options().get("disable_meta_optimizer"):
            self.channel.warn("fusion")
        if function in self.called:
            self.called.clear()
            self.dump.flush()
            self.channel.hold(self.number)
            self.number += 1
            self.dump.begin(self.number)
        self.called.add(function)
        self.channel.calling(self.number)

    def finish(self) -> None:
        if not self.is_ours():
            return
        if self.called:
            self.channel.report("finished", steps=self.number + 1)
        elif self.dump.has_eager_operators and self.claim.is_script and self.claim.take(0, is_needed=False):
            self.channel.warn("eager")

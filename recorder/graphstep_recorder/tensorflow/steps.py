"""Finds where the steps of a TensorFlow run end, and holds the script there."""
import functools
import os
import sys
import threading
from types import ModuleType
from typing import TYPE_CHECKING, Any, Callable, Optional, Sequence

from graphstep_recorder.channel import Channel
from graphstep_recorder.claim import Claim

if TYPE_CHECKING:
    from graphstep_recorder.tensorflow.waiting import Waiting

INITIALIZER = "initialize_variables"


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
        self.names = names
        # The functions that have run with a dump.
        self.dumped: set[bytes] = set()
        # It is asked before the first step that need not be dumped, and is given its first function.
        self.start_waiting: Optional[Callable[[Any], Optional[Waiting]]] = None
        self.waiting: Optional[Waiting] = None
        call_function, run_session = AtomicFunction.call_flat, BaseSession._do_run

        @functools.wraps(call_function)
        def call_flat(function: Any, *arguments: Any) -> Any:
            if not (tf.executing_eagerly() and self.is_recorded()):
                return call_function(function, *arguments)
            self.before(function)

            def dumping(given: Sequence[Any]) -> Any:
                dump.name_arguments(function)
                dump.name_variables(function, given, names)
                with dump.call(function, given) as results:
                    returned = call_function(function, *given)
                    results.extend(returned or [])
                return returned

            return self.waiting.call(function, arguments, dumping) if self.waiting else dumping(arguments)

        @functools.wraps(run_session)
        def do_run(*arguments: Any) -> Any:
            if self.is_recorded():
                self.before(None)
            return run_session(*arguments)

        AtomicFunction.call_flat, BaseSession._do_run = call_flat, do_run
        channel.at_exit(self.finish)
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
        if self.dump.is_recorded:
            self.dump.begin(None)
        return False

    def platform(self) -> dict[str, str]:
        device = "GPU" if self.tf.config.get_visible_devices("GPU") else "CPU"
        return {"name": "TensorFlow", "version": self.tf.__version__, "device": device, "mode": "graph"}

    def before(self, function: Any) -> None:
        """A session's run has no function."""
        name = self.dump.name_of(function) if function else ""
        self.channel.compiling(self.tf, self.platform)
        if self.number == 0 and not self.tf.config.optimizer.get_experimental_options().get("disable_meta_optimizer"):
            self.channel.warn("fusion")
        if name in self.called:
            self.end_step()
        # TensorFlow makes a function of its own for the variables that the first tracing created.
        begins_step = name != INITIALIZER and (not self.called or (self.number == 0 and self.called == {INITIALIZER}))
        if self.start_waiting and begins_step and self.channel.orders_for(self.number).steps != "all":
            self.waiting, self.start_waiting = self.start_waiting(function), None
        if not (self.waiting or self.called) and self.number:
            self.dump.begin(self.number)
        self.called.add(name)
        if not self.waiting:
            self.dumped.update([function.name] if function and name != INITIALIZER else [])
            self.channel.calling(self.number, self.channel.batches.current)

    def end_step(self) -> None:
        self.called.clear()
        if self.waiting:
            with self.waiting.unobserved():
                self.waiting.rewinder.end_step(self.number)
        else:
            self.dump.flush()
            self.channel.hold(self.number)
        self.number += 1

    def finish(self) -> None:
        if not self.is_ours():
            return
        if self.waiting:
            with self.waiting.unobserved():
                self.waiting.rewinder.finish(self.number)
        elif self.called:
            self.channel.report("finished", steps=self.number + 1)
        elif self.dump.has_eager_operators and self.claim.is_script and self.claim.take(0, is_needed=False):
            self.channel.warn("eager")

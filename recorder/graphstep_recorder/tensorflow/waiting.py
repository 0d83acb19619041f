"""Trains on functions that dump nothing, and keeps what a second run needs. This module is imported after TensorFlow."""
import contextlib
import gc
import time
from typing import TYPE_CHECKING, Any, Callable, Iterator, NamedTuple, Optional, Sequence

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context, record
from tensorflow.python.eager.polymorphic_function.atomic_function import InterpolateRuntimeError
from tensorflow.python.framework import errors
from tensorflow.python.ops import handle_data_util

from graphstep_recorder.rewind.calls import Rerun
from graphstep_recorder.rewind.obstacles import may_wait
from graphstep_recorder.rewind.peers import Alone
from graphstep_recorder.rewind.reading import Reading
from graphstep_recorder.rewind.rewinder import Rewinder
from graphstep_recorder.rewind.second_run import SecondRun
from graphstep_recorder.tensorflow.plain import SUFFIX, add_plain, batch_taker, functions_under, return_batch, seeded_in, unrepeatable_in
from graphstep_recorder.tensorflow.state import State, size_of

if TYPE_CHECKING:
    from graphstep_recorder.tensorflow.steps import Steps

# The second run fuses no operators, so it rounds otherwise.
ROUNDING = 1e-3
# The base classes in Keras 3, in Keras 2, and in its legacy module.
OPTIMIZERS = ("BaseOptimizer", "_BaseOptimizer", "OptimizerV2")


class Plain(NamedTuple):
    name: bytes
    state: State
    can_run_again: bool
    # The position of the iterator from which it takes a batch, and how many results it has gained to return that.
    iterator: Optional[int]
    added_results: int


def start_waiting(steps: "Steps", function: Any) -> Optional["Waiting"]:
    """Call this before a step's first compiled call. A session's run has no function."""
    can_run_again = function is not None and not function.name.startswith(b"__forward_")
    operator = unrepeatable_in(functions_under(function.name.decode())) if can_run_again else None
    seeded = next(filter(None, (seeded_in(functions_under(name.decode())) for name in steps.dumped)), None)
    reasons = [
        operator and f"its first compiled call holds {operator}, which cannot be run again",
        seeded and f"it began with a dump, and its {seeded} would repeat its numbers without one",
    ]
    has_optimizer = any(base.__name__ in OPTIMIZERS for kind in {type(one) for one in gc.get_objects()} for base in kind.__mro__)
    if not may_wait(steps.channel, can_run_again, has_optimizer, next(filter(None, reasons), None)):
        return None
    return Waiting(steps)


def is_sound(tensors: Sequence[Any]) -> bool:
    return all(np.all(tensor._numpy() < np.inf) for tensor in tensors)


class Waiting:
    """The training then stays on these functions, which round as a plain run's do. Steps that are wanted run a second time."""

    def __init__(self, steps: "Steps") -> None:
        self.steps = steps
        self.dump = steps.dump
        self.channel = steps.channel
        self.rewinder = Rewinder(self.channel, SecondRun(self.channel, self.dump_step, ROUNDING), steps.claim.recording, Alone())
        self.plains: dict[bytes, Plain] = {}
        self.dump_step(None)
        self.dump.on_unrecorded = self.look_at

    def dump_step(self, number: Optional[int]) -> None:
        self.dump.flush()
        self.dump.begin(number)

    @contextlib.contextmanager
    def unobserved(self) -> Iterator[None]:
        """What runs here is no operator of the script's."""
        was_in_call, self.dump.is_in_call = self.dump.is_in_call, True
        try:
            with record.stop_recording():
                yield
        finally:
            self.dump.is_in_call = was_in_call

    def look_at(self, operator: str, operands: Sequence[Any], results: Sequence[Any]) -> None:
        """An eager operator cannot be run again, so a NaN that it makes is only reported. Masks are made of -inf."""
        given, made = ([one for one in tensors if tf.is_tensor(one) and one.dtype.is_floating] for tensors in (operands, results))
        if given and not is_sound(made) and is_sound(given):
            self.dump.on_unrecorded = None
            failure = "it is eager code, which cannot run again"
            self.channel.report("unexplained", step=self.steps.number, tensors=[operator], isLasting=False, failure=failure)
            self.rewinder.must_pause = True

    def plain_of(self, function: Any, arguments: Sequence[Any]) -> Plain:
        if function.name not in self.plains:
            functions = functions_under(function.name.decode())
            can_run_again = not (function.name.startswith((b"__forward_", b"__inference___backward_")) or unrepeatable_in(functions))
            outermost = functions[function.name.decode()]
            taker, iterator = batch_taker(outermost) or (None, None)
            added_results = return_batch(outermost, taker) if taker else 0
            add_plain(functions, self.dump.with_xla)
            variables = list(getattr(function._cached_graph, "variables", []))
            trained = {variable.handle._id for variable in variables if variable.trainable}
            state = State(function, arguments, self.steps.names(variables), trained)
            self.plains[function.name] = Plain(function.name + SUFFIX.encode(), state, can_run_again, iterator, added_results)
        return self.plains[function.name]

    def call(self, function: Any, arguments: Sequence[Any], dumping: Callable[[Sequence[Any]], Any]) -> Any:
        """`dumping` calls the function as it was traced."""
        with self.unobserved():
            name, state, can_run_again, iterator, added_results = self.plain_of(function, arguments)
            count = len(function.function_type.flat_outputs)
            before, since = state.snapshot(arguments), time.monotonic()
            try:
                returned = context.context().call_function(name, list(arguments), count + added_results) or []
            except errors.OpError as error:
                error._message = error.message.replace(SUFFIX, "")
                with InterpolateRuntimeError(function):
                    raise
            results, batch = returned[:count], tuple(returned[count:])
            for result, declared in zip(results, function.function_type.flat_outputs):
                if declared.dtype._handle_data:
                    handle_data_util.set_handle_data(result, declared.dtype._handle_data.shape_inference)
            reading, seconds = state.read(arguments, results), time.monotonic() - since

        def run() -> Reading:
            given = list(arguments)
            if iterator is not None:
                with self.unobserved():
                    once = iter(tf.data.Dataset.from_tensors(batch))
                given[iterator] = once._iterator_resource
            again = dumping(given)
            with self.unobserved():
                return state.read(arguments, again or [])

        with self.unobserved():
            self.rewinder.add(reading, Rerun(name, before, run, size_of([*arguments, *batch])) if can_run_again else None, seconds)
        return results or None

"""Records a MindSpore script with nothing compiled."""
import functools
import inspect
import sys
from typing import Any, Callable

from graphstep_recorder.channel import Channel
from graphstep_recorder.claim import Claim
from graphstep_recorder.eager.calls import Calls, run_call
from graphstep_recorder.eager.feed import Feed
from graphstep_recorder.eager.steps import EagerSteps
from graphstep_recorder.mindspore.cells import Cells
from graphstep_recorder.mindspore.eager_calls import call_patches
from graphstep_recorder.mindspore.eager_mode import make_eager
from graphstep_recorder.mindspore.model_loop import follow_model
from graphstep_recorder.mindspore.operators import Operators
from graphstep_recorder.mindspore.tensors import Tensors


def watch_jit(api: Any, calls: Calls) -> None:
    """A function that would be compiled is a call, so that the steps are those of a compiled run."""
    make_decorator = api._jit_ast

    def jit(*settings: Any) -> Callable[[Any], Any]:
        def decorate(function: Any) -> Any:
            inner = make_decorator(*settings)(function)
            if not inspect.isfunction(function) or function.__name__ == "construct":
                return inner

            @functools.wraps(inner)
            def call(*args: Any, **kwargs: Any) -> Any:
                return run_call(calls, function.__code__, (args, kwargs), lambda given: function(*given[0], **given[1]))

            return call

        return decorate

    api._jit_ast = jit


def record_eagerly(mindspore: Any, channel: Channel, claim: Claim, settings: dict[str, Any], rank: Callable[[], int]) -> None:
    api = sys.modules[mindspore.jit.__module__]
    if not hasattr(api, "_jit_ast"):
        return channel.warn("noEager", mindspore.__version__)
    make_eager(mindspore)
    tensors = Tensors(mindspore, Cells(mindspore))
    steps = EagerSteps(mindspore, tensors, channel, claim, settings)
    steps.feed = Feed(settings["feed"], tensors, channel) if "feed" in settings else None
    steps.rank = rank
    steps.is_unfinished = tensors.is_differentiating
    steps.platform = lambda: {"name": "MindSpore", "version": mindspore.__version__, "device": mindspore.get_context("device_target"), "mode": "eager"}
    for owner, name, replacement in [*Operators(mindspore, steps.recorder, steps.feed).patches(), *call_patches(mindspore, steps)]:
        setattr(owner, name, replacement)
    watch_jit(api, steps)
    follow_model(channel.batches)

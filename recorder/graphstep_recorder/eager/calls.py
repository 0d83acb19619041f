"""Tells the recorder, the steps and the feed of each call of a layer, or of a function that stands for a step."""
import functools
from typing import Any, Callable, ContextManager, Hashable, Optional, Protocol

from graphstep_recorder.eager.feed import Feed
from graphstep_recorder.eager.recorder import EagerRecorder
from graphstep_recorder.eager.tensors import leaves


class Calls(Protocol):
    recorder: EagerRecorder
    feed: Optional[Feed]

    @property
    def number(self) -> int: ...

    def call(self, callee: Hashable, is_derived: bool) -> ContextManager[bool]: ...


def run_call(calls: Calls, callee: Hashable, arguments: Any, run: Callable[[Any], Any], is_derived: bool = False) -> Any:
    """`run` is given the arguments, or those that a reference has in their place."""
    recorder = calls.recorder
    if not recorder.is_listening():
        return run(arguments)
    with calls.call(callee, is_derived) as is_outermost:
        if is_outermost and calls.feed:
            with recorder.guard:
                arguments = calls.feed.begin(calls.number, arguments, recorder.is_derived)
        if is_outermost:
            recorder.take_arguments(arguments)
        recorder.calls += 1
        try:
            return run(arguments)
        finally:
            recorder.calls -= 1


def layer_call(original: Any, calls: Calls, on_outermost: Callable[[Any], None], is_optimizer: Callable[[Any], bool]) -> Any:
    recorder = calls.recorder

    @functools.wraps(original)
    def call(layer: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not recorder.is_listening() or (recorder.layers and recorder.layers[-1][0] is layer):
            return original(layer, *args, **kwargs)
        if not recorder.layers:
            with recorder.guard:
                on_outermost(layer)

        def run(arguments: Any) -> Any:
            with recorder.layer(layer, arguments, is_optimizer(layer)) as entry:
                isolation = calls.feed and calls.feed.isolation(recorder, layer, entry)
                if isolation:
                    arguments = isolation.inputs(arguments)
                result = original(layer, *arguments[0], **arguments[1])
                recorder.returned(entry, result)
                return isolation.outputs(result) if isolation else result

        given = filter(recorder.tensors.is_tensor, leaves([args, kwargs]))
        return run_call(calls, id(layer), (args, kwargs), run, is_optimizer(layer) or any(map(recorder.is_derived, given)))

    return call


def watch_layers(owner: type, name: str, calls: Calls, on_outermost: Callable[[Any], None], is_optimizer: Callable[[Any], bool]) -> None:
    setattr(owner, name, layer_call(getattr(owner, name), calls, on_outermost, is_optimizer))

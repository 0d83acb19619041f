"""Lets the recorder hear of what a framework does, without the framework or the script noticing."""
import contextlib
import functools
import inspect
import sys
from typing import Any, Callable


def after(owner: Any, name: str, action: Callable[[Any], None]) -> None:
    """Calls `action` with the object whenever that method has returned. Its failure costs the trace, never the training."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def method(instance: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = original(instance, *args, **kwargs)
        with contextlib.suppress(Exception):
            action(instance)
        return result

    # Keras reads a constructor's parameters without looking through wrappers.
    setattr(method, "__signature__", inspect.signature(original))
    setattr(owner, name, method)


def before(owner: Any, name: str, action: Callable[..., None]) -> None:
    """Calls `action` with the positional arguments of each call of that method. Its failure never costs the training."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def method(instance: Any, /, *args: Any, **kwargs: Any) -> Any:
        with contextlib.suppress(Exception):
            action(*args)
        return original(instance, *args, **kwargs)

    setattr(owner, name, method)


def untraced(function: Callable[..., Any]) -> Callable[..., Any]:
    """For long work that runs none of the user's code. Python is two to three times slower while a trace function is set."""

    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            return function(*args, **kwargs)
        finally:
            sys.settrace(tracer)

    return wrapper

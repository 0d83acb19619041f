"""Keeps MindSpore from compiling, whatever the script asks for."""
import functools
import os
from typing import Any


def make_eager(mindspore: Any, is_synchronous: bool = False) -> None:
    original = mindspore.set_context

    @functools.wraps(original)
    def set_context(**settings: Any) -> None:
        settings.pop("mode", None)
        settings.pop("pynative_synchronize", None)
        original(**settings)

    # This turns `@jit` off.
    os.environ["MS_JIT"] = "0"
    original(mode=mindspore.PYNATIVE_MODE)
    # Versions that have the function warn of the setting.
    if is_synchronous and hasattr(mindspore, "runtime"):
        mindspore.runtime.launch_blocking()
    elif is_synchronous:
        original(pynative_synchronize=True)
    mindspore.set_context = mindspore.context.set_context = set_context

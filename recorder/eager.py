"""Runs a script unchanged but with nothing compiled, each operator finishing before the next line starts.

    python eager.py SCRIPT [ARGUMENT ...]
"""
import functools
import os
import sys
from typing import Any

from graphstep_recorder.launch import run_script


def make_eager(mindspore: Any) -> None:
    original = mindspore.set_context

    @functools.wraps(original)
    def set_context(**settings: Any) -> None:
        settings.pop("mode", None)
        settings.pop("pynative_synchronize", None)
        original(**settings)

    original(mode=mindspore.PYNATIVE_MODE, pynative_synchronize=True)
    mindspore.set_context = mindspore.context.set_context = set_context


if __name__ == "__main__":
    # This turns `@jit` off.
    os.environ["MS_JIT"] = "0"
    run_script(sys.argv[1:], {"mindspore": make_eager})

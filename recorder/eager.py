"""Runs a script unchanged but with nothing compiled, each operator finishing before the next line starts.

    python eager.py SCRIPT [ARGUMENT ...]
    python eager.py -m MODULE [ARGUMENT ...]
"""
import builtins
import functools
import os
import runpy
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from graphstep_recorder.imports import AfterImport

# These globals must outlive their place in `sys.modules`, which the script takes.
launcher = sys.modules["__main__"]


def make_eager(mindspore: Any) -> None:
    original = mindspore.set_context

    @functools.wraps(original)
    def set_context(**settings: Any) -> None:
        settings.pop("mode", None)
        settings.pop("pynative_synchronize", None)
        original(**settings)

    original(mode=mindspore.PYNATIVE_MODE, pynative_synchronize=True)
    mindspore.set_context = mindspore.context.set_context = set_context


def run_script(argv: list[str]) -> None:
    """As `python script.py` would."""
    script = os.path.abspath(argv[0])
    sys.argv = argv
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    loader = SourceFileLoader("__main__", script)
    main = ModuleType("__main__")
    vars(main).update(__file__=script, __loader__=loader, __builtins__=builtins, __cached__=None)
    sys.modules["__main__"] = main
    exec(loader.source_to_code(loader.get_data(script), script), vars(main))


def run_module(argv: list[str]) -> None:
    sys.argv = argv
    sys.path[0] = os.getcwd()
    runpy.run_module(argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    # This turns `@jit` off.
    os.environ["MS_JIT"] = "0"
    sys.meta_path.insert(0, AfterImport({"mindspore": make_eager}))
    if sys.argv[1] == "-m":
        run_module(sys.argv[2:])
    else:
        run_script(sys.argv[1:])

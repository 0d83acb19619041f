"""Runs a script unchanged but with nothing compiled, each operator finishing before the next line starts.

    python eager.py SCRIPT [ARGUMENT ...]
    python eager.py -m MODULE [ARGUMENT ...]
"""
import builtins
import os
import runpy
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType

from graphstep_recorder.imports import AfterImport
from graphstep_recorder.mindspore.eager_mode import make_eager

# These globals must outlive their place in `sys.modules`, which the script takes.
launcher = sys.modules["__main__"]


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
    sys.meta_path.insert(0, AfterImport({"mindspore": lambda mindspore: make_eager(mindspore, is_synchronous=True)}))
    if sys.argv[1] == "-m":
        run_module(sys.argv[2:])
    else:
        run_script(sys.argv[1:])

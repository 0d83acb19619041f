"""Runs a script as `python script.py` would, with a say in what happens once it has imported its framework."""
import builtins
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Callable, Mapping, Optional

# By the name of a module.
Callbacks = Mapping[str, Callable[[ModuleType], None]]

# The launcher's globals must outlive its place in `sys.modules`, which the script takes.
_launcher = sys.modules["__main__"]

# The modules that `when_imported` can wait for.
WATCHED = {"keras"}
_later: dict[str, Callable[[ModuleType], None]] = {}


class AfterImport:
    """An import hook. Importing the framework ahead of the script would miss the variables that the script sets first."""

    def __init__(self, callbacks: Callbacks) -> None:
        self.callbacks = callbacks
        self.searching = False

    def find_spec(self, name: str, *_: object) -> Optional[ModuleSpec]:
        if (name not in self.callbacks and name not in WATCHED) or self.searching:
            return None
        self.searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.searching = False
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_call_back(module: ModuleType) -> None:
            execute(module)
            for callback in filter(None, [self.callbacks.get(name), _later.pop(name, None)]):
                callback(module)

        setattr(spec.loader, "exec_module", execute_and_call_back)
        return spec


def when_imported(name: str, callback: Callable[[ModuleType], None]) -> None:
    """Also for a module that is itself importing the one from whose callback this is called."""
    module = sys.modules.get(name)
    if module and not getattr(module.__spec__, "_initializing", False):
        callback(module)
    else:
        _later[name] = callback


def run_script(argv: list[str], after_import: Callbacks) -> None:
    script = os.path.abspath(argv[0])
    sys.argv = argv
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    sys.meta_path.insert(0, AfterImport(after_import))
    loader = SourceFileLoader("__main__", script)
    main = ModuleType("__main__")
    vars(main).update(__file__=script, __loader__=loader, __builtins__=builtins, __cached__=None)
    sys.modules["__main__"] = main
    exec(loader.source_to_code(loader.get_data(script), script), vars(main))

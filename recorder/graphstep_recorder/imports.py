"""Gives the recorder a say in what happens once the script has imported its framework."""
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Callable, Mapping, Optional

# By the name of a module.
Callbacks = Mapping[str, Callable[[ModuleType], None]]

# The modules that `when_imported` can wait for.
WATCHED = {"keras"}
_later: dict[str, list[Callable[[ModuleType], None]]] = {}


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
            for callback in filter(None, [self.callbacks.get(name), *_later.pop(name, [])]):
                callback(module)

        setattr(spec.loader, "exec_module", execute_and_call_back)
        return spec


def when_imported(name: str, callback: Callable[[ModuleType], None]) -> None:
    """Also for a module that is itself importing the one from whose callback this is called."""
    module = sys.modules.get(name)
    if module and not getattr(module.__spec__, "_initializing", False):
        callback(module)
    else:
        _later.setdefault(name, []).append(callback)

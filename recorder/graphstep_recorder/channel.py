"""The line to Graphstep: a Unix socket that takes one JSON report on each line, and sends a byte to end a hold."""
import json
import os
import socket
import sys
from types import ModuleType
from typing import Callable

from graphstep_recorder.files import is_installed, is_interpreters, is_ours


def user_files(framework: ModuleType) -> list[str]:
    """The Python files imported so far, but for the interpreter's, installed packages' and ours."""
    # Reading `__dict__` in this way does not wake a module that loads itself on first use.
    modules = [module for module in list(sys.modules.values()) if issubclass(type(module), ModuleType)]
    files = [object.__getattribute__(module, "__dict__").get("__file__") for module in modules]
    paths = [os.path.abspath(file) for file in files if isinstance(file, str) and file.endswith(".py")]
    frameworks = tuple(folder + os.sep for folder in framework.__path__)
    tests = (is_ours, is_interpreters, is_installed)
    return [path for path in paths if not path.startswith(frameworks) and not any(test(path) for test in tests)]


class Channel:
    def __init__(self, address: str) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(address)
        self.modules_seen = 0

    def report(self, event: str, **details: object) -> None:
        self.socket.sendall(json.dumps({"event": event, **details}).encode() + b"\n")

    def compiling(self, framework: ModuleType, platform: Callable[[], dict[str, str]]) -> None:
        """Call this before each compiled call. `platform` gives the framework's name, version, device and mode."""
        if len(sys.modules) != self.modules_seen:
            self.modules_seen = len(sys.modules)
            self.report("compiling", **platform(), sources=user_files(framework))

    def hold(self, step: int) -> None:
        """Call this once all of a step is on disk. It returns when the next step may run."""
        self.report("step", step=step)
        if not self.socket.recv(1):
            # Graphstep has gone. No handler of the script may catch this and train on.
            os._exit(1)

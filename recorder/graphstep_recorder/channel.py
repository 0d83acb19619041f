"""The line to Graphstep: a Unix socket that takes one JSON report on each line, and sends a byte to end a hold."""
import atexit
import contextlib
import json
import linecache
import os
import socket
import sys
import tokenize
from types import ModuleType
from typing import Callable, Optional

from graphstep_recorder.batches import Batches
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
        self.address = address
        self.socket: Optional[socket.socket] = None
        # Set for a process that is not the recorded one.
        self.is_silent = False
        self.has_joined = False
        self.exit_handlers: list[Callable[[], None]] = []
        self.process = os.getpid()
        self.modules_seen = 0
        self.sources: set[str] = set()
        self.batches = Batches()
        self.last_batch = -1
        os.register_at_fork(after_in_child=self.disconnect)

    def connection(self) -> socket.socket:
        if self.socket is None:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.connect(self.address)
        return self.socket

    def disconnect(self) -> None:
        """Graphstep tells processes apart by their connections, and sees by one that closes that its process has ended."""
        if self.socket:
            self.socket.close()
        self.socket = None

    def report(self, event: str, **details: object) -> None:
        try:
            if not self.is_silent:
                self.connection().sendall(json.dumps({"event": event, **details}).encode() + b"\n")
        except OSError:
            if self.has_joined:
                os._exit(1)
            # A helper that has outlived the recording runs as it would without it.
            self.is_silent = True

    def join(self, **details: object) -> None:
        """Says that this process is recorded."""
        self.process, self.has_joined = os.getpid(), True
        self.report("joined", **details)
        # A child of `multiprocessing` catches its own exception, and may run none of the handlers of `atexit`.
        if "multiprocessing.util" in sys.modules and sys.modules["multiprocessing"].parent_process():
            sys.modules["multiprocessing.util"].Finalize(None, self.exit, exitpriority=0)

    def at_exit(self, handler: Callable[[], None]) -> None:
        """The latest handler runs first, and all run before those that the framework has registered so far."""
        self.exit_handlers.append(handler)
        atexit.register(self.exit)

    def exit(self) -> None:
        while self.exit_handlers and self.process == os.getpid():
            self.exit_handlers.pop()()

    def warn(self, kind: str, subject: str = "") -> None:
        """Graphstep has the words for each kind."""
        self.report("warning", kind=kind, subject=subject)

    def compiling(self, framework: ModuleType, platform: Callable[[], dict[str, str]]) -> None:
        """Call this before each compiled call. `platform` gives the framework's name, version, device and mode."""
        if len(sys.modules) != self.modules_seen:
            self.modules_seen = len(sys.modules)
            self.report("compiling", **platform())
            for file in user_files(framework):
                self.keep_source(file)

    def calling(self, step: int, batch: dict[str, object]) -> None:
        """Call this before each compiled call that is dumped. A step's calls pair with these reports in order."""
        if batch or self.last_batch == step:
            self.last_batch = step
            self.report("batch", step=step, **batch)

    def keep_source(self, file: str) -> None:
        """Sends a file's text as Python decodes it. The compiler then reads that text, whatever happens to the file."""
        if file in self.sources:
            return
        self.sources.add(file)
        # A module from an archive has a path and no file.
        with contextlib.suppress(OSError, SyntaxError, UnicodeError), tokenize.open(file) as source:
            text = "".join(linecache.getlines(file))
            linecache.cache[file] = (len(text), None, linecache.getlines(file), file)
            self.report("source", file=file, text=text, isUtf8=source.encoding.startswith("utf-8"))

    def hold(self, step: int) -> None:
        """Call this once all of a step is on disk. It returns when the next step may run."""
        self.report("step", step=step)
        if not self.is_silent and not self.connection().recv(1):
            # Graphstep has gone. No handler of the script may catch this and train on.
            os._exit(1)

"""The line to Graphstep: a Unix socket that takes reports and sends orders, each as a line of JSON."""
import atexit
import contextlib
import json
import linecache
import os
import socket
import sys
import threading
import tokenize
from types import ModuleType
from typing import Callable, Optional, Sequence

from graphstep_recorder.batches import Batches
from graphstep_recorder.files import is_installed, is_interpreters, is_ours
from graphstep_recorder.orders import Orders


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
        self.orders = Orders()
        self.unread = b""
        # No other thread may take the orders that end a hold.
        self.listening = threading.RLock()
        os.register_at_fork(after_in_child=self.disconnect)

    def places(self) -> tuple[str, str]:
        """A folder whose path is short and plain, and one that all processes of the job can reach."""
        return os.path.dirname(self.address), os.path.dirname(self.address)

    def connection(self) -> socket.socket:
        if self.socket is None:
            self.socket = socket.socket(socket.AF_UNIX)
            # The script may have set a default timeout.
            self.socket.setblocking(True)
            self.socket.connect(self.address)
        return self.socket

    def disconnect(self) -> None:
        """Graphstep tells processes apart by their connections, and sees by one that closes that its process has ended."""
        if self.socket:
            self.socket.close()
        self.socket, self.unread, self.listening = None, b"", threading.RLock()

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

    def contest(self, **details: object) -> bool:
        """Asks whether this process may take the recording over from the one that has it."""
        self.report("contesting", **details)
        return not self.is_silent and self.receive(may_block=True) and not self.orders.dismissed

    def is_dismissed(self) -> bool:
        """Whether another process has taken the recording over."""
        if self.listening.acquire(blocking=False):
            try:
                while not self.is_silent and self.receive(may_block=False):
                    pass
            finally:
                self.listening.release()
        return self.orders.dismissed

    def receive(self, may_block: bool) -> bool:
        """Takes in the next orders, and says whether there were any."""
        while b"\n" not in self.unread:
            try:
                data = self.connection().recv(1 << 16, 0 if may_block else socket.MSG_DONTWAIT)
            except BlockingIOError:
                return False
            except OSError:
                data = b""
            if not data and not self.has_joined:
                self.is_silent = True
                return False
            if not data:
                # Graphstep has gone. No handler of the script may catch this and train on.
                os._exit(1)
            self.unread += data
        line, self.unread = self.unread.split(b"\n", 1)
        self.orders = Orders(**json.loads(line))
        if self.orders.dismissed and self.has_joined:
            self.is_silent, self.has_joined = True, False
        return True

    def orders_for(self, step: int) -> Orders:
        while not (self.is_dismissed() or self.is_silent or self.orders.cover(step)):
            self.report("asking", step=step)
            self.receive(may_block=True)
        return self.orders

    def wants(self, step: int) -> bool:
        """Whether something can stop in the step that only its dump would show."""
        orders = self.orders_for(step)
        return orders.steps == "all" or step in orders.chosen

    def hold(self, step: int, kept: Sequence[int] = ()) -> None:
        """Call this once all of a step is on disk. It returns when the next step may run. `kept` can be recorded on demand."""
        with self.listening:
            self.report("step", step=step, kept=kept)
            while not self.is_silent and self.receive(may_block=True) and not self.orders.go:
                pass

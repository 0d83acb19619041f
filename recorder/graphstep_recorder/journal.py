"""Takes Graphstep's place on a host that has only Python. What would be reported goes into the recording, for its readers."""
import atexit
import contextlib
import datetime
import json
import os
import re
import shutil
import sys
import tempfile
from typing import Any, Optional, Sequence

from graphstep_recorder.channel import Channel
from graphstep_recorder.claim import PENDING
from graphstep_recorder.orders import Orders

MANIFEST = "graphstep-recording.json"
SHARED = ".job"
PLAIN_PATH = re.compile(r"[\w/-]+", re.ASCII)
# Only Graphstep has a use for these.
PASSING = ("started", "imported", "asking", "contesting")


def say(text: str) -> None:
    print(f"graphstep: {text}", file=sys.stderr, flush=True)


def write_once(file: str, text: str) -> None:
    """Several ranks may try at once."""
    if not os.path.exists(file):
        os.makedirs(os.path.dirname(file), exist_ok=True)
        draft = f"{file}.{os.urandom(8).hex()}"
        with open(draft, "w", encoding="utf-8", newline="") as stream:
            stream.write(text)
        os.replace(draft, file)


class Journal(Channel):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__("")
        self.settings = settings
        self.folder: str = settings["folder"]
        self.orders = Orders(steps="none")
        self.scratch: Optional[str] = None
        # What came before it was known that this process is recorded.
        self.early: list[dict[str, Any]] = []
        self.file: Optional[int] = None
        self.told: set[str] = set()
        self.keeps_batches = False
        self.is_broken = False

    def places(self) -> tuple[str, str]:
        if self.scratch is None:
            self.scratch = tempfile.mkdtemp(prefix="graphstep-", dir=None if PLAIN_PATH.fullmatch(tempfile.gettempdir()) else "/tmp")
            atexit.register(self.tidy, os.getpid())
        return self.scratch, os.path.join(self.folder, SHARED)

    def tidy(self, process: int) -> None:
        if self.scratch and process == os.getpid():
            self.exit()
            for name in os.listdir(self.scratch):
                shutil.rmtree(os.path.join(self.folder, PENDING, name), ignore_errors=True)
            shutil.rmtree(self.scratch, ignore_errors=True)

    def open_folder(self) -> None:
        try:
            os.makedirs(self.folder, exist_ok=True)
            names = os.listdir(self.folder)
            if names and SHARED not in names:
                raise OSError("it is not empty")
            os.makedirs(os.path.join(self.folder, SHARED), exist_ok=True)
        except OSError as error:
            say(f"Cannot record into {self.folder}: {error.strerror or error}. Set GRAPHSTEP_OUT to a new folder. The job runs unrecorded.")
            self.is_silent = True

    def report(self, event: str, **details: Any) -> None:
        if self.is_silent:
            return
        if event == "imported":
            self.open_folder()
        self.tell(event, details)
        if event == "joined":
            self.begin(details["program"])
        if event in PASSING:
            return
        self.early.append({"event": event, **details})
        if event == "unrecorded":
            self.early = self.early[-1:]
        if (self.has_joined and self.process == os.getpid()) or event == "unrecorded":
            # A full disk must not raise an error in the script's own code.
            with contextlib.suppress(OSError):
                while self.early:
                    self.write(self.early.pop(0))

    def tell(self, event: str, details: dict[str, Any]) -> None:
        words = self.settings["words"]
        texts = []
        if event in ("warning", "obstacle"):
            kind, subject = (details["kind"], details["subject"]) if event == "warning" else ("notWaiting", details["reason"])
            texts = [words[kind].replace("%s", subject)] if kind in words else []
        elif event == "unrecorded":
            texts = [f"{details['program']} is not recorded: {self.folder} has this rank already. Set GRAPHSTEP_OUT to a new folder."]
        elif event == "broken":
            self.is_broken = True
        for text in set(texts) - self.told:
            self.told.add(text)
            say(text)

    def begin(self, program: str) -> None:
        system = os.uname()
        started = datetime.datetime.now(datetime.timezone.utc).isoformat()
        facts = {"program": program, "args": sys.argv[1:], "cwd": os.getcwd(), "startedAt": started, "os": f"{system.sysname} {system.machine}"}
        manifest = {"formatVersion": self.settings["formatVersion"], **facts, "sources": {}, "hasJournals": True}
        write_once(os.path.join(self.folder, MANIFEST), json.dumps(manifest, indent=2))
        # The reports of several ranks would not pair with one rank's calls.
        with contextlib.suppress(FileExistsError):
            os.mkdir(os.path.join(self.folder, SHARED, "batches"))
            self.keeps_batches = True

    def write(self, report: dict[str, Any]) -> None:
        if report["event"] == "batch":
            if self.keeps_batches:
                with open(os.path.join(self.folder, "batches.jsonl"), "a", encoding="utf-8") as file:
                    print(json.dumps({key: value for key, value in report.items() if key != "event"}), file=file)
            return
        if report["event"] == "source":
            copy = os.path.join(self.folder, "sources", report["file"].lstrip(os.sep))
            write_once(copy, ("" if report.pop("isUtf8") else "\ufeff") + report.pop("text"))
        report.pop("links", None)
        if self.file is None:
            os.makedirs(os.path.join(self.folder, "journals"), exist_ok=True)
            name = os.path.join(self.folder, "journals", f"{os.urandom(8).hex()}.jsonl")
            self.file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
        os.write(self.file, json.dumps(report).encode() + b"\n")

    def receive(self, may_block: bool) -> bool:
        return False

    def hold(self, step: int, kept: Sequence[int] = ()) -> None:
        self.report("step", step=step)
        if self.is_silent:
            return
        if self.is_broken:
            self.stop(step, 1, f"Stopped after step {step}, since a weight holds NaN or Inf. Run: graphstep trace {self.folder}")
        if shutil.disk_usage(self.folder).free < self.settings["minFreeMb"] * 1e6:
            self.stop(step, 2, f"Stopped after step {step}, since the disk is low at {self.folder}.")

    def stop(self, step: int, code: int, why: str) -> None:
        """No handler of the script may catch this and train on."""
        self.report("stopped", step=step, exitCode=code)
        sys.stdout.flush()
        say(why)
        self.exit_handlers.clear()
        self.tidy(os.getpid())
        os._exit(code)

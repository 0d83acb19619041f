"""Decides which process of a job is recorded: for each rank, the first that calls compiled code.

A launcher may call some too. Unless that has trained, Graphstep lets a process that it has started take over.
"""
import os
import sys
from typing import Optional

from graphstep_recorder.channel import Channel

PENDING = ".pending"
ANCESTORS = "GRAPHSTEP_ANCESTORS"


def pass_on_ancestry() -> None:
    """Call this as a process starts, before it can copy its variables for a child."""
    os.environ[ANCESTORS] = f"{os.environ.get(ANCESTORS, '')} {os.getpid()}".strip()


def is_worker() -> bool:
    """Pools and input pipelines make their processes daemons."""
    multiprocessing = sys.modules.get("multiprocessing")
    return bool(multiprocessing and multiprocessing.current_process().daemon)


def move_files(source: str, target: str) -> None:
    for folder, _, names in os.walk(source):
        destination = os.path.join(target, os.path.relpath(folder, source))
        for name in names:
            os.makedirs(destination, exist_ok=True)
            os.replace(os.path.join(folder, name), os.path.join(destination, name))


class Claim:
    """A framework begins to write before its first compiled call. So it is given `folder`, a link that leads to a folder
    of this process's own, and to the recording once the claim is won. The link's path is plain enough for any framework.
    """

    def __init__(self, channel: Channel, recording: str, is_script: bool) -> None:
        self.channel = channel
        self.recording = recording
        self.scratch, self.shared = channel.places()
        self.is_script = is_script
        self.is_won: Optional[bool] = None
        self.links: dict[str, str] = {}
        self.open()

    def open(self) -> None:
        """A forked process may call this again, to try for itself. Its framework may still use the parent's link."""
        name = os.urandom(8).hex()
        self.process = os.getpid()
        self.folder = os.path.join(self.scratch, name)
        self.pending = self.links[self.folder] = os.path.join(self.recording, PENDING, name)
        os.makedirs(self.pending)
        os.symlink(self.pending, self.folder)

    def take(self, rank: int, is_needed: bool = True) -> bool:
        """Whether this process is recorded. Unless `is_needed` is false, Graphstep is told when it is not."""
        if self.is_won is None:
            self.is_won = not is_worker() and (self.is_first(rank) or self.takes_over(is_needed))
            for link, pending in self.links.items():
                if self.is_won:
                    move_files(pending, self.recording)
                os.symlink(self.recording if self.is_won else self.pending, f"{self.folder}.new")
                os.replace(f"{self.folder}.new", link)
            self.tell(is_needed)
        elif self.is_won and self.channel.is_dismissed():
            self.is_won = False
        return self.is_won

    def is_first(self, rank: int) -> bool:
        try:
            os.mkdir(os.path.join(self.shared, f"rank-{rank}"))
        except FileExistsError:
            return False
        return True

    def takes_over(self, is_needed: bool) -> bool:
        return is_needed and self.channel.contest(ancestors=[os.getppid(), *map(int, os.environ.get(ANCESTORS, "").split())])

    def tell(self, is_needed: bool) -> None:
        program = os.path.abspath(getattr(sys.modules["__main__"], "__file__", sys.executable))
        if self.is_won:
            self.channel.join(process=os.getpid(), group=os.getpgrp(), python=sys.executable, program=program, links=self.links)
            return
        if is_worker():
            self.channel.warn("worker")
        elif is_needed:
            self.channel.report("unrecorded", program=program)
        self.channel.is_silent = True

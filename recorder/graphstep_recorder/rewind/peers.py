"""Lets the ranks of a job agree on what to run again. A second run has the collective operators of the first.

They meet in a folder, and only when one of them wishes to. The job's own collectives would not do: a rank that
evaluates alone would pair them wrongly. A rank may be unable to come, since it waits in the next step for those that
have stopped. So every meeting has a deadline, and one verdict, which is a link that only the first rank can make.
"""
import contextlib
import json
import os
import shutil
import time
from typing import Any, Optional

PATIENCE_SECONDS = 5
# For ranks that are on their way: one may still save a checkpoint, or compile.
LONG_PATIENCE_SECONDS = 120
POLL_SECONDS = 0.005
ON, OFF = "on", "off"


class Alone:
    rank = 0
    count = 1

    def are_in_reach(self) -> bool:
        """Whether all ranks have come to the same folder so far."""
        return True

    def is_called(self) -> bool:
        """Whether another rank wishes to meet."""
        return False

    def wish(self, is_wished: bool) -> None:
        """Calls the others to the end of each step, until they have met."""

    def meet(self, place: Optional[tuple[int, int]], vote: Any, is_patient: bool = False) -> Optional[list[Any]]:
        """The votes of all ranks, or None if they have not all come. Without `place`, it is the end of the script."""
        return [vote]

    def anyone(self, says: bool) -> bool:
        """For ranks that have met, and are running the same steps again."""
        return says

    def leave(self) -> None:
        """Nobody is to wait for this rank any more."""


class Peers(Alone):
    def __init__(self, folder: str, rank: int, count: int) -> None:
        self.folder = folder
        self.rank = rank
        self.count = count
        # How many meetings all have come to.
        self.round = 0
        os.makedirs(os.path.join(folder, "ranks", str(rank)), exist_ok=True)

    def are_in_reach(self) -> bool:
        return len(os.listdir(os.path.join(self.folder, "ranks"))) == self.count

    def names(self, prefix: str) -> list[str]:
        """Unlike a test for one name, a listing is not answered from the cache of a network file system."""
        return [name.removeprefix(prefix) for name in os.listdir(self.folder) if name.startswith(prefix)]

    def is_called(self) -> bool:
        return bool(self.names(f"wish_{self.round}_"))

    def wish(self, is_wished: bool) -> None:
        path = os.path.join(self.folder, f"wish_{self.round}_{self.rank}")
        with contextlib.suppress(FileExistsError, FileNotFoundError):
            (os.mkdir if is_wished else os.rmdir)(path)

    def meet(self, place: Optional[tuple[int, int]], vote: Any, is_patient: bool = False) -> Optional[list[Any]]:
        prefix = f"meeting_{self.round}_"
        room = os.path.join(self.folder, prefix + ("_".join(map(str, place)) if place else "end"))
        os.makedirs(room, exist_ok=True)
        with open(os.path.join(room, f"{self.rank}.new"), "w", encoding="utf-8") as file:
            json.dump(vote, file)
        os.replace(file.name, os.path.join(room, f"{self.rank}.vote"))
        deadline = time.monotonic() + (LONG_PATIENCE_SECONDS if is_patient else PATIENCE_SECONDS)
        while "verdict" not in (names := os.listdir(room)):
            are_all_here = sum(name.endswith(".vote") for name in names) == self.count
            if are_all_here or time.monotonic() > deadline or self.names("left_") or (place and self.is_behind(prefix, place)):
                with contextlib.suppress(FileExistsError):
                    os.symlink(ON if are_all_here else OFF, os.path.join(room, "verdict"))
            else:
                time.sleep(POLL_SECONDS)
        if os.readlink(os.path.join(room, "verdict")) == OFF:
            return None
        self.wish(False)
        self.tidy()
        self.round += 1
        return [self.vote_in(room, rank) for rank in range(self.count)]

    def is_behind(self, prefix: str, place: tuple[int, int]) -> bool:
        return any(name == "end" or tuple(map(int, name.split("_"))) > place for name in self.names(prefix))

    def vote_in(self, room: str, rank: int) -> Any:
        with open(os.path.join(room, f"{rank}.vote"), encoding="utf-8") as file:
            return json.load(file)

    def tidy(self) -> None:
        """All have read the votes of the meetings before this one."""
        prefix = f"meeting_{self.round - 1}_"
        for name in self.names(prefix) if self.rank == 0 else []:
            shutil.rmtree(os.path.join(self.folder, prefix + name), ignore_errors=True)

    def anyone(self, says: bool) -> bool:
        votes = self.meet(None, says, is_patient=True)
        if votes is None:
            raise TimeoutError("another rank has dropped out of it")
        return any(votes)

    def leave(self) -> None:
        os.makedirs(os.path.join(self.folder, f"left_{self.rank}"), exist_ok=True)

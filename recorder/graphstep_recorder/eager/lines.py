"""Follows the user's lines for as long as they run operators. Other Python runs at its own speed."""
import functools
import os
import re
import sys
from types import FrameType
from typing import Any, Callable, Optional

from graphstep_recorder.eager.guard import Guard
from graphstep_recorder.files import is_installed, is_interpreters, is_ours
from graphstep_recorder.trace.line_watcher import LineWatcher, WatchedFrame

MOST_IDLE_LINES = 300
SET_UP = {"__init__", "__setattr__", "__getattr__", "__getattribute__", "build", "get_config", "compute_output_shape"}
NEVER_A_MODEL = re.compile(r"/(site|dist)-packages/(numpy|scipy|pandas|PIL|tqdm|sympy|_pytest|pluggy|typing_extensions)\b")


class Lines:
    def __init__(self, watcher: LineWatcher, owns: Callable[[str], bool], is_in_layer: Callable[[], bool], guard: Guard) -> None:
        self.watcher = watcher
        self.is_in_layer = is_in_layer
        self.guard = guard
        self.frames: dict[FrameType, WatchedFrame] = {}
        self.earlier: Optional[tuple[Any]] = None
        self.idle = 0
        # The frames whose present line has run an operator.
        self.working: set[FrameType] = set()

        @functools.cache
        def is_users(file: str) -> bool:
            return not (file.startswith("<") or owns(file) or is_ours(file) or is_interpreters(file) or NEVER_A_MODEL.search(file))

        self.is_users = is_users
        os.register_at_fork(after_in_child=self.abandon)

    def stack(self) -> list[FrameType]:
        """The user's frames, innermost first. An installed package that only calls the script is left out."""
        frames: list[FrameType] = []
        frame: Optional[FrameType] = sys._getframe()
        while frame:
            if self.is_users(frame.f_code.co_filename):
                frames.append(frame)
            frame = frame.f_back
        while len(frames) > 1 and is_installed(frames[-1].f_code.co_filename):
            frames.pop()
        return frames

    def follow(self, stack: list[FrameType]) -> None:
        """Call this before each operator."""
        self.idle = 0
        self.working.update(stack)
        for frame in reversed(stack):
            if frame not in self.frames and self.enter(frame):
                self.frames[frame].join(frame)
                frame.f_trace = self.on_event
        if self.earlier is None:
            self.earlier = (sys.gettrace(),)
            sys.settrace(self.on_call)

    def enter(self, frame: FrameType) -> bool:
        watched = self.watcher.frame(frame)
        if watched:
            self.frames[frame] = watched
        return watched is not None

    def on_call(self, frame: FrameType, *_: object) -> Optional[Callable[..., Any]]:
        """This runs for every call that Python makes."""
        file = frame.f_code.co_filename
        if not self.is_users(file) or self.guard.is_inside or frame.f_code.co_name in (*SET_UP, "<module>"):
            return None
        with self.guard:
            if (self.is_in_layer() or not is_installed(file)) and self.enter(frame):
                return self.on_event
        return None

    def on_event(self, frame: FrameType, event: str, value: Any) -> Optional[Callable[..., Any]]:
        if frame not in self.frames:
            return None
        with self.guard:
            watched = self.frames[frame]
            running = watched.running
            watched.on_event(frame, event, value)
            if event == "return" or watched.running is not running:
                self.working.discard(frame)
            if event == "return":
                del self.frames[frame]
            self.idle += 1
            if self.idle > MOST_IDLE_LINES:
                self.stop()
        return self.on_event

    def abandon(self) -> None:
        """Stops without a further event."""
        self.frames.clear()
        self.stop()

    def stop(self) -> None:
        """A line that has run operators and has not ended keeps them."""
        for frame, watched in reversed(self.frames.items()):
            frame.f_trace = None
            watched.leave(frame, keeps_line=frame in self.working)
        self.frames, self.working = {}, set()
        if self.earlier:
            sys.settrace(self.earlier[0])
        self.earlier = None

"""Keeps the recorder's own work out of the recording, and its failures out of the training."""
from types import TracebackType
from typing import Callable, Optional


class Guard:
    def __init__(self, on_failure: Callable[[BaseException], None]) -> None:
        self.is_inside = 0
        self.on_failure = on_failure

    def __enter__(self) -> None:
        self.is_inside += 1

    def __exit__(self, _kind: object, error: Optional[BaseException], _trace: Optional[TracebackType]) -> bool:
        try:
            if isinstance(error, Exception):
                self.on_failure(error)
        finally:
            self.is_inside -= 1
        return isinstance(error, Exception)

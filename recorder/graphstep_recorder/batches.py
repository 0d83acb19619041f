"""Where a training loop stands, in the terms that it prints."""
from typing import Optional


class Batches:
    def __init__(self) -> None:
        self.is_training = False
        self.epoch: Optional[int] = None
        self.current: dict[str, object] = {}

    def set_training(self, is_training: bool) -> None:
        self.is_training = is_training
        self.epoch = None

    def begin(self, phase: str, batch: int) -> None:
        """Batches count from 1. An evaluation in the middle of training is a validation."""
        is_validation = phase == "evaluation" and self.is_training
        self.current = {"phase": "validation" if is_validation else phase, "batch": batch}
        if self.epoch is not None:
            self.current["epoch"] = self.epoch

    def end(self) -> None:
        self.current = {}

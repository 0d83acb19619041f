"""The two files of a step's eager code. docs/recording-format.md defines them."""
import hashlib
import json
import os
from typing import Any, Optional


class Store:
    """Equal tensors are written once, and have the same offset."""

    def __init__(self, folder: str, step: int) -> None:
        os.makedirs(folder, exist_ok=True)
        self.stem = os.path.join(folder, str(step))
        self.offsets: dict[bytes, int] = {}
        self.data = open(f"{self.stem}.bin", "ab", buffering=0)  # noqa: SIM115

    def put(self, array: Any) -> Optional[int]:
        if array is None or array.dtype.kind not in "biufc":
            return None
        import numpy as np

        content = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        digest = hashlib.sha1(content).digest()
        if digest not in self.offsets:
            self.data.write(bytes(-self.data.tell() % 16))
            self.offsets[digest] = self.data.tell()
            while content:
                content = content[self.data.write(content) :]
        return self.offsets[digest]

    def add(self, record: dict[str, Any]) -> None:
        with open(f"{self.stem}.jsonl", "a", encoding="ascii") as file:
            file.write(json.dumps(record, separators=(",", ":"), allow_nan=False) + "\n")

    def discard(self) -> None:
        self.data.close()
        os.remove(self.data.name)

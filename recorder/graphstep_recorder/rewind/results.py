"""Writes down the single numbers that each step returns, whether or not it is recorded."""
import json
import math
import os
from typing import Container, Hashable

from graphstep_recorder.rewind.calls import Step


class Results:
    def __init__(self, recording: str, rank: int) -> None:
        os.makedirs(os.path.join(recording, "results"), exist_ok=True)
        self.file = os.open(os.path.join(recording, "results", f"rank_{rank}.jsonl"), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
        self.graphs: dict[Hashable, int] = {}

    def add(self, step: Step, trainers: Container[Hashable]) -> None:
        calls = []
        for call in step.calls:
            graph = call.rerun and call.rerun.graph
            values = [value if math.isfinite(value) else json.dumps(value) for value in call.reading.scalars]
            calls.append({"graph": self.graphs.setdefault(graph, len(self.graphs)), "trains": graph in trainers, "values": values})
        os.write(self.file, json.dumps({"step": step.number, "calls": calls}, separators=(",", ":")).encode() + b"\n")

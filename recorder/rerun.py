"""Runs single operators of a framework for the debugger's what-if, until its input closes.

    python rerun.py FRAMEWORK FOLDER

Each line of the input is a request in JSON, and gets one line in reply: `{"result": ...}` or `{"error": TEXT}`.
The first line written answers no request, and gives the framework's version. Tensors travel as files in FOLDER, which
is removed at the end.
"""
from __future__ import annotations

import importlib
import json
import os
import shutil
import sys
from typing import Any, Callable, TextIO

Handler = Callable[..., Any]

# Each package offers `start`, which gives the version, `run_operator` and `pull_back`.
RUNNERS = {"mindspore": "graphstep_recorder.mindspore.rerun", "tensorflow": "graphstep_recorder.tensorflow.rerun"}


def start(framework: str) -> tuple[str, dict[str, Handler]]:
    """Imports the framework, which may be absent, and gives its version and the handler of each kind of request."""
    if framework.lower() not in RUNNERS:
        raise LookupError("Graphstep cannot run this framework's operators")
    runner = importlib.import_module(RUNNERS[framework.lower()])
    from graphstep_recorder.rerun.arrays import load_npy

    return runner.start(), {"run": runner.run_operator, "pullBack": runner.pull_back, "load": load_npy}


def cause_of(error: Exception) -> str:
    """The first line that says something: frameworks follow it with their C++ stack."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    lines = (line.strip() for line in str(error).splitlines())
    return next((line for line in lines if line.strip("-")), type(error).__name__)[:300].rstrip(".")


def non_finite(fields: dict[str, Any]) -> Any:
    return float(fields["$float"]) if "$float" in fields else fields


def serve(framework: str, replies: TextIO) -> None:
    def reply(**fields: Any) -> None:
        print(json.dumps(fields), file=replies, flush=True)

    try:
        version, handlers = start(framework)
    except Exception as error:
        return reply(error=cause_of(error))
    reply(result=version)
    for line in sys.stdin.buffer:
        try:
            request = json.loads(line, object_hook=non_finite)
            reply(result=handlers[request.pop("kind")](**request))
        except Exception as error:
            reply(error=cause_of(error))


def main() -> None:
    framework, folder = sys.argv[1:]
    # Frameworks print to the standard output, and write their error reports into the current folder.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.chdir(folder)
    try:
        serve(framework, replies)
    finally:
        os.chdir(os.pardir)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()

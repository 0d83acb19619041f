"""Starts the ranks of one machine with the interpreter's own `msrun`.

    python record_ranks.py COUNT LOG_FOLDER ARGUMENT_OF_PYTHON ...
"""
import importlib
import json
import os
import runpy
import shlex
import socket
import sys
from pathlib import Path

LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def put_interpreter_on_path(folder: Path) -> None:
    """`msrun` starts whichever `python` comes first on PATH. A link would lose the virtual environment."""
    shim = folder / "python"
    shim.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n', encoding="utf-8")
    shim.chmod(0o700)
    os.environ["PATH"] = os.pathsep.join([str(folder), os.environ.get("PATH", os.defpath)])


def leave_logs_to_graphstep() -> None:
    """`msrun` echoes the ranks' logs with `tail -f`, which lags and is killed before it has shown the last lines."""
    nodes = importlib.import_module("mindspore.parallel.cluster.process_entity._api")
    nodes._ComputeGraphNode.output_to_console = lambda _node: None


def main() -> None:
    count, logs, *command = sys.argv[1:]
    put_interpreter_on_path(Path(json.loads(os.environ["GRAPHSTEP_RECORDER"])["socket"]).parent)
    sys.argv = [
        "msrun",
        f"--worker_num={count}",
        f"--local_worker_num={count}",
        f"--master_addr={LOOPBACK}",
        f"--master_port={free_port()}",
        f"--log_dir={logs}",
        "--join=True",
        "python",
        *command,
    ]
    leave_logs_to_graphstep()
    runpy.run_module("mindspore.parallel.cluster.run", run_name="__main__")


if __name__ == "__main__":
    main()

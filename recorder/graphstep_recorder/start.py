"""Lets a process run unchanged while its framework dumps it, and holds it after each step until Graphstep lets it go on.

GRAPHSTEP_RECORDER holds the settings as JSON: the `socket` to report to, the recording's `folder`, and each framework's
own by its module's name. Those under `eager` are for every framework. GRAPHSTEP_SCRIPT is set for the script that the user named, and for none of its children.
"""
import importlib
import json
import os
import sys
import traceback
from types import ModuleType, TracebackType
from typing import Any, Optional

from graphstep_recorder.channel import Channel
from graphstep_recorder.claim import Claim, pass_on_ancestry
from graphstep_recorder.files import is_ours
from graphstep_recorder.imports import AfterImport

FRAMEWORKS = ("mindspore", "tensorflow", "torch")


def without_our_frames(trace: Optional[TracebackType]) -> Optional[TracebackType]:
    frames = []
    while trace:
        if not is_ours(trace.tb_frame.f_code.co_filename):
            frames.append(trace)
        trace = trace.tb_next
    for frame in reversed(frames):
        trace = TracebackType(trace, frame.tb_frame, frame.tb_lasti, frame.tb_lineno)
    return trace


def role() -> Optional[str]:
    """What a launcher started this process as. Its own children inherit the variables, and are neither."""
    is_worker = os.environ.get("MS_ROLE") == "MS_WORKER" or "OMPI_COMM_WORLD_RANK" in os.environ
    found = "scheduler" if os.environ.get("MS_ROLE") == "MS_SCHED" else "rank" if is_worker else None
    if found is None or "GRAPHSTEP_ROLE" in os.environ:
        return None
    os.environ["GRAPHSTEP_ROLE"] = found
    return found


def report_ending(channel: Channel) -> None:
    print_error = sys.excepthook

    def report_error(error: Optional[BaseException]) -> None:
        if isinstance(error, Exception):
            error.with_traceback(without_our_frames(error.__traceback__))
            channel.report("failed", text="".join(traceback.format_exception(type(error), error, error.__traceback__)))

    def on_error(kind: type[BaseException], error: BaseException, _trace: Optional[TracebackType]) -> None:
        report_error(error)
        print_error(kind, error, error.__traceback__)

    def on_exit() -> None:
        # The script may have a hook of its own. A child of `multiprocessing` ends while it handles its exception.
        report_error(getattr(sys, "last_value", sys.exc_info()[1]))
        channel.report("ended")

    sys.excepthook = on_error
    channel.at_exit(on_exit)


def connect(variable: str) -> tuple[dict[str, Any], Channel]:
    """Where no Graphstep runs, the variable names a file of settings."""
    if variable.startswith("{"):
        settings = json.loads(variable)
        return settings, Channel(settings["socket"])
    from graphstep_recorder.journal import Journal

    with open(variable, encoding="utf-8") as file:
        settings = json.load(file)
    settings["folder"] = os.path.abspath(os.environ.get("GRAPHSTEP_OUT") or settings["folder"])
    return settings, Journal(settings)


def start() -> None:
    # PYTHONPATH may name two recorders.
    if "GRAPHSTEP_RECORDER" not in os.environ or any(isinstance(finder, AfterImport) for finder in sys.meta_path):
        return
    settings, channel = connect(os.environ["GRAPHSTEP_RECORDER"])
    is_script = os.environ.pop("GRAPHSTEP_SCRIPT", None) is not None
    pass_on_ancestry()

    def start_recording(framework: ModuleType) -> None:
        name = framework.__name__
        channel.report("imported", module=name)
        if not channel.is_silent:
            claim = Claim(channel, settings["folder"], is_script)
            importlib.import_module(f"graphstep_recorder.{name}.record").record(framework, channel, claim, {**settings[name], **settings["eager"]})

    channel.report("started", process=os.getpid(), group=os.getpgrp(), python=sys.executable, role=role())
    report_ending(channel)
    sys.meta_path.insert(0, AfterImport(dict.fromkeys(FRAMEWORKS, start_recording)))

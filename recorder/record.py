"""Runs a script unchanged while its framework dumps it, and holds it after each step until Graphstep lets it go on.

    python record.py SCRIPT [ARGUMENT ...]

GRAPHSTEP_RECORDER holds the settings as JSON: the `socket` to report to, and each framework's own by its module's name.
"""
import json
import os
import sys
import traceback
from types import ModuleType, TracebackType
from typing import Optional

from graphstep_recorder.channel import Channel
from graphstep_recorder.files import is_ours
from graphstep_recorder.launch import run_script
from graphstep_recorder.mindspore.record import record_mindspore
from graphstep_recorder.tensorflow.record import record_tensorflow

RECORDERS = {"mindspore": record_mindspore, "tensorflow": record_tensorflow}


def without_our_frames(trace: Optional[TracebackType]) -> Optional[TracebackType]:
    frames = []
    while trace:
        if not is_ours(trace.tb_frame.f_code.co_filename):
            frames.append(trace)
        trace = trace.tb_next
    for frame in reversed(frames):
        trace = TracebackType(trace, frame.tb_frame, frame.tb_lasti, frame.tb_lineno)
    return trace


def main() -> None:
    settings = json.loads(os.environ["GRAPHSTEP_RECORDER"])
    channel = Channel(settings["socket"])
    # Under `msrun`, the scheduler runs the script too, and has no steps.
    channel.report("started", group=os.getpgrp(), python=sys.executable, isRank=os.environ.get("MS_ROLE") != "MS_SCHED")

    def start_recording(framework: ModuleType) -> None:
        name = framework.__name__
        channel.report("imported", module=name)
        RECORDERS[name](framework, channel, settings[name])

    try:
        run_script(sys.argv[1:], dict.fromkeys(RECORDERS, start_recording))
    except Exception as error:
        trace = without_our_frames(error.__traceback__)
        error.with_traceback(trace)
        channel.report("failed", text="".join(traceback.format_exception(type(error), error, trace)))
        sys.excepthook(type(error), error, trace)
        sys.exit(1)


if __name__ == "__main__":
    main()

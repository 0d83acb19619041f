"""Makes MindSpore dump, and tells Graphstep what the script does with it."""
import atexit
import contextlib
import functools
import os
import sys
from types import ModuleType
from typing import Any

from graphstep_recorder.channel import Channel
from graphstep_recorder.mindspore.eager_code import EagerCode
from graphstep_recorder.mindspore.model_loop import follow_model
from graphstep_recorder.mindspore.steps import Steps


def record_mindspore(mindspore: ModuleType, channel: Channel, settings: dict[str, str]) -> None:
    def claim_dump() -> None:
        """The script may name a dump configuration of its own at any time."""
        os.environ["MINDSPORE_DUMP_CONFIG"] = settings["dumpConfig"]

    def platform() -> dict[str, str]:
        mode = "graph" if mindspore.get_context("mode") == mindspore.GRAPH_MODE else "pynative"
        device = mindspore.get_context("device_target")
        return {"name": "MindSpore", "version": mindspore.__version__, "device": device, "mode": mode}

    def before_call(step: int) -> None:
        claim_dump()
        channel.compiling(mindspore, platform)
        channel.calling(step)

    def rank_folder() -> str:
        communication = mindspore.communication
        return os.path.join(settings["folder"], f"rank_{communication.get_rank() if communication.GlobalComm.INITED else 0}")

    if "contextFile" in settings:
        mindspore.set_context(env_config_path=settings["contextFile"])
    claim_dump()
    watch_sinking(type(sys.modules[mindspore.jit.__module__]._cell_graph_executor), channel)
    eager_code = EagerCode(mindspore, lambda place: channel.report("eager", place=place))
    atexit.register(report_weights, eager_code, channel)
    Steps(mindspore, eager_code, before_call, channel.hold)
    follow_model(channel.batches)
    # It imports MindSpore, which the script has to do first.
    from graphstep_recorder.mindspore.compiler import Compiler

    Compiler(rank_folder, os.path.dirname(settings["dumpConfig"]), channel)


def report_weights(eager_code: EagerCode, channel: Channel) -> None:
    # The script may have ended because the device failed.
    with contextlib.suppress(RuntimeError):
        broken = eager_code.broken_weights()
        if broken:
            channel.report("weights", broken=broken)


def watch_sinking(executor: Any, channel: Channel) -> None:
    original = executor.init_dataset

    @functools.wraps(original)
    def init_dataset(*args: Any, **kwargs: Any) -> Any:
        channel.warn("sinking")
        return original(*args, **kwargs)

    executor.init_dataset = init_dataset

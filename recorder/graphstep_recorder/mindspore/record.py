"""Makes MindSpore dump, and tells Graphstep what the script does with it."""
import contextlib
import functools
import os
import sys
from types import ModuleType
from typing import Any, Optional

from graphstep_recorder.channel import Channel
from graphstep_recorder.claim import Claim
from graphstep_recorder.mindspore.around_calls import AroundCalls
from graphstep_recorder.mindspore.calls import watch_calls
from graphstep_recorder.mindspore.dump_config import DumpConfig
from graphstep_recorder.mindspore.eager_code import EagerCode
from graphstep_recorder.mindspore.eager_run import record_eagerly
from graphstep_recorder.mindspore.model_loop import follow_model
from graphstep_recorder.mindspore.steps import Steps
from graphstep_recorder.mindspore.tensors import Tensors


def record(mindspore: ModuleType, channel: Channel, claim: Claim, settings: dict[str, Any]) -> None:
    def rank() -> int:
        communication = mindspore.communication
        return int(communication.get_rank()) if communication.GlobalComm.INITED else 0

    def is_recorded() -> bool:
        """The workers that a dataset forks can run compiled code too."""
        return claim.process == os.getpid() and claim.take(rank())

    if "contextFile" in settings:
        mindspore.set_context(env_config_path=settings["contextFile"])
    if settings["isEager"]:
        return record_eagerly(mindspore, channel, claim, settings, rank)
    DumpConfig(settings["dumpConfig"], claim, channel)
    eager_code = EagerCode(mindspore, lambda place: channel.report("eager", place=place))
    channel.at_exit(lambda: report_weights(eager_code, channel))
    steps = Steps(mindspore, eager_code, channel, is_recorded)
    around: Optional[AroundCalls] = None
    watch_calls(mindspore, steps, lambda: around)
    watch_sinking(type(sys.modules[mindspore.jit.__module__]._cell_graph_executor), steps)
    follow_model(channel.batches)
    if not hasattr(sys.modules[mindspore.jit.__module__], "_JitExecutor"):
        return channel.warn("noMarks", mindspore.__version__)
    # They import MindSpore, which the script has to do first.
    from graphstep_recorder.mindspore.compiler import Compiler

    compiler = Compiler(lambda: os.path.join(claim.folder, f"rank_{rank()}"), claim.scratch, channel)
    around = AroundCalls(Tensors(mindspore, compiler.cells), steps, lambda: os.path.join(claim.folder, f"rank_{rank()}", "eager"), settings)
    if settings["wait"]:
        from graphstep_recorder.mindspore.waiting import start_waiting

        steps.start_waiting = functools.partial(start_waiting, compiler, steps, claim)


def report_weights(eager_code: EagerCode, channel: Channel) -> None:
    # The script may have ended because the device failed.
    with contextlib.suppress(RuntimeError):
        broken = eager_code.broken_weights()
        if broken:
            channel.report("weights", broken=broken)


def watch_sinking(executor: Any, steps: Steps) -> None:
    original = executor.init_dataset

    @functools.wraps(original)
    def init_dataset(*args: Any, **kwargs: Any) -> Any:
        steps.channel.warn("sinking")
        steps.is_sinking = True
        return original(*args, **kwargs)

    executor.init_dataset = init_dataset

"""Records msprobe dumps of the fixtures' scripts, on CPU. It needs MindSpore and `mindstudio-probe`.

    python record_msprobe.py FOLDER:TASK:LEVEL ...
    python record_msprobe.py test/fixtures/mindspore/reuse:tensor:mix

Each gives test/fixtures/msprobe/NAME/dump-TASK-LEVEL.tar.gz. A script that uses msprobe itself runs once for each of two ranks,
and its true values are written too. Any other runs eagerly, with one step for each call of a cell or a jit function.
"""
import functools
import json
import os
import re
import runpy
import shutil
import sys
import tarfile
import tempfile
import traceback
from pathlib import Path
from typing import Any, Callable

import mindspore as ms
import numpy as np
from line_tracer import LineTracer, summarise_array

# msprobe takes each tensor's norm with an operator that has no CPU kernel.
ms.mint.norm = lambda tensor: ms.Tensor(np.linalg.norm(tensor.asnumpy().astype(np.float32)))

from msprobe.mindspore import PrecisionDebugger  # noqa: E402


def run_unprepared(script: Path, config: str) -> None:
    cells: list[ms.nn.Cell] = []
    active: list[bool] = []
    set_context, construct = ms.set_context, ms.nn.Cell.__init__
    set_context(mode=ms.PYNATIVE_MODE)
    debugger = PrecisionDebugger(config)

    def as_step(function: Any = None, **_: Any) -> Any:
        if function is None:
            return as_step

        @functools.wraps(function)
        def step(*args: Any, **keywords: Any) -> Any:
            if active:
                return function(*args, **keywords)
            active.append(True)
            # An optimizer is compiled, and msprobe can hook compiled cells only on Ascend.
            plain = [c for c in cells if not any(isinstance(x, ms.nn.Optimizer) for _, x in c.cells_and_names())]
            inner = {id(child) for cell in plain for child in cell.cells()}
            roots = [cell for cell in plain if id(cell) not in inner and cell.cells()]
            debugger.start(model=roots[0] if len(roots) == 1 else roots or plain or ms.nn.Cell())
            result = function(*args, **keywords)
            debugger.stop()
            debugger.step()
            active.clear()
            return result

        return step

    def register(cell: ms.nn.Cell, *args: Any, **keywords: Any) -> None:
        construct(cell, *args, **keywords)
        if not active:
            cells.append(cell)

    ms.set_context = lambda **_: None
    ms.jit, ms.nn.Cell.__call__, ms.nn.Cell.__init__ = as_step, as_step(ms.nn.Cell.__call__), register
    sys.path.insert(0, str(script.parent))
    sys.argv = [str(script)]
    runpy.run_path(str(script), run_name="__main__")


def run_prepared(script: Path, arguments: list[str]) -> None:
    def tensors(frame: Any) -> dict[str, Any]:
        return {name: summarise_array(v.asnumpy()) for name, v in frame.f_locals.items() if isinstance(v, ms.Tensor)}

    tracer = LineTracer(str(script))
    tracer.run(arguments, lambda frame: frame.f_code.co_name in ("construct", "forward"), tensors)
    if arguments[-1] == "0":
        tracer.save(str(script.with_name("truth.json")))


def in_own_process(action: Callable[[], None]) -> None:
    """msprobe can be set up only once in a process, and the imports are slow."""
    if os.fork() == 0:
        try:
            action()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    if os.wait()[1] != 0:
        raise RuntimeError("The script failed.")


def scrub(dump: Path, folder: Path) -> None:
    """Takes out this machine's paths, and the frames of this tool."""
    tools = re.compile(f"File ({re.escape(str(Path(__file__).parent))}|<frozen)")
    for file in dump.glob("step*/*/*.json"):
        text = file.read_text()
        if file.name == "stack.json":
            stacks = {key: [names, [f for f in frames if not tools.match(f)]] for key, (names, frames) in json.loads(text).items()}
            text = json.dumps(stacks, indent=1)
        text = text.replace(str(folder), f"/home/user/{folder.name}").replace(str(dump), "/home/user/dump")
        text = re.sub(r"File [^,\"]*/(mindspore/(?!\w+/train)[^,\"]*\.py)", r"File /opt/python/site-packages/\1", text)
        file.write_text(text.replace(sys.base_prefix, "/opt/python"))
    for log in dump.glob("step*/*/*.log"):
        log.unlink()


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def record(folder: Path, task: str, level: str) -> None:
    script, dump = folder / "train.py", Path(tempfile.mkdtemp())
    config = dump / "config.json"
    options = {"scope": [], "list": [], "data_mode": ["all"]}
    config.write_text(json.dumps({"task": task, "level": level, "dump_path": str(dump), "step": [0, 1, 2], task: options}))
    if "msprobe" in script.read_text():
        for rank in "01":
            in_own_process(lambda: run_prepared(script, [str(config), rank]))
    else:
        in_own_process(lambda: run_unprepared(script, str(config)))
    scrub(dump, folder)
    target = Path(__file__).parent.parent / "fixtures" / "msprobe" / folder.name
    target.mkdir(exist_ok=True)
    with tarfile.open(target / f"dump-{task}-{level}.tar.gz", "w:gz") as archive:
        for step in sorted(dump.glob("step*")):
            archive.add(step, step.name, filter=anonymous)
    shutil.rmtree(dump)


for job in sys.argv[1:]:
    name, *options = job.split(":")
    try:
        record(Path(name).resolve(), *options)
    except RuntimeError as error:
        print(job, error, file=sys.stderr)

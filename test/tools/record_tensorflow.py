"""Records fixtures with the TensorFlow of the interpreter that runs this file.

    python record_tensorflow.py FOLDER[:WORD,...] ...

FOLDER holds `train.py`. The word `truth` writes `truth.json` from an eager run, a tensor debug mode writes
`dump-VERSION[-MODE].tar.gz`, and `ring` does so with a ring buffer. The default is `truth,FULL_TENSOR`.
The name of a v1 debug op, such as `DebugIdentity`, records a `Session` script with `--debug-op`.
A script that turns dumping on by itself is given the folder, and `--mode`.
"""
import os
import runpy
import shutil
import struct
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable, Iterator

import tensorflow as tf
from record_fixture import NEUTRAL_PROJECT, neutralise_paths, pack
from tensorflow.core.protobuf.debug_event_pb2 import DebugEvent
from tensorflow_truth import own_arguments, record_truth

NEUTRAL_HOST = "host"
RING_SIZE = 100


def events_in(file: Path) -> Iterator[Any]:
    content, position = file.read_bytes(), 0
    while position < len(content):
        (length,) = struct.unpack_from("<Q", content, position)
        yield DebugEvent.FromString(content[position + 12 : position + 12 + length])
        position += length + 16


def neutralise(dump: Path, project: Path) -> None:
    """Drops the text of every file but the fixture's own, and the names of this machine and its folders."""
    folders = {str(project.parent): NEUTRAL_PROJECT, sys.prefix: "/opt/python", sys.base_prefix: "/opt/python"}
    folders[str(Path(__file__).resolve().parent)] = "/opt/python/lib/python3/site-packages"
    for file in list(dump.iterdir()):
        events = list(events_in(file))
        file.unlink()
        prefix, seconds, *_, suffix = file.name.split(".")
        with tf.io.TFRecordWriter(str(dump / f"{prefix}.{seconds}.{NEUTRAL_HOST}.{suffix}")) as writer:
            for event in events:
                part = getattr(event, event.WhichOneof("what"))
                if suffix == "source_files":
                    if not part.file_path.startswith(str(project)):
                        del part.lines[:]
                    for real, neutral in folders.items():
                        part.file_path = part.file_path.replace(real, neutral)
                    part.host_name = NEUTRAL_HOST
                elif hasattr(part, "code_location"):
                    part.code_location.host_name = NEUTRAL_HOST
                writer.write(event.SerializeToString())


def archive_path(fixture: Path, word: str) -> Path:
    version = ".".join(tf.__version__.split(".")[:2])
    variant = "" if word in ("FULL_TENSOR", "DebugIdentity") else f"-{word.lower().removeprefix('debug')}"
    return fixture / f"dump-{version}{variant}.tar.gz"


def record_dump(script: Path, fixture: Path, word: str) -> None:
    dump = script.with_name(f"dump_{word}")
    options = ["--buffer", str(RING_SIZE)] if word == "ring" else ["--mode", word]
    sys.argv = [str(script), *own_arguments(script, str(dump), *options)]
    if len(sys.argv) == 1:
        tf.debugging.experimental.enable_dump_debug_info(str(dump), word, circular_buffer_size=-1)
    sys.path.insert(0, str(script.parent))
    os.chdir(script.parent)
    runpy.run_path(str(script), run_name="__main__")
    tf.debugging.experimental.disable_dump_debug_info()
    neutralise(dump, script.parent)
    pack(dump, archive_path(fixture, word))


def record_session(script: Path, fixture: Path, debug_op: str) -> None:
    dump = script.with_name(f"dump_{debug_op}")
    sys.argv = [str(script), str(dump), "--steps", "4", "--debug-op", debug_op]
    runpy.run_path(str(script), run_name="__main__")
    neutralise_paths(dump, script.parent.parent)
    pack(dump, archive_path(fixture, debug_op))


def record(script: Path, fixture: Path, word: str) -> None:
    if word == "truth":
        record_truth(script, fixture / "truth.json")
    else:
        (record_session if word.startswith("Debug") else record_dump)(script, fixture, word)


def in_own_process(action: Callable[[], None]) -> None:
    """TensorFlow takes long to import, and cannot turn dumping on twice in one process."""
    child = os.fork()
    if child == 0:
        action()
        sys.stdout.flush()
        os._exit(0)
    if os.waitpid(child, 0)[1] != 0:
        sys.exit("The recording failed.")


def main() -> None:
    sys.dont_write_bytecode = True
    for request in sys.argv[1:]:
        folder, _, words = request.partition(":")
        fixture = Path(folder).resolve()
        # The scratch path is exactly as long as the neutral one.
        scratch = Path(tempfile.mkdtemp(dir="/tmp", prefix="gstep"))
        script = shutil.copytree(fixture, scratch / fixture.name) / "train.py"
        for word in (words or "truth,FULL_TENSOR").split(","):
            print(f"{fixture.name}: {word}", flush=True)
            in_own_process(lambda: record(script, fixture, word))
        shutil.rmtree(scratch)


if __name__ == "__main__":
    main()

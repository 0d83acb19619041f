"""Records a fixture's dumps, and its true values, with the MindSpore of the interpreter that runs this file.

    python record_fixture.py FOLDER [truth] [gradients] [default] [debug] [outputs] [inputs] [selected] [gaps] [sparse] [ends]

FOLDER holds `train.py` and what it imports. `truth` writes `truth.json` and `printed.txt` from an eager run,
and `gradients` writes `gradients.json`.
Each other word writes `dump-VERSION[-WORD].tar.gz`, unless the graph run prints other numbers than
`printed.txt` holds: the true values would then belong to another computation.
"""
import argparse
import importlib.metadata
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

NEUTRAL_PROJECT = "/home/user/project"
EAGER_TRUTH = Path(__file__).resolve().with_name("eager_truth.py")
VARIANTS: dict[str, dict[str, object]] = {
    "default": {},
    "debug": {},
    "outputs": {"input_output": 2},
    "inputs": {"input_output": 1},
    "selected": {"dump_mode": 1, "kernels": ["MatMul", "Tanh", "Softmax"]},
    "gaps": {"iteration": "0|2"},
    "sparse": {"iteration": "0|2|4-5|11"},
    "ends": {"iteration": "0-1|10-11"},
}
# No environment variable sets the debug level, and editing the script would move its lines.
RUN_WITH_TRUE_STACKS = (
    "import mindspore, runpy, sys; mindspore.set_context(debug_level=1); "
    "sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
)


def run_python(arguments: list[str], project: Path, **variables: str) -> str:
    """Returns what the interpreter printed, or exits with its error output."""
    environment = {**os.environ, "GLOG_v": "3", "PYTHONDONTWRITEBYTECODE": "1", **variables}
    result = subprocess.run([sys.executable, *arguments], cwd=project, env=environment, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stderr}\n{project.name}: train.py ended with status {result.returncode}")
    return result.stdout


def same_numbers(first: str, second: str) -> bool:
    left, right = (re.findall(r"-?\d+\.?\d*(?:e[-+]?\d+)?", text) for text in (first, second))
    pairs = zip(map(float, left), map(float, right))
    return len(left) == len(right) and all(math.isclose(a, b, rel_tol=5e-4, abs_tol=1e-6) for a, b in pairs)


def dump_config(dump: Path, variant: str) -> str:
    common = {
        "dump_mode": 0,
        "path": str(dump),
        "net_name": "Net",
        "iteration": "all",
        "saved_data": "tensor",
        "input_output": 0,
        "kernels": [],
        "support_device": list(range(8)),
        "op_debug_mode": 0,
        **VARIANTS[variant],
    }
    return json.dumps({"common_dump_settings": common, "e2e_dump_settings": {"enable": True, "trans_flag": True}})


def neutralise_paths(dump: Path, scratch: Path) -> None:
    """Replaces this machine's paths by text of equal length, because a `.pb` stores each string's length."""
    replacements = {str(scratch): NEUTRAL_PROJECT}
    for prefix in (sys.prefix, sys.base_prefix):
        replacements[prefix] = "/opt/python".ljust(len(prefix), "_")[: len(prefix)]
    for file in dump.rglob("*"):
        if file.is_dir() or file.suffix == ".npy":
            continue
        content = file.read_bytes()
        for real, neutral in replacements.items():
            content = content.replace(f"{real}/".encode(), f"{neutral}/".encode())
        mode = file.stat().st_mode
        file.chmod(0o600)
        file.write_bytes(content)
        file.chmod(mode)


def pack(dump: Path, archive: Path) -> None:
    now = int(time.time())

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", now
        return member

    with tarfile.open(archive, "w:gz", format=tarfile.GNU_FORMAT) as tar:
        tar.add(dump, ".", filter=anonymous)


def record_truth(fixture: Path, project: Path) -> None:
    printed = run_python([str(EAGER_TRUTH), "train.py", str(fixture / "truth.json")], project)
    (fixture / "printed.txt").write_text(printed)
    print(f"{fixture.name}: truth.json")


def record_dump(fixture: Path, project: Path, variant: str) -> None:
    dump, config = project / f"dump_{variant}", project / "dump.json"
    config.write_text(dump_config(dump, variant))
    launcher = ["-c", RUN_WITH_TRUE_STACKS] if variant == "debug" else []
    printed = run_python([*launcher, str(project / "train.py")], project, MINDSPORE_DUMP_CONFIG=str(config))
    eager = fixture / "printed.txt"
    if eager.exists() and not same_numbers(eager.read_text(), printed):
        sys.exit(f"{fixture.name}: the eager run printed\n{eager.read_text()}but the {variant} run printed\n{printed}")
    if not any(dump.rglob("*.npy")):
        sys.exit(f"{fixture.name}: the {variant} run dumped no tensor")
    neutralise_paths(dump, project.parent)
    version = ".".join(importlib.metadata.version("mindspore").split(".")[:2])
    archive = fixture / f"dump-{version}{'' if variant == 'default' else f'-{variant}'}.tar.gz"
    pack(dump, archive)
    print(f"{fixture.name}: {archive.name}, {archive.stat().st_size // 1000} kB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("recordings", nargs="+", choices=["truth", "gradients", *VARIANTS])
    options = parser.parse_args()
    fixture = options.folder.resolve()
    # With its eight random characters, the scratch path is exactly as long as the neutral one.
    with tempfile.TemporaryDirectory(dir="/tmp", prefix="gstep") as scratch:
        assert len(scratch) == len(NEUTRAL_PROJECT)
        project = Path(scratch, fixture.name)
        shutil.copytree(fixture, project, ignore=shutil.ignore_patterns("*.tar.gz"))
        for recording in options.recordings:
            if recording == "truth":
                record_truth(fixture, project)
            elif recording == "gradients":
                run_python([str(EAGER_TRUTH), "train.py", os.devnull, str(fixture / "gradients.json")], project)
            else:
                record_dump(fixture, project, recording)


if __name__ == "__main__":
    main()

"""What a user would run instead of Graphstep: python peer.py MODE DUMP_DIR

Prints the numbers of files and of hits as JSON. The mode `size` only counts the files and their bytes.
"""
import json
import mmap
import os
import sys
from typing import TYPE_CHECKING, Callable, Dict, Iterator, List

if TYPE_CHECKING:
    import numpy as np

# Small enough to stay in the processor's cache, which makes NumPy about twice as fast as on whole arrays.
CHUNK_BYTES = 512 * 1024


def files_in(dump: str) -> List[str]:
    """The files that Graphstep reads too: it takes an optimizer's results from the weights' own files."""
    return [
        os.path.join(folder, name)
        for folder, _, names in os.walk(dump)
        for name in names
        if ".output." in name and not name.startswith("ApplyMomentum.")
    ]


def chunks(file: str) -> Iterator["np.ndarray"]:
    import numpy as np

    with open(file, "rb", buffering=0) as stream:
        np.lib.format.read_magic(stream)
        _, _, dtype = np.lib.format.read_array_header_1_0(stream)
        buffer = np.empty(CHUNK_BYTES // dtype.itemsize, dtype)
        while size := stream.readinto(buffer):
            yield buffer[: size // dtype.itemsize]


def bare_read(file: str, buffer: mmap.mmap = mmap.mmap(-1, CHUNK_BYTES)) -> bool:
    """Some processors copy several times slower into a buffer that does not begin at a page."""
    with open(file, "rb", buffering=0) as stream:
        while stream.readinto(buffer):
            pass
    return False


def chunked_nan(file: str) -> bool:
    import numpy as np

    return not all([np.isfinite(x).all() for x in chunks(file)])


def loaded_nan(file: str) -> bool:
    import numpy as np

    return not np.isfinite(np.load(file)).all()


def mapped_nan(file: str) -> bool:
    import numpy as np

    return not np.isfinite(np.load(file, mmap_mode="r")).all()


def statistics(file: str) -> bool:
    """Bounds, sums in float64, and counts of zeros and of what is not finite."""
    import numpy as np

    parts = []
    for chunk in chunks(file):
        finite = np.isfinite(chunk)
        x = chunk if finite.all() else chunk[finite]
        wide = x.astype(np.float64)
        sums = (wide.sum(), np.abs(wide).sum(), wide.dot(wide))
        parts.append((x.max(), x.min(), *sums, np.count_nonzero(x == 0), chunk.size - x.size))
    return bool(max(part[0] for part in parts).item() > 1e30)


def mindinsight(dump: str) -> Dict[str, int]:
    from mindinsight import debugger

    analyzer = debugger.DumpAnalyzer(dump)
    tensors = analyzer.select_tensors("")
    hits = analyzer.check_watchpoints([debugger.Watchpoint(tensors, debugger.TensorOverflowCondition())])
    return {"files": len(tensors), "hits": len(hits)}


LOOPS: Dict[str, Callable[[str], bool]] = {
    "read": bare_read,
    "chunked-nan": chunked_nan,
    "loaded-nan": loaded_nan,
    "mapped-nan": mapped_nan,
    "statistics": statistics,
}


def main(mode: str, dump: str) -> Dict[str, int]:
    if mode == "mindinsight":
        return mindinsight(dump)
    files = files_in(dump)
    if mode == "size":
        return {"files": len(files), "bytes": sum(map(os.path.getsize, files))}
    return {"files": len(files), "hits": sum(map(LOOPS[mode], files))}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))

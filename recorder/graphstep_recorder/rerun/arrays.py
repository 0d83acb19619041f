"""Arrays as the debugger describes them: a type, a shape, and elements in C order in a file or in the message."""
from __future__ import annotations

import base64
import math
import os
import uuid
from typing import Any, Dict

import numpy as np

Description = Dict[str, Any]

DTYPE_NAMES = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64
complex64 complex128""".split()


def read_array(description: Description) -> np.ndarray:
    """NumPy has no bfloat16, which is the upper half of a float32 and is read as one."""
    stored = description.get("storedAs", description["dtype"])
    dtype = np.dtype("uint16" if stored == "bfloat16" else stored)
    shape = description["shape"]
    if description["kind"] == "inline":
        elements = np.frombuffer(base64.b64decode(description["bytes"]), dtype).copy()
    else:
        elements = np.fromfile(description["file"], dtype, math.prod(shape), offset=description["offset"])
    if stored == "bfloat16":
        elements = (elements.astype(np.uint32) << 16).view(np.float32)
    return elements.reshape(shape)


def write_array(array: np.ndarray) -> Description:
    if array.dtype.name not in DTYPE_NAMES:
        raise TypeError(f"its elements are {array.dtype.name}, which no tensor holds")
    file = os.path.abspath(uuid.uuid4().hex)
    array.astype(array.dtype.name, copy=False).tofile(file)
    return {"kind": "stored", "dtype": array.dtype.name, "shape": array.shape, "file": file, "offset": 0}


def load_npy(file: str) -> Description:
    """Copies a user's array, in whichever order and byte order it was saved."""
    with open(file, "rb") as stream:
        if stream.read(len(np.lib.format.MAGIC_PREFIX)) != np.lib.format.MAGIC_PREFIX:
            raise ValueError("it is not a .npy file")
        stream.seek(0)
        return write_array(np.lib.format.read_array(stream, allow_pickle=False))

"""Between MindSpore's tensors and the debugger's descriptions of arrays."""
from __future__ import annotations

from typing import Any

import mindspore as ms
import numpy as np
from graphstep_recorder.rerun.arrays import DTYPE_NAMES, Description, read_array, write_array

DTYPES = {name: getattr(ms, "bool_" if name == "bool" else name, None) for name in DTYPE_NAMES}


def read_tensor(description: Description) -> ms.Tensor:
    return ms.Tensor(read_array(description), DTYPES[description["dtype"]])


def write_tensor(tensor: Any) -> Description:
    """Also takes the numbers and tuples that some operators give."""
    if not isinstance(tensor, ms.Tensor):
        return write_array(np.array(tensor))
    if tensor.dtype == DTYPES["bfloat16"]:
        return {**write_array(tensor.astype(ms.float32).asnumpy()), "dtype": "bfloat16", "storedAs": "float32"}
    return write_array(tensor.asnumpy())

"""Runs a dropout again with the mask that it drew in the recorded run."""
from __future__ import annotations

from typing import Any

import mindspore as ms
import numpy as np
from graphstep_recorder.rerun.arrays import Description, read_array

from .tensors import read_tensor

DROPOUTS = {"Dropout", "Dropout2D", "Dropout3D", "DropoutExt"}


def drop_again(name: str, attributes: dict[str, Any], arguments: list[Any], mask: Description | None) -> list[ms.Tensor]:
    if mask is None:
        raise LookupError("it is random, and the mask that it drew is not in the dump")
    x = arguments[0]
    rate = float(attributes["keep_prob"] if "keep_prob" in attributes else arguments[1])
    kept_share = 1 - rate if name == "DropoutExt" else rate
    flags = read_array(mask).reshape(-1)
    if flags.dtype == np.uint8 and flags.size != x.size:
        flags = np.unpackbits(flags, bitorder="little")[: x.size]
    factors = (flags != 0).reshape(x.shape) / kept_share if kept_share else np.zeros(x.shape)
    return [x * ms.Tensor(factors).astype(x.dtype), read_tensor(mask)]

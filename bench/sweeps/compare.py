"""The measures of `graphstep compare` in a chunked NumPy loop: python compare.py BASELINE DUMP"""
import json
import os
import re
import sys
from typing import Dict, Tuple

import numpy as np
from peer import chunks, files_in

RTOL, ATOL = 1e-4, 1e-6


def by_name(dump: str) -> Dict[str, str]:
    """File names differ between two runs only in their time stamps."""
    return {re.sub(r"\.\d{16}\.", ".", os.path.relpath(file, dump)): file for file in files_in(dump)}


def measures(file: str, reference: str) -> Tuple[float, float, float, float]:
    products = squares = other_squares = largest = largest_share = 0.0
    close = count = 0
    for own, other in zip(chunks(file), chunks(reference)):
        x, y = own.astype(np.float64), other.astype(np.float64)
        distance, size = np.abs(x - y), np.abs(y)
        products, squares, other_squares = products + x.dot(y), squares + x.dot(x), other_squares + y.dot(y)
        largest = max(largest, distance.max())
        largest_share = max(largest_share, np.nan_to_num(distance / size, posinf=0).max())
        close, count = close + np.count_nonzero(distance <= ATOL + RTOL * size), count + x.size
    return products / np.sqrt(squares * other_squares), largest, largest_share, close / max(count, 1)


if __name__ == "__main__":
    np.seterr(all="ignore")
    baseline, dump = map(by_name, sys.argv[1:])
    print(json.dumps({"files": len([measures(file, baseline[name]) for name, file in dump.items()])}))

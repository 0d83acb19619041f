"""Writes .npy files of every plain kind into a folder, and prints the layout of each as JSON."""
import itertools
import json
import os
import sys

import numpy as np

CODES = "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()
SHAPES = [(), (3,), (0, 2), (2, 3, 4)]

layouts = {}
for major, code, end, order, shape in itertools.product((1, 2, 3), CODES, "<>", "CF", SHAPES):
    array = np.ones(shape, end + code, order)
    file = os.path.join(sys.argv[1], f"{len(layouts)}.npy")
    with open(file, "wb") as stream:
        np.lib.format.write_array(stream, array, (major, 0))
    layouts[file] = {
        "dtype": array.dtype.name,
        "shape": shape,
        "bigEndian": array.dtype.str.startswith(">"),
        "fortranOrder": np.lib.format.header_data_from_array_1_0(array)["fortran_order"],
        "offset": os.path.getsize(file) - array.nbytes,
        "payloadBytes": array.nbytes,
    }
print(json.dumps(layouts))

"""Reads a JSON list of [expression, {name: array}], and prints what NumPy 2 answers for each."""

import base64
import json
import sys
import warnings

import numpy as np

from numpy_cases import answer

warnings.simplefilter("ignore")
answers = []
for text, arrays in json.load(sys.stdin):
    variables = {name: np.frombuffer(base64.b64decode(data), dtype).reshape(shape) for name, (dtype, shape, data) in arrays.items()}
    answers.append(answer(text, {**variables, "np": np}))
print(json.dumps(answers))

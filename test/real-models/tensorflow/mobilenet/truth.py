"""Writes the truth of the first step. No Python line runs for a functional model, so its tensors are computed eagerly.

    python truth.py truth.json
"""
import json
import os
import sys

import keras
import train

sys.path.append(os.path.join(os.path.dirname(__file__), "../../../tools"))
from line_tracer import summarise_array  # noqa: E402

symbols = {name: getattr(train, name) for name in ("inputs", "scaled", "features", "hidden")}
symbols.update(x=train.features, gate=train.hidden._keras_history.operation.input[1])
values = keras.Model(train.inputs, symbols)(train.images[:4], training=True)
lines = {19: ["inputs"], 20: ["inputs", "scaled"], 12: ["x"], 13: ["x", "gate"], 22: ["scaled", "features", "hidden"]}
visits = [
    {"file": "train.py", "line": line, "locals": {name: summarise_array(values[name]) for name in names}}
    for line, names in lines.items()
]
# In the second step, only the stops are held to.
with open(sys.argv[1], "w", encoding="utf-8") as file:
    json.dump(visits + [{**visit, "locals": {}} for visit in visits], file)

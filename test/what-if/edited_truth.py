"""Runs edited training scripts eagerly, and prints the loss, gradients and new weights of the edited step as JSON.

The input is a JSON list of {"script", "step", "edits"}. An edit {"line", "code", "visit"} puts a statement after a line,
for that run of the line in the step. One with no line runs before the step, and sees the weights as `weights`.
"""
import collections
import contextlib
import json
import os
import sys

import mindspore as ms
import numpy as np
from mindspore import nn, ops


class Done(Exception):
    pass


def run(script, step, edits):
    state = {"step": -1}
    visits = collections.Counter()

    def is_due(index):
        visits[state["step"], index] += 1
        return state["step"] == step and visits[step, index] == edits[index].get("visit", 1)

    def construct(self, *inputs):
        state["step"] += 1
        for edit in edits:
            if "line" not in edit and state["step"] == step:
                exec(edit["code"], {"weights": {w.name: w for w in self.weights}, "ops": ops})
        loss, grads = ms.value_and_grad(self.network, None, self.weights)(*inputs)
        found = {w.name: g.asnumpy().ravel().tolist() for w, g in zip(self.weights, grads)}
        self.optimizer(grads)
        if state["step"] == step:
            weights = {w.name: w.asnumpy().ravel().tolist() for w in self.weights}
            raise Done({"loss": float(loss.asnumpy()), "gradients": found, "weights": weights})
        return loss

    with open(script, encoding="utf-8") as file:
        lines = file.read().replace("GRAPH_MODE", "PYNATIVE_MODE").split("\n")
    for index, edit in enumerate(edits):
        if "line" in edit:
            text = lines[edit["line"] - 1]
            indent = text[: len(text) - len(text.lstrip())]
            lines[edit["line"] - 1] += f"\n{indent}if is_due({index}): {edit['code']}"
    sys.path.insert(0, os.path.dirname(script))
    nn.TrainOneStepCell.construct = construct
    try:
        with contextlib.redirect_stdout(sys.stderr):
            exec(compile("\n".join(lines), script, "exec"), {"is_due": is_due, "np": np, "__name__": "__main__"})
    except Done as done:
        return done.args[0]


results = json.dumps([run(**case) for case in json.load(sys.stdin)])
print(results.replace("NaN", '"NaN"').replace("-Infinity", '"-Inf"').replace("Infinity", '"Inf"'))

"""Makes one example call in either framework, and gives its result as arrays."""
import functools
import inspect
import re

import numpy as np
from examples import ARRAYS

STEPS = 3
# With this many elements, the share that a dropout keeps is no matter of chance.
LARGE = 2000


def kind_of(api):
    if re.fullmatch(r"torch\.nn\.[A-Z]\w+", api):
        return "layer"
    if re.fullmatch(r"torch\.optim\.[A-Z]\w+", api):
        return "optimizer"
    if re.fullmatch(r"torchvision\.transforms\.[A-Z]\w+", api):
        return "transform"
    return "function" if re.fullmatch(r"torch\.(Tensor\.|nn\.functional\.|linalg\.|special\.)?[a-zA-Z]\w*", api) else None


def weight_for(shape):
    """It depends on the size alone, so the weights of two layers need no pairing."""
    size = int(np.prod(shape))
    return np.random.RandomState(size).uniform(0.1, 0.9, size).astype(np.float32).reshape(shape)


class Names(dict):
    """Each call gets tensors of its own, since some change them."""

    def __init__(self, framework):
        super().__init__(framework.names)
        self.framework = framework

    def __missing__(self, name):
        return self.framework.tensor(ARRAYS[name].copy())


def parameters_of(callee):
    """The names that a call can give. None where the signature does not show them."""
    try:
        parameters = inspect.signature(callee.__init__ if inspect.isclass(callee) else callee).parameters.values()
    except (TypeError, ValueError):
        return None
    return None if any(one.kind == one.VAR_KEYWORD for one in parameters) else [one.name for one in parameters if one.kind != one.VAR_POSITIONAL]


def member(root, path):
    return functools.reduce(getattr, path.split(".")[1:], root)


def flat(framework, result):
    if isinstance(result, (tuple, list)) and not all(isinstance(item, int) for item in result):
        return [array for item in result for array in flat(framework, item)]
    array = framework.array(result)
    if array.dtype == object:
        raise ValueError("the result is not a tensor")
    return [array]


def run(framework, kind, callee, arguments, inputs=""):
    """`callee` is a dotted name, or the whole text of a call."""
    names = Names(framework)
    is_method = ".Tensor." in callee and "(" not in callee

    def evaluate(text):
        return eval(f"(lambda *args, **keywords: (args, keywords))({text})", {}, names)

    def call(*first):
        if re.search(r"[(\[]", callee):
            return eval(callee, {}, names)
        args, keywords = evaluate(arguments)
        if not is_method:
            return framework.find(callee)(*first, *args, **keywords)
        found = getattr(args[0], callee.rsplit(".", 1)[1])
        return found(*args[1:], **keywords) if callable(found) or args[1:] or keywords else found

    if kind == "function":
        return flat(framework, call())
    if kind == "transform":
        from PIL import Image

        return flat(framework, call()(Image.fromarray(np.uint8(weight_for((8, 8, 3)) * 255))))
    if kind == "optimizer":
        return flat(framework, framework.optimize(call, ARRAYS["x"], [ARRAYS["y"] * step for step in range(1, STEPS + 1)]))
    return flat(framework, framework.apply(call(), evaluate(inputs)[0]))


def difference(expected, found, is_random):
    """A clause on the first thing that differs, or None."""
    if len(found) != len(expected):
        return f"gives {len(found)} results where PyTorch gives {len(expected)}"
    for theirs, ours in zip(expected, found):
        if ours.shape != theirs.shape:
            return f"gives the shape {ours.shape} where PyTorch gives {theirs.shape}"
        if is_random and ours.size >= LARGE and abs(np.mean(ours == 0) - np.mean(theirs == 0)) > 0.1:
            return "gives another share of zeros"
        if not is_random and not np.allclose(ours, theirs, rtol=1e-4, atol=1e-5, equal_nan=True):
            return "gives other values"
    pairs = [(theirs.dtype, ours.dtype) for theirs, ours in zip(expected, found) if theirs.dtype != ours.dtype]
    return f"gives {pairs[0][1]} where PyTorch gives {pairs[0][0]}" if pairs else None

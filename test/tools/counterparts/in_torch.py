"""Finds calls that PyTorch accepts for each API of the table, and pickles their results: in_torch.py TABLE OUT [APIS]."""
import json
import pickle
import re
import sys
import warnings

import numpy as np
import torch
import torchvision
from calling import difference, kind_of, member, parameters_of, run, weight_for
from examples import ARGUMENTS, KEYWORDS, LAYER_ARGUMENTS, LAYER_INPUTS, OWN_ARGUMENTS, OWN_LAYERS, SPELLINGS, alternatives, by_name

# They read or write files or the state of the process, or take no tensor.
UNCALLED = re.compile(r"\.(angle|save|load|\w*seed|\w+_rng_state|Generator|Tensor|tensor|cuda|to|dtype|resize_|Module\w*|Sequential|Parameter\w*|SyncBatchNorm|Optimizer)$")


class Torch:
    names = {"float32": torch.float32}
    tensor = staticmethod(torch.from_numpy)

    def find(self, name):
        return member(torchvision if name.startswith("torchvision") else torch, name)

    def array(self, value):
        return value.detach().resolve_conj().numpy() if torch.is_tensor(value) else np.asarray(value)

    def apply(self, layer, inputs):
        for weight in layer.parameters():
            weight.data = torch.from_numpy(weight_for(weight.shape))
        return layer(*inputs), [buffer for name, buffer in layer.named_buffers() if name == "running_mean"]

    def optimize(self, make, start, gradients):
        weight = torch.nn.Parameter(torch.from_numpy(start.copy()))
        optimizer = make([weight])
        for gradient in gradients:
            weight.grad = torch.from_numpy(gradient)
            optimizer.step()
        return weight


def attempt(api, arguments, inputs):
    try:
        first, *again = [run(Torch(), kind_of(api), api, arguments, inputs) for _ in range(6)]
    except Exception:
        return None
    is_random = bool(re.search("empty|Random|Jitter", api)) or any(difference(first, other, False) for other in again)
    # Lists survive a change of NumPy's version.
    result = [(array.tolist(), array.dtype.name, array.shape) for array in first]
    return {"arguments": arguments, "inputs": inputs, "result": result, "isRandom": is_random}


def candidates(api):
    kind, own = kind_of(api), by_name(OWN_LAYERS if kind_of(api) == "layer" else OWN_ARGUMENTS, api)
    if kind == "layer":
        return [own] if own else [(one, inputs) for one in alternatives(LAYER_ARGUMENTS) for inputs in alternatives(LAYER_INPUTS)]
    if kind == "function":
        return [(arguments, "") for arguments in ([own] if own else alternatives(ARGUMENTS))]
    return [("0.1", "")] if kind == "optimizer" else [("", ""), ("3", "")]


def with_keyword(api, example, keyword):
    arguments = example["arguments"]
    without_last = re.sub(r"(^|, )[\d.]+$", "", arguments)
    for first in [arguments, *([without_last] if re.match(r"(dim|start_dim|lr|p)=", keyword) else [])]:
        found = attempt(api, ", ".join(filter(None, [first, keyword])), example["inputs"])
        if found:
            return found
    return None


def examples_of(api):
    found = None if UNCALLED.search(api) or not kind_of(api) else next(filter(None, (attempt(api, *one) for one in candidates(api))), None)
    if not found:
        return None
    # `Identity` takes anything.
    keywords = [] if api.endswith(".Identity") else alternatives(KEYWORDS)
    variants = {keyword: with_keyword(api, found, keyword) for keyword in keywords}
    spelt = attempt(api, SPELLINGS[api][0], found["inputs"]) if api in SPELLINGS else None
    return {"plain": found, "keywords": {key: one for key, one in variants.items() if one}, "spelt": spelt}


def parameters(api):
    try:
        return parameters_of(Torch().find(api)) if re.match(r"torch(vision)?\.", api) else None
    except AttributeError:
        return None


warnings.simplefilter("ignore")
torch.set_num_threads(1)
torch.manual_seed(0)
table, out, *wanted = sys.argv[1:]
with open(table) as source, open(out, "wb") as target:
    apis = wanted or sorted({row[0] for row in json.load(source)})
    found = {"examples": {api: examples_of(api) for api in apis}, "parameters": {api: parameters(api) for api in apis}}
    pickle.dump({"version": str(torch.__version__), **found}, target)

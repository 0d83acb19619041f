"""Repeats PyTorch's calls with each counterpart, and prints `checked.json`: in_mindspore.py TABLES EXAMPLES [APIS]."""
import importlib
import json
import os
import pickle
import re
import sys
import warnings

import mindspore as ms
import numpy as np
from calling import difference, kind_of, member, parameters_of, run, weight_for
from examples import OTHERS, SPELLINGS

NO_KERNEL = re.compile(r"unregistered|Unsupported op|not (be )?support\w* (on|in|by|for)\W+(the )?CPU|only support\w* (on )?Ascend|Kernel select failed", re.I)
REFUSAL = re.compile(r"unexpected keyword|Failed calling|multiple values|takes no keyword|invalid keyword|required positional")


class MindSpore:
    names = {"float32": ms.float32, "nn": ms.nn, "ops": ms.ops}
    tensor = ms.Tensor

    def find(self, name):
        for module in ("mint.distributed", "experimental.optim", "dataset.vision", "dataset.audio", "dataset.text", "numpy", "scipy"):
            if name.startswith(f"mindspore.{module}."):
                importlib.import_module(f"mindspore.{module}")
        return member(ms, name)

    def array(self, value):
        return value.asnumpy() if isinstance(value, ms.Tensor) else np.asarray(value)

    def apply(self, layer, inputs):
        for weight in layer.trainable_params():
            weight.set_data(ms.Tensor(weight_for(weight.shape)))
        result = layer.set_train()(*inputs)
        return result, [weight for weight in layer.get_parameters() if weight.name.endswith("mean")]

    def optimize(self, make, start, gradients):
        weight = ms.Parameter(ms.Tensor(start.copy()), name="weight")
        optimizer = make([weight])
        for gradient in gradients:
            optimizer((ms.Tensor(gradient),))
        return weight


class WithInt32(MindSpore):
    def tensor(self, array):
        return ms.Tensor(array.astype(np.int32) if array.dtype == np.int64 else array)


def find(name):
    try:
        return MindSpore().find(name)
    except (AttributeError, ImportError):
        return None


def documented_devices(name):
    match = re.search(r"Supported Platforms:\s*(.*)", getattr(find(name), "__doc__", None) or "")
    return re.findall(r"Ascend|GPU|CPU", match[1]) if match else []


def outcome(api, callee, example, framework=MindSpore):
    """`same`, `no kernel`, `refused`, or a clause that says what else happened."""
    try:
        found = run(framework(), kind_of(api), callee, example["arguments"], example["inputs"])
    except Exception as error:
        if isinstance(error, TypeError) and framework is MindSpore and outcome(api, callee, example, WithInt32) == "same":
            return "gives the same result only with int32 in place of int64"
        if NO_KERNEL.search(str(error)):
            return "no kernel"
        return "refused" if REFUSAL.search(str(error)) else f"raises {type(error).__name__}"
    expected = [np.array(items, dtype).reshape(shape) for items, dtype, shape in example["result"]]
    return difference(expected, found, example["isRandom"]) or "same"


def call_text(api, example):
    name, arguments = api.rsplit(".", 1)[1], example["arguments"]
    if ".Tensor." in api:
        tensor, rest = re.fullmatch(r"(\w+(?:\[.*?\])?)(?:, )?(.*)", arguments).groups()
        return f"{tensor}.{name}({rest})"
    return f"{name}({'params, ' if kind_of(api) == 'optimizer' else ''}{arguments})"


def check(api, target, examples):
    """The fields are those of `Check` in language-server/assess/checks.ts."""
    if find(target) is None:
        return {"api": target, "result": "absent", "devices": []}
    devices = documented_devices(target)
    own = parameters_of(find(target))
    lacked = [name for name in torch["parameters"].get(api) or [] if own and name not in [*own, "self"]]
    described = {"api": target, **({"lacks": lacked} if lacked else {})}
    if not examples:
        return {**described, "result": "uncalled", "devices": devices}
    plain = outcome(api, target, examples["plain"])
    others = [device for device in devices if device != "CPU"]
    if plain == "no kernel" or (plain.startswith("raises") and others == devices != []):
        found = {**described, "result": "no-cpu", "devices": others}
    elif plain == "same":
        found = {**described, "result": "same", "devices": [*others, "CPU"]}
    else:
        clause = "does not take these arguments" if plain == "refused" else plain
        found = {**described, "result": "differs", "devices": devices if clause[0] != "g" else [*others, "CPU"]}
        found["difference"] = f"For `{call_text(api, examples['plain'])}`, it {clause}"
    keywords = {}
    for keyword, example in examples["keywords"].items():
        result = outcome(api, target, example)
        name = keyword.split("=")[0]
        if result == "refused" != plain:
            found["lacks"] = list(dict.fromkeys([*found.get("lacks", []), name]))
        elif result not in ("same", plain):
            keywords[keyword] = result.replace("no kernel", "has no CPU kernel")
    return {**found, "keywords": keywords} if keywords else found


def namesakes(api):
    name = api.rsplit(".", 1)[1]
    places = {"layer": ["nn", "mint.nn"], "optimizer": ["experimental.optim", "nn"], "function": ["ops", "mint", "mint.nn.functional"]}
    own = ["Tensor"] if ".Tensor." in api else []
    return [f"mindspore.{one}" for one in [*OTHERS.get(api, []), *(f"{place}.{name}" for place in [*own, *places.get(kind_of(api), [])])]]


def checks_of(api, targets, examples):
    """The table's counterparts and, unless one of them gives PyTorch's results, the best other that runs."""
    checks = [check(api, target, examples) for target in targets]
    if examples and not any(one["result"] == "same" for one in checks):
        others = [check(api, target, examples) for target in namesakes(api) if target not in targets]
        runs = any(one["result"] == "differs" and "CPU" in one["devices"] for one in checks)
        same = [one for one in others if one["result"] == "same"]
        near = [one for one in others if not runs and one["result"] == "differs" and "it gives" in one["difference"]]
        checks += [*same, *near][:1]
    if not examples or not examples["spelt"]:
        return {"checks": checks}
    spelling = SPELLINGS[api][1]
    result = outcome(api, spelling, examples["spelt"])
    if result != "same":
        print(f"{spelling} is left out: {result}", file=sys.stderr)
        return {"checks": checks}
    return {"checks": checks, "spelling": [call_text(api, examples["spelt"]), spelling]}


warnings.simplefilter("ignore")
ms.runtime.launch_blocking()
ms.set_seed(0)
tables, pickled, *wanted = sys.argv[1:]
with open(pickled, "rb") as file:
    torch = pickle.load(file)
listed = {api: [] for api in [*OTHERS, *wanted]}
for table in ("pytorch.json", "tensorflow.json"):
    with open(os.path.join(tables, table)) as file:
        for source, target, *_ in json.load(file):
            listed.setdefault(source, []).extend([target] if target else [])
apis = {api: checks_of(api, listed[api], torch["examples"].get(api)) for api in sorted(wanted or listed)}
rows = ",\n".join(f"{json.dumps(api)}: {json.dumps(found)}" for api, found in apis.items() if found["checks"])
print(f'{{"mindspore": "{ms.__version__}", "torch": "{torch["version"]}", "apis": {{\n{rows}\n}}}}')

"""Runs a training script, and then prints a digest of each weight, statistic and optimizer state that it holds.

    python state_digest.py train.py [ARGUMENT ...]
"""
import gc
import hashlib
import os
import runpy
import sys

sys.argv = [os.path.abspath(sys.argv[1]), *sys.argv[2:]]
sys.path.insert(0, os.path.dirname(sys.argv[0]))
variables = runpy.run_path(sys.argv[0], run_name="__main__")

if "mindspore" in sys.modules:
    # It comes from the system unless the script has set it.
    seed = sys.modules["mindspore"].default_generator._seed
    kind, read = sys.modules["mindspore"].Parameter, lambda weight: None if weight.has_init or weight is seed else weight.asnumpy()
else:
    kind, read = sys.modules["tensorflow"].Variable, lambda weight: weight.numpy()
gc.collect()
states = [read(value) for value in gc.get_objects() if issubclass(type(value), kind)]
digests = sorted(hashlib.sha1(state.tobytes()).hexdigest() for state in states if hasattr(state, "tobytes"))
print("state", len(digests), hashlib.sha1(" ".join(digests).encode()).hexdigest())

"""Hears of each operator that PyTorch dispatches: forward, backward and the optimizer's. This module is imported after PyTorch."""
import re
import sys
from types import FrameType
from typing import Any, Optional, Sequence

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from graphstep_recorder.eager.recorder import EagerRecorder
from graphstep_recorder.eager.tensors import leaves

# They give a tensor that is known already, no tensor, or memory that nothing has written yet.
SILENT = re.compile(r"detach_?|alias|lift_fresh|_local_scalar_dense|(new_)?empty\w*|_record_function\w+|is_\w+|sym_\w+|resize_|set_")
# They write all of their first operand without reading it.
FILLS = {"bernoulli_", "normal_", "uniform_", "random_", "exponential_", "fill_", "zero_", "copy_"}
MOVES = re.compile(r"_?(unsafe_)?(to_copy|copy|clone|view|reshape|t$|transpose|permute|expand|(un)?squeeze|select|slice|index|cat|stack|split|unbind)|\w+_like")


def is_loading() -> bool:
    """A data set may run several operators for each sample. They are a part of the data."""
    frame: Optional[FrameType] = sys._getframe()
    while frame and not frame.f_code.co_filename.endswith("torch/utils/data/dataloader.py"):
        frame = frame.f_back
    return frame is not None


class Operators(TorchDispatchMode):
    def __init__(self, recorder: EagerRecorder) -> None:
        super().__init__()
        self.recorder = recorder
        self.graph: object = None
        # The forward nodes, by the numbers of the autograd nodes that differentiate them.
        self.forward: dict[int, int] = {}
        self.sequence = -1
        self.is_differentiating = False
        self.is_training = False
        self.awaits_gradient = False

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Importing the compiler takes seconds."""
        return False

    def __torch_dispatch__(self, func: Any, _types: Any, args: Sequence[Any] = (), kwargs: Optional[dict[str, Any]] = None) -> Any:
        kwargs, recorder, pending = kwargs or {}, self.recorder, None
        name = func.overloadpacket.__name__
        sequence = torch._C._autograd._get_sequence_nr() - 1
        is_differentiated, self.sequence = sequence != self.sequence, sequence
        if recorder.is_listening() and not SILENT.fullmatch(name):
            with recorder.guard:
                pending = self.before(func, name, args, kwargs)
        result = func(*args, **kwargs)
        if pending:
            with recorder.guard:
                given = {**dict(zip((one.name for one in func._schema.arguments), args)), **kwargs}
                written = [given.get(one.name) for one in func._schema.arguments if one.alias_info and one.alias_info.is_write]
                node = recorder.after(pending, result, list(leaves(written)))
                if self.graph is not pending.graph:
                    self.graph, self.forward = pending.graph, {}
                if node is not None and is_differentiated:
                    self.forward[sequence] = node
                    self.awaits_gradient |= self.is_training and bool(recorder.layers) and not recorder.optimizers
        return result

    def before(self, func: Any, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        recorder = self.recorder
        backward = torch._C._current_autograd_node()
        if backward is not None:
            forward = self.forward.get(backward._sequence_nr()) if self.graph is recorder.graph else None
            recorder.differentiating = [] if forward is None else [forward]
        else:
            recorder.differentiating = [] if self.is_differentiating else None
        if recorder.differentiating is None and not recorder.layers and is_loading():
            return None
        operands = [*args, *(value for key, value in kwargs.items() if key != "out" and recorder.tensors.is_tensor(value))]
        if name in FILLS and not recorder.tensors.weight(args[0]):
            operands[0] = None
        settings = {one.name: one.default_value for one in func._schema.arguments if one.has_default_value()}
        settings.update(zip((one.name for one in func._schema.arguments), args), **kwargs)
        plain = {key: value for key, value in settings.items() if not any(map(recorder.tensors.is_tensor, leaves(value)))}
        is_forward = recorder.differentiating is None and not recorder.optimizers
        try:
            return recorder.before(name, operands, not MOVES.match(name), plain if is_forward else None)
        finally:
            recorder.differentiating = None

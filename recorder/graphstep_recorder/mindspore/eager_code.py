"""Notices eager arithmetic between compiled calls. MindSpore dumps none of it, so a NaN there would go unseen."""
import functools
import gc
import os
import re
import sys
import threading
from types import FrameType, ModuleType
from typing import Any, Callable, Optional

from graphstep_recorder.files import is_interpreters, is_ours

# The methods and functions that MindSpore runs without passing through Python.
ARITHMETIC = re.compile(
    r"_*[ri]?(add\w*|sub(tract)?|mul(tiply)?|(true_?|floor_?)?div(ide)?|f?mod|remainder|pow|square|r?sqrt|reciprocal"
    r"|log(2|10|1p|sumexp|addexp)?|exp(m1)?|xlogy|a(rc)?(sin|cos|tan)h?|sinh|cosh|tan|lerp"
    r"|(nan|cum)?(sum|prod)|mean|std|var|norm|matmul|b?mm|dot|einsum|conv\w*)(_instance)?_*"
)
# The operators that make no new numbers out of their operands.
MOVES = re.compile(
    r"(Inplace|Inner)?(Cast|Copy|Clone|Contiguous|Identity|TensorMove|Assign$|Depend|StopGradient|Reshape|View|Flatten|Squeeze"
    r"|ExpandDims|Transpose|Broadcast|Tile|Concat|Stack|Unstack|Split|Chunk|Narrow|Slice|StridedSlice|Select|Index|Gather"
    r"|MaskedSelect|Pad|OneHot|Fill|Zero|Ones|Arange|Range|Rand|Uniform|Normal|Standard|Shape|Rank|Size|DType|Arg[Mm]"
    r"|TopK|Sort|Max|Min|ReduceM(ax|in)|Abs|Neg|Equal|NotEqual|Less|Greater|Is[A-Z]|AllFinite|FloatStatus)"
)
ABSENT = object()


class EagerCode:
    """Calls `on_found` once, with the place. It watches only between calls, so that the compiler meets nothing of it."""

    def __init__(self, mindspore: ModuleType, on_found: Callable[[str], None]) -> None:
        self.mindspore = mindspore
        self.on_found = on_found
        self.owner = (0, 0)
        self.is_watching = False
        self.is_found = False
        self.patches: list[tuple[Any, str, Any, Any]] = []
        for owner in (mindspore.Tensor, sys.modules.get("mindspore.ops.functional_overload")):
            is_wanted = (lambda name: name.endswith("_instance")) if isinstance(owner, ModuleType) else (lambda _: True)
            for name in filter(is_wanted, filter(ARITHMETIC.fullmatch, dir(owner) if owner else [])):
                self.patch(owner, name, self.watched(getattr(owner, name)))
        # Each operator that is called from Python asks this function whether it is being traced.
        for name in ("primitive", "auto_generate.gen_ops_prim", "operations.manually_defined.ops_def"):
            module = sys.modules.get(f"mindspore.ops.{name}")
            if module and hasattr(module, "jit_context"):
                self.patch(module, "jit_context", self.watched_operator(module.jit_context))

    def patch(self, owner: Any, name: str, replacement: Any) -> None:
        self.patches.append((owner, name, vars(owner).get(name, ABSENT), replacement))

    def watch(self, is_wanted: bool) -> None:
        if self.is_watching == (is_wanted and not self.is_found):
            return
        self.is_watching = not self.is_watching
        self.owner = (os.getpid(), threading.get_ident())
        for owner, name, original, replacement in self.patches:
            if self.is_watching or original is not ABSENT:
                setattr(owner, name, replacement if self.is_watching else original)
            else:
                delattr(owner, name)

    def pause_in(self, owner: type, name: str) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def method(*args: Any, **kwargs: Any) -> Any:
            was_watching = self.is_watching
            self.watch(False)
            try:
                return original(*args, **kwargs)
            finally:
                self.watch(was_watching)

        setattr(owner, name, method)

    def watched(self, original: Callable[..., Any]) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            result = original(*args, **kwargs)
            self.note([result])
            return result

        return function

    def watched_operator(self, original: Callable[[], Any]) -> Callable[[], Any]:
        def jit_context() -> Any:
            variables = sys._getframe(1).f_locals
            operator = variables.get("self", variables.get("obj"))
            if not MOVES.match(str(getattr(operator, "name", ""))):
                self.note([item for value in variables.values() for item in (value if type(value) is tuple else [value])])
            return original()

        return jit_context

    def note(self, values: list[Any]) -> None:
        if not self.is_watching or self.owner != (os.getpid(), threading.get_ident()):
            return
        if any(isinstance(value, self.mindspore.Tensor) and "loat" in str(value.dtype) for value in values):
            self.found(*self.place_of(sys._getframe()))

    def found(self, file: str, line: int) -> None:
        if not self.is_found:
            self.is_found = True
            self.watch(False)
            self.on_found(f"{os.path.basename(file)}:{line}" if file else "a line of MindSpore's own")

    def place_of(self, frame: Optional[FrameType]) -> tuple[str, int]:
        framework = os.path.dirname(str(self.mindspore.__file__)) + os.sep
        while frame:
            file = frame.f_code.co_filename
            if not (file.startswith((framework, "<")) or is_ours(file) or is_interpreters(file)):
                return file, frame.f_lineno
            frame = frame.f_back
        return "", 0

    def broken_weights(self) -> list[str]:
        """The names of the weights that hold NaN now. Only eager code changes one where the dump does not show it."""
        import numpy as np

        if not self.is_found or self.owner[0] not in (0, os.getpid()):
            return []
        weights = [one for one in gc.get_objects() if issubclass(type(one), self.mindspore.Parameter)]
        floats = [weight for weight in weights if not weight.has_init and str(weight.dtype).startswith("Float")]
        return sorted({weight.name for weight in floats if np.isnan(weight.asnumpy()).any()})

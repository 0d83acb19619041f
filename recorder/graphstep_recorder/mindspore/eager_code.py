"""Watches the eager code between compiled calls. MindSpore dumps none of it, so what is not recorded must be noticed."""
import functools
import gc
import os
import re
import sys
import threading
from types import FrameType, ModuleType
from typing import Any, Callable, Optional

from graphstep_recorder.files import is_interpreters, is_ours
from graphstep_recorder.mindspore.operators import MOVES, Patch

# The methods and functions that MindSpore runs without passing through Python.
ARITHMETIC = re.compile(
    r"_*[ri]?(add\w*|sub(tract)?|mul(tiply)?|(true_?|floor_?)?div(ide)?|f?mod|remainder|pow|square|r?sqrt|reciprocal"
    r"|log(2|10|1p|sumexp|addexp)?|exp(m1)?|xlogy|a(rc)?(sin|cos|tan)h?|sinh|cosh|tan|lerp"
    r"|(nan|cum)?(sum|prod)|mean|std|var|norm|matmul|b?mm|dot|einsum|conv\w*)(_instance)?_*"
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
        self.patches: list[Patch] = []
        self.replaced: list[Patch] = []
        # It gives the patches that record eager code, where that can be done.
        self.choose: Callable[[], Optional[list[Patch]]] = lambda: None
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
        self.patches.append((owner, name, replacement))

    def watch(self, is_wanted: bool) -> None:
        for owner, name, original in self.replaced:
            if original is ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, original)
        patches = (self.choose() or ([] if self.is_found else self.patches)) if is_wanted else []
        self.is_watching = is_wanted
        self.owner = (os.getpid(), threading.get_ident())
        self.replaced = [(owner, name, vars(owner).get(name, ABSENT)) for owner, name, _ in patches]
        for owner, name, replacement in patches:
            setattr(owner, name, replacement)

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
            self.watch(self.is_watching)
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

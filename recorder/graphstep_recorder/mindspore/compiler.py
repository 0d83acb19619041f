"""Makes MindSpore's compiler parse the user's functions with marks in them. This module is imported after MindSpore."""
import ast
import functools
import linecache
import os
import sys
from typing import Any, Callable, Optional

import mindspore as ms

from graphstep_recorder.channel import Channel
from graphstep_recorder.files import is_interpreters, is_ours
from graphstep_recorder.mindspore.cells import Cells
from graphstep_recorder.mindspore.probe import Probes
from graphstep_recorder.mindspore.seeds import Seeds
from graphstep_recorder.mindspore.spelling import Spelling
from graphstep_recorder.mindspore.vmap import Vmap
from graphstep_recorder.trace.marker import Marker
from graphstep_recorder.trace.syntax import Excerpt
from graphstep_recorder.trace.writer import Trace

PARSERS = ("mindspore.graph._parse.parser", "mindspore._extends.parse.parser")


def without_cache() -> None:
    """The cache would hand this run an unmarked graph, or later runs a marked one."""
    os.environ.pop("MS_COMPILER_CACHE_ENABLE", None)
    if ms.get_context("enable_compile_cache"):
        ms.set_context(enable_compile_cache=False)


class Compiler:
    def __init__(self, folder: Callable[[], str], scratch: str, channel: Channel) -> None:
        self.warn = channel.warn
        self.scratch = scratch
        self.cells = Cells(ms)
        self.trace = Trace(self.cells, folder, channel.keep_source)
        self.seeds = sys.modules[ms.set_seed.__module__]._KERNEL_SEED
        self.probes = Probes(self.trace, self.cells, Seeds(self.seeds))
        self.vmap = Vmap()
        self.spelling = Spelling(self.probes, self.vmap)
        self.trees: dict[tuple[str, int, str, bool, bool], Any] = {}
        self.depth = 0
        self.others: list[Any] = []
        self.is_marking = False
        self.outermost: Optional[str] = None
        self.instead_of_marking: Optional[Callable[[Callable[[], Any]], Any]] = None
        self.watch_parser(next(sys.modules[name] for name in PARSERS if name in sys.modules).Parser)
        api = sys.modules[ms.jit.__module__]
        for executor in (api._CellGraphExecutor, api._JitExecutor):
            self.watch_compiling(executor)

    def watch_parser(self, parser_class: Any) -> None:
        original = parser_class.parse

        @functools.wraps(original)
        def parse(parser: Any) -> Any:
            if hasattr(parser.fn, "graphstep_tree"):
                return None, parser.fn.graphstep_tree
            tokens, tree = original(parser)
            mark = self.marker_for(parser) if self.is_marking and tree else None
            if not mark:
                return tokens, tree
            parser.global_namespace.dicts += (self.spelling.namespace,)
            # The parser's own trees are shared by all functions with the same text, and stay unmarked.
            key = (parser.filename, parser.line_offset, tokens.text, self.vmap.is_in_use(), self.spelling.repeats_marks)
            if key not in self.trees:
                fresh = type(tokens)(tokens.text, parse=True)
                mark(parser, fresh.tree.body[0])
                self.trees[key] = fresh
            return self.trees[key], self.trees[key].tree

        parser_class.parse = parse

    def marker_for(self, parser: Any) -> Optional[Callable[[Any, Any], None]]:
        file = os.path.abspath(parser.filename)
        if self.vmap.is_jacobian(parser.fn):
            return self.hide
        if self.cells.owns(file) or is_ours(file) or is_interpreters(file) or parser.fn.__name__ == "<lambda>":
            return None
        # The compiler orders the effects of a forward pre-hook after those of the cell that waits for it.
        if self.cells.is_pre_hook(parser.fn):
            return None
        self.outermost = self.outermost or parser.fn.__qualname__
        return self.mark if os.path.isfile(file) else None

    def mark(self, parser: Any, definition: ast.stmt) -> None:
        if isinstance(definition, ast.FunctionDef):
            lines = linecache.getlines(parser.filename)
            excerpt = Excerpt(os.path.abspath(parser.filename), lines, parser.line_offset, parser.col_offset)
            function = self.trace.function(parser.fn.__qualname__, excerpt, definition, parser.fn.__globals__)
            Marker(self.trace, self.spelling, function, parser.fn.__code__.co_freevars).mark(definition)

    def hide(self, _parser: Any, definition: ast.stmt) -> None:
        for node in ast.walk(definition):
            if isinstance(node, ast.FunctionDef) and node.name == "wrapped":
                self.spelling.bracket(node, self.trace.hidden_function("Jacobian"))

    def watch_compiling(self, executor: Any) -> None:
        original = executor.compile

        @functools.wraps(original)
        def compile(*args: Any, **kwargs: Any) -> Any:
            if self.depth or str(kwargs.get("phase")).startswith("export"):
                return original(*args, **kwargs)
            self.depth += 1
            try:
                without_cache()
                self.others = self.others or self.cells.unwritten_with(args[1] if len(args) > 1 else None)
                return (self.instead_of_marking or self.compile_marked)(lambda: original(*args, **kwargs))
            finally:
                self.depth -= 1

        executor.compile = compile

    def compile_marked(self, compile: Callable[[], Any]) -> Any:
        """This runs before every compiled call, and mostly finds that there is nothing to compile."""
        earlier_seeds, cause = dict(self.seeds), ""
        self.outermost = None
        for self.spelling.repeats_marks in (True, False):
            try:
                return self.attempt(compile)
            except Exception as error:
                if self.outermost is None:
                    raise
                cause = next((line.strip("-: ") for line in str(error).splitlines() if line.strip("- ")), type(error).__name__)
            # Random operators draw their seeds as they are compiled.
            self.seeds.clear()
            self.seeds.update(earlier_seeds)
            if not self.spelling.at_risk:
                break
        result = compile()
        self.warn("unmarked", f"{self.outermost} does not compile with marks: {cause[:200].rstrip('.')}")
        return result

    def attempt(self, compile: Callable[[], Any]) -> Any:
        self.is_marking, reports = True, os.environ.get("MS_OM_PATH")
        try:
            # The compiler writes a report of each failure, which is of no use if the next attempt succeeds.
            os.environ["MS_OM_PATH"] = self.scratch
            return compile()
        finally:
            os.environ.pop("MS_OM_PATH")
            os.environ.update({"MS_OM_PATH": reports} if reports else {})
            self.is_marking = False
            self.probes.answers.clear()
            self.trace.flush(self.others)
            self.others = []

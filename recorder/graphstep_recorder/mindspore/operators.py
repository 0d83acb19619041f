"""Hears of the operators that MindSpore runs eagerly, by standing in for each way in which Python reaches one."""
import functools
import inspect
import re
import sys
from typing import Any, Callable, Iterator, Optional

from graphstep_recorder.eager.feed import Feed
from graphstep_recorder.eager.graph import Graph, Port
from graphstep_recorder.eager.recorder import EagerRecorder
from graphstep_recorder.eager.tensors import leaves

# An owner, the name of its attribute, and what stands in for that.
Patch = tuple[Any, str, Any]

# The operators that make no new numbers out of their operands.
MOVES = re.compile(
    r"(Inplace|Inner)?(Cast|To$|Copy|Clone|Contiguous|Identity|TensorMove|Assign$|Depend|StopGradient|Reshape|View|Flatten|Squeeze"
    r"|Unsqueeze|Expand|Transpose|Broadcast|Tile|Repeat|Concat|Stack|Unstack|Unbind|Split|Chunk|Narrow|Slice|StridedSlice|Select|Index"
    r"|Gather|Masked|Pad|OneHot|Fill|New|Zero|Ones|Arange|Range|Rand|Uniform|Normal|Standard|Shape|Rank|Size|DType|Arg[Mms]|Tri[lu]"
    r"|Top[Kk]|Sort|Max|Min|ReduceM(ax|in)|Abs|Neg|Equal|NotEqual|Less|Greater|Is[A-Z]|All|Any|FloatStatus)"
)
SILENT = re.compile(r"Shape|Rank|Size|DType|Depend|Partial|MakeTuple|TupleGetItem|(New)?Empty\w*")
NO_OPERATOR = re.compile(r"_[^_].*|__(dir|format|reduce\w*|sizeof)__|(set|is|offload|assign|data)_.*|.*(storage|dlpack|_memory|_pipeline|grad_)|dim|hooks|offload")
WRITES = re.compile(r"Inplace.*|Assign(Add|Sub)?")
# The operators of the methods whose names do not give them.
RENAMED = dict(
    pair.split(":")
    for pair in """truediv:Div true_divide:Div divide:Div floordiv:FloorDiv subtract:Sub getitem:Index setitem:InplaceIndexPut matmul:MatMul
    mm:MatMul bmm:BatchMatMul clamp:ClampScalar clip:ClampScalar eq:Equal ne:NotEqual lt:Less le:LessEqual gt:Greater ge:GreaterEqual
    isfinite:IsFinite isinf:IsInf transpose:TransposeExt permute:TransposeExt t:TransposeExt select:SelectExt gather:GatherD to:Cast
    cumsum:CumSum logsumexp:LogSumExp gelu:GeLU""".split()  # noqa: SIM905
)


def operator_name(method: str) -> str:
    """Such as `InplaceAdd` for `add_` and `__iadd__`."""
    is_augmented = method.startswith("__i")
    name = method[3:-2] if is_augmented else method.strip("_")
    prefix = "Inplace" if is_augmented or (method.endswith("_") and not method.endswith("__")) else ""
    return prefix + RENAMED.get(name, "".join(word.capitalize() for word in name.split("_")))


def subclasses(kind: Any) -> Iterator[Any]:
    yield kind
    for inner in kind.__subclasses__():
        yield from subclasses(inner)


class Operators:
    def __init__(self, mindspore: Any, recorder: EagerRecorder, feed: Optional[Feed]) -> None:
        self.mindspore = mindspore
        self.recorder = recorder
        self.feed = feed
        self.is_running = False
        recorder.on_gradient = self.on_gradient

    def patches(self) -> Iterator[Patch]:
        mindspore = self.mindspore
        for owner in (mindspore.Tensor, mindspore.Parameter):
            for name in dir(owner):
                method = inspect.getattr_static(owner, name)
                if type(method).__name__ in ("method_descriptor", "instancemethod") and not NO_OPERATOR.fullmatch(name):
                    yield owner, name, self.watched(getattr(owner, name), operator_name(name))
        yield mindspore.Parameter, "set_data", self.watched(mindspore.Parameter.set_data, "Assign")
        overloads = sys.modules.get("mindspore.ops.functional_overload")
        for name in (name for name in dir(overloads) if name.endswith("_instance")):
            kind = "Select" if name == "_where_instance" else operator_name(name.removesuffix("_instance"))
            yield overloads, name, self.watched(getattr(overloads, name), kind)
        for name, owner in vars(sys.modules["mindspore.ops.auto_generate.pyboost_inner_prim"]).items():
            if name.startswith("_Pyboost"):
                yield owner, "__call__", self.watched(owner.__call__, name[len("_Pyboost") : -len("Prim")], skipped=1)
        for owner in set(subclasses(mindspore.ops.Primitive)):
            if "__call__" in vars(owner) and owner.__module__.startswith("mindspore."):
                yield owner, "__call__", self.watched(owner.__call__, None, skipped=1)

    def watched(self, original: Callable[..., Any], name: Optional[str], skipped: int = 0) -> Callable[..., Any]:
        """A primitive is its own first argument, and has its name."""
        recorder = self.recorder

        @functools.wraps(original)
        def operator(*args: Any, **kwargs: Any) -> Any:
            if self.is_running or not recorder.is_listening():
                return original(*args, **kwargs)
            pending, kind, operands = None, name or args[0].name, [*args[skipped:], *kwargs.values()]
            if kind == "Assign" and not recorder.calls and not any(map(recorder.is_derived, filter(recorder.tensors.is_tensor, operands[1:]))):
                # A weight that is given data, as from a checkpoint, holds them when the next step begins.
                recorder.pace.before_operator(False)
            elif not SILENT.fullmatch(kind):
                with recorder.guard:
                    attributes = {**({} if name else args[0].attrs), **kwargs}
                    settings = {key: value for key, value in attributes.items() if not key.endswith("put_names")}
                    pending = recorder.before(kind, operands, not MOVES.match(kind), settings)
            self.is_running = True
            try:
                result = original(*args, **kwargs)
            finally:
                self.is_running = False
            if pending:
                with recorder.guard:
                    self.after(pending, kind, result)
                if self.feed and kind.startswith("Dropout"):
                    return self.feed.after_dropout(recorder, result)
            return result

        return operator

    def after(self, pending: Any, kind: str, result: Any) -> None:
        recorder, tensors = self.recorder, self.recorder.tensors
        results = list(filter(tensors.is_tensor, leaves(result)))
        written = pending.values[:1] if WRITES.fullmatch(kind) and tensors.is_tensor(pending.values[0]) else []
        if written or any(all(one is not value for value in pending.values) for one in results) or pending.fields["pass"]:
            node = recorder.after(pending, result, written)
            for tensor in results if node is not None else ():
                port = pending.graph.find(tensor)
                if port:
                    recorder.hook(pending.graph, port, tensor)

    def on_gradient(self, graph: Graph, port: Port, gradient: Any) -> Any:
        """MindSpore's backward operators do not pass through Python. One node stands for all that make a tensor's gradient."""
        theirs = self.feed.gradient_for(graph, port) if self.feed else None
        replacement = self.feed.tensors.tensor_like(gradient, theirs) if self.feed and theirs is not None else None
        known = graph.gradients.get(port)
        # A weight's hook runs twice.
        if known and (replacement is not None or graph.offsets[known[0]][0] == graph.offset_of(gradient)):
            return replacement
        aliases = [port]
        for own, given in graph.replaced:
            aliases += [given] if own in aliases else []
        readers = [node for alias in aliases for node in graph.readers.get(alias, []) if "pass" not in graph.nodes[node]]
        incoming = {node: [graph.gradients[node, slot] for slot in range(len(graph.nodes[node]["results"])) if (node, slot) in graph.gradients] for node in readers}
        forward = [node for node, ports in incoming.items() if ports]
        read = [one for node in forward for one in graph.nodes[node]["operands"] if graph.nodes[one[0]]["results"]]
        operands = list(dict.fromkeys([*(one for node in forward for one in incoming[node]), *((node, 0) for node in forward), *read]))
        kinds = {graph.nodes[node]["type"] for node in forward}
        kind = f"GradientOf{kinds.pop()}" if len(kinds) == 1 else "Gradient"
        if not forward and not graph.gradients and port not in graph.roots:
            graph.roots.append(port)
        is_handed_in = not forward and port not in graph.roots
        fields = {"pass": "backward"} if is_handed_in else {"pass": "backward", "type": kind, "operands": operands, "differentiates": forward}
        made = (graph.add("input" if is_handed_in else "kernel", [gradient], **fields), 0)
        if replacement is not None:
            own, made = made, (graph.add("input", [replacement], **{"pass": "backward"}), 0)
            graph.replaced.append((own, made))
        graph.derived.add(made[0])
        for alias in aliases:
            graph.note_gradient(alias, made)
        return replacement

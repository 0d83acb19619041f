"""Makes a copy of a traced function without the operators that dump. This module is imported after TensorFlow."""
import re
from typing import Any, Iterator, Optional

from tensorflow.python.eager import context
from tensorflow.python.framework import op_def_registry

DUMPING = "DebugIdentityV2"
SUFFIX = "_plain"
# The operators with a state or an effect that a second run can restore, or can repeat without harm.
REPEATABLE = re.compile(
    r"(Stateful)?PartitionedCall|If|Case|While|DebugIdentityV2|Assert|PrintV2|CheckNumerics.*|.*Variable.*|VarIsInitializedOp"
    r"|Resource(Apply|SparseApply|Scatter|Gather|StridedSlice).*|.*Random.*|.*TruncatedNormal|Multinomial|Rng.*|Stateful.*"
    r"|LookupTable(Find|Size).*|Timestamp|Write.*Summary|WriteSummary|.*CandidateSampler|Cudnn.*"
)


def callees_of(node: Any) -> Iterator[Any]:
    for value in node.attr.values():
        yield from [value.func] if value.HasField("func") else value.list.func


def functions_under(name: str) -> dict[str, Any]:
    """Fresh definitions of the function and of all that it calls, by their names. Its own comes first."""
    found: dict[str, Any] = {}
    pending = [name]
    while pending:
        name = pending.pop()
        if name and name not in found:
            found[name] = context.context().get_function_def(name)
            pending += [callee.name for node in found[name].node_def for callee in callees_of(node)]
    return found


def batch_taker(function: Any) -> Optional[tuple[Any, int]]:
    """The only operator with which a function takes a batch, and the position of that iterator among its arguments."""
    takers = [node for node in function.node_def if node.op == "IteratorGetNext"]
    names = [argument.name for argument in function.signature.input_arg]
    return (takers[0], names.index(takers[0].input[0])) if len(takers) == 1 and takers[0].input[0] in names else None


def return_batch(function: Any, taker: Any) -> int:
    """Adds the batch's tensors to the function's results, and says how many they are."""
    for position, dtype in enumerate(taker.attr["output_types"].list.type):
        name = f"graphstep_batch_{position}"
        function.signature.output_arg.add(name=name, type=dtype)
        function.ret[name] = f"{taker.name}:components:{position}"
    return len(taker.attr["output_types"].list.type)


def unrepeatable_in(functions: dict[str, Any]) -> Optional[str]:
    """The type of an operator that keeps them from running again, such as one that takes batches in a loop."""
    outermost = next(iter(functions.values()))
    taker, _ = batch_taker(outermost) or (None, None)
    taken = {(outermost.signature.name, taker.name)} if taker else set()
    kinds = {node.op for name, function in functions.items() for node in function.node_def if (name, node.name) not in taken}
    definitions = {kind: op_def_registry.get(kind) for kind in kinds if not REPEATABLE.fullmatch(kind)}
    return min((kind for kind, known in definitions.items() if known is None or known.is_stateful), default=None)


def seeded_in(functions: dict[str, Any]) -> Optional[str]:
    """The type of an operator that draws from a sequence of its own, which a copy of its function would begin anew."""
    nodes = (node for function in functions.values() for node in function.node_def)
    return next((node.op for node in nodes if any(seed in node.attr and node.attr[seed].i for seed in ("seed", "seed2"))), None)


def strip(function: Any) -> None:
    sources = {node.name: node.input[0] for node in function.node_def if node.op == DUMPING}

    def source_of(tensor: str) -> str:
        while tensor.split(":")[0] in sources:
            tensor = sources[tensor.split(":")[0]]
        return tensor

    for position in reversed(range(len(function.node_def))):
        node = function.node_def[position]
        if node.name in sources:
            del function.node_def[position]
            continue
        # What waited for a dumping operator waits for its operand.
        inputs = [f"^{source_of(name[1:]).split(':')[0]}" if name[0] == "^" else source_of(name) for name in node.input]
        node.input[:] = [name for i, name in enumerate(inputs) if name[0] != "^" or name not in inputs[:i]]
        for callee in callees_of(node):
            callee.name += SUFFIX if callee.name else ""
    for name, tensor in list(function.ret.items()):
        function.ret[name] = source_of(tensor)
    for name in [name for name, node in function.control_ret.items() if node in sources]:
        del function.control_ret[name]
        function.signature.control_output.remove(name)
    function.signature.name += SUFFIX


def add_plain(functions: dict[str, Any], with_xla: set[str]) -> None:
    """Defines each under its name with `SUFFIX`. A loop that was traced without XLA lacks the bounds that XLA needs."""
    has_loop = any(node.op.endswith("While") for function in functions.values() for node in function.node_def)
    compiled = {name + SUFFIX for name in functions if not has_loop and re.sub(r"^__inference_|_\d+$", "", name) in with_xla}
    for function in reversed(functions.values()):
        strip(function)
        calls = [node for node in function.node_def if node.op.endswith("PartitionedCall") and node.attr["f"].func.name in compiled]
        for owner in [*calls, *([function] if function.signature.name in compiled else [])]:
            owner.attr["_XlaMustCompile"].b = owner.attr["_noinline"].b = True
        if not context.context().has_function(function.signature.name):
            context.context().add_function_def(function)

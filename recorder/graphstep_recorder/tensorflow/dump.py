"""TensorFlow's own dump, with what it leaves out: arguments, updated variables, attributes and the starts of steps."""
import contextlib
import glob
import itertools
import json
import math
import os
import re
import sys
import time
from collections import defaultdict
from types import FrameType, SimpleNamespace
from typing import Any, Callable, Iterator, Optional, Sequence

import tensorflow as tf
from graphstep_recorder.claim import is_worker
from graphstep_recorder.files import is_ours
from graphstep_recorder.patching import untraced
from graphstep_recorder.tensorflow.fit_loop import argument_names
from graphstep_recorder.tensorflow.xla import keep_lenient
from tensorflow.python.debug.lib import dumping_callback, source_utils
from tensorflow.python.eager import context, record
from tensorflow.python.framework import auto_control_deps_utils, op_callbacks
from tensorflow.python.util import tf_stack

NOTES_VERSION = 2
# A whole data set can be an argument, or be captured, and would be written again in every step.
MOST_ARGUMENT_ELEMENTS = 1 << 24


def stack_without_ours() -> list[Any]:
    return [frame for frame in tf_stack.extract_stack() if not is_ours(frame.filename)]


def is_users_source(file: str) -> bool:
    """The text of installed packages would be most of a small recording, and no reader shows it."""
    return source_utils.is_extension_uncompiled_python_source(file) and not re.search(r"[\\/](site|dist)-packages[\\/]", file)


def once_for_each_stack(locate: Callable[[], Any]) -> Callable[[], Any]:
    """TensorFlow takes long over an operator's stack, and the layers of one class share theirs."""
    known: dict[tuple[Any, ...], Any] = {}

    def location() -> Any:
        # Hashing a code object reads all of it. The entry keeps each alive, so that its id stays its own.
        frames = [(frame.f_code, frame.f_lasti) for frame in frames_from(sys._getframe(1))]
        key = tuple([(id(code), position) for code, position in frames])
        if key not in known:
            known[key] = (locate(), frames)
        return known[key][0]

    return location


def frames_from(frame: Optional[FrameType]) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def literal_of(value: Any) -> Any:
    """None for the attributes that are tensors, shapes or functions, or that JSON cannot hold."""
    kind = value.WhichOneof("value")
    if kind == "list":
        items = value.list
        if items.shape or items.tensor or items.func or not all(map(math.isfinite, items.f)):
            return None
        texts = [text.decode(errors="replace") for text in items.s]
        return [*texts, *items.i, *items.f, *items.b, *(tf.as_dtype(code).name for code in items.type)]
    if kind == "s":
        return value.s.decode(errors="replace")
    if kind == "type":
        return tf.as_dtype(value.type).name
    return getattr(value, kind) if kind in ("i", "b") or (kind == "f" and math.isfinite(value.f)) else None


def is_pipeline(graph: Any) -> bool:
    while graph is not None and not getattr(graph, "name", "").startswith("Dataset_"):
        graph = getattr(graph, "outer_graph", None)
    return graph is not None


def descriptor_of(file: str) -> int:
    for name in os.listdir("/dev/fd"):
        with contextlib.suppress(OSError):
            if os.path.samestat(os.fstat(int(name)), os.stat(file)):
                return int(name)
    raise OSError(f"TensorFlow has not opened {file}")


def value_of(handle: Any) -> Optional[Any]:
    """None for a resource that is no variable, such as an iterator."""
    types = getattr(handle._handle_data, "shape_and_type", [])
    with contextlib.suppress(tf.errors.OpError):
        return tf.raw_ops.ReadVariableOp(resource=handle, dtype=types[0].dtype) if len(types) == 1 else None
    return None


class Dump:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        dumping_callback.tf_stack = SimpleNamespace(extract_stack=stack_without_ours)
        dumping_callback.source_utils = SimpleNamespace(
            is_extension_uncompiled_python_source=is_users_source, load_source=source_utils.load_source
        )
        # Each operator lists the ids of all its frames, and TensorFlow's own take 36 bytes each.
        ids = itertools.count()
        dumping_callback._get_id = lambda: f"{next(ids):x}"
        self.writer = dumping_callback.enable_dump_debug_info(
            settings["folder"], settings["mode"], circular_buffer_size=-1, op_regex=settings.get("operators")
        )
        self.dumper = dumping_callback._state.dumping_callback
        self.dumper._process_stack_frames = once_for_each_stack(self.dumper._process_stack_frames)
        self.write_operator = self.dumper.callback
        op_callbacks.remove_op_callback(self.write_operator)
        self.dumper.callback = untraced(self.on_operator)
        op_callbacks.add_op_callback(self.dumper.callback)

        (metadata,) = glob.glob(os.path.join(glob.escape(settings["folder"]), "tfdbg_events.*.metadata"))
        prefix = metadata.removesuffix(".metadata")
        self.notes = tf.io.TFRecordWriter(f"{prefix}.graphstep_notes")
        self.traces_file = f"{prefix}.graph_execution_traces"
        self.traces = descriptor_of(self.traces_file)
        self.unread_inputs: dict[str, set[int]] = {}
        self.written_inputs: dict[str, list[int]] = {}
        # The names of each graph's operators so far, by the graph's id.
        self.operators: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.calls: list[tuple[Any, Any]] = []
        self.named: set[int] = set()
        self.graphs_named: set[Any] = set()
        self.is_recorded = False
        self.is_in_call = False
        # The names of the functions that have asked for XLA.
        self.with_xla: set[str] = set()
        self.has_eager_operators = False
        self.noted_step: Optional[int] = None
        # It is given the type, operands and results of each eager operator that is not recorded.
        self.on_unrecorded: Optional[Callable[[str, Sequence[Any], Sequence[Any]], None]] = None

    def note(self, **fields: Any) -> None:
        self.notes.write(json.dumps({"formatVersion": NOTES_VERSION, **fields}))
        self.notes.flush()

    def flush(self) -> None:
        self.writer.FlushNonExecutionFiles()
        self.writer.FlushExecutionFiles()

    def begin(self, step: Optional[int]) -> None:
        """A traced graph always writes its tensors, so the writer's open file is swapped for where they should go."""
        self.is_recorded = step is not None and any(first <= step <= last for first, last in self.settings["steps"])
        has_own_file = self.settings["mode"] == "FULL_TENSOR"
        target = os.path.join(self.settings["folder"], "steps", f"{step}.traces") if has_own_file else self.traces_file
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with open(target if self.is_recorded else os.devnull, "ab") as file:
            os.dup2(file.fileno(), self.traces, inheritable=False)
        if self.is_recorded and step != self.noted_step:
            self.noted_step = step
            self.note(step=step, time=time.time(), hasOwnFile=has_own_file)

    def on_operator(
        self, op_type: Any, inputs: Any, attrs: Any, outputs: Any, op_name: Any = None, graph: Any = None
    ) -> Any:
        if graph is None:
            # The line that made a variable gives its name.
            is_wanted = not self.is_in_call and (self.is_recorded or op_type == "VarHandleOp") and not is_worker()
            self.has_eager_operators = True
            if self.on_unrecorded and not self.is_in_call:
                self.on_unrecorded(op_type, inputs, outputs)
            return self.write_operator(op_type, inputs, attrs, outputs, op_name) if is_wanted else None
        # The input pipeline runs ahead of the steps, and its results show where a step takes them.
        if is_pipeline(graph):
            return None
        if outputs:
            keep_lenient(outputs[0].op, self.with_xla)
        replacements = self.write_operator(op_type, inputs, attrs, outputs, op_name, graph)
        # Nothing else keeps the dumping operators in the gradient that an eager tape takes of a function.
        if getattr(graph, "name", "").startswith("__backward_"):
            graph.control_outputs += [user for output in outputs for user in output.consumers() if user.type == "DebugIdentityV2"]
        is_renamed = op_type in ("Const", "Placeholder", "PlaceholderWithDefault")
        self.operators[self.graph_id(graph)][outputs[0].op.name if is_renamed else op_name] = None
        if op_type not in ("Const", "Placeholder", "Identity", "NoOp"):
            definition = (outputs[0].op if outputs else graph.get_operation_by_name(op_name)).node_def
            literals = {key: literal_of(value) for key, value in definition.attr.items() if not key.startswith("_")}
            attributes = {key: literal for key, literal in literals.items() if literal is not None}
            self.note(graph=self.graph_id(graph), op=definition.name, attributes=attributes)
        return replacements

    def is_dumping_here(self) -> bool:
        return self.dumper.callback in context.context().op_callbacks

    def graph_id(self, graph: Any) -> str:
        return self.dumper._get_context_id(graph)

    def key_of(self, tensor: Any) -> str:
        """Some of TensorFlow's own rewriting, such as `vectorized_map`, makes operators without telling its debugger."""
        operator, graph = tensor.op, tensor.graph
        if operator.name not in self.operators[self.graph_id(graph)] and graph is tf.compat.v1.get_default_graph():
            op_callbacks.invoke_op_callbacks(operator.type, tuple(operator.inputs), (), operator.outputs, operator.name, graph)
        return f"{self.graph_id(graph)}/{tensor.name}"

    def place_in(self, graph: Any) -> dict[str, Optional[str]]:
        return {"graph": self.graph_id(graph), "after": next(reversed(self.operators[self.graph_id(graph)]), None)}

    def on_nested_call(self, operator: Any, callee: Any) -> None:
        """TensorFlow keeps no record of one function calling another."""
        graph = operator.graph
        if is_pipeline(graph) or not self.is_dumping_here():
            return
        # Traces say which operator wrote them and not in which call, so two calls of one function must not overlap.
        twins = [earlier for earlier, other in self.calls if other is callee and earlier.graph is graph]
        if twins and operator.type == "StatefulPartitionedCall":
            operator._add_control_input(twins[-1])
        self.calls.append((operator, callee))
        self.write_operator("StatefulPartitionedCall", list(operator.inputs), None, operator.outputs, operator.name, graph)
        self.operators[self.graph_id(graph)][operator.name] = None

    def note_calls(self) -> None:
        """Differentiating a call gives its function more results, so this waits until tracing has ended."""
        for operator, callee in self.calls:
            edges = {"inputs": [tensor.op.name for tensor in callee.inputs], "outputs": [tensor.name for tensor in callee.outputs]}
            self.note(graph=self.graph_id(operator.graph), op=operator.name, calls={"graph": self.graph_id(callee), **edges})
        self.calls.clear()

    def name_arguments(self, function: Any) -> None:
        graph = function._cached_graph
        if graph not in self.graphs_named and graph in self.dumper._context_to_id:
            self.graphs_named.add(graph)
            for tensor, name in zip(graph.inputs, argument_names(graph)):
                self.note(graph=self.graph_id(graph), op=tensor.op.name, attributes={"argument": name})

    def name_variables(self, function: Any, arguments: Sequence[Any], names: Callable[[list[Any]], dict[int, str]]) -> None:
        handles = {argument._id for argument in arguments if argument.dtype == tf.resource} - self.named
        if handles:
            self.named |= handles
            known = names(list(getattr(function._cached_graph, "variables", [])))
            self.note(variables={handle: known[handle] for handle in handles if handle in known})

    @staticmethod
    def name_of(function: Any) -> str:
        """The same for each tracing of one Python function."""
        return re.sub(r"^__(inference|forward)_|(_\d+){1,2}$", "", function.name.decode())

    @contextlib.contextmanager
    def call(self, function: Any, arguments: Sequence[Any]) -> Iterator[list[Any]]:
        """Put the call's results into the list. Its record comes last, as it closes the call's traces."""
        graph = function._cached_graph
        is_traced = self.is_recorded and graph in self.dumper._context_to_id and not graph.name.startswith("__backward_")
        results: list[Any] = []
        was_in_call, self.is_in_call = self.is_in_call, True
        try:
            for position, argument in enumerate(arguments if is_traced else []):
                # A small captured tensor is an input in name only. It is a constant, which the graph traces itself.
                if graph.inputs[position].op.type != "Placeholder":
                    continue
                value = value_of(argument) if position in self.unread_by(function) else argument
                if value is not None and value.shape.num_elements() <= MOST_ARGUMENT_ELEMENTS:
                    self.trace(graph, position, [value])
            yield results
        finally:
            for position in self.written_by(function) if is_traced else []:
                value = value_of(arguments[position])
                if value is not None:
                    self.trace(graph, position, [arguments[position], value])
            if self.is_recorded:
                self.write_operator(function.name.decode(), arguments, None, results)
            self.is_in_call = was_in_call

    def unread_by(self, function: Any) -> set[int]:
        """The positions of the variables that a function never reads whole, such as an embedding's."""
        if function.name not in self.unread_inputs:
            resources = [(i, tensor) for i, tensor in enumerate(function._cached_graph.inputs) if tensor.dtype == tf.resource]
            self.unread_inputs[function.name] = {
                position for position, tensor in resources if all(user.type != "ReadVariableOp" for user in tensor.consumers())
            }
        return self.unread_inputs[function.name]

    def written_by(self, function: Any) -> list[int]:
        """The positions of the resources that a function may change."""
        if function.name not in self.written_inputs:
            graph = function._cached_graph
            only_read = set(auto_control_deps_utils.get_read_only_resource_input_indices_graph(graph))
            resources = [position for position, tensor in enumerate(graph.inputs) if tensor.dtype == tf.resource]
            self.written_inputs[function.name] = [position for position in resources if position not in only_read]
        return self.written_inputs[function.name]

    def trace(self, graph: Any, position: int, slots: list[Any]) -> None:
        """Writes traces for an input's placeholder: its value in slot 0, or what the call left in a variable in slot 1."""
        name, graph_id = graph.inputs[position].op.name, self.graph_id(graph)
        with record.stop_recording():
            self.dumper._instrument_symbolic_tensors(slots, "Placeholder", name, graph_id, [-1] * len(slots))

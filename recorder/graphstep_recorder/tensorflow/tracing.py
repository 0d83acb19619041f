"""Watches Python while TensorFlow traces it. This module is imported after TensorFlow. No graph is changed."""
import contextlib
import functools
import sys
import threading
from types import FrameType
from typing import Any, Callable, Iterator, Optional

import tensorflow as tf
from tensorflow.python.eager.polymorphic_function import tracing_compilation

from graphstep_recorder.channel import Channel
from graphstep_recorder.files import is_interpreters, is_ours
from graphstep_recorder.tensorflow.autograph import AutoGraphMarks
from graphstep_recorder.tensorflow.dump import Dump, is_pipeline
from graphstep_recorder.tensorflow.functional import FunctionalModels
from graphstep_recorder.tensorflow.layers import Layers
from graphstep_recorder.trace.activation import Activation
from graphstep_recorder.trace.line_watcher import LineWatcher
from graphstep_recorder.trace.writer import Trace

# These keep books, set something up once, or make a pattern for other operators. What they run is no part of a step.
USERS_SET_UP = {"__init__", "__setattr__", "__getattr__", "__getattribute__", "get_config", "compute_output_shape"}
SET_UP = {*USERS_SET_UP, "build", "_maybe_build", "compute_output_spec", "_pfor_impl"}


class ThreadState(threading.local):
    is_setting_up = False
    graph: Any = None


class Tracing:
    def __init__(self, dump: Dump, channel: Channel) -> None:
        self.dump = dump
        self.layers = Layers(dump.key_of)
        self.trace = Trace(self.layers, lambda: dump.settings["folder"], channel.keep_source)
        self.lines = LineWatcher(self.trace, self.emit, self.begin)
        self.state = ThreadState()
        self.tracer: Optional[int] = None
        self.is_users = functools.cache(self.is_users_file)
        AutoGraphMarks(self.trace, self, channel.warn)
        create = tracing_compilation._create_concrete_function

        # The name shows a reader where a function's own frames begin.
        @functools.wraps(create)
        def _create_concrete_function(function_type: Any, context: Any, graph: Any, options: Any) -> Any:
            is_outermost = self.tracer is None and not is_pipeline(graph) and dump.is_dumping_here()
            with self.watching() if is_outermost else contextlib.nullcontext():
                return create(function_type, context, graph, options)

        tracing_compilation._create_concrete_function = _create_concrete_function

    def learn_keras(self, keras: Any) -> None:
        if hasattr(keras, "Function"):
            self.layers.learn_keras(keras)
            FunctionalModels(keras, self.trace, self)

    def is_users_file(self, file: str) -> bool:
        return not (file.startswith("<") or self.layers.owns(file) or is_ours(file) or is_interpreters(file))

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        earlier = sys.gettrace(), getattr(threading, "_trace_hook")
        self.tracer = threading.get_ident()
        # A strategy traces each replica on a thread of its own.
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)
        try:
            yield
        finally:
            sys.settrace(earlier[0])
            threading.settrace(earlier[1])
            self.trace.flush(list(self.layers.optimizers_and_losses.values()))
            self.dump.note_calls()
            self.tracer = None

    def on_call(self, frame: FrameType, *_: object) -> Optional[Callable[..., Any]]:
        """This runs for every call that Python makes."""
        code = frame.f_code
        if code.co_name in SET_UP:
            return None if self.state.is_setting_up else self.begin_set_up(frame)
        return self.lines.watch(frame) if self.is_users(code.co_filename) and self.is_watching() else None

    def begin_set_up(self, frame: FrameType) -> Optional[Callable[..., Any]]:
        # The framework traces branches and functions from the constructors of its own classes.
        if frame.f_code.co_name in USERS_SET_UP and not self.is_users(frame.f_code.co_filename):
            return None
        self.state.is_setting_up = True
        frame.f_trace_lines = False

        def on_event(_frame: FrameType, event: str, _value: object) -> Callable[..., Any]:
            self.state.is_setting_up = event != "return"
            return on_event

        return on_event

    def is_watching(self) -> bool:
        if self.tracer is None or self.state.is_setting_up or not tf.inside_function():
            return False
        return not is_pipeline(tf.compat.v1.get_default_graph())

    def graph(self) -> Any:
        """A line under `tf.init_scope` stays with the graph that was being built."""
        if tf.inside_function():
            self.state.graph = tf.compat.v1.get_default_graph()
        return self.state.graph

    def begin(self) -> Activation:
        return Activation(self.trace, self.graph)

    def emit(self, fields: dict[str, Any]) -> None:
        thread = {} if threading.get_ident() == self.tracer else {"thread": threading.current_thread().name}
        self.trace.event({**fields, **self.dump.place_in(self.graph()), **thread})

"""Records a TensorFlow script with nothing compiled. This module is imported after TensorFlow."""
import functools
import re
import sys
from typing import Any, Sequence

import tensorflow as tf
from tensorflow.python import pywrap_tfe
from tensorflow.python.eager import backprop
from tensorflow.python.eager.polymorphic_function.polymorphic_function import Function
from tensorflow.python.framework import op_callbacks

from graphstep_recorder.channel import Channel
from graphstep_recorder.claim import Claim
from graphstep_recorder.eager.calls import layer_call, run_call
from graphstep_recorder.eager.feed import Feed
from graphstep_recorder.eager.graph import Graph
from graphstep_recorder.eager.steps import EagerSteps
from graphstep_recorder.eager.tensors import leaves
from graphstep_recorder.imports import when_imported
from graphstep_recorder.tensorflow.fit_loop import follow_fit
from graphstep_recorder.tensorflow.tensors import Tensors

SILENT = re.compile(r"_EagerConst|Shape|ShapeN|Rank|Size|.*(Iterator|Dataset|Optional|Summary|Copy|Handle|Resource|Assert|Print).*|NoOp|Var\w+Op|VariableShape")
WRITES = re.compile(r"Assign\w*VariableOp|Resource(Scatter|Apply|SparseApply|StridedSliceAssign)\w*")
MOVES = re.compile(r"Cast|Identity|Reshape|Transpose|Squeeze|ExpandDims|(Strided)?Slice|Gather\w*|Concat\w*|Pack|Unpack|Split\w*|Fill|Tile")


class EagerRun:
    def __init__(self, channel: Channel, claim: Claim, settings: dict[str, Any]) -> None:
        self.tensors = Tensors()
        self.steps = steps = EagerSteps(tf, self.tensors, channel, claim, settings)
        self.recorder = steps.recorder
        self.awaits_gradient = False
        # The forward nodes, by the tuple of attributes that a tape hands back with each.
        self.forward: dict[int, tuple[Graph, int, object]] = {}
        steps.feed = Feed(settings["feed"], self.tensors, channel) if "feed" in settings else None
        steps.is_unfinished = lambda: self.awaits_gradient
        device = "GPU" if "GPU" in str(tf.config.list_physical_devices()) else "CPU"
        steps.platform = lambda: {"name": "TensorFlow", "version": tf.__version__, "device": device, "mode": "eager"}
        tf.config.run_functions_eagerly(True)
        tf.config.run_functions_eagerly = lambda _: None
        op_callbacks.add_op_callback(self.on_operator)
        self.watch_functions()
        self.watch_tapes()
        when_imported("keras", self.learn_keras)

    def is_running(self) -> bool:
        """A MindSpore or PyTorch script may import TensorFlow for its data sets."""
        return tf.executing_eagerly() and "mindspore" not in sys.modules

    def read_weights(self, _layer: object = None) -> None:
        for weight in self.tensors.weights().values():
            self.tensors.elements(weight)

    def on_operator(self, kind: Any, inputs: Sequence[Any], attrs: Any, outputs: Any, op_name: object = None, graph: object = None) -> None:
        kind = tf.compat.as_str(kind)
        recorder, writes = self.recorder, WRITES.fullmatch(kind)
        if graph is not None or not recorder.is_listening() or (SILENT.fullmatch(kind) and not kind.startswith("Resource")):
            return
        with recorder.guard:
            self.tensors.reads_earlier = bool(writes)
            try:
                pending = recorder.before(kind, inputs, not MOVES.fullmatch(kind), dict(zip(attrs[::2], attrs[1::2])) if attrs else None)
            finally:
                self.tensors.reads_earlier = False
            node = pending and recorder.after(pending, outputs, inputs[:1] if writes else ())
            if pending and node is not None and attrs and self.awaits_gradient:
                self.forward[id(attrs)] = (pending.graph, node, attrs)
            elif writes and not pending and self.tensors.weight(inputs[0]):
                self.tensors.elements(inputs[0])

    def watch_functions(self) -> None:
        original = Function.__call__

        @functools.wraps(original)
        def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
            if not self.is_running():
                return original(function, *args, **kwargs)
            return run_call(self.steps, id(function), (args, kwargs), lambda given: original(function, *given[0], **given[1]))

        Function.__call__ = call

    def watch_tapes(self) -> None:
        enter, take, differentiate = tf.GradientTape.__enter__, tf.GradientTape.gradient, backprop._gradient_function
        recorder = self.recorder

        def enter_tape(tape: Any) -> Any:
            if self.is_running():
                caller = sys._getframe(1)
                run_call(self.steps, (caller.f_code, caller.f_lineno), (), lambda _: None)
                self.awaits_gradient = True
            return enter(tape)

        @functools.wraps(take)
        def gradient(tape: Any, target: Any, sources: Any, *args: Any, **kwargs: Any) -> Any:
            recorder.differentiate(target)
            earlier, recorder.differentiating = recorder.differentiating, []
            try:
                gradients = take(tape, target, sources, *args, **kwargs)
            finally:
                recorder.differentiating = earlier
            self.awaits_gradient, recorder.awaits_update = False, True
            with recorder.guard:
                for source, one in zip(leaves(sources), leaves(gradients)):
                    if recorder.graph and self.tensors.is_tensor(source) and self.tensors.is_tensor(one):
                        recorder.note_gradient(recorder.graph, recorder.graph.port_of(source), one)
                self.forward = {key: known for key, known in self.forward.items() if known[0] is recorder.graph}
            return gradients

        def gradient_function(kind: str, attrs: Any, count: int, inputs: Any, outputs: Any, incoming: Any, *rest: Any) -> Any:
            graph, node, _ = self.forward.get(id(attrs), (None, 0, None))
            earlier = recorder.differentiating
            if graph and graph is recorder.graph:
                recorder.differentiating = [node]
                with recorder.guard:
                    for slot, one in enumerate(incoming[: len(graph.nodes[node]["results"])]):
                        if self.tensors.is_tensor(one):
                            recorder.note_gradient(graph, (node, slot), one)
            try:
                return differentiate(kind, attrs, count, inputs, outputs, incoming, *rest)
            finally:
                recorder.differentiating = earlier

        tf.GradientTape.__enter__, tf.GradientTape.gradient = enter_tape, gradient
        pywrap_tfe.TFE_Py_RegisterGradientFunction(gradient_function)

    def learn_keras(self, keras: Any) -> None:
        if not hasattr(keras, "Function"):
            return
        self.tensors.learn_keras(keras)
        follow_fit(keras, self.steps.channel.batches)
        for owner, name in ((keras.Layer, "__call__"), (keras.Loss, "__call__"), (keras.Optimizer, "apply")):
            self.watch_layers(next(kind for kind in owner.__mro__ if name in vars(kind)), name, keras)
        build = keras.Layer._maybe_build

        @functools.wraps(build)
        def maybe_build(layer: Any, *args: Any) -> None:
            """What sets a layer up is no part of a step."""
            if layer.built:
                return build(layer, *args)
            self.recorder.guard.is_inside += 1
            try:
                build(layer, *args)
                if self.steps.feed and self.is_running():
                    self.steps.feed.feed_weights()
            finally:
                self.recorder.guard.is_inside -= 1

        keras.Layer._maybe_build = maybe_build

    def watch_layers(self, owner: type, name: str, keras: Any) -> None:
        original = getattr(owner, name)
        watched = layer_call(original, self.steps, self.read_weights, lambda layer: isinstance(layer, keras.Optimizer))

        @functools.wraps(original)
        def call(layer: Any, /, *args: Any, **kwargs: Any) -> Any:
            is_symbolic = any(isinstance(one, keras.KerasTensor) for one in leaves([args, kwargs]))
            return (watched if self.is_running() and not is_symbolic else original)(layer, *args, **kwargs)

        setattr(owner, name, call)

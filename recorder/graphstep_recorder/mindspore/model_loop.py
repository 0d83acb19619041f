"""Follows `Model.train`, `fit` and `eval` through the calls that they make to their callbacks."""
from typing import Any

from graphstep_recorder.batches import Batches
from graphstep_recorder.patching import before


def follow_model(batches: Batches) -> None:
    from mindspore.train.callback._callback import CallbackManager

    def begin_training_step(context: Any) -> None:
        state = context.original_args()
        batches.epoch = state.cur_epoch_num
        batches.begin("training", (state.cur_step_num - 1) % state.batch_num + 1)

    before(CallbackManager, "on_train_begin", lambda _: batches.set_training(True))
    before(CallbackManager, "on_train_end", lambda _: batches.set_training(False))
    before(CallbackManager, "on_train_step_begin", begin_training_step)
    before(CallbackManager, "on_eval_step_begin", lambda context: batches.begin("evaluation", context.original_args().cur_step_num))
    for name in ("on_train_step_end", "on_eval_step_end"):
        before(CallbackManager, name, lambda _: batches.end())

"""Records a PyTorch script, and holds it between its steps."""
import functools
import os
from types import ModuleType
from typing import Any

from graphstep_recorder.channel import Channel
from graphstep_recorder.claim import Claim


def record(torch: ModuleType, channel: Channel, claim: Claim, settings: dict[str, Any]) -> None:
    if not settings["isEager"]:
        return
    # They import PyTorch, which the script has to do first.
    from graphstep_recorder.eager.calls import watch_layers
    from graphstep_recorder.eager.steps import EagerSteps
    from graphstep_recorder.patching import after
    from graphstep_recorder.torch.modules import Modules
    from graphstep_recorder.torch.operators import Operators

    os.environ["TORCHDYNAMO_DISABLE"] = "1"
    modules = Modules()
    steps = EagerSteps(torch, modules, channel, claim, settings)
    recorder = steps.recorder
    operators = Operators(recorder)
    optimizers: list[type] = []

    def platform() -> dict[str, str]:
        devices = {weight.device.type for _, weight in modules.weights.values()}
        return {"name": "PyTorch", "version": str(torch.__version__), "device": "GPU" if "cuda" in devices else "CPU", "mode": "eager"}

    def before_outermost(module: Any) -> None:
        if isinstance(module, torch.nn.Module):
            modules.learn(module)
            operators.is_training = bool(optimizers) and module.training
        if operators not in torch.utils._python_dispatch._get_current_dispatch_mode_stack():
            operators.__enter__()

    def watch_gradients(name: str) -> None:
        original = getattr(torch.autograd, name)

        @functools.wraps(original)
        def differentiate(roots: Any, *args: Any, **kwargs: Any) -> Any:
            recorder.differentiate(roots)
            earlier, operators.is_differentiating = operators.is_differentiating, True
            steps.depth += 1
            try:
                return original(roots, *args, **kwargs)
            finally:
                steps.depth -= 1
                operators.is_differentiating, operators.awaits_gradient, recorder.awaits_update = earlier, False, True

        setattr(torch.autograd, name, differentiate)

    def watch_optimizer(optimizer: Any) -> None:
        if type(optimizer) not in optimizers:
            optimizers.append(type(optimizer))
            watch_layers(type(optimizer), "step", steps, before_outermost, lambda _: True)

    steps.platform = platform
    steps.rank = lambda: int(os.environ.get("RANK", "0"))
    steps.is_unfinished = lambda: operators.awaits_gradient
    watch_layers(torch.nn.Module, "__call__", steps, before_outermost, lambda _: False)
    after(torch.optim.Optimizer, "__init__", watch_optimizer)
    watch_gradients("backward")
    watch_gradients("grad")

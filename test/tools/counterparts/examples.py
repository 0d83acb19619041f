"""The calls with which an API is tried. Both frameworks evaluate the same text, over the same arrays."""
import numpy as np

random = np.random.RandomState(0)


def floats(*shape):
    return random.uniform(-0.9, 0.9, shape).astype(np.float32)


square = floats(4, 4)
ARRAYS = {
    "x": floats(3, 4),
    "y": floats(3, 4),
    "z": floats(3, 4),
    "p": np.abs(floats(3, 4)) + 0.05,
    "q": np.abs(floats(3, 4)) + 0.05,
    "v": floats(4),
    "w": floats(4),
    "a": square @ square.T + np.eye(4, dtype=np.float32),
    "b": floats(4, 4),
    "stack": floats(2, 4, 4),
    "line": floats(2, 4, 6),
    "image": floats(2, 4, 6, 6),
    "volume": floats(2, 4, 4, 6, 6),
    "kernel1": floats(4, 4, 3),
    "kernel2": floats(4, 4, 3, 3),
    "kernel3": floats(4, 4, 3, 3, 3),
    "grid": floats(2, 3, 3, 2),
    "i": random.randint(1, 9, (3, 4)).astype(np.int64),
    "j": random.randint(1, 9, (3, 4)).astype(np.int64),
    "index": np.array([[2, 0, 1, 3], [1, 0, 3, 2], [0, 1, 2, 3]], np.int64),
    "labels": np.array([2, 0, 1], np.int64),
    "signs": np.array([1, -1, 1], np.float32),
    "mask": floats(3, 4) > 0,
    "many": floats(40, 50, 1, 1),
}

# An API without arguments of its own below takes the first of these that PyTorch accepts.
ARGUMENTS = (
    "x | x, y | x, labels | x, 1 | x, (1,) | x, y, z | a | a, b | a, b, b | a, v | v, a, w | v | v, w | a, v, w | stack, stack | "
    "a, stack, stack | stack, stack, stack | i | i, j | labels | x, mask | x, mask, 0.5 | x, 1, index | x, 1, index, y | "
    "x, 0, labels | x, 0, 1 | x, 1, 0, 2 | [x, y] | (2, 3) | 4 | 4, 4 | line, 2 | image, 2 | volume, 2 | x, y, signs | "
)
LAYER_ARGUMENTS = " | 2 | 4, 5, 3 | 4, 5 | 4"
LAYER_INPUTS = "x | x, labels | x, y | x, y, z | x, y, signs | line | image | volume"

OWN_ARGUMENTS = {
    "sum mean prod std var amax amin argmax argmin logsumexp cumsum cumprod softmax log_softmax softmin max min median": "x, 1",
    "std_mean var_mean nansum flatten chunk split topk unbind roll repeat_interleave tensor_split": "x, 1",
    "reshape view": "x, (4, 3)",
    "permute": "x, (1, 0)",
    "expand broadcast_to": "v, (3, 4)",
    "repeat tile": "x, (2, 1)",
    "clamp clamp_ clip": "x, -0.5, 0.5",
    "all any": "mask",
    "flip": "x, (1,)",
    "kl_div": "x, p",
    "hinge_embedding_loss soft_margin_loss": "signs * 0.5, signs",
    "item": "x[0, 0]",
    "log log2 log10 sqrt rsqrt logit bernoulli poisson digamma": "p",
    "pow float_power xlogy igamma igammac binary_cross_entropy": "p, q",
    "multinomial": "p, 2",
    "where": "mask, x, y",
    "Tensor.where": "x, mask, y",
    "masked_fill": "x, mask, 0.5",
    "cross": "x[:, :3], y[:, :3], 1",
    "einsum": "'ij,kj->ik', x, y",
    "tensordot": "x, a, 1",
    "arange range": "1, 5",
    "linspace logspace": "0.0, 1.0, 5",
    "full": "(2, 3), 0.5",
    "full_like new_full": "x, 0.5",
    "new_ones new_zeros": "x, (2, 3)",
    "zeros ones empty rand randn": "(2, 3)",
    "randint": "0, 5, (2, 3)",
    "normal": "x, p",
    "eye randperm": "4",
    "meshgrid": "v, w",
    "searchsorted bucketize": "v.abs().cumsum(0), w.abs().cumsum(0)",
    "linear": "x, a, v",
    "embedding": "labels, a",
    "one_hot": "labels, 4",
    "pad": "x, (1, 2)",
    "prelu": "x, v",
    "threshold": "x, 0.1, 2.0",
    "conv1d": "line, kernel1",
    "conv2d conv_transpose2d": "image, kernel2",
    "conv3d": "volume, kernel3",
    "batch_norm": "image, v, w.abs()",
    "layer_norm": "x, (4,)",
    "interpolate upsample": "image, (3, 3)",
    "grid_sample": "image, grid",
    "cross_entropy nll_loss": "x, labels",
    "dropout dropout2d": "many, 0.25",
    "dropout3d": "many[..., None], 0.25",
    "mvlgamma": "p + 1, 2",
    "pixel_shuffle pixel_unshuffle unfold": "image, 2",
    "fold": "line, (3, 4), 2",
}

# The constructor's arguments, and the call's.
OWN_LAYERS = {
    "Linear": ("4, 5", "x"),
    "Bilinear": ("4, 4, 5", "x, y"),
    "Embedding": ("5, 4", "labels"),
    "LayerNorm": ("(4,)", "x"),
    "GroupNorm": ("2, 4", "image"),
    "Flatten Softmax2d": ("", "image"),
    "Dropout Dropout2d": ("0.25", "many"),
    "Dropout3d": ("0.25", "many[..., None]"),
    "Unflatten": ("1, (2, 2)", "x"),
    "Softmax LogSoftmax Softmin": ("1", "x"),
    "Threshold": ("0.1, 2.0", "x"),
    "Upsample": ("(3, 3)", "image"),
    "Unfold PixelShuffle PixelUnshuffle ChannelShuffle LocalResponseNorm": ("2", "image"),
    "Fold": ("(3, 4), 2", "line"),
    "BCELoss KLDivLoss": ("", "p, q"),
    "HingeEmbeddingLoss SoftMarginLoss": ("", "signs * 0.5, signs"),
    "GaussianNLLLoss": ("", "x, y, p"),
    "MultiheadAttention": ("6, 2", "line, line, line"),
    "RNN GRU LSTM": ("6, 5", "line"),
    "RNNCell GRUCell LSTMCell": ("4, 5", "x"),
}
for n, given in enumerate(["line", "image", "volume"], 1):
    OWN_LAYERS[f"Conv{n}d ConvTranspose{n}d"] = ("4, 5, 3", given)
    OWN_LAYERS[f"BatchNorm{n}d InstanceNorm{n}d"] = ("4", "x" if n == 1 else given)
    OWN_LAYERS[f"AvgPool{n}d MaxPool{n}d AdaptiveAvgPool{n}d AdaptiveMaxPool{n}d"] = ("2", given)
    OWN_LAYERS[f"ReflectionPad{n}d ReplicationPad{n}d ZeroPad{n}d"] = ("1", given)
    OWN_LAYERS[f"ConstantPad{n}d"] = ("1, 0.5", given)
    OWN_LAYERS[f"LPPool{n}d"] = ("2, 2", given)
    OWN_ARGUMENTS[f"avg_pool{n}d max_pool{n}d adaptive_avg_pool{n}d adaptive_max_pool{n}d"] = f"{given}, 2"
    OWN_ARGUMENTS[f"lp_pool{n}d"] = f"{given}, 2, 2"
OWN_LAYERS["InstanceNorm1d"] = ("4", "line")

# Each is added in turn to the example, where PyTorch takes it. With `dim`, it stands for the last argument.
KEYWORDS = (
    "dim=1 | keepdim=True | inplace=True | device='cpu' | dtype=float32 | requires_grad=False | out=None | generator=None | "
    "alpha=2.0 | reduction='sum' | bias=False | padding=1 | stride=1 | groups=1 | eps=0.1 | momentum=0.25 | affine=False | "
    "elementwise_affine=False | p=0.25 | training=False | negative_slope=0.2 | approximate='tanh' | label_smoothing=0.1 | "
    "ignore_index=0 | padding_idx=0 | batch_first=True | num_layers=2 | bidirectional=True | ceil_mode=True | start_dim=1 | "
    "descending=True | largest=False | unbiased=False | correction=0 | diagonal=1 | rounding_mode='floor' | as_tuple=True | "
    "mode='bilinear' | align_corners=True | indexing='xy' | lr=0.1 | weight_decay=0.1 | betas=(0.5, 0.9)"
)

# Counterparts that the documentation's tables lack, and that a like name would not find.
OTHERS = {
    "torch.nn.Linear": ["nn.Dense"],
    "torch.nn.SELU": ["nn.SeLU"],
    "torch.nn.Hardswish": ["nn.HSwish"],
    "torch.nn.Hardsigmoid": ["nn.HSigmoid"],
    "torch.nn.Hardshrink": ["nn.HShrink"],
    "torch.nn.Softshrink": ["nn.SoftShrink"],
    "torch.nn.ConvTranspose2d": ["nn.Conv2dTranspose"],
    "torch.nn.functional.linear": ["ops.dense"],
    "torch.clone": ["Tensor.copy"],
    "torch.dot": ["ops.matmul"],
    "torch.linalg.inv": ["ops.inverse"],
}

# How to get PyTorch's result on CPU where the same arguments do not. A layer's are its constructor's.
SPELLINGS = {
    "torch.nn.Conv1d": ("4, 5, 3, padding=1", "nn.Conv1d(4, 5, 3, pad_mode='pad', padding=1, has_bias=True)"),
    "torch.nn.Conv2d": ("4, 5, 3, padding=1", "nn.Conv2d(4, 5, 3, pad_mode='pad', padding=1, has_bias=True)"),
    "torch.nn.Conv3d": ("4, 5, 3, padding=1", "nn.Conv3d(4, 5, 3, pad_mode='pad', padding=1, has_bias=True)"),
    "torch.nn.ConvTranspose2d": ("4, 5, 3", "nn.Conv2dTranspose(4, 5, 3, pad_mode='pad', has_bias=True)"),
    "torch.nn.Linear": ("4, 5, bias=False", "nn.Dense(4, 5, has_bias=False)"),
    "torch.nn.BatchNorm1d": ("4, momentum=0.1", "nn.BatchNorm1d(4, momentum=0.9)"),
    "torch.nn.BatchNorm2d": ("4, momentum=0.1", "nn.BatchNorm2d(4, momentum=0.9)"),
    "torch.nn.BatchNorm3d": ("4, momentum=0.1", "nn.BatchNorm3d(4, momentum=0.9)"),
    "torch.nn.LayerNorm": ("4", "nn.LayerNorm((4,), epsilon=1e-5)"),
    "torch.nn.GELU": ("", "nn.GELU(approximate=False)"),
    "torch.nn.LeakyReLU": ("", "nn.LeakyReLU(0.01)"),
    "torch.nn.Dropout": ("0.25", "nn.Dropout(p=0.25)"),
    "torch.nn.MaxPool1d": ("2", "nn.MaxPool1d(2, stride=2)"),
    "torch.nn.MaxPool2d": ("2", "nn.MaxPool2d(2, stride=2)"),
    "torch.nn.AvgPool1d": ("2", "nn.AvgPool1d(2, stride=2)"),
    "torch.nn.AvgPool2d": ("2", "nn.AvgPool2d(2, stride=2)"),
    "torch.nn.functional.avg_pool2d": ("image, 2", "ops.avg_pool2d(image, 2, stride=2)"),
    "torch.nn.functional.layer_norm": ("x, (4,), v, w", "ops.LayerNorm(-1, -1, 1e-5)(x, v, w)[0]"),
    "torch.nn.functional.normalize": ("x", "ops.L2Normalize(1, 1e-12)(x)"),
    "torch.nn.ZeroPad1d": ("1", "nn.ConstantPad1d(1, 0.0)"),
    "torch.scatter_add": ("x, 1, index, y", "ops.tensor_scatter_elements(x, index, y, 1, 'add')"),
    "torch.std": ("x, 1", "ops.std(x, 1, ddof=1)"),
    "torch.var": ("x, 1", "ops.var(x, 1, ddof=1)"),
    "torch.Tensor.std": ("x, 1", "x.std(1, ddof=1)"),
    "torch.Tensor.var": ("x, 1", "x.var(1, ddof=1)"),
    "torch.full": ("(2, 3), 0.5", "ops.full((2, 3), 0.5, dtype=float32)"),
    "torch.nn.functional.embedding": ("labels, a", "ops.gather(a, labels, 0)"),
    "torch.gather": ("x, 1, index", "ops.gather_elements(x, 1, index)"),
    "torch.Tensor.size": ("x, 0", "x.shape[0]"),
    "torch.einsum": ("'ij,kj->ik', x, y", "ops.matmul(x, y.T)"),
}


def alternatives(text):
    return [part.strip() for part in text.split("|")]


def by_name(table, api):
    """`Tensor.where` comes before `where`."""
    names = [".".join(api.split(".")[-2:]), api.rsplit(".", 1)[1]]
    return next((value for name in names for key, value in table.items() if name in key.split()), None)

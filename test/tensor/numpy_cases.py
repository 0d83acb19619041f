"""Writes numpy-cases.json: what NumPy answers for the expressions that numpy.test.ts evaluates.

Run `python test/tensor/numpy_cases.py` with NumPy 2 and ml_dtypes (for bfloat16) installed.
"""

import base64
import io
import json
import warnings
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

DTYPES = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64
complex64 complex128""".split()

# `x` is ordinary data of each type, and `e` holds the type's extreme values. Expressions are separated by `;`.
EVERY_TYPE = """x; e; x.T; x[1, ::-2]; x[x != 0]; x + x[0]; x - x[:, :1]; x * x; x / x[1]; -x; abs(x); e == e[::-1]
e != e; isnan(e); isinf(e); isfinite(e); x + 1; x * 0.5; where(x != 0, x, 7); x.any(); e.all(); count_nonzero(e)
x.astype('bool'); x.astype('float16'); x.astype('complex64'); x + x_float32; x * x_int8; x + x_uint8; x + x_int64"""
REAL = """e + e; e * e; abs(e); -e; ~e; e & e[::-1]; e ^ e[1]; x // x[1]; x % x[1]; e // e[::-1]; e % e[::-1]; x ** 3; x > 1
e <= e[::-1]; e > e_int64; e == e_uint64; maximum(e, e[::-1]); minimum(x, 1); sign(x); sqrt(x); floor(x)
e.max(); e.min(); x.max(); x.min(axis=0); e.argmax(); x.argmin(axis=1); e.astype('float64'); abs(x).max(); abs(x).min()"""
INTEGER = "e.astype('int8'); e.astype('uint32'); e.astype('int64'); e ** 3; e[3:].sum(); abs(x).sum(); e < -1; e > 70000"
FLOAT = """exp(x); log(e); tanh(x); rint(e); x.astype('int32'); e ** e[::-1]; nanmax(e); nanmin(e); isnan(e).sum()
isinf(e).any(); isfinite(e).all(); isposinf(e).sum(); e[1:].max(); abs(e[2:]).max(); e[1:].min(); e[:1].max()"""
# NumPy computes these on operands widened to float64, which is how the language defines them.
WIDENED = """x.sum(); x.sum(axis=0); x.mean(); x.mean(axis=-1, keepdims=True); x.std(); x.var(axis=1, ddof=1); norm(x)"""
WIDENED_FLOAT = """e.sum(); e[1:].sum(); e[2:].mean(); abs(x).sum(); abs(x).mean(); nansum(e[[0, 4, 5]]); nanmean(e[[0, 4, 5]])
nanstd(e[[0, 4, 5]]); nanmean(e[:1]); norm(e[1:]); norm(x, axis=0)"""

# `h` is float32 of shape (2, 3, 4), `n` is the same with NaNs, and `z` has no dimensions.
SHAPES = """h[0]; h[-1, -2]; h[1, 2, 3]; h[:, 1]; h[..., 0]; h[None, 0, ..., None]; h[::-1, 1:, ::3]; h[:, 5:]; h[-9:9, 0, -2:]
h[0, 0, 3:0:-1]; h[0, 0, -9::-1]; h[()]; h[(0, 1)]; h[h > 0]; h[h[:, :, 0] > 0]; h[:, h[0] > 0]; h[..., h[0, 0] > 0]; h[h > 99]
h[[1, 0]]; h[:, [0, 2], [1, -1]]; h[[0, 1], :, [1, 3]]; h[0, :, [1, 3]]; h[:, [[0], [2]], [1, 3]]; h[:, 0, [1, 3]]; h[True]; h[False]
h[[0], ..., [1]]; h[[True, False]]; h[h[:, 0, 0].argmax()]; h[[]]; h[2]; h[0, 0, 0, 0]; h[..., ...]; h[0.5]; h[::0]; h[h[0] > 0]; h[[5]]
h.T[1]; h.T.T; h.transpose(1, 0, 2)[1:]; h.transpose((2, 0, -2)); h.transpose(0, 0, 1); h.T.flatten()[5:9]; h.reshape(4, -1)
h.reshape((24,)); h.reshape(5, -1); h.reshape(-1, -1); h[:1, :, :1].squeeze(); h[:1, :, :1].squeeze(0); h.squeeze(0); h.T.argmax()
(h * 2)[1, ::2].T; h[:, :1] + h[0, :, :1]; h + h[0, :, 0]; h[0] + [1, 2, 3, 4]; h.T.max(); h.max(axis=(0, 2)); h.max(axis=3)
h.max(1, keepdims=True); h.max(keepdims=True); h.argmax(axis=1); h[:0].max(); h[:0].max(axis=1); h[:0].any(); h[:0].all()
(h > 0).sum(axis=(0, -1)); (h > 0).mean(); (h > 0).any(axis=2); (h > -1).all(axis=0); n.max(axis=1); n.argmin(axis=2); n.argmax()
nanmax(n, axis=1); argwhere(isnan(n)); np.isnan(n).any(); clip(n[0], -0.5, 0.5); h[0].clip(None, 0); h[0].clip(min=0); square(h[0])
where(isnan(n), 0, n)[0]; where(h[0, 0] > 0, 1, 2.5); round(h[0], 1); h[0].round(); allclose(h, h + 1e-7); allclose(h, h + 0.01)
allclose(n, n); allclose(n, n, equal_nan=True); allclose(h, h + 0.01, atol=0.1); isclose(e_float32, e_float32[::-1]); array_equal(h, h)
array_equal(h, h[0]); logical_and(h[0], n[0] > 0); logical_not(h[0] > 0); (h[0] > 0) | (h[1] > 0); h[0, 0, 0] == h[0, 0, 0].item()
z; z + 1; z[None]; z[...]; z.max(); z == 0.1; z.T; z.reshape(1, 1); z[0]; x_int8 + 300; x_uint8 + -1; x_int32 ** -1; h & h; x_complex64.imag
e_int64 == 9223372036854775807; e_int64 == 9223372036854775806; e_uint64 == 18446744073709551615; e_int64 == -9223372036854775808
log2(h[0]); log10(h[0]); log1p(h[0]); expm1(h[0]); sin(h[0]); cos(h[0]); ceil(h[0]); trunc(h[0]); np.array([[1, 2], [3, 4.5]])"""

# The printed text must equal Python's repr.
PYTHON = """1 + 2 * 3; -2 ** 2; 2 ** -1; 2 ** 3 ** 2; 7 // -2; -7 % 3; 7.5 % -2; 1 // 0.1; 6 / 3; 0 * -1; 1e3; 1.; .5e-7; 1e16; 1e-4; 1_000
0xff; 0b101; 0o17; 0.1 + 0.2; True + True; ~5; ~True; -True; +1.5; True & False; 6 | 3 ^ 1 & 7; 1 < 2 < 3; 1 < 3 < 2; 1 == 1.0; not 0
not 1 == 2; 0 or 5; 2 and 3; 0 and nothing; 1 or nothing; 1 > 2 > nothing; 1 if nan else 2; 1 if 0 else 2 if 0 else 3; nan == nan; -inf; inf - inf
(); (1,); 1, 2.0; [1, (2, None)]; 'a' < "b"; 'a\\n'; 'a' in 'cat'; 2 in (1, 2); 3 not in [1, 2]; None is None; h is not None; (1, 2) < (1, 3)
h.shape; h.shape[-1]; h.shape[1:]; h.shape[::-1]; h.shape == (2, 3, 4); h.shape != (2, 3); h.shape + (1,); z.shape; h.ndim; h.size
len(h); len(h.shape); h.dtype == 'float32'; h.dtype == np.float16; h.dtype == n.dtype; z.item(); float(z); int(-2.7); int(True)
bool(z); float(3); h[1, 1, 1].item(); 9007199254740993; 123456789 * 1000"""


def numpy_type(name: str) -> np.dtype:
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


def extremes(name: str) -> np.ndarray:
    if name == "bool":
        return np.array([True, False, True, True, False, False, True, False])
    if "int" in name:
        info = np.iinfo(name)
        return np.array([info.min, info.max, info.max - 1, 0, 1, info.min + 1, 3, info.max // 3], name)
    info = ml_dtypes.finfo(numpy_type(name))
    values = np.array([np.nan, np.inf, -np.inf, info.max, 2.5, info.smallest_subnormal, -0.0, -0.1], numpy_type(name))
    if "complex" in name:
        values.imag = [0, 1, np.nan, 0, np.inf, 2, 0, -1]
    return values


def make_inputs(random: np.random.Generator) -> dict[str, np.ndarray]:
    h = random.normal(size=(2, 3, 4)).astype("float32")
    inputs = {"h": h, "n": np.where(random.random(h.shape) < 0.2, np.nan, h), "z": np.array(0.1, "float32")}
    for name in DTYPES:
        values = random.normal(size=(2, 3)) * 5 + (1j * random.normal(size=(2, 3)) if "complex" in name else 0)
        values[0, 1] = 0
        inputs[f"x_{name}"] = (abs(values) if name.startswith("u") else values).astype(numpy_type(name))
        inputs[f"e_{name}"] = extremes(name)
    return inputs


def encode(array: np.ndarray) -> list[Any]:
    return [array.dtype.name, list(array.shape), base64.b64encode(array.tobytes()).decode()]


def as_text(array: np.ndarray) -> list[Any]:
    """Elements as exact text, with the parts of a complex number in turn."""
    flat = array.ravel()
    if array.dtype.kind == "c":
        flat = np.column_stack([flat.real, flat.imag]).ravel()
    convert = int if array.dtype.kind in "biu" else float
    return [array.dtype.name, list(array.shape), " ".join(repr(convert(value)) for value in flat)]


def split(expressions: str) -> list[str]:
    return [text.strip() for text in expressions.replace("\n", ";").split(";")]


def run(text: str, variables: dict[str, np.ndarray]) -> Any:
    functions = {name: getattr(np, name) for name in np.__all__ if name not in ("bool", "sum")}
    return eval(text, {**functions, "np": np, "norm": np.linalg.norm, **variables})


def answer(text: str, variables: dict[str, np.ndarray]) -> list[Any] | None:
    """None where NumPy refuses the expression."""
    try:
        return as_text(np.asarray(run(text, variables)))
    except (TypeError, ValueError, IndexError, OverflowError):
        return None


def typed_cases(name: str, inputs: dict[str, np.ndarray]) -> list[list[Any]]:
    own = {"x": inputs[f"x_{name}"], "e": inputs[f"e_{name}"]}
    widened = {key: value.astype("complex128" if "complex" in name else "float64") for key, value in own.items()}
    inexact = "float" in name or "complex" in name
    groups = [
        (EVERY_TYPE, own, True),
        (REAL, own, "complex" not in name),
        (INTEGER, own, not inexact),
        (FLOAT, own, "float" in name),
        (WIDENED, widened if inexact else own, True),
        (WIDENED_FLOAT, widened, "float" in name),
    ]
    texts = [(text, variables) for group, variables, applies in groups if applies for text in split(group)]
    if name == "bfloat16":
        # ml_dtypes widens to float32 on meeting a Python float, which NumPy's own types and the frameworks do not.
        texts = [(text, variables) for text, variables in texts if text != "x * 0.5"]
    return [[name, text, answer(text, {**inputs, **variables})] for text, variables in texts]


def shortest_texts(random: np.random.Generator, name: str) -> list[Any]:
    info = np.finfo(name)
    patterns = np.frombuffer(random.bytes(300 * info.bits // 8), name)
    powers = (2.0 ** np.arange(max(info.minexp - info.nmant, -149), min(info.maxexp, 128))).astype(name)
    values = np.concatenate([patterns, powers, extremes(name)])
    return [encode(values), " ".join(np.format_float_scientific(value) for value in values)]


def npy_file(array: np.ndarray) -> str:
    file = io.BytesIO()
    np.save(file, array.astype("float32") if array.dtype.name == "bfloat16" else array)
    return base64.b64encode(file.getvalue()).decode()


def main() -> None:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(1)
    inputs = make_inputs(random)
    sections = {
        "versions": [f"NumPy {np.__version__}", f"ml_dtypes {ml_dtypes.__version__}"],
        "inputs": [[name, encode(array)] for name, array in inputs.items()],
        "tensors": [case for name in DTYPES for case in typed_cases(name, inputs)]
        + [["float32", text, answer(text, inputs)] for text in split(SHAPES)],
        "python": [[text, repr(run(text, inputs))] for text in split(PYTHON)],
        "digits": [shortest_texts(random, name) for name in ("float16", "float32")],
        "files": [[name, npy_file(array)] for name, array in inputs.items() if not name.startswith("e_")],
    }
    rows = {name: ",\n".join(json.dumps(row) for row in section) for name, section in sections.items()}
    body = ",\n".join(f'"{name}": [\n{text}\n]' for name, text in rows.items())
    Path(__file__).with_name("numpy-cases.json").write_text(f"{{\n{body}\n}}\n")


if __name__ == "__main__":
    main()

"""Writes numpy-statistics.json: pairs of tensors, with NumPy's value of every statistic that a condition can test."""
import base64
import json
from pathlib import Path

import numpy as np

RANGE = (-0.25, 0.5)
EPSILON = 0.5
rng = np.random.default_rng(0)


def case(name: str, current: np.ndarray, previous: np.ndarray) -> dict:
    x, p = current.astype(np.float64), previous.astype(np.float64)
    statistics = {
        "abs_mean": np.abs(x).mean(),
        "max": x.max(),
        "min": x.min(),
        "mean": x.mean(),
        "max_min": x.max() - x.min(),
        "zero_percentage": 100 * np.count_nonzero(x == 0) / x.size,
        "range_percentage": 100 * np.count_nonzero((x >= RANGE[0]) & (x <= RANGE[1])) / x.size,
        "abs_mean_update_ratio": np.abs(x - p).mean() / (np.abs(p).mean() + EPSILON),
    }
    return {
        "name": name,
        "dtype": str(current.dtype),
        "shape": current.shape,
        "current": base64.b64encode(current.tobytes()).decode(),
        "previous": base64.b64encode(previous.tobytes()).decode(),
        "finite": bool(np.isfinite(x).all()),
        "statistics": {key: json.dumps(float(value)) for key, value in statistics.items()},
        "close": [[rtol, atol, bool(np.allclose(x, p, rtol, atol))] for rtol, atol in [(1e-5, 1e-8), (0.2, 0), (0, 0.2)]],
    }


def cases() -> list:
    found = []
    for dtype in ["float16", "float32", "float64"]:
        x = np.append(rng.normal(0, 3, 17), [0, -0.0, *RANGE]).reshape(3, 7).astype(dtype)
        found += [case("scaled", x, x * x.dtype.type(1.1)), case("shifted", x, x + x.dtype.type(0.1)), case("same", x, x)]
        for name, special in [("NaN", [np.nan]), ("+Inf", [np.inf]), ("both infinities", [np.inf, -np.inf])]:
            y = np.append(x[0], special).astype(dtype)
            found += [case(name, y, y), case(f"{name} before", np.ones_like(y), y)]
    for dtype in ["bool", "int8", "uint8", "int32", "int64"]:
        found.append(case("integers", *rng.integers(-1, 3, (2, 9)).astype(dtype)))
    return [*found, case("zeros", *np.zeros((2, 4), "float32")), case("scalar", np.float32(2), np.float32(0))]


with np.errstate(all="ignore"):
    document = {"range": RANGE, "epsilon": EPSILON, "cases": cases()}
Path(__file__).with_name("numpy-statistics.json").write_text(json.dumps(document) + "\n")

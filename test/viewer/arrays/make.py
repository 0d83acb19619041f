"""Writes the arrays in this folder, and what NumPy says of them. Run it here."""
import json

import numpy as np

rng = np.random.default_rng(0)
y, x = np.mgrid[0:12, 0:16]
maps = np.stack([np.sin(x / (2 + c)) * np.cos(y / 3 + c) * (1 + c / 2) for c in range(6)])
features = (np.stack([maps, -maps / 2]) + rng.normal(0, 0.1, (2, 6, 12, 16))).astype(np.float32)
features[0, 0, 3, 2] = features[1, 4, 10, 15] = np.nan
features[0, 2, 5, 5] = np.inf
nudged = features.copy()
nudged[0, 1, 2, 3] += 0.5
nudged[1, 0, 0, 1] += 0.001
photo = np.stack([x * 16, y * 20, np.full_like(x, 40)], -1).astype(np.uint8)
table = np.arange(24).reshape(2, 3, 4)
arrays = {
    "features": features,
    "nudged": nudged,
    "photo": photo,
    "fortran": np.asfortranarray(table.astype(np.int16)),
    "big-endian": (table / 8).astype(">f8"),
    "half": (table / 7).astype(np.float16),
    "wide": table.astype(np.int64) + 2**62,
    "complex": (table * (1 - 0.5j) + 1).astype(np.complex64),
    "flags": table % 3 == 0,
    "scalar": np.float32(2.5),
    "empty": np.zeros((0, 3), np.float32),
    "words": np.array(["a", "b"]),
}
for name, array in arrays.items():
    np.save(f"{name}.npy", array)
np.save("excerpt.npy", features[1, ::-2, 4, 1:4])


def texts(array: np.ndarray) -> list[str]:
    return [str(element) for element in array.ravel()]


def place(position: int) -> list[int]:
    return [int(i) for i in np.unravel_index(position, features.shape)]


finite = features[np.isfinite(features)].astype(np.float64)
masked = np.where(np.isfinite(features), features, np.nan)
kinds = ["fortran", "big-endian", "half", "wide", "complex", "flags"]
slices = ["0, 1, :2, :3", "1, ::-2, 4, 1:4", "..., -1, -1", "-1, 5:, 20:3:-4, None, 0"]
expected = {
    "kinds": {name: texts(arrays[name][1, ::-1, 1:3]) for name in kinds},
    "slices": {text: texts(eval(f"features[{text}]")) for text in slices},
    "min": place(np.nanargmin(masked)),
    "max": place(np.nanargmax(masked)),
    "mean": finite.mean(),
    "std": finite.std(),
    "histogram": np.histogram(finite, 40)[0].tolist(),
    "magnitudes": np.histogram(np.log(np.abs(finite)), 40)[0].tolist(),
    "far": [int((~np.isclose(features, nudged, atol=atol, equal_nan=True)).sum()) for atol in (1e-8, 0.01)],
    "mixedOrders": {
        a: {"texts": texts((arrays[a] - arrays[b])[:, 1:, ::-2]), "far": int((~np.isclose(arrays[a], arrays[b])).sum())}
        for a, b in [("fortran", "big-endian"), ("big-endian", "fortran")]
    },
}
with open("expected.json", "w") as file:
    json.dump(expected, file)

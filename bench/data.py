"""The inputs. Each is made afresh from the seed of the run."""

import os
from pathlib import Path

import numpy as np

from bench.harness import Skip

SHAPES = ("uniform", "sorted", "duplicates", "patches", "pixels")


def outside(name: str) -> Path:
    if "COVEY_TEST_DATA" not in os.environ:
        raise Skip("COVEY_TEST_DATA is not set")
    return Path(os.environ["COVEY_TEST_DATA"], name)


def image(name: str) -> np.ndarray:
    from PIL import Image

    return np.asarray(Image.open(outside(f"images/{name}")))


def blocks(picture: np.ndarray, side: int = 4) -> np.ndarray:
    rows, cols = (length // side for length in picture.shape)
    return picture.reshape(rows, side, cols, side).swapaxes(1, 2).reshape(-1, side * side)


def make(shape: str, n: int, d: int, dtype: str = "f8", spread: float = 3) -> np.ndarray:
    """Blobs are 50 Gaussians of unit variance around centres of standard deviation `spread`."""
    random = np.random.default_rng([int(os.environ.get("BENCH_SEED", "0")), n, d])
    if shape == "uniform":
        return random.random((n, d), dtype)
    if shape == "patches":
        side = round(d**0.5)
        windows = np.lib.stride_tricks.sliding_window_view(image("boat.pgm"), (side, side))
        rows, cols = random.integers(len(windows), size=(2, n))
        return windows[rows, cols].reshape(n, -1).astype(dtype)
    if shape == "pixels":
        return random.choice(image("astronaut.png").reshape(-1, 3), n).astype(dtype)
    if shape == "digits":
        from sklearn.datasets import load_digits

        return (load_digits().data / 16).astype(dtype)
    centres = (random.normal(size=(50, d)) * spread).astype(dtype)
    X = centres[random.integers(50, size=n)] + random.standard_normal((n, d), dtype)
    if shape == "sorted":
        return X[np.argsort(X[:, 0])]
    return X[random.integers(n // 20, size=n)] if shape == "duplicates" else X


def columns_of(shape: str, d: int) -> int:
    """The number of columns that a shape gives when asked for about d."""
    return {"pixels": 3, "patches": round(d**0.5) ** 2}.get(shape, d)

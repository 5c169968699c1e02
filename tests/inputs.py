"""Generated data of the shapes that break fast paths."""

import subprocess
import sys

import numpy as np
from hypothesis import strategies as st

SHAPES = ("normal", "blobs", "grid", "duplicates", "sorted", "chain", "outliers", "offset")
seeds = st.integers(0, 2**32)
shapes = st.sampled_from(SHAPES)


def make(shape, n, d, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n, d))
    if shape == "blobs":
        X += 6 * random.normal(size=(7, d))[random.integers(7, size=n)]
    elif shape == "grid":
        X = random.integers(max(2, round(1.5 * n ** (1 / d))), size=(n, d)).astype(float)
    elif shape == "duplicates":
        X = X[random.integers(n // 3 + 1, size=n)]
    elif shape == "sorted":
        X = np.sort(X, axis=0)
    elif shape == "chain":
        X = np.arange(n)[:, None] ** 2.0 + 0.01 * X
    elif shape == "outliers":
        X[:: max(2, n // 3)] *= 1e7
    elif shape == "offset":
        X = np.round(X * 1024) / 1024 + 1e9
    return X


def separated(k, n, d, seed=0):
    """k round groups that lie far apart, and their labels."""
    random = np.random.default_rng(seed)
    side = int(np.ceil((2 * k) ** (1 / min(d, 4))))
    centres = np.zeros((k, d))
    cells = random.choice(side ** min(d, 4), k, replace=False)
    centres[:, :4] = np.column_stack(np.unravel_index(cells, [side] * min(d, 4))) * 20
    labels = np.arange(n) % k
    return centres[labels] + random.normal(size=(n, d)), labels


def run_python(code, **options):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=200, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout

"""Reaching the peers, any of which may be missing."""

import shutil
import subprocess
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness import Skip, Timed


def peer(name: str) -> Any:
    """`package.module:attribute`."""
    module, _, attribute = name.partition(":")
    return getattr(import_module(module), attribute)


def in_r(package: str, X: np.ndarray, call: str, answer: str) -> Timed:
    """Times `fit <- call` on the matrix X inside R, and returns the numbers of `answer`."""
    if not shutil.which("Rscript"):
        raise Skip
    script = f"""library({package})
        X <- matrix(readBin("in", "double", {X.size}), ncol = {X.shape[1]}, byrow = TRUE)
        seconds <- system.time(fit <- {call})[["elapsed"]]
        writeBin(c(seconds, as.double({answer})), "out")"""
    with tempfile.TemporaryDirectory() as folder:
        X.astype(np.float64).tofile(Path(folder, "in"))
        if subprocess.run(["Rscript", "-e", script], cwd=folder, capture_output=True).returncode:
            raise Skip
        numbers = np.fromfile(Path(folder, "out"))
    return Timed(numbers[1:], float(numbers[0]))

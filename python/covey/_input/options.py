"""Options that reach the core from more than one place."""

from typing import NamedTuple


class KMeansOptions(NamedTuple):
    """`method` and `init` are positions in their lists of names."""

    method: int = 0
    init: int | None = None
    refine: bool | None = None
    n_init: int = 1
    max_iter: int = 300
    tol: float | None = None
    seed: int = 0

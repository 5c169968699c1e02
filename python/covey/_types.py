"""Type aliases of the public signatures."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
    Seed: TypeAlias = int | np.random.Generator | None
else:  # numpy.random is slow to import
    Array = np.ndarray
    Seed = Any

Data: TypeAlias = Any
"""An array, nested lists, a pandas or Polars frame, or a Table."""

Names: TypeAlias = tuple[str, ...] | None
Progress: TypeAlias = bool | Callable[[int, int], object]

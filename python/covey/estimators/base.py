"""scikit-learn's conventions for input, randomness and threads."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from covey._input.arrays import as_floats, is_masked, plain_array
from covey._input.dataset import Dataset, dataset
from covey._types import Array, Data, Seed


def _has_columns(X: Data) -> bool:
    return hasattr(type(X), "columns")


def _refuse_times(X: Data) -> None:
    """scikit-learn would take NumPy's dates and durations for numbers."""
    if isinstance(X, list | tuple):
        cells = plain_array(X, "X")
    elif getattr(getattr(X, "dtype", None), "kind", None) in ("m", "M", "O"):
        cells = np.asarray(X)
    else:
        return
    kinds = set(map(type, cells.flat)) if cells.dtype == object else {cells.dtype.type}
    if kinds & {np.datetime64, np.timedelta64}:
        as_floats(cells, "X")  # raises what the functions raise


class Estimator(BaseEstimator):  # type: ignore[misc]
    random_state: Any
    n_jobs: int | None

    def _validated(self, X: Data, fitting: bool, **rules: Any) -> Array:
        if not fitting:
            check_is_fitted(self)
        # The core looks for NaN and infinity itself, on all threads.
        rules = {"dtype": [np.float64, np.float32], "ensure_all_finite": False} | rules
        if rules["dtype"] is not None:
            if _has_columns(X):  # scikit-learn would take a column of dates for numbers
                return self._opened(X, fitting).points()
            _refuse_times(X)
        rows: Array = validate_data(
            self, plain_array(X, "X") if is_masked(X) else X, reset=fitting, **rules
        )
        return rows

    def _opened(self, X: Data, fitting: bool) -> Dataset:
        """A table whose columns keep their kinds."""
        if not fitting:
            check_is_fitted(self)
        if isinstance(X, list | tuple):
            X = plain_array(X, "X")
        if not _has_columns(X):
            return dataset(self._validated(X, fitting, dtype=None))
        data = dataset(X)
        validate_data(self, X, reset=fitting, skip_check_array=True)
        return Dataset(data.cells, data.name, data.columns)

    def _seed(self) -> Seed:
        if isinstance(self.random_state, np.random.RandomState):
            return int(self.random_state.randint(2**31 - 1))
        seed: Seed = self.random_state
        return seed

    def _threads(self) -> int | None:
        return None if self.n_jobs is None or self.n_jobs < 0 else self.n_jobs

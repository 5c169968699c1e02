"""scikit-learn's conventions for input, randomness and threads."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from covey._input.arrays import is_masked, plain_array
from covey._types import Array, Data, Seed


class Estimator(BaseEstimator):  # type: ignore[misc]
    random_state: Any
    n_jobs: int | None

    def _validated(self, X: Data, fitting: bool, **rules: Any) -> Array:
        if not fitting:
            check_is_fitted(self)
        # The core looks for NaN and infinity itself, on all threads.
        rules = {"dtype": [np.float64, np.float32], "ensure_all_finite": False} | rules
        rows: Array = validate_data(
            self, plain_array(X, "X") if is_masked(X) else X, reset=fitting, **rules
        )
        return rows

    def _seed(self) -> Seed:
        if isinstance(self.random_state, np.random.RandomState):
            return int(self.random_state.randint(2**31 - 1))
        seed: Seed = self.random_state
        return seed

    def _threads(self) -> int | None:
        return None if self.n_jobs is None or self.n_jobs < 0 else self.n_jobs

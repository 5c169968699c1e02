"""A model together with the standardization that its data went through."""

from typing import Any

from covey._result import Result, record
from covey._types import Data
from covey.stats.scaler import Scaler


@record
class Scaled(Result):
    """What `covey ... --standardize --save` stores. It predicts rows in their original units."""

    scaler: Scaler
    model: Any

    @property
    def columns(self) -> Any:
        return self.scaler.columns

    def predict(self, X: Data, *, threads: int | None = None) -> Any:
        return self.model.predict(self.scaler.transform(X, threads=threads), threads=threads)

    def __repr__(self) -> str:
        return f"Scaled({self.model!r})"

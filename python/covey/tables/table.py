"""Data with its labels."""

from typing import Any

import numpy as np

from covey._result import brief, record
from covey._types import Array, Names


@record
class Table:
    """A data set. Every function takes one in place of X.

    data: (rows, columns); of dtype object if any column is not numeric.
    target: each row's known class, or None. It is never a feature.
    columns, names: the names of the columns and of the rows, or None.
    notes: what the reader skipped, set aside or decided.
    """

    data: Array
    target: Array | None = None
    columns: Names = None
    names: Names = None
    description: str = ""
    notes: tuple[str, ...] = ()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.data, dtype) if copy else np.asarray(self.data, dtype)

    def __len__(self) -> int:
        return len(self.data)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.data.shape)

    def __repr__(self) -> str:
        head = f"Table({' x '.join(map(str, self.shape))}"
        head += f", columns={brief(self.columns)})" if self.columns else ")"
        return "\n".join([head, *(f"  {note}" for note in self.notes)])

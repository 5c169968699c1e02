"""What all result objects share."""

from dataclasses import dataclass
from typing import Any, TypeVar, dataclass_transform

import numpy as np

from covey import _core

T = TypeVar("T")


def _is_from_the_core(array: Any) -> bool:
    while isinstance(array, np.ndarray):
        array = array.base
    return type(array) is _core.Owner


class Result:
    """An immutable record whose arrays are read-only."""

    def __post_init__(self) -> None:
        fields = vars(self)
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                # The caller's own array must stay writable, and its later changes stay out.
                fields[name] = value.view() if _is_from_the_core(value) else value.copy()
                fields[name].setflags(write=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Result.__post_init__(self)


@dataclass_transform(frozen_default=True, eq_default=False)
def record(cls: type[T]) -> type[T]:
    """Make a frozen dataclass that keeps its own repr and compares by identity."""
    return dataclass(frozen=True, eq=False, repr=False)(cls)


def brief(values: Any) -> str:
    """A list for a repr or a message, shortened if it is long."""
    shown = [str(value) for value in values[:12]]
    return "[" + ", ".join(shown + ["..."] * (len(values) > 12)) + "]"

"""A trained map."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from covey import _core
from covey._arguments import Execution, integer, number, seed_value
from covey._input.arrays import same_type
from covey._input.columns import Value
from covey._input.dataset import dataset, label_codes
from covey._result import Result, record
from covey._streaming.rows import nearest
from covey._types import Array, Data, Names, Seed
from covey.maps.lattice import Lattice

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@record
class SOM(Result):
    """`weights` has shape (rows, cols, d). Units are numbered row by row.

    After `label_units` or `fine_tune`, `unit_codes` holds each unit's position in `classes`.
    """

    weights: Array
    lattice: str = "rectangular"
    toroidal: bool = False
    epochs: int = 0
    columns: Names = None
    classes: tuple[Value, ...] = ()
    unit_codes: Array | None = None

    def __repr__(self) -> str:
        torus = " torus" * self.toroidal + ", labelled" * bool(self.classes)
        rows, cols, width = self.weights.shape
        return f"SOM({rows} x {cols} {self.lattice}{torus}, {width} columns)"

    @property
    def shape(self) -> tuple[int, int]:
        return self.weights.shape[0], self.weights.shape[1]

    @property
    def units(self) -> Array:
        """The weights with one row per unit."""
        return np.ascontiguousarray(self.weights).reshape(-1, self.weights.shape[2])

    @property
    def positions(self) -> Array:
        """Each unit's (x, y) on the lattice. Neighbours are 1 apart."""
        return _core.positions(self._lattice())

    @property
    def unit_labels(self) -> Array:
        """Each unit's class, shaped like the map."""
        if self.unit_codes is None:
            raise ValueError("the units have no labels: use som = som.label_units(X, y) first")
        mixed = len({isinstance(label, str) for label in self.classes}) > 1
        labels: Array = np.array(self.classes, object if mixed else None)[self.unit_codes]
        return labels.reshape(self.shape)

    def _lattice(self) -> Lattice:
        return Lattice(*self.shape, hexagonal=self.lattice == "hexagonal", toroidal=self.toroidal)

    def _rows_and_units(self, X: Data) -> tuple[Array, Array]:
        return same_type(dataset(X).new_points(self.weights.shape[2], self.columns), self.units)

    def predict(self, X: Data, *, threads: int | None = None) -> Any:
        """Each row's best unit."""
        with Execution(threads) as execution:
            return nearest(X, self.units, self.columns, execution)

    def hits(self, X: Data) -> Array:
        """How many rows each unit is best for, shaped like the map."""
        return np.asarray(np.bincount(self.predict(X), minlength=len(self.units))).reshape(
            self.shape
        )

    def umatrix(self) -> Array:
        """Each unit's mean distance to its four or six neighbours, shaped like the map."""
        return _core.umatrix(self.units, self._lattice())

    def _errors(self, X: Data, threads: int | None) -> "_core.MapErrors":
        with Execution(threads) as execution:
            return _core.map_errors(*self._rows_and_units(X), self._lattice(), execution)

    def quantization_error(self, X: Data, *, threads: int | None = None) -> float:
        """The mean distance from a row to its best unit."""
        return self._errors(X, threads)["quantization"]

    def topographic_error(self, X: Data, *, threads: int | None = None) -> float:
        """The share of rows whose best two units do not touch. Diagonal neighbours touch."""
        return self._errors(X, threads)["topographic"]

    def label_units(self, X: Data, y: Data) -> "SOM":
        """A copy whose units have their rows' commonest class, or else the nearest row's."""
        rows, units = self._rows_and_units(X)
        codes, _, classes = label_codes(y, "y", len(rows))
        assert classes is not None
        with Execution() as execution:
            unit_codes = _core.label_units(rows, classes=codes, units=units, execution=execution)
        return replace(self, classes=classes, unit_codes=unit_codes)

    def fine_tune(
        self, X: Data, y: Data, *, epochs: int = 10, learning_rate: float = 0.03, seed: Seed = 0
    ) -> "SOM":
        """A copy labelled from X and y, whose units LVQ1 has moved to sharpen the class borders."""
        labelled = self.label_units(X, y)
        assert labelled.unit_codes is not None
        rows, units = self._rows_and_units(X)
        with Execution() as execution:
            tuned = _core.lvq(
                rows,
                classes=label_codes(y, "y").values,
                units=units,
                unit_classes=labelled.unit_codes,
                epochs=integer("epochs", epochs, 0),
                learning_rate=number("learning_rate", learning_rate),
                seed=seed_value(seed),
                execution=execution,
            )
        return replace(labelled, weights=tuned.reshape(self.weights.shape))

    def classify(self, X: Data) -> Array:
        """The class of each row's best unit."""
        classes: Array = self.unit_labels.ravel()[self.predict(X)]
        return classes

    def plot(
        self, kind: str = "umatrix", X: Data = None, y: Data = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw "umatrix", "components", "hits" or "projection" (of X), or "labels" (by X and y)."""
        from covey._drawing.maps import draw

        return draw(self, kind, X, y, ax)

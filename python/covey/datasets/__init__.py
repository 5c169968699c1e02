"""Small textbook data sets."""

import os

import numpy as np

from covey._arguments import choice
from covey.tables.table import Table

NAMES = ("iris", "five", "k14", "seven", "condorcet")


def _plane(
    x: list[float], y: list[float], description: str, target: list[int] | None = None
) -> Table:
    classes = None if target is None else np.array(target)
    names = tuple(str(i + 1) for i in range(len(x)))
    return Table(np.column_stack([x, y]).astype(float), classes, ("x", "y"), names, description)


def load(name: str) -> Table:
    """One of iris, five, k14, seven and condorcet.

    >>> load("iris").shape
    (150, 4)
    """
    match choice("name", name, NAMES):
        case "iris":
            return Table(
                np.loadtxt(os.path.join(os.path.dirname(__file__), "iris.txt")),
                np.repeat(np.arange(3), 50),
                ("sepal length", "sepal width", "petal length", "petal width"),
                tuple(
                    f"{kind} {i + 1}"
                    for kind in ("setosa", "versicolor", "virginica")
                    for i in range(50)
                ),
                "Fisher's (1936) iris flowers in centimetres, from the UCI Machine Learning "
                "Repository. Classes 0, 1 and 2 are setosa, versicolor and virginica.",
            )
        case "five":
            return _plane([4, 8, 15, 24, 24], [4, 4, 8, 4, 12], "Five points for linkage by hand.")
        case "k14":
            return _plane(
                [1, 1, 2, 2, 3, 3, 4, 4, 6, 6, 7, 7, 7, 8],
                [7, 6, 7, 6, 6, 5, 6, 5, 6, 4, 6, 5, 4, 6],
                "Fourteen points in two classes. (3, 6) is inferred from an incomplete listing.",
                [1] * 8 + [2] * 6,
            )
        case "seven":
            return _plane(
                [1, 1.5, 3, 5, 3.5, 4.5, 3.5],
                [1, 2, 4, 7, 5, 5, 4.5],
                "Seven points for k-means by hand, started from the first and the fourth.",
            )
        case _:
            records = ("01021", "02121", "12211", "11212", "11201")
            return Table(
                np.array([[int(field) for field in record] for record in records]),
                columns=tuple(f"field {j + 1}" for j in range(5)),
                names=tuple("12345"),
                description="Five categorical records for Condorcet voting by hand.",
            )

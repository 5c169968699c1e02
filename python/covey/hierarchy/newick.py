"""Trees as Newick text."""

import re

import numpy as np

from covey import _core
from covey._types import Array, Names

# Unquoted, an underscore would be read back as a space.
_PLAIN = re.compile(r"[A-Za-z0-9.+-]+")
_BREAK = re.compile(r"\r\n|[\x00-\x1f\x85\u2028\u2029]")  # readers take a line for a tree


def _quoted(name: str) -> str:
    return name if _PLAIN.fullmatch(name) else "'" + _BREAK.sub(" ", name).replace("'", "''") + "'"


def newick(matrix: Array, names: Names) -> str:
    """The text of a linkage matrix. Leaves without names are numbered."""
    n, first = len(matrix) + 1, _core.first_positions(matrix)
    labels = [*map(_quoted, names)] if names else [*map(str, range(n))]
    if n == 1:
        return labels[0] + ";"
    children = matrix[:, :2].astype(np.int64)
    heights = np.concatenate([np.zeros(n), matrix[:, 2]])
    lengths = np.zeros(2 * n - 1)
    lengths[children] = heights[n:, None] - heights[children]
    ends = np.full(2 * n - 1, "", object)
    ends[children[:, 0]] = ","

    # A node's text ends after its last leaf, and a child's before its parent's.
    last = first + np.concatenate([np.ones(n, np.int64), matrix[:, 3].astype(np.int64)])
    opening = np.bincount(first[n:], minlength=n)[first[:n]].tolist()
    heads = ["(" * count + label for count, label in zip(opening, labels, strict=True)]
    order = np.argsort(last, kind="stable")[:-1]
    parts = np.array(heads + [")"] * (n - 1), object)[order], lengths[order], ends[order]
    return "".join(map("{}:{!r}{}".format, *(part.tolist() for part in parts))) + ");"

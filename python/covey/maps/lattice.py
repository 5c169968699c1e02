"""How a map's units are laid out."""

from typing import NamedTuple

LATTICES = ("rectangular", "hexagonal")


class Lattice(NamedTuple):
    rows: int
    cols: int
    hexagonal: bool
    toroidal: bool

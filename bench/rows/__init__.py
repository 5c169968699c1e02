"""The rows. Each should reach 2x, unless it names a target of its own or none."""

from bench.rows import distances, interfaces, interrupts, limits, maps, partitions, trees

ROWS = [
    *distances.ROWS,
    *trees.ROWS,
    *partitions.ROWS,
    *maps.ROWS,
    *limits.ROWS,
    *interrupts.ROWS,
    *interfaces.ROWS,
]

"""The rows. `target/` ones have targets of their own; all others should reach 2x."""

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

"""The rows. `target/` ones have their own targets, `limit/` and `interrupt/` none, the rest 2x."""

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

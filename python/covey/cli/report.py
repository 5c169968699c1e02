"""What a command has to say and to write."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np

_MOST_ROWS, _WIDEST_LINE = 25, 100


def cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        value = float(value)
        return (
            ""
            if np.isnan(value)
            else f"{value:.0f}"
            if 1e5 <= abs(value) < 1e12
            else f"{value:.5g}"
        )
    return "" if value is None else "".join(c if c.isprintable() else " " for c in str(value))


@dataclass
class Report:
    lines: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)  # for --json
    notes: list[str] = field(default_factory=list)
    model: Any = None  # for --save
    write: Callable[[BinaryIO, str], object] | None = None  # for -o
    draw: Callable[[], Any] | None = None  # for --plot
    newick: Callable[[], str] | None = None

    def add(self, **facts: Any) -> None:
        """State figures on one line."""
        self.facts |= facts
        self.lines.append(
            ", ".join(f"{name.replace('_', ' ')}: {cell(value)}" for name, value in facts.items())
        )

    def add_table(
        self, headers: Sequence[str], rows: Sequence[Sequence[Any]], total: int | None = None
    ) -> None:
        """As much of a table as fits a screen."""
        texts = [[cell(value)[:24] for value in row] for row in (headers, *rows[:_MOST_ROWS])]
        widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
        fit = max(3, int(np.searchsorted(np.cumsum(np.add(widths, 2)), _WIDEST_LINE)))
        self.lines.append("")
        for row in texts:
            shown = [text.rjust(width) for text, width in zip(row[:fit], widths, strict=False)]
            self.lines.append("  ".join(shown + ["..."] * (fit < len(widths))))
        if (hidden := (total or len(rows)) - len(texts) + 1) > 0:
            self.lines.append(f"... and {hidden} more; --json lists all")
        self.lines.append("")

"""Tables and the chart. `python -m bench.report FIGURES CHART` makes them from a --json file."""

import json
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

Figures = dict[str, Any]

HEADER = (
    "| Row | covey, s (MB) | Fastest peer | Peer, s (MB) | Ratio | Target | |\n" + "|---" * 7 + "|"
)


def fastest(figures: Figures) -> str | None:
    return min(figures["peers"], key=figures["peers"].get, default=None)


def ratio(figures: Figures) -> float:
    return figures["peers"][fastest(figures)] / figures["seconds"]


def line(figures: Figures) -> str:
    cells = [
        figures["row"],
        f"{figures['seconds']:.2g} ({figures['megabytes']:.0f})",
        "",
        "",
        "",
        "",
    ]
    remarks = [figures["note"]] if figures["note"] else []
    if peer := fastest(figures):
        cost = f"{figures['peers'][peer]:.2g} ({figures['peer_megabytes'][peer]:.0f})"
        cells[2:5] = peer, cost, f"{ratio(figures):.1f}x"
    if peer and figures["target"]:
        cells[5] = f"{figures['target']:g}x"
        remarks += ["**under**"] * (round(ratio(figures), 1) < figures["target"])
    if figures["limit"] and figures["megabytes"] > figures["limit"]:
        remarks.append(f"**over {figures['limit']:.0f} MB**")
    remarks += [f"**{name} disagrees**" for name in figures["disagree"]]
    remarks += [f"{name} skipped" for name in figures["skipped"]]
    return "| " + " | ".join([*cells, "; ".join(remarks)]) + " |"


def chart(rows: list[Figures], path: str) -> None:
    import matplotlib.pyplot as plt

    layout = [["ratios", "seconds"], ["ratios", "megabytes"]]
    figure, axes = plt.subplot_mosaic(layout, figsize=(12, 8), layout="constrained")
    targets = [row for row in rows if row["row"].startswith("target/") and row["peers"]]
    names = [row["row"].removeprefix("target/") for row in targets]
    colours = ["C0" if round(ratio(row), 1) >= row["target"] else "C3" for row in targets]
    axes["ratios"].barh(names, [ratio(row) - 1 for row in targets], left=1, color=colours)
    axes["ratios"].plot([row["target"] for row in targets], names, "k|", label="target")
    axes["ratios"].set(
        xscale="log", xlabel="fastest peer's time / covey's", ylim=(len(names) - 0.5, -0.5)
    )
    axes["ratios"].legend(frameon=False)

    for colour, method in enumerate(("single", "ward", "average")):
        own = {
            int(row["row"].split()[1].split("x")[0]): row
            for row in rows
            if fnmatch(row["row"], f"size/{method} *x3")
        }
        rivals = {n: row for n, row in own.items() if row["peers"]}
        for key, theirs in (("seconds", "peers"), ("megabytes", "peer_megabytes")):
            floor = 0.1 * (key == "megabytes")
            axes[key].loglog(
                list(own),
                [max(floor, row[key]) for row in own.values()],
                f"C{colour}o-",
                label=method,
            )
            costs = [max(floor, row[theirs][fastest(row)]) for row in rivals.values()]
            axes[key].loglog(list(rivals), costs, f"C{colour}.:", label=f"{method}, fastest peer")
            axes[key].set(xlabel="rows of 3 columns", ylabel=key)
    axes["seconds"].legend(frameon=False, fontsize=8)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    latest = {
        row["row"]: row for row in map(json.loads, Path(sys.argv[1]).read_text().splitlines())
    }
    print(HEADER, *map(line, latest.values()), sep="\n")
    chart(list(latest.values()), sys.argv[2])

"""Records the answers of R's cluster package in data/r_answers.json. Needs Rscript."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

ANSWERS = Path(__file__).parent / "data/r_answers.json"


def ask(frame, code):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "in.csv"), index=False)
        script = f"""library(cluster)
            x <- read.csv('in.csv', stringsAsFactors=TRUE, na.strings='')
            cat(sprintf('%.15g', {{{code}}}))"""
        text = subprocess.run(
            ["Rscript", "-e", script], cwd=folder, capture_output=True, text=True, check=True
        ).stdout
    return [float(word) for word in text.split()]


def mixed_frame(cells):
    frame = pd.DataFrame(cells, columns=list("abcdef"))
    return frame.astype(
        {
            "a": float,
            "b": float,
            "e": "boolean",
            "d": pd.CategoricalDtype(["low", "mid", "high"], ordered=True),
        }
    )


def main():
    random, answers = np.random.default_rng(0), {"diana": [], "mona": [], "daisy": []}
    for case in range(8):
        X = random.normal(size=(18, 3)).round(3) if case < 4 else random.integers(6, size=(18, 3))
        metric = ("euclidean", "manhattan")[case % 2]
        dc, *heights = ask(
            pd.DataFrame(X), f"d <- diana(x, metric='{metric}'); c(d$dc, cophenetic(as.hclust(d)))"
        )
        answers["diana"].append(
            {"X": X.tolist(), "metric": metric, "coefficient": dc, "cophenetic": heights}
        )
    for case in range(10):
        B = (
            random.normal(size=(24, 6)) + random.normal(size=(24, 1)) * random.normal(size=6) > 0
        ).astype(float)
        B[:, 2:][random.random((24, 4)) < 0.15 * (case % 2)] = np.nan
        flat = np.array(
            ask(
                pd.DataFrame(B), "m <- mona(x); c(m$order, m$step, match(m$variable, names(x), 0))"
            ),
            int,
        )
        order, steps, columns = (part.tolist() for part in np.split(flat, [24, 47]))
        answers["mona"].append(
            {
                "B": np.nan_to_num(B, nan=-1).astype(int).tolist(),
                "order": order,
                "steps": steps,
                "columns": columns,
            }
        )
    for case in range(4):
        choices = [
            np.arange(50) / 7,
            range(9),
            ["x", "y", "z"],
            ["low", "mid", "high"],
            [False, True],
            ["no", "yes"],
        ]
        cells = [
            [
                np.array(c).tolist()[random.integers(len(c))]
                if j == 0 or random.random() > 0.15
                else None
                for j, c in enumerate(choices)
            ]
            for _ in range(10)
        ]
        weights = [1] * 6 if case % 2 else random.integers(1, 5, 6).tolist()
        code = f"""x$d <- factor(x$d, c('low', 'mid', 'high'), ordered=TRUE)
            x$e <- x$e == 'True'
            daisy(x, 'gower', weights=c{tuple(weights)})"""
        answers["daisy"].append(
            {"cells": cells, "weights": weights, "distances": ask(mixed_frame(cells), code)}
        )
    ANSWERS.write_text(json.dumps(answers, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()

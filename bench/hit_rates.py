"""How often choose_k and isodata find the true number of clusters, on generated families."""

import argparse
from collections.abc import Callable

import numpy as np

import covey as cv

Case = tuple[np.ndarray, int]
ASKED = 3  # the k that isodata starts from


def centres(random: np.random.Generator, k: int, d: int, gap: float) -> np.ndarray:
    """Random places that crowd together, but are at least `gap` apart."""
    side, places = 0.5 * gap * k ** (1 / d), []
    while len(places) < k:
        place = random.uniform(0, side, d)
        if all(np.linalg.norm(place - other) >= gap for other in places):
            places.append(place)
        else:
            side *= 1.002
    return np.array(places)


def around(random: np.random.Generator, places: np.ndarray, sizes: np.ndarray | int) -> np.ndarray:
    X = np.repeat(places, sizes, axis=0)
    return X + random.normal(size=X.shape)


def turned(random: np.random.Generator, X: np.ndarray) -> np.ndarray:
    return X @ np.linalg.qr(random.normal(size=(X.shape[1],) * 2))[0]


def separate(random: np.random.Generator) -> Case:
    k, d = random.integers(2, 41), random.choice([1, 2, 4, 12])
    return around(random, centres(random, k, d, 7), random.integers(25, 250)), k


def unequal_sizes(random: np.random.Generator) -> Case:
    k, d = random.integers(2, 9), random.choice([2, 5, 10])
    sizes = np.geomspace(random.integers(500, 10_000), 20, k).astype(int)
    return around(random, centres(random, k, d, 10), sizes), k


def unequal_spreads(random: np.random.Generator) -> Case:
    k, d = random.integers(2, 9), random.choice([2, 5, 10])
    places, spreads = centres(random, k, d, 7), np.geomspace(1, 0.1, k)
    parts = [c + s * random.normal(size=(200, d)) for c, s in zip(places, spreads, strict=True)]
    return np.concatenate(parts), k


def stretched(random: np.random.Generator) -> Case:
    k, d = random.integers(2, 7), random.choice([2, 4, 6])
    X = around(random, centres(random, k, d, 7), random.integers(150, 600))
    return turned(random, X * np.geomspace(random.uniform(3, 8), 1, d)), k


def touching(random: np.random.Generator) -> Case:
    k, d = random.integers(2, 13), random.choice([2, 4, 6])
    return around(random, centres(random, k, d, 4), random.integers(150, 600)), k


def long_tails(random: np.random.Generator) -> Case:
    k, d = random.integers(2, 9), random.choice([2, 4, 6])
    X = np.repeat(centres(random, k, d, 10), 300, axis=0)
    return X + random.standard_t(4, X.shape), k


def high_dimensional(random: np.random.Generator) -> Case:
    k, d = random.integers(2, 13), random.choice([64, 256, 768])
    places = random.normal(size=(k, d)) * random.uniform(8, 14) / np.sqrt(2 * d)
    return around(random, places, random.integers(40, 150)), k


def rounded(random: np.random.Generator) -> Case:
    k, d = random.integers(2, 9), random.choice([1, 2, 5])
    X = around(random, centres(random, k, d, 8), random.integers(100, 500))
    return np.round(X / random.uniform(0.5, 1.5)) * 10, k


def shape(random: np.random.Generator) -> tuple[int, int]:
    return round(10 ** random.uniform(1.3, 3.7)), random.choice([1, 2, 4, 12, 100])


def gaussian(random: np.random.Generator) -> Case:
    X = random.normal(size=shape(random))
    return turned(random, X * random.lognormal(0, random.integers(2), X.shape[1])), 1


def box(random: np.random.Generator) -> Case:
    X = random.uniform(size=shape(random))
    return X * random.lognormal(0, 0.5 * random.integers(2), X.shape[1]), 1


def ratings(random: np.random.Generator) -> Case:
    return random.integers(1, 6, shape(random))[:, :12], 1


FAMILIES: dict[str, Callable[[np.random.Generator], Case]] = {
    "2 to 40 groups, 7 apart": separate,
    "sizes from thousands down to 20, 10 apart": unequal_sizes,
    "spreads from 1 down to 0.1, 7 apart": unequal_spreads,
    "stretched 3 to 8 times, side by side": stretched,
    "touching, 4 apart": touching,
    "long tails (Student's t), 10 apart": long_tails,
    "64 to 768 columns, 8 to 14 apart": high_dimensional,
    "rounded to about one deviation, 8 apart": rounded,
    "none: a Gaussian, round or stretched": gaussian,
    "none: a uniform box": box,
    "none: random ratings of 1 to 5": ratings,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.hit_rates", description=__doc__)
    parser.add_argument("--cases", type=int, default=100, help="for each family")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Data | `choose_k` | `isodata` |\n|---|---|---|")
    for name, family in FAMILIES.items():
        hits = np.zeros(2)
        for case in range(options.cases):
            X, k = family(np.random.default_rng([options.seed, case]))
            hits += (
                cv.choose_k(X).best == k,
                len(cv.isodata(X, ASKED).sizes) == (k if k > 1 else ASKED),
            )
        print(
            f"| {name} | {hits[0] / options.cases:.0%} | {hits[1] / options.cases:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()

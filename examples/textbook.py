"""The textbook cases, with their figures, and a shape that k-means cannot find."""

import matplotlib.pyplot as plt
import numpy as np

import covey as cv

np.set_printoptions(precision=4)
figure, panels = plt.subplots(2, 3, figsize=(14, 8), layout="constrained")

five = cv.datasets.load("five")
print("five points")
for metric in ("cityblock", "euclidean", "chebyshev"):
    print(f"  rows 2 to 3, {metric}: {cv.squareform(cv.pdist(five, metric))[1, 2]:.5g}")
for method in ("single", "complete", "average", "centroid", "ward"):
    print(f"  {method} merges at", cv.linkage(five, method).heights)
cv.linkage(five, "single").plot(2, panels[0, 0]).set_title("five points")

print("a distance matrix")
for method in ("single", "complete", "average"):
    print(f"  {method} merges at", cv.linkage([2, 6, 10, 9, 5, 9, 8, 4, 5, 3], method).heights)

seven = cv.datasets.load("seven")
print("seven points, from rows 1 and 4")
for method in ("lloyd", "macqueen", "hartigan", "exchange"):
    result = cv.kmeans(seven, 2, method=method, init=seven.data[[0, 3]])
    print(f"  {method}: labels {result.labels}, SSE {result.sse:.4g}")

for panel, name, k in zip(panels[0, 1:], ("k14", "iris"), (2, 3), strict=True):
    table = cv.datasets.load(name)
    result = cv.kmeans(table, k)
    print(f"{name}, k = {k}: SSE {result.sse:.4f}")
    result.plot(table, panel).set_title(name)

votes = cv.condorcet(cv.datasets.load("condorcet"))
print(f"five records by vote: labels {votes.labels}, score {votes.score}")

print("two curved regions")
truth, angle = np.repeat([0, 1], 300), np.tile(np.linspace(0, np.pi, 300), 2)
X = np.column_stack(
    [truth + (1 - 2 * truth) * np.cos(angle), truth / 2 + (1 - 2 * truth) * np.sin(angle)]
)
X += np.random.default_rng(0).normal(scale=0.05, size=X.shape)
found = {"k-means": cv.kmeans(X, 2).labels} | {
    m: cv.linkage(X, m).cut(2) for m in ("single", "genie")
}
for panel, (name, labels) in zip(panels[1], found.items(), strict=True):
    verdict = f"{name}: adjusted Rand index {cv.adjusted_rand(labels, truth):.2f}"
    print(" ", verdict)
    panel.scatter(*X.T, 10, np.array(["tab:blue", "tab:orange"])[labels])
    panel.set_title(verdict)

figure.savefig("textbook.png")
print("wrote textbook.png")

"""The algorithms as the textbooks state them: the oracles for the fast paths."""

import numpy as np


def distances(A, B=None):
    B = A if B is None else B
    return np.sqrt(((A[:, None].astype(float) - B[None]) ** 2).sum(axis=2))


def updated(method, x, y, between, p, q, size):
    """From the union of clusters of sizes p and q to one of `size` that was x and y from them."""
    if method in ("single", "complete"):
        return np.minimum(x, y) if method == "single" else np.maximum(x, y)
    if method == "ward":
        return ((p + size) * x + (q + size) * y - size * between) / (p + q + size)
    s = 0.5 if method in ("weighted", "median") else q / (p + q)
    return (1 - s) * x + s * y - (method in ("centroid", "median")) * s * (1 - s) * between


def replay(Z, D, method, weights=None, rtol=1e-7):
    """Asserts that each merge was, at its time, a cheapest one, at the height that it claims."""
    n = len(D)
    squared = method in ("ward", "centroid", "median")
    size = np.ones(n) if weights is None else np.array(weights, float)
    D = D.astype(float) ** (1 + squared)
    if method == "ward":
        D *= 2 / (1 / size[:, None] + 1 / size)
    np.fill_diagonal(D, np.inf)
    slot = list(range(n))
    for first, second, height, _ in np.asarray(Z):
        a, b = slot[int(first)], slot[int(second)]
        x, y, between, p, q = D[a], D[b], D[a, b], size[a], size[b]
        np.testing.assert_allclose(
            [between, D.min()], height ** (1 + squared), rtol=rtol, atol=1e-12
        )
        D[a] = D[:, a] = updated(method, x, y, between, p, q, size)
        D[b] = D[:, b] = D[a, a] = np.inf
        size[a] += q
        slot.append(a)


def nearest_cluster(tree, labels, D, method):
    """Carries each new row's distances D up the tree by the method's update rule."""
    squared = method in ("ward", "centroid", "median")
    to_node, sizes, cluster = [*(D.T ** (1 + squared))], [1] * len(labels), list(labels)
    for (a, b), height in zip(tree.children, tree.heights, strict=True):
        x, y, p, q = to_node[a], to_node[b], sizes[a], sizes[b]
        to_node.append(updated(method, x, y, height ** (1 + squared), p, q, 1))
        sizes.append(p + q)
        cluster.append(cluster[a] if cluster[a] == cluster[b] else -1)
    tops = {label: node for node, label in enumerate(cluster)}
    return np.argmin([to_node[tops[label]] for label in range(max(labels) + 1)], axis=0)


def genie(D, threshold, k):
    from scipy.sparse.csgraph import minimum_spanning_tree

    tree = minimum_spanning_tree(D).tocoo()
    edges = sorted(zip(tree.data, tree.row, tree.col, strict=True))
    labels = np.arange(len(D))
    for clusters in range(len(D), k, -1):
        counts = np.bincount(labels)
        sizes = counts[counts > 0]
        gini = np.abs(sizes[:, None] - sizes).sum() / 2 / ((clusters - 1) * len(D))
        edge = next(
            e for e in edges if gini <= threshold or sizes.min() in counts[labels[list(e[1:])]]
        )
        edges.remove(edge)
        labels[labels == labels[edge[2]]] = labels[edge[1]]
    return labels


def diana(D):
    """The cophenetic matrix."""
    heights, clusters = np.zeros_like(D), [list(range(len(D)))]
    while clusters:
        rest, splinter = clusters.pop(), []
        heights[np.ix_(rest, rest)] = D[np.ix_(rest, rest)].max()
        while len(rest) > 1:
            gains = D[np.ix_(rest, rest)].sum(axis=1) / (len(rest) - 1)
            gains -= D[np.ix_(rest, splinter)].mean(axis=1) if splinter else 0
            if splinter and gains.max() <= 0:
                break
            splinter.append(rest.pop(gains.argmax()))
        clusters += [rest, sorted(splinter)] if splinter else []
    return heights


def mona(B):
    """Each split as (column, step, size), parents first."""
    splits, stack = [], [(B.astype(int), 1)]
    while stack:
        part, step = stack.pop()
        ones = part.sum(axis=0)
        association = np.abs(len(part) * part.T @ part - np.outer(ones, ones))
        totals = np.where(ones % len(part), association.sum(axis=1) - np.diag(association), -1)
        if totals.max() >= 0:
            splits.append((column := int(totals.argmax()), step, len(part)))
            stack += [(part[part[:, column] == value], step + 1) for value in (1, 0)]
    return splits


def lloyd(X, centers, iterations, weights=None):
    """None if a cluster runs empty, where the textbook is silent."""
    weights = np.ones(len(X)) if weights is None else weights
    for step in range(iterations + 1):
        labels = ((X[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)
        totals = np.bincount(labels, weights, len(centers))
        if not totals.all():
            return None
        if step < iterations:
            sums = np.column_stack([np.bincount(labels, weights * x) for x in X.T])
            centers = sums / totals[:, None]
    return labels, centers


def single_moves(X, labels, method):
    labels, k = labels.copy(), labels.max() + 1

    def gains(i):
        sizes, own = np.bincount(labels), labels[i]
        squares = np.array([((X[i] - X[labels == c].mean(axis=0)) ** 2).sum() for c in range(k)])
        if sizes[own] == 1:
            return np.zeros(k)
        if method != "macqueen":
            squares *= sizes / (sizes + np.where(np.arange(k) == own, -1, 1))
        return squares[own] - squares

    while True:
        before = labels.copy()
        rows = (
            [np.argmax([gains(i).max() for i in range(len(X))])]
            if method == "exchange"
            else range(len(X))
        )
        for i in rows:
            if gains(i).max() > 1e-12:
                labels[i] = gains(i).argmax()
        if (labels == before).all():
            return labels


def votes(records):
    """The vote of every pair. A negative code is missing."""
    both = (records[:, None] >= 0) & (records >= 0)
    table = (np.where(records[:, None] == records, 1, -1) * both).sum(axis=2)
    np.fill_diagonal(table, 0)
    return table


def condorcet(records, max_passes, max_clusters):
    table, labels, opened = votes(records), np.full(len(records), -1), 0
    for _ in range(max_passes):
        for i, own in enumerate(labels.copy()):
            labels[i] = -1
            scores = {c: table[i, labels == c].sum() for c in sorted(set(labels) - {-1})}
            best = max(scores, key=scores.get, default=None)
            if len(scores) < (max_clusters or np.inf) and scores.get(best, -1) < 0:
                best = opened
            labels[i] = own if own >= 0 and scores.get(best, 0) <= scores.get(own, 0) else best
            opened += labels[i] == opened
    return np.unique(labels, return_inverse=True)[1]


def splitmix(seed):
    """The uniform numbers of covey's generator."""

    def scramble(x):
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
        return x ^ x >> 31

    state = scramble(seed)
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        yield (scramble(state) >> 11) / 2**53


def decay(span, step, steps):
    time = step / (steps - 1) if steps > 1 else 1
    return span[0] * (span[1] / span[0]) ** np.interp(time, [0, 1 / 3, 1], [0, 0.6, 1])


def som(X, start, lattice, kernel, mode, toroidal, epochs, sigma, rate, seed):
    rows, cols, d = start.shape
    r, c = np.divmod(np.arange(rows * cols), cols)
    spacing, shift = (3**0.5 / 2, 0.5) if lattice == "hexagonal" else (1, 0)
    places = np.column_stack([c + shift * (r % 2), r * spacing])
    gaps = np.abs(places[:, None] - places)
    squares = ((np.minimum(gaps, [cols, rows * spacing] - gaps) if toroidal else gaps) ** 2).sum(
        axis=2
    )
    units, draws = start.reshape(-1, d).copy(), splitmix(seed)
    steps = epochs * (len(X) if mode == "online" else 1)
    for step in range(steps):
        radius = decay(sigma, step, steps)
        near = (
            np.exp(-squares / 2 / radius**2)
            if kernel == "gaussian"
            else squares <= radius**2 * 1.0001
        )
        if mode == "online":
            x = X[int(next(draws) * len(X))]
            units += (
                decay(rate, step, steps)
                * near[distances(x[None], units).argmin(), :, None]
                * (x - units)
            )
        else:
            pull = near[:, distances(X, units).argmin(axis=1)].astype(float)
            reached = pull.sum(axis=1) > 0
            units[reached] = pull[reached] @ X / pull[reached].sum(axis=1, keepdims=True)
    return units.reshape(start.shape)

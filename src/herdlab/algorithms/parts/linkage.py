"""The linkage tree: variables clustered by their mutual information in a population."""

import math

import numpy as np

from herdlab.core.arrays import zeros
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.simd import load, pack, store


def linkage_tree(points: np.ndarray, n: int, random: Random) -> np.ndarray:
    """The clusters below the tree's root, each as a padded row with a 1 for each member."""
    from scipy.cluster.hierarchy import linkage  # slow to import, and only GOMEA needs it

    clusters = zeros((2 * n - 1, points.shape[1]), np.uint8)
    order = np.argsort(random.uniforms(n), kind="stable")  # so that ties favour no variable
    clusters[np.arange(n), order] = 1
    if n == 1:
        return clusters
    merges = linkage(pair_distances(points[:, order]), "average")
    useful = np.ones(2 * n - 1, bool)
    for parent, (left, right, distance, _) in enumerate(merges.tolist(), start=n):
        clusters[parent] = clusters[int(left)] | clusters[int(right)]
        if distance < 1e-9:  # the two halves always vary together, so only their union is kept
            useful[int(left)] = useful[int(right)] = False
    useful[-1] = not useful[:-1].any()
    return clusters[useful]


def pair_distances(bits: np.ndarray) -> np.ndarray:
    """1 − mutual information / joint entropy, for each pair i < j."""
    size, n = bits.shape
    counts = bits.astype(np.float32)
    together = (counts.T @ counts).astype(np.int32)  # whole numbers, so exact in any order
    # A table from math.log, since NumPy's logarithm varies with the CPU.
    term = np.array([0.0] + [-c / size * math.log(c / size) for c in range(1, size + 1)])
    distances = np.empty(n * (n - 1) // 2)
    _fill_distances(distances, together, together.diagonal().copy(), term)
    return distances


@kernel(allocates=False)
def _fill_distances(
    distances: np.ndarray, together: np.ndarray, ones: np.ndarray, term: np.ndarray
) -> None:
    """`term[c]` is what an outcome that occurs c times adds to an entropy."""
    size, pair = len(term) - 1, 0
    for i in range(len(ones)):
        for j in range(i + 1, len(ones)):
            a, b, both = ones[i], ones[j], together[i, j]
            singles = (term[a] + term[size - a]) + (term[b] + term[size - b])
            joint = (term[both] + term[size - a - b + both]) + (term[a - both] + term[b - both])
            distances[pair] = max(2 - singles / joint, 0) if joint > 0 else 1
            pair += 1


@kernel(allocates=False)
def graft(child: np.ndarray, x: np.ndarray, donor: np.ndarray, cluster: np.ndarray) -> bool:
    """Set `child` to x, but with the donor's bits in the cluster. Returns whether it differs."""
    differs = 0
    for i in range(0, len(x), 64):
        own = load(x, i, 64)
        change = (own ^ load(donor, i, 64)) & load(cluster, i, 64)
        store(child, i, own ^ change)
        differs |= pack(change != 0)
    return differs != 0

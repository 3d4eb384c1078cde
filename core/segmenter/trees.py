"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) that predict every tier at once.

Features are bytes. The candidates at a node are a run of adjacent columns, so that one vector comparison
tries them all: give the columns in random order, and at least `CANDIDATES` of them.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from kinegraph.core.arrays import Array

CANDIDATES = 32
_JURY = 160
"""The most rows on which the candidates at a node are compared."""
_ABREAST = 16
"""Rows that descend a tree together, so that none waits for memory."""


class Forest(NamedTuple):
    """Trees, stored end to end."""

    roots: Array
    """(trees,): the first node of each."""
    nodes: Array
    """(nodes, 2): the left child, and 256·column + 128 + threshold. A leaf has ~(its row of `leaves`)."""
    leaves: Array
    """(leaves, labels): each label's share of its tier, out of 255."""


def grow(x: Array, columns: Array, tier_of: Array, rows: Array, smallest: int, seed: int) -> Forest:
    """One tree on `rows` of `x` (N, D), which splits nodes of more than `smallest` rows.

    `columns` (N, K) holds each known label as an index into `tier_of` (labels,), and is negative elsewhere.
    """
    nodes = np.zeros((2 * len(rows) + 1, 2), np.int32)
    leaves = np.zeros((len(rows) + 1, len(tier_of)), np.uint8)
    count = _grow(x, columns, tier_of, rows.astype(np.uint32), smallest, seed, CANDIDATES, nodes, leaves)
    return Forest(np.zeros(1, np.int32), nodes[:count].copy(), leaves[: (count + 1) // 2].copy())


def join(forests: list[Forest]) -> Forest:
    """All the trees in one forest."""
    roots, nodes, node_count, leaf_count = [], [], 0, 0
    for forest in forests:
        moved = forest.nodes.copy()
        moved[:, 0] += np.where(moved[:, 0] < 0, -leaf_count, node_count)
        roots.append(forest.roots + node_count)
        nodes.append(moved)
        node_count, leaf_count = node_count + len(moved), leaf_count + len(forest.leaves)
    return Forest(np.concatenate(roots), np.vstack(nodes), np.vstack([f.leaves for f in forests]))


def without_first(forest: Forest, count: int) -> Forest:
    """The forest less its first `count` trees, which must leave some."""
    first_node = forest.roots[count]
    first_leaf = (first_node + count) // 2  # a tree of n nodes has (n + 1) / 2 leaves
    nodes = forest.nodes[first_node:].copy()
    nodes[:, 0] += np.where(nodes[:, 0] < 0, first_leaf, -first_node)
    return Forest(forest.roots[count:] - first_node, nodes, forest.leaves[first_leaf:])


def vote(forest: Forest, x: Array) -> Array:
    """(N, labels): the mean over the trees of each label's share in the leaf that a row reaches."""
    votes = np.zeros((len(x), forest.leaves.shape[1]), np.float32)
    _vote(x, forest.roots, forest.nodes, forest.leaves, votes)
    return votes / np.float32(255 * len(forest.roots))


@njit(nogil=True, cache=True)
def _next_random(state: np.uint64) -> np.uint64:
    """Knuth's linear congruential generator."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@njit(nogil=True, cache=True)
def _pick(state: np.uint64, shift: int, count: int) -> int:
    """A number below `count`, from 20 bits of `state`."""
    return int(((np.int64(state) >> shift) & 0xFFFFF) * count >> 20)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _grow(
    x: Array,
    columns: Array,
    tier_of: Array,
    rows: Array,
    smallest: int,
    seed: int,
    width: int,
    nodes: Array,
    leaves: Array,
) -> int:
    """`width` is `CANDIDATES`: as a constant, its loops would be unrolled and no longer vectorised."""
    labels, tiers, state = len(tier_of), columns.shape[1], np.uint64(seed)
    spans = np.zeros((len(nodes), 2), np.int64)
    shares = np.zeros((len(nodes), labels), np.uint8)
    counts, known = np.zeros(labels, np.float32), np.zeros(tiers, np.float32)
    right = np.zeros((labels, width), np.float32)
    cuts, above = np.zeros(width, np.int32), np.zeros(width, np.float32)
    taken, gains = np.zeros(width, np.float32), np.zeros(width, np.float32)
    squares = np.zeros(width, np.float32)
    rest = np.zeros(width, np.float32)
    varied = np.zeros(tiers, np.bool_)
    spare = np.zeros(len(rows), np.uint32)
    spans[0, 1], count, leaf_count, node = len(rows), 1, 0, -1
    while node + 1 < count:
        node += 1
        low, high = spans[node, 0], spans[node, 1]
        size = high - low
        stride = 1 + size // _JURY
        counts[:], known[:] = 0, 0
        for i in range(low, high, stride):
            for k in range(tiers):
                if columns[rows[i], k] >= 0:
                    counts[columns[rows[i], k]] += 1
                    known[k] += 1
        mixed, varied[:] = stride > 1, False
        for c in range(labels):  # a tier that no row here knows keeps the shares of the parent
            if known[tier_of[c]] > 0:
                shares[node, c] = np.uint8(255 * counts[c] / known[tier_of[c]] + 0.5)
            if 0 < counts[c] < known[tier_of[c]]:
                mixed = varied[tier_of[c]] = True
        middle, column, cut = low, 0, 0
        for _ in range(3 if mixed and size > smallest else 0):
            state = _next_random(state)
            first = _pick(state, 40, x.shape[1] - width + 1)
            for j in range(width):  # a threshold lies between the values of two random rows
                state = _next_random(state)
                one, other = rows[low + _pick(state, 40, size)], rows[low + _pick(state, 20, size)]
                cuts[j] = (x[one, first + j] + x[other, first + j]) >> 1
            for c in range(labels):
                for j in range(width if counts[c] > 0 else 0):
                    right[c, j] = 0
            for i in range(low, high, stride):
                row = rows[i]
                for j in range(width):
                    above[j] = np.int32(x[row, np.uint64(first) + np.uint64(j)]) > cuts[j]
                for k in range(tiers):
                    c = columns[row, k]
                    if c >= 0 and varied[k]:
                        for j in range(width):
                            right[c, j] += above[j]
            gains[:] = 0
            for k in range(tiers):  # the Gini gain, but for a constant
                if not varied[k]:
                    continue
                for j in range(width):
                    taken[j], squares[j], rest[j] = 0, 0, 0
                for c in range(labels):
                    total = counts[c]
                    if tier_of[c] == k and total > 0:
                        for j in range(width):
                            taken[j] += right[c, j]
                            squares[j] += right[c, j] * right[c, j]
                            rest[j] += (total - right[c, j]) * (total - right[c, j])
                total = known[k] + np.float32(1e-3)
                for j in range(width):
                    gains[j] += squares[j] / (taken[j] + np.float32(1e-3)) + rest[j] / (total - taken[j])
            best = 0
            for j in range(width):
                best = j if gains[j] > gains[best] else best
            column, cut, middle, moved = first + best, cuts[best], low, 0
            for i in range(low, high):
                row = rows[i]
                rows[middle], spare[moved] = row, row
                goes_right = x[row, column] > cut
                middle, moved = middle + 1 - goes_right, moved + goes_right
            for i in range(moved):
                rows[middle + i] = spare[i]
            if low < middle < high:
                break
        if low < middle < high:
            nodes[node, 0], nodes[node, 1] = count, 256 * column + 128 + cut
            spans[count, 0], spans[count, 1] = low, middle
            spans[count + 1, 0], spans[count + 1, 1] = middle, high
            for c in range(labels):
                shares[count, c] = shares[count + 1, c] = shares[node, c]
            count += 2
        else:
            nodes[node, 0] = ~leaf_count
            for c in range(labels):
                leaves[leaf_count, c] = shares[node, c]
            leaf_count += 1
    return count


@njit(nogil=True, cache=True, fastmath=True)
def _vote(x: Array, roots: Array, nodes: Array, leaves: Array, votes: Array) -> None:
    at = np.zeros(_ABREAST, np.uint32)
    for block in range(0, len(x), 1024):
        for root in roots:
            for first in range(block, min(block + 1024, len(x)), _ABREAST):
                width, moving = min(_ABREAST, len(x) - first), True
                at[:] = root
                while moving:
                    moving = False
                    for i in range(width):
                        child, test = nodes[at[i], 0], nodes[at[i], 1]
                        value = x[np.uint64(first + i), np.uint64(test >> 8)]
                        at[i] = child + (value + 128 > test & 255) if child >= 0 else at[i]
                        moving |= child >= 0
                for i in range(width):
                    leaf, row = np.uint64(~nodes[at[i], 0]), np.uint64(first + i)
                    for c in range(leaves.shape[1]):
                        votes[row, c] += leaves[leaf, c]

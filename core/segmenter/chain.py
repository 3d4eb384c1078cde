"""Forward-backward and Viterbi on plain arrays of scores.

A path y over T steps and S states scores

    Σ_t scores[t, y_t] + Σ_{t>0} (transitions[y_{t-1}, y_t] + switch[t]·[y_t ≠ y_{t-1}])

`scores` (T, S) may hold −inf to rule states out, if each step keeps one. `transitions` (S, S) are finite.
`switch` (T,) is optional. `starts` lists the steps at which a new, independent chain begins.
Arithmetic is in single precision when `scores` is, and in double precision otherwise.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from kinegraph.core.arrays import Array

_WIDEST = {np.dtype("f4"): 30.0, np.dtype("f8"): 200.0}
"""The span of transition scores that scaled messages can carry. Lower scores are raised to fit."""


class Posterior(NamedTuple):
    """What forward-backward knows of the paths."""

    log_z: float
    marginals: Array
    """(T, S): p(y_t = s)."""
    changes: Array
    """(T,): p(y_t ≠ y_{t-1}), and 0 where a chain begins."""
    moves: Array
    """(S, S): the expected count of each transition. Zeros unless asked for."""


def forward_backward(
    scores: Array,
    transitions: Array,
    switch: Array | None = None,
    starts: Array | None = None,
    count_moves: bool = False,
) -> Posterior:
    """ln Z and the marginals of the distribution p(y) ∝ exp(score of y)."""
    scores, transitions, switch, first = _prepare(scores, transitions, switch, starts)
    widest, top = _WIDEST[scores.dtype], transitions.max()
    move = np.exp(np.maximum(transitions - top, -widest))
    stay = move.diagonal().copy()
    np.fill_diagonal(move, 0)
    boost = np.exp(np.clip(switch, -widest / 2, widest / 2))
    alpha = np.empty_like(scores)
    peaks = _subtract_peaks(scores, alpha)
    arrivals = np.exp(alpha)
    marginals, changes, stays = np.empty_like(scores), np.zeros(len(scores)), np.zeros(len(stay))
    tiny = scores.dtype.type(np.exp(-1.7 * widest))
    log_z = _forward(arrivals, move, stay, boost, first, tiny, alpha)
    _backward(arrivals, move.T.copy(), stay, boost, first, tiny, alpha, marginals, changes, stays)
    moves = move * (alpha[:-1].T @ arrivals[1:]) + np.diag(stays) if count_moves else np.zeros(move.shape)
    return Posterior(log_z + peaks + float(top) * int((~first).sum()), marginals, changes, moves)


def viterbi(
    scores: Array, transitions: Array, switch: Array | None = None, starts: Array | None = None
) -> Array:
    """The path (T,) with the highest score."""
    scores, transitions, switch, first = _prepare(scores, transitions, switch, starts)
    path = np.empty(len(scores), np.int64)
    _viterbi(scores, transitions, switch, first, np.empty_like(scores), path)
    return path


def _prepare(
    scores: Array, transitions: Array, switch: Array | None, starts: Array | None
) -> tuple[Array, Array, Array, Array]:
    """The arguments in the one form that the kernels are compiled for, with `starts` as a mask."""
    dtype = np.float32 if scores.dtype == np.float32 else np.float64
    first = np.zeros(len(scores), bool)
    first[:1] = True
    if starts is not None:
        first[starts] = True
    switch = np.zeros(len(scores), dtype) if switch is None else np.ascontiguousarray(switch, dtype)
    return np.ascontiguousarray(scores, dtype), np.ascontiguousarray(transitions, dtype), switch, first


_FAST = {"reassoc", "contract", "nsz", "arcp"}  # lets sums be vectorised, and keeps infinities


@njit(nogil=True, cache=True, fastmath=_FAST)
def _subtract_peaks(scores: Array, out: Array) -> float:
    total = 0.0
    for t in range(len(scores)):
        peak = scores[t, 0]
        for s in range(scores.shape[1]):
            peak = scores[t, s] if scores[t, s] > peak else peak
        for s in range(scores.shape[1]):
            out[t, s] = scores[t, s] - peak
        total += peak
    return total


@njit(nogil=True, cache=True, fastmath=_FAST, inline="always")
def _propagate(messages: Array, t: int, matrix: Array, live: Array, out: Array) -> None:
    """out = messages[t] @ matrix, four rows at a time, passing over the states that are ruled out."""
    size, count = len(out), 0
    for i in range(size):
        out[i] = 0
        live[count] = i
        count += messages[t, i] > 0
    for n in range(0, count - 3, 4):
        a, b, c, d = live[n], live[n + 1], live[n + 2], live[n + 3]
        wa, wb, wc, wd = messages[t, a], messages[t, b], messages[t, c], messages[t, d]
        for j in range(size):
            out[j] += wa * matrix[a, j] + wb * matrix[b, j] + wc * matrix[c, j] + wd * matrix[d, j]
    for n in range(count - count % 4, count):
        a = live[n]
        wa = messages[t, a]
        for j in range(size):
            out[j] += wa * matrix[a, j]


@njit(nogil=True, cache=True, fastmath=_FAST, error_model="numpy")
def _forward(
    emitted: Array, move: Array, stay: Array, boost: Array, first: Array, tiny: float, alpha: Array
) -> float:
    """Fill `alpha` with p(y_t | steps up to t), and divide `emitted` by each step's normaliser."""
    size, log_z, zero = len(stay), 0.0, tiny - tiny
    reached, live = np.empty_like(stay), np.empty(size, np.uint32)
    for t in range(len(emitted)):
        if first[t]:
            reached[:] = 1
        else:
            _propagate(alpha, t - 1, move, live, reached)
            for s in range(size):
                reached[s] = reached[s] * boost[t] + alpha[t - 1, s] * stay[s]
        total = zero
        for s in range(size):
            total += reached[s] * emitted[t, s]
        for s in range(size):
            emitted[t, s] /= total
            value = reached[s] * emitted[t, s]
            alpha[t, s] = value if value > tiny else zero
        log_z += np.log(np.float64(total))
    return log_z


@njit(nogil=True, cache=True, fastmath=_FAST, error_model="numpy")
def _backward(
    arrivals: Array,
    move_back: Array,
    stay: Array,
    boost: Array,
    first: Array,
    tiny: float,
    alpha: Array,
    marginals: Array,
    changes: Array,
    stays: Array,
) -> None:
    """Fill the last three, and leave p(y_{t-1} = i, y_t = j ≠ i) = alpha[t-1, i]·move[i, j]·arrivals[t, j]."""
    size, zero = len(stay), tiny - tiny
    beta, reached, live = np.ones_like(stay), np.empty_like(stay), np.empty(size, np.uint32)
    for t in range(len(arrivals) - 1, -1, -1):
        for s in range(size):
            marginals[t, s] = alpha[t, s] * beta[s]
        if first[t]:
            arrivals[t] = 0
            beta[:] = 1
            continue
        for s in range(size):
            value = arrivals[t, s] * beta[s]
            value = value if value > tiny and alpha[t, s] > 0 else zero
            beta[s] = value * stay[s]
            arrivals[t, s] = value * boost[t]
        _propagate(arrivals, t, move_back, live, reached)
        changed = zero
        for s in range(size):
            stays[s] += alpha[t - 1, s] * beta[s]
            changed += alpha[t - 1, s] * reached[s]
            beta[s] += reached[s]
        changes[t] = changed


@njit(nogil=True, cache=True, fastmath=_FAST)
def _viterbi(
    scores: Array, transitions: Array, switch: Array, first: Array, best: Array, path: Array
) -> None:
    """`best[t, s]` becomes the score of the best path to s, less that of the best path to any state."""
    steps, size = scores.shape
    move = transitions.copy()
    for s in range(size):
        move[s, s] = -np.inf
    reached = np.empty(size, scores.dtype)
    for t in range(steps):
        reached[:] = 0 if first[t] else -np.inf
        if not first[t]:
            for i in range(size):
                start = best[t - 1, i] + switch[t]
                if start > -np.inf:
                    for j in range(size):
                        value = start + move[i, j]
                        reached[j] = value if value > reached[j] else reached[j]
            for s in range(size):
                reached[s] = max(reached[s], best[t - 1, s] + transitions[s, s])
        peak = -np.inf
        for s in range(size):
            peak = max(peak, reached[s] + scores[t, s])
        for s in range(size):
            best[t, s] = reached[s] + scores[t, s] - peak
    for t in range(steps - 1, -1, -1):
        peak, path[t] = -np.inf, 0
        for s in range(size):
            value = best[t, s]
            if t + 1 < steps and not first[t + 1]:
                value += transitions[s, path[t + 1]] + (switch[t + 1] if s != path[t + 1] else 0)
            if value > peak:
                peak, path[t] = value, s

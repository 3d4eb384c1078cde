"""The non-convex regularised bundle method of Do and Artières (ICML 2009)."""

from collections.abc import Callable

import numpy as np
from numba import njit

from kinegraph.core.arrays import Array
from kinegraph.core.progress import Progress, silent

_SHORTEST = 0.05


def minimise(
    risk: Callable[[Array], tuple[float, Array]],
    start: Array,
    strength: float,
    steps: int,
    tolerance: float = 1e-3,
    progress: Progress = silent,
) -> Array:
    """The best w found for λ/2·‖w‖² + R(w), from `start`. `risk` gives R and a subgradient; λ is `strength`.

    R is modelled by the cutting planes a_i·w + b_i. Where R is not convex a plane may pass above it at the
    best point, and is then lowered, by more the further away it was cut. Each step goes part of the way to
    the model's minimum: less after a failure, and more after a success.
    """
    slopes, offsets, distances = np.zeros((steps, len(start))), np.zeros(steps), np.zeros(steps)
    gram, mixture = np.zeros((steps, steps)), np.zeros(steps)
    mixture[0] = 1
    w, best, stride = start, start, 0.25
    lowest = best_risk = np.inf
    for step in range(steps):
        progress(step / steps, "Learning how actions and activities fit together")
        value, slope = risk(w)
        penalty, distance = strength / 2 * (w @ w), strength / 2 * ((w - best) @ (w - best))
        offset = value - slope @ w
        if value + penalty < lowest:
            best, lowest, best_risk = w, value + penalty, value
            distances[:step] += distance
            stride = min(2 * stride, 1.0)
            offsets[:step] = np.minimum(offsets[:step], value - slopes[:step] @ w - distances[:step])
        else:
            distances[step], stride = distance, max(stride / 2, _SHORTEST)
            ceiling = best_risk - slope @ best - distance
            if offset > ceiling:
                floor = lowest - penalty - slope @ w  # any lower, and the next step could return to w
                if floor <= ceiling:
                    offset = ceiling
                else:
                    slope = -strength * best
                    offset = lowest - penalty - slope @ w
        slopes[step], offsets[step], planes = slope, offset, step + 1
        gram[step, :planes] = gram[:planes, step] = slopes[:planes] @ slope / strength
        _solve_dual(gram, offsets, mixture, planes)
        aim = -(mixture[:planes] @ slopes[:planes]) / strength
        w = best + stride * (aim - best)
        if lowest - (mixture @ offsets - strength / 2 * (aim @ aim)) <= tolerance * abs(lowest):
            break
    return best


@njit(nogil=True, cache=True)
def _solve_dual(gram: Array, offsets: Array, mixture: Array, planes: int) -> None:
    """Maximise α·b − ½·αᵀKα over the simplex in place, moving weight between two planes at a time."""
    gradient = offsets[:planes].copy()
    for i in range(planes):
        for j in range(planes):
            gradient[i] -= gram[i, j] * mixture[j]
    for _ in range(200 * planes):
        up, down = 0, -1
        for i in range(planes):
            if gradient[i] > gradient[up]:
                up = i
            if mixture[i] > 0 and (down < 0 or gradient[i] < gradient[down]):
                down = i
        gap = gradient[up] - gradient[down]
        if gap < 1e-8:
            break
        move = min(mixture[down], gap / max(gram[up, up] + gram[down, down] - 2 * gram[up, down], 1e-12))
        mixture[up] += move
        mixture[down] -= move
        for i in range(planes):
            gradient[i] -= move * (gram[i, up] - gram[i, down])

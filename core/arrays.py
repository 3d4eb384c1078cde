"""Array types, and the small array routines that many modules share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def runs(values: Array) -> tuple[Array, Array]:
    """The first index, and one past the last, of each run of equal values."""
    if not len(values):
        return np.zeros(0, int), np.zeros(0, int)
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    return np.r_[0, changes], np.r_[changes, len(values)]


def usual_step(times: Array, default: float) -> float:
    """The median of the positive steps between sorted values, or `default` when there is none."""
    steps = np.diff(times)
    steps = steps[steps > 0]
    return float(np.median(steps)) if len(steps) else default

"""Sensor values over time, in the one form that every reader gives."""

from dataclasses import dataclass, field

import numpy as np

from kinegraph.core.arrays import Array

GAP = 5
"""Samples more than this many usual steps apart have a gap between them."""


@dataclass(frozen=True, eq=False)
class Channels:
    time: Array
    """(T,) seconds, strictly rising, not always evenly."""
    values: Array
    """(T, C) single precision, NaN where blank."""
    names: tuple[str, ...]
    units: tuple[str, ...]
    """One for each channel, blank where unknown."""
    joints: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """The columns of each joint's x, y and, in 3D, z. Empty unless they make a body."""
    bones: tuple[tuple[str, str], ...] = ()
    """Pairs of joints, when the file gives them."""
    origin: str = ""
    """The date and time at which `time` is 0, in ISO form, if the file has one."""

    def positions(self, rows: slice | Array = slice(None)) -> Array:
        """(rows, joints, 2 or 3): where the joints are."""
        return self.values[rows][:, np.array(list(self.joints.values()))]

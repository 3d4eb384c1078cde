"""Channels that are the positions of joints."""

import re
from collections.abc import Sequence

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.channels import Channels

BODY = 5
"""The fewest joints that make a body."""
_AXIS = re.compile(r"(.+?)[_.:-]([xyz])")
_SENSOR = re.compile(
    r"(^|[_.:-])(acc|accel|mag|grav|lin|ori|rot|vel|quat|euler|ang|angle|force|moment|torque)[0-9]*($|[_.:-])"
    r"|accele|gyr|magnet|gravity|orientation|rotation|velocity|quaternion"
)


def joints_among(names: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Columns `NAME_x`, `NAME_y` and `NAME_z` make a joint, unless they are a sensor's axes or too few."""
    axes: dict[str, dict[str, int]] = {}
    for column, name in enumerate(names):
        if (match := _AXIS.fullmatch(name)) and not _SENSOR.search(match[1]):
            axes.setdefault(match[1], {})[match[2]] = column
    for wanted in ("xyz", "xy"):
        joints = {
            name: tuple(found[axis] for axis in wanted)
            for name, found in axes.items()
            if set(wanted) <= set(found)
        }
        if len(joints) >= BODY:
            return joints
    return {}


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number after each repeat."""
    found: dict[str, None] = {}
    counts: dict[str, int] = {}
    for name in names:
        unique = name
        while unique in found:
            counts[name] = counts.get(name, 1) + 1
            unique = f"{name}_{counts[name]}"
        found[unique] = None
    return list(found)


def skeleton(
    time: Array, names: Sequence[str], positions: Array, unit: str = "", bones: Sequence[tuple[int, int]] = ()
) -> Channels:
    """Channels from `positions` (T, joints, 2 or 3). `bones` are pairs of indices."""
    names, axes = distinct(names), positions.shape[2]
    with np.errstate(over="ignore"):
        values = np.array(positions, np.float32, order="C").reshape(len(time), -1)
    values[np.isinf(values)] = np.nan
    return Channels(
        time,
        values,
        tuple(f"{name}_{axis}" for name in names for axis in "xyz"[:axes]),
        (unit,) * values.shape[1],
        {name: tuple(range(axes * j, axes * (j + 1))) for j, name in enumerate(names)},
        tuple((names[one], names[other]) for one, other in bones),
    )

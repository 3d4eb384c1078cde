"""Footsteps: a foot stays where it was put until it is lifted."""

import numpy as np

from kinegraph.sample_data.generate.figure import (
    ANKLE,
    FEET,
    HANDS,
    SHIN,
    SOLES,
    THIGH,
    Array,
    Build,
    Control,
    heading_axes,
    turned,
)
from kinegraph.sample_data.generate.poses import STANDING, eased

_SWING = 0.85  # the share of a step that a foot spends in the air


def _footsteps(rest: Array, time: Array, first: float, step: float) -> tuple[Array, Array]:
    """The path (frames, 3) and lift (frames,) of a foot that would stand at `rest` and may step at `first`."""

    def at(moment: float) -> Array:
        return np.array([np.interp(moment, time, column) for column in rest.T])

    planted = rest[0]
    path, lift = np.tile(planted, (len(time), 1)), np.zeros(len(time))
    for start in np.arange(first, time[-1], 2 * step):
        stride = at(start + step * (0.92 + _SWING / 2)) - planted
        length = float(np.linalg.norm(stride))
        if length > 0.02:
            phase = np.clip((time - start) / (_SWING * step), 0, 1)
            path += np.outer((1 - np.cos(np.pi * phase)) / 2, stride)
            lift += min(0.09, 0.02 + 0.08 * length) * np.sin(np.pi * phase**0.75)
            planted = planted + stride
    return path, lift


def walk(build: Build, spots: Array, heading: Array, poses: Array, step: float, rate: float) -> Array:
    """`poses` with the footsteps, of `step` seconds each, and the arm swing that follow `spots` and `heading`."""
    result = poses.copy()
    time = np.arange(len(poses)) / rate
    floor = heading_axes(heading)
    sink = np.zeros(len(poses))
    for side, (foot, sole) in enumerate(zip(FEET, SOLES, strict=True)):
        rest = spots + floor @ STANDING[foot] * build.scale
        path, lift = _footsteps(rest, time, side * step, step)
        lead = turned(floor.transpose(0, 2, 1), path - rest) / build.scale
        heel = 110 * np.clip(-lead[:, 2] - 0.1, 0, 0.3)  # the trailing foot rolls on to its toes
        lead[:, 1] = lift + 0.14 * np.sin(np.radians(heel))
        result[:, foot] += lead
        result[:, sole, 0] += heel - 45 * np.clip(lead[:, 2] - 0.1, 0, None)
        result[:, HANDS[1 - side], 2] += 0.5 * lead[:, 2]
        result[:, HANDS[1 - side], 1] += 0.2 * np.clip(lead[:, 2], 0, None)
        result[:, Control.BEND, 1] += 8 * lead[:, 2] * (1 - 2 * side)
        upright = np.sqrt(np.clip((THIGH + SHIN) ** 2 - lead[:, 0] ** 2 - lead[:, 2] ** 2, 0.3, None))
        sink = np.maximum(sink, STANDING[Control.PELVIS, 1] - ANKLE - lead[:, 1] - upright)
    result[:, Control.PELVIS, 1] -= np.maximum(sink, eased(sink, 0.3, rate))
    return result

"""Rotations, for the formats that store joint angles."""

from collections.abc import Iterable

import numpy as np

from kinegraph.core.arrays import Array


def turned(frames: Array, turns: Iterable[tuple[int, Array]]) -> Array:
    """`frames` (3, 3, T) times a rotation about each axis (0, 1 or 2) in turn, by angles (T,) in radians."""
    frames = frames.copy()
    for axis, angles in turns:
        one, other = (axis + 1) % 3, (axis + 2) % 3
        cos, sin = np.cos(angles), np.sin(angles)
        frames[:, one], frames[:, other] = (
            cos * frames[:, one] + sin * frames[:, other],
            cos * frames[:, other] - sin * frames[:, one],
        )
    return frames


def upright(count: int) -> Array:
    """(3, 3, count): no rotation."""
    return np.broadcast_to(np.eye(3, dtype=np.float32)[:, :, None], (3, 3, count))


def carried(frames: Array, vectors: Array) -> Array:
    """(3, T): `vectors` (3, T or 1), turned by `frames`."""
    return np.asarray(frames[:, 0] * vectors[0] + frames[:, 1] * vectors[1] + frames[:, 2] * vectors[2])

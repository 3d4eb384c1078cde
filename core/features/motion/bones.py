"""The direction of each bone as the trunk sees it, which holds whether the body stands, bends or lies."""

from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array


class Bones(NamedTuple):
    """Found from the motion alone: a bone is short and keeps its length."""

    ends: Array
    """(J − 1, 2): the joints of each bone."""
    trunk: Array
    """Three joints that make a wide, stiff triangle. Empty in 2D."""

    @staticmethod
    def fit(shapes: Array, across: tuple[int, int] | None) -> "Bones":
        """From joints (N, J, dims) and, in 3D, two that lie across the trunk."""
        distances = np.linalg.norm(shapes[:, :, None] - shapes[:, None], axis=3)
        slack = distances.std(0)
        costs, joined, ends = distances.mean(0) + 8 * slack, np.arange(len(slack)) == 0, []
        while not joined.all():  # Prim's spanning tree
            ends.append(divmod(int(np.where(np.outer(joined, ~joined), costs, np.inf).argmin()), len(slack)))
            joined[ends[-1][1]] = True
        if across is None:
            return Bones(np.array(ends), np.zeros(0, np.int64))
        one, other = across
        areas = np.linalg.norm(np.cross(shapes - shapes[:, [one]], shapes - shapes[:, [other]]), axis=2)
        third = np.argmax(areas.mean(0) / (slack[one] + slack[other] + 0.01))
        return Bones(np.array(ends), np.array([one, other, third]))

    def directions(self, shape: Array) -> Array:
        """(T, bones·dims) from joints (T, J, dims)."""
        bones = _unit(shape[:, self.ends[:, 1]] - shape[:, self.ends[:, 0]])
        if len(self.trunk):
            one, other, third = (shape[:, joint] for joint in self.trunk)
            side = _unit(other - one)
            front = _unit(np.cross(side, third - one))
            bones = bones @ np.stack([side, front, np.cross(side, front)], axis=2)
        return bones.reshape(len(shape), -1)


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / (np.sqrt(np.einsum("...d,...d", vectors, vectors))[..., None] + 1e-3)
    return unit

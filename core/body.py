"""What can be told of a skeleton from its joints alone, for drawing it: bones, sides, and which way is up."""

import re
import warnings
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.channels import Channels

_SIDES = {-1: r"left|^l[\s_.]|[\s_.]l$", 1: r"right|^r[\s_.]|[\s_.]r$"}


class Body(NamedTuple):
    bones: Array
    """(B, 2) joint indices."""
    sides: Array
    """(J,): -1 left, 1 right, 0 neither."""
    upright: Array
    """(2 or 3, 3): turns the file's axes into right, up and towards the viewer."""
    floor: float
    """With `size`, in the upright axes."""
    size: float
    head: int | None


def body_of(channels: Channels) -> Body:
    names = [name.rpartition(":")[2] for name in channels.joints]
    poses = channels.positions(slice(None, None, max(1, len(channels.time) // 300))).astype(float)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a joint may be lost throughout
        upright = _upright(poses, names)
        turned = poses @ upright
        size = float(
            np.nanpercentile(np.linalg.norm(np.nanmax(turned, 1) - np.nanmin(turned, 1), axis=1), 80)
        )
        floor = float(np.nanpercentile(np.nanmin(turned[..., 1], 1), 30))
        index = {name: i for i, name in enumerate(channels.joints)}
        bones = [(index[a], index[b]) for a, b in channels.bones] or _rigid_pairs(poses, names)
    head = next((i for i, name in enumerate(names) if name.casefold() == "head"), None)
    return Body(
        np.array(bones, int).reshape(-1, 2),
        _sides(names),
        upright,
        np.nan_to_num(floor),
        size if size > 0 else 1.0,
        head,
    )


def _sides(names: list[str]) -> Array:
    """By a word in the name, or by a first letter L or R if the other side's twin is there too."""
    lower = [name.casefold() for name in names]

    def side(name: str) -> int:
        twins = {f"l{name[1:]}", f"r{name[1:]}"}
        by_letter = {"l": -1, "r": 1}.get(name[:1], 0) if twins <= set(lower) else 0
        return next((sign for sign, pattern in _SIDES.items() if re.search(pattern, name)), by_letter)

    return np.array([side(name) for name in lower])


def _upright(poses: Array, names: list[str]) -> Array:
    if poses.shape[2] == 2:
        return np.array([[1.0, 0, 0], [0, -1, 0]])  # pixels count downwards
    high, low = (
        [i for i, name in enumerate(names) if re.search(words, name, re.I)]
        for words in ("head|neck|nose|shoulder", "foot|ankle|toe|heel")
    )
    if high and low:
        rise = np.nanmedian(np.nanmean(poses[:, high], 1) - np.nanmean(poses[:, low], 1), 0)
    else:
        rise = np.nanmedian(np.nanmax(poses, 1) - np.nanmin(poses, 1), 0)
    axis = int(np.argmax(np.abs(np.nan_to_num(rise))))
    up, right = np.eye(3)[axis] * (-1 if rise[axis] < 0 else 1), np.eye(3)[int(axis == 0)]
    return np.stack([right, up, np.cross(right, up)], axis=1)


def _rigid_pairs(poses: Array, names: list[str]) -> list[tuple[int, int]]:
    """The spanning tree over the pairs of joints that stay near each other, at a steady distance.

    Knees and feet often do, so left and right are joined at the hips and shoulders if at all possible.
    """
    from scipy.sparse.csgraph import minimum_spanning_tree

    distances = np.linalg.norm(poses[:, :, None] - poses[:, None], axis=3)
    cost = np.nan_to_num(np.nanmean(distances, 0) + 3 * np.nanstd(distances, 0))
    sides, girdle = _sides(names), np.array([bool(re.search("hip|shoulder", name, re.I)) for name in names])
    across = (np.outer(sides, sides) < 0) & ~np.outer(girdle, girdle)
    return list(zip(*minimum_spanning_tree(np.where(across, 10 * cost, cost)).nonzero(), strict=True))

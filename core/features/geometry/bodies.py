"""The geometry of people, from boxes alone and in units that ignore the picture's size.

Lengths are in *statures* (about 1.7 m). On the ground, x runs to the right and z away from the camera.
"""

from functools import cached_property

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry.tracks import Layout

DIRECTIONS = np.c_[np.cos(np.arange(8) * np.pi / 4), -np.sin(np.arange(8) * np.pi / 4)]
"""(8, 2): the unit vector (x, z) of each facing: right, front-right, front and so on."""
METRES = 1.7
"""One stature."""
_UPRIGHT = 2.4
"""The height of a whole person's box over its width, for those whom the picture's edge cuts off."""
WHOLE = 60.0
"""Seconds either side that stand for a whole track or scene, so that long recordings stay local."""


class Bodies:
    """Where people stand and how they move.

    `boxes` (rows, 4) are x, y, width and height. `sizes` (frames, 2) are the pictures' width and height,
    or NaN where there is no picture: the extent of the recording's boxes then stands in.
    """

    def __init__(self, layout: Layout, boxes: Array, sizes: Array) -> None:
        self.layout = layout
        left, top = boxes[:, :2].T
        width, height = np.maximum(boxes[:, 2:], 1e-6).T
        recording = layout.recording[layout.frame]
        extent = np.full((recording.max(initial=0) + 1, 2), 1e-6)
        np.maximum.at(extent, recording, np.c_[left + width, top + height])
        known = sizes[layout.frame]
        size = np.where(np.isnan(known), extent[recording], known)
        cut_below, cut_above = top + height >= 0.995 * known[:, 1], top <= 0.005 * known[:, 1]
        self.stature = np.where(cut_below | cut_above, np.maximum(height, _UPRIGHT * width), height)
        """(rows,): in pixels."""
        feet = top + np.where(cut_below, self.stature, height)
        self._focal = size.max(axis=1)
        self.pixels = np.c_[left + width / 2 - size[:, 0] / 2, feet, feet - self.stature]
        """(rows, 3): the column of the middle from the picture's centre, and the rows of the feet and the head."""
        self._place = self.pixels[:, :2] / size
        self._aspect = np.log(width / self.stature)
        self.scale = np.log(self.stature / self._focal)
        apparent, slope = self._apparent(feet)
        steady = np.exp(layout.people.mean(np.log(apparent / self._focal)[:, None], 0.5)[:, 0])
        overhead = np.clip(1 - slope / 0.15, 0, 1) * (size[:, 1] - feet) / (steady * self._focal)
        self.ground = np.c_[self.pixels[:, 0] / self._focal / steady, 1 / steady + overhead]
        """(rows, 2): x and z, for a camera whose focal length is the picture's longer side."""

    def _apparent(self, feet: Array) -> tuple[Array, Array]:
        """How tall each person would look if all were of one height, and how that grows down the picture.

        On level ground, size is linear in the row of the feet. The slope is about 1 for a camera at eye level,
        which holds until the recording shows otherwise, and 0 for one that looks straight down.
        """
        layout, both = self.layout, np.c_[feet, self.stature]
        level = layout.frame_mean(both)[layout.frame]
        lower, taller = ((both - level) / level[:, 1:]).T
        moments = layout.frames.mean(layout.frame_mean(np.c_[lower * taller, lower**2]), WHOLE)[layout.frame]
        slope = np.clip((moments[:, 0] + 0.002) / (moments[:, 1] + 0.002), 0, 1.5)
        expected = level[:, 1] * (1 + slope * lower)
        return np.clip((expected + self.stature) / 2, self.stature / 1.5, self.stature * 1.5), slope

    def velocity(self, before: float, after: float | None = None) -> Array:
        """(rows, 2): across the picture in statures a second, and towards the camera as the rate of growth."""
        values = np.c_[self.pixels[:, 0] / self._focal, self.scale]
        across, growth = self.layout.people.slope(values, before, after).T
        return np.column_stack([across * self._focal / self.stature, growth])

    @cached_property
    def pace(self) -> Array:
        return self.velocity(1.0)

    @cached_property
    def heading(self) -> Array:
        """(rows, 2): velocity on the ground, in statures a second."""
        across, growth = self.pace.T
        return np.column_stack(
            [across - growth * self.ground[:, 0], -growth * np.minimum(self.ground[:, 1], 6)]
        )

    @cached_property
    def speed(self) -> Array:
        speed: Array = np.linalg.norm(self.heading, axis=1)
        return speed

    @cached_property
    def still(self) -> Array:
        """(rows,): near 1 for those who stand, and near 0 for those who walk."""
        still: Array = np.exp(-((self.speed / 0.22) ** 2))
        return still

    def facing(self, given: Array) -> Array:
        """(rows, 2): `given` directions, with blanks (NaN) filled from the track nearby, or else from movement."""
        known = ~np.isnan(given[:, :1])
        near = self.layout.people.mean(np.c_[np.nan_to_num(given), known], 1.5)
        speed = self.speed[:, None]
        moving = self.heading * speed / (speed**2 + 0.2**2)
        guess = np.where(near[:, 2:] > 1e-6, near[:, :2] / np.maximum(near[:, 2:], 1e-6), moving)
        return np.where(known, given, guess)

    @cached_property
    def own(self) -> Array:
        """(rows, columns): each person's shape, place and movement, the same in a mirror."""
        layout, people = self.layout, self.layout.people
        columns = [self._aspect, self.scale, self._place[:, 1], self.heading[:, 1]]
        shape = np.c_[self._aspect, self.scale - people.mean(self.scale[:, None], 1.0)[:, 0]]
        columns += [people.mean(shape, 1.5)[:, 0], people.deviation(shape, 1.5)]
        columns.append(self.scale - layout.frame_mean(self.scale[:, None])[layout.frame, 0])
        for velocity in (self.velocity(0.4), self.pace, self.velocity(3.0)):
            common = layout.frame_mean(velocity)[layout.frame]
            columns += [soft(velocity), soft(velocity - common)]
        for before, after in ((3.0, 0.0), (0.0, 3.0), (WHOLE, WHOLE)):
            columns.append(soft(self.velocity(before, after)))
        speed, still = self.speed[:, None], self.still[:, None]
        moves = np.c_[np.sqrt(speed), still]
        columns += [moves, people.mean(moves, 10.0, 0.0), people.mean(moves, 0.0, 10.0)]
        columns.append(np.abs(self.heading) / (speed + 0.1))
        columns.append((1 - still) * np.log(np.clip(people.deviation(self.ground, WHOLE), 0.05, 5)))
        return np.column_stack(columns)

    @cached_property
    def sides(self) -> Array:
        """(rows, columns): what tells left from right, and one spot in the picture from another."""
        middle = self.layout.frame_mean(self._place)[self.layout.frame]
        return np.column_stack([self._place, self._place - middle, self.heading])

    @cached_property
    def offset(self) -> Array:
        """(pairs, 2): from the first to the second. Depth counts for less, as heights differ and are noisy."""
        one, other = self.layout.first, self.layout.second
        stature = np.sqrt(self.stature[one] * self.stature[other])
        step = self.ground[other] - self.ground[one]
        across = (self.pixels[other, 0] - self.pixels[one, 0]) / stature
        return np.column_stack([(across + step[:, 0]) / 2, step[:, 1] * 0.7])

    @cached_property
    def distance(self) -> Array:
        """(pairs,): on the ground."""
        distance: Array = np.linalg.norm(self.offset, axis=1)
        return distance


def soft(values: Array) -> Array:
    """Size without sign, with large values drawn in."""
    return np.sqrt(np.abs(values))

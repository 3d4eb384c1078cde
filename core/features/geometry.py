"""The geometry of people and pairs, from boxes alone and in units that ignore the picture's size.

Lengths are in *statures* (about 1.7 m). On the ground, x runs to the right and z away from the camera.
"""

from functools import cached_property

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry_tracks import Layout

FACINGS = ("right", "front-right", "front", "front-left", "left", "back-left", "back", "back-right")
DIRECTIONS = np.c_[np.cos(np.arange(8) * np.pi / 4), -np.sin(np.arange(8) * np.pi / 4)]
"""(8, 2): the unit vector (x, z) of each of `FACINGS`."""
METRES = 1.7
"""One stature."""
_UPRIGHT = 2.4
"""The height of a whole person's box over its width, for those whom the picture's edge cuts off."""
_WHOLE = 60.0
"""Seconds either side that stand for a whole track or scene, so that long recordings stay local."""
_MEETING = 10.0
"""Seconds either side over which a pair is judged."""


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
        self._pixels = np.c_[left + width / 2 - size[:, 0] / 2, feet, feet - self.stature]
        self._place = self._pixels[:, :2] / size
        self._aspect = np.log(width / self.stature)
        self._scale = np.log(self.stature / self._focal)
        apparent, slope = self._apparent(feet)
        steady = np.exp(layout.people.mean(np.log(apparent / self._focal)[:, None], 0.5)[:, 0])
        overhead = np.clip(1 - slope / 0.15, 0, 1) * (size[:, 1] - feet) / self.stature
        self.ground = np.c_[self._pixels[:, 0] / self._focal / steady, 1 / steady + overhead]
        """(rows, 2): x and z, for a camera whose focal length is the picture's longer side."""

    def _apparent(self, feet: Array) -> tuple[Array, Array]:
        """How tall each person would look if all were of one height, and how that grows down the picture.

        On level ground, size is linear in the row of the feet. The slope is about 1 for a camera at eye level,
        which holds until the recording shows otherwise, and 0 for one that looks straight down.
        """
        layout, both = self.layout, np.c_[feet, self.stature]
        level = layout.frame_mean(both)[layout.frame]
        lower, taller = ((both - level) / level[:, 1:]).T
        moments = layout.frames.mean(layout.frame_mean(np.c_[lower * taller, lower**2]), _WHOLE)[layout.frame]
        slope = np.clip((moments[:, 0] + 0.002) / (moments[:, 1] + 0.002), 0, 1.5)
        expected = level[:, 1] * (1 + slope * lower)
        return np.clip((expected + self.stature) / 2, self.stature / 1.5, self.stature * 1.5), slope

    def velocity(self, before: float, after: float | None = None) -> Array:
        """(rows, 2): across the picture in statures a second, and towards the camera as the rate of growth."""
        values = np.c_[self._pixels[:, 0] / self._focal, self._scale]
        across, growth = self.layout.people.slope(values, before, after).T
        return np.c_[across * self._focal / self.stature, growth]

    @cached_property
    def pace(self) -> Array:
        return self.velocity(1.0)

    @cached_property
    def heading(self) -> Array:
        """(rows, 2): velocity on the ground, in statures a second."""
        across, growth = self.pace.T
        return np.c_[across - growth * self.ground[:, 0], -growth * np.minimum(self.ground[:, 1], 6)]

    @cached_property
    def _speed(self) -> Array:
        speed: Array = np.linalg.norm(self.heading, axis=1)
        return speed

    @cached_property
    def _still(self) -> Array:
        """(rows,): near 1 for those who stand, and near 0 for those who walk."""
        still: Array = np.exp(-((self._speed / 0.22) ** 2))
        return still

    def facing(self, given: Array) -> Array:
        """(rows, 2): `given` directions, with blanks (NaN) filled from the track nearby, or else from movement."""
        known = ~np.isnan(given[:, :1])
        near = self.layout.people.mean(np.c_[np.nan_to_num(given), known], 1.5)
        speed = self._speed[:, None]
        moving = self.heading * speed / (speed**2 + 0.2**2)
        guess = np.where(near[:, 2:] > 1e-6, near[:, :2] / np.maximum(near[:, 2:], 1e-6), moving)
        return np.where(known, given, guess)

    @cached_property
    def own(self) -> Array:
        """(rows, columns): each person's shape, place and movement, the same in a mirror."""
        layout, people = self.layout, self.layout.people
        columns = [self._aspect, self._scale, self._place[:, 1], self.heading[:, 1]]
        shape = np.c_[self._aspect, self._scale - people.mean(self._scale[:, None], 1.0)[:, 0]]
        columns += [people.mean(shape, 1.5)[:, 0], people.deviation(shape, 1.5)]
        columns.append(self._scale - layout.frame_mean(self._scale[:, None])[layout.frame, 0])
        for velocity in (self.velocity(0.4), self.pace, self.velocity(3.0)):
            common = layout.frame_mean(velocity)[layout.frame]
            columns += [_soft(velocity), _soft(velocity - common)]
        for before, after in ((3.0, 0.0), (0.0, 3.0), (_WHOLE, _WHOLE)):
            columns.append(_soft(self.velocity(before, after)))
        speed, still = self._speed[:, None], self._still[:, None]
        moves = np.c_[np.sqrt(speed), still]
        columns += [moves, people.mean(moves, 10.0, 0.0), people.mean(moves, 0.0, 10.0)]
        columns.append(np.abs(self.heading) / (speed + 0.1))
        columns.append((1 - still) * np.log(np.clip(people.deviation(self.ground, _WHOLE), 0.05, 5)))
        return np.column_stack(columns)

    @cached_property
    def sides(self) -> Array:
        """(rows, columns): what tells left from right, and one spot in the picture from another."""
        middle = self.layout.frame_mean(self._place)[self.layout.frame]
        return np.c_[self._place, self._place - middle, self.heading]

    @cached_property
    def _offset(self) -> Array:
        """(pairs, 2): from the first to the second. Depth counts for less, as heights differ and are noisy."""
        one, other = self.layout.first, self.layout.second
        stature = np.sqrt(self.stature[one] * self.stature[other])
        step = self.ground[other] - self.ground[one]
        across = (self._pixels[other, 0] - self._pixels[one, 0]) / stature
        return np.c_[(across + step[:, 0]) / 2, step[:, 1] * 0.7]

    @cached_property
    def distance(self) -> Array:
        """(pairs,): on the ground."""
        distance: Array = np.linalg.norm(self._offset, axis=1)
        return distance

    def _bearings(self, facing: Array) -> tuple[Array, Array, Array]:
        """The cosines by which the first faces the second, the second the first, and both the same way."""
        one, other = facing[self.layout.first], facing[self.layout.second]
        towards = self._offset / (self.distance[:, None] + 0.05)
        return (one * towards).sum(axis=1), -(other * towards).sum(axis=1), (one * other).sum(axis=1)

    def pairs(self, facing: Array) -> Array:
        """(pairs, columns), the same whichever comes first, and mostly averaged over the time that the two share."""
        layout, one, other = self.layout, self.layout.first, self.layout.second
        distance, stature = self.distance, np.sqrt(self.stature[one] * self.stature[other])[:, None]
        looks, looked, same = self._bearings(facing)
        speed = self._speed
        slower = np.minimum(speed[one], speed[other])
        nearest = np.full(len(speed), np.inf)
        np.minimum.at(nearest, np.r_[one, other], np.r_[distance, distance])
        near = np.exp(-((distance[:, None] / 3) ** 2))
        crowding = np.log1p(layout.neighbour_sum(near, near)[:, 0])
        steady = np.linalg.norm(layout.people.mean(facing, _WHOLE), axis=1)
        now = np.column_stack(
            [
                np.log(distance + 0.2),
                np.sqrt(np.linalg.norm(self.pace[one] - self.pace[other], axis=1)),
                np.maximum(np.minimum(looks, looked), 0),
                np.log((distance + 0.2) / (np.maximum(nearest[one], nearest[other]) + 0.2)),
                np.sqrt(slower),
                (crowding[one] + crowding[other]) / 2,
                np.abs(looks * looked),
                same,
                np.sqrt(np.abs(self._pixels[one] - self._pixels[other]) / stature),
                np.sqrt(np.abs(self._scale[one] - self._scale[other])),
                np.maximum(looks, looked),
                np.log((distance + 0.2) / (np.minimum(nearest[one], nearest[other]) + 0.2)),
                np.minimum(looks, looked),
                np.maximum(np.minimum(looks, looked), 0) * (distance < 1.5),
                distance[:, None] < (0.5, 1.0),
                np.minimum(steady[one], steady[other]),
                np.maximum(steady[one], steady[other]),
                np.sqrt(np.maximum(speed[one], speed[other])),
                slower > 0.25,
            ]
        )
        lately, drift = layout.pairs.mean(now, _MEETING), layout.pairs.deviation(now[:, :1], _MEETING)
        seen, met = layout.people.count(_MEETING), layout.pairs.count(_MEETING)
        shared = met / np.maximum(seen[one], seen[other]), met / np.minimum(seen[one], seen[other])
        return np.column_stack([lately, drift, *shared, layout.pairs.mean(now[:, :2], 1.5)]).astype(
            np.float32
        )

    def around(self, facing: Array) -> Array:
        """(rows, columns): which way each person faces, and how their neighbours stand and move."""
        layout, people = self.layout, self.layout.people
        still = self._still
        looks, looked, same = self._bearings(facing)
        steady = np.linalg.norm(people.mean(facing, 5.0), axis=1)
        columns = [np.abs(facing[:, 0]), facing[:, 1], steady, (facing * self.heading).sum(axis=1)]
        alike = np.exp(-(((self.pace[layout.first, 0] - self.pace[layout.second, 0]) / 0.15) ** 2))

        def side(mine: Array, theirs: Array, other: Array) -> Array:
            agree, oppose = np.maximum(same, 0), np.maximum(-same, 0)
            mutual = np.maximum(mine, 0) * np.maximum(theirs, 0)
            kinds = [agree * mine**2, agree * (1 - mine**2), oppose, mutual, still[other], mine]
            return np.column_stack([np.ones(len(same)), *(kind * alike for kind in kinds)])

        sides = side(looks, looked, layout.second), side(looked, looks, layout.first)
        for reach in (0.7, 2.0):
            weight = np.exp(-((self.distance[:, None] / reach) ** 2))
            total = layout.neighbour_sum(sides[0] * weight, sides[1] * weight)
            columns.append(
                people.mean(np.c_[np.log1p(total[:, 0]), total[:, 1:] / (total[:, :1] + 0.3)], 2.0)
            )
        return np.column_stack([*columns, self._formation(facing), self._traffic])

    def _formation(self, facing: Array) -> Array:
        """(rows, columns): whether those who stand still do so in file, abreast or face to face."""
        layout, still = self.layout, self._still[:, None]
        looks, looked, same = self._bearings(facing)
        way = facing[layout.first] + facing[layout.second]
        way /= np.linalg.norm(way, axis=1, keepdims=True) + 0.3
        spans = np.abs(np.c_[(self._offset * way).sum(axis=1), (self._offset * way[:, ::-1]) @ (1, -1)])
        standing, ones = still[layout.first] * still[layout.second], np.ones(len(same))
        sides = (np.c_[ones, np.abs(c), c**2 * np.maximum(same, 0), same, spans] for c in (looks, looked))
        total = layout.neighbour_sum(*(standing * side for side in sides))
        mean = total[:, 1:] / (total[:, :1] + 0.1)
        scene = layout.frames.mean(layout.frame_mean(still * np.c_[mean[:, 3:], np.ones(len(mean))]), 5.0)
        return np.c_[mean[:, :3], still * _soft(scene[:, :2] / (scene[:, 2:] + 0.05))[layout.frame]]

    @cached_property
    def _traffic(self) -> Array:
        """(rows, columns): how many in the scene stand, how fast the others walk, and whether they come in waves."""
        layout, still = self.layout, self._still
        scene = layout.frame_mean(np.c_[still, (1 - still) * self._speed])
        now, whole = (layout.frames.mean(scene, reach)[layout.frame] for reach in (2.0, _WHOLE))
        walkers = (1 - scene[:, :1]) * layout.counts[:, None]
        waves = np.c_[np.log1p(layout.frames.mean(walkers, 2.0)), layout.frames.deviation(walkers, _WHOLE)]
        pace = whole[:, 1] / (1.05 - whole[:, 0])
        return np.c_[now[:, 0], whole[:, 0], pace, (1 - still[:, None]) * waves[layout.frame]]


def closeness(pairs: Array) -> Array:
    """A rule for the log odds that two people are together, from the leading columns of `Bodies.pairs`.

    They are near, move alike, face each other, are each other's nearest, and walk; and it counts against
    them if the place is crowded or if one stands behind the other.
    """
    odds: Array = 3.6 + pairs[:, :7] @ np.array([-6.0, -4.5, 4.5, -1.3, 1.6, -3.3, -2.5])
    return odds


def _soft(values: Array) -> Array:
    """Size without sign, with large values drawn in."""
    return np.sqrt(np.abs(values))

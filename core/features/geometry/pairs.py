"""The geometry of pairs, and what each person's pairs say of their surroundings."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry.bodies import WHOLE, Bodies, soft

_MEETING = 10.0
"""Seconds either side over which a pair is judged."""
_COLUMNS = 27
_CHUNK = 50_000


class Relations:
    """How `bodies` stand towards each other, given `facing` (rows, 2). `check` is called often, and may raise."""

    def __init__(self, bodies: Bodies, facing: Array, check: Callable[[], None]) -> None:
        self._bodies, self._layout, self._facing, self._check = bodies, bodies.layout, facing, check

    @cached_property
    def _bearings(self) -> tuple[Array, Array, Array]:
        """The cosines (pairs,) by which the first faces the second, the second the first, and both the same way."""
        one, other = self._facing[self._layout.first], self._facing[self._layout.second]
        towards = self._bodies.offset / (self._bodies.distance[:, None] + 0.05)
        self._check()
        return np.vecdot(one, towards), -np.vecdot(other, towards), np.vecdot(one, other)

    def pairs(self) -> Array:
        """(pairs, columns), the same whichever comes first, and mostly averaged over the time around."""
        layout, distance = self._layout, self._bodies.distance
        near = np.exp(-((distance[:, None] / 3) ** 2))
        crowding = np.log1p(layout.neighbour_sum(near, near)[:, 0])
        nearest, seen = layout.neighbour_least(distance), layout.people.count(_MEETING)
        steady = np.linalg.norm(layout.people.mean(self._facing, WHOLE), axis=1)
        features = np.empty((len(distance), _COLUMNS), np.float32)
        self._check()
        for pairs, tracks in layout.pairs.pieces(_CHUNK):
            self._check()
            now, met = self._moment(pairs, crowding, nearest, steady), tracks.count(_MEETING)
            one, other = seen[layout.first[pairs]], seen[layout.second[pairs]]
            shared = met / np.maximum(one, other), met / np.minimum(one, other)
            drift = tracks.deviation(now[:, :1], _MEETING)
            features[pairs] = np.column_stack(
                [tracks.mean(now, _MEETING), drift, *shared, tracks.mean(now[:, :2], 1.5)]
            )
        return features

    def _moment(self, pairs: Array, crowding: Array, nearest: Array, steady: Array) -> Array:
        """The features of some pairs in their own frames. The other arguments are (rows,)."""
        bodies, one, other = self._bodies, self._layout.first[pairs], self._layout.second[pairs]
        distance, stature = bodies.distance[pairs], np.sqrt(bodies.stature[one] * bodies.stature[other])
        looks, looked, same = (cosine[pairs] for cosine in self._bearings)
        slower, mutual = np.minimum(bodies.speed[one], bodies.speed[other]), np.minimum(looks, looked)
        return np.column_stack(
            [
                np.log(distance + 0.2),
                np.sqrt(np.linalg.norm(bodies.pace[one] - bodies.pace[other], axis=1)),
                np.maximum(mutual, 0),
                np.log((distance + 0.2) / (np.maximum(nearest[one], nearest[other]) + 0.2)),
                np.sqrt(slower),
                (crowding[one] + crowding[other]) / 2,
                np.abs(looks * looked),
                same,
                soft((bodies.pixels[one] - bodies.pixels[other]) / stature[:, None]),
                soft(bodies.scale[one] - bodies.scale[other]),
                np.maximum(looks, looked),
                np.log((distance + 0.2) / (np.minimum(nearest[one], nearest[other]) + 0.2)),
                mutual,
                np.maximum(mutual, 0) * (distance < 1.5),
                distance[:, None] < (0.5, 1.0),
                np.minimum(steady[one], steady[other]),
                np.maximum(steady[one], steady[other]),
                np.sqrt(np.maximum(bodies.speed[one], bodies.speed[other])),
                slower > 0.25,
            ]
        )

    def around(self) -> Array:
        """(rows, columns): which way each person faces, and how their neighbours stand and move."""
        layout, people, facing, still = self._layout, self._layout.people, self._facing, self._bodies.still
        looks, looked, same = self._bearings
        steady = np.linalg.norm(people.mean(facing, 5.0), axis=1)
        columns = [np.abs(facing[:, 0]), facing[:, 1], steady, (facing * self._bodies.heading).sum(axis=1)]
        alike = np.exp(
            -(((self._bodies.pace[layout.first, 0] - self._bodies.pace[layout.second, 0]) / 0.15) ** 2)
        )

        def side(mine: Array, theirs: Array, other: Array) -> Array:
            self._check()
            agree, oppose = np.maximum(same, 0), np.maximum(-same, 0)
            mutual = np.maximum(mine, 0) * np.maximum(theirs, 0)
            kinds = [agree * mine**2, agree * (1 - mine**2), oppose, mutual, still[other], mine]
            return np.column_stack([np.ones(len(same)), *(kind * alike for kind in kinds)])

        sides = side(looks, looked, layout.second), side(looked, looks, layout.first)
        for reach in (0.7, 2.0):
            self._check()
            weight = np.exp(-((self._bodies.distance[:, None] / reach) ** 2))
            total = layout.neighbour_sum(sides[0] * weight, sides[1] * weight)
            columns.append(
                people.mean(np.c_[np.log1p(total[:, 0]), total[:, 1:] / (total[:, :1] + 0.3)], 2.0)
            )
        return np.column_stack([*columns, self._formation(), self._bodies.traffic])

    def _formation(self) -> Array:
        """(rows, columns): whether those who stand still do so in file, abreast or face to face."""
        layout, facing, still = self._layout, self._facing, self._bodies.still[:, None]
        looks, looked, same = self._bearings
        self._check()
        way = facing[layout.first] + facing[layout.second]
        way /= np.linalg.norm(way, axis=1, keepdims=True) + 0.3
        spans = np.abs(
            np.c_[(self._bodies.offset * way).sum(axis=1), (self._bodies.offset * way[:, ::-1]) @ (1, -1)]
        )
        standing, ones = still[layout.first] * still[layout.second], np.ones(len(same))
        sides = (np.c_[ones, np.abs(c), c**2 * np.maximum(same, 0), same, spans] for c in (looks, looked))
        self._check()
        total = layout.neighbour_sum(*(standing * side for side in sides))
        mean = total[:, 1:] / (total[:, :1] + 0.1)
        scene = layout.frames.mean(layout.frame_mean(still * np.c_[mean[:, 3:], np.ones(len(mean))]), 5.0)
        return np.hstack([mean[:, :3], still * soft(scene[:, :2] / (scene[:, 2:] + 0.05))[layout.frame]])


def closeness(pairs: Array) -> Array:
    """A rule for the log odds that two people are together, from the leading columns of `Relations.pairs`.

    They are near, move alike, face each other, are each other's nearest, and walk; and it counts against
    them if the place is crowded or if one stands behind the other.
    """
    odds: Array = 3.6 + pairs[:, :7] @ np.array([-6.0, -4.5, 4.5, -1.3, 1.6, -3.3, -2.5])
    return odds

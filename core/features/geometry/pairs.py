"""The geometry of pairs of people."""

from functools import cached_property

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry.bodies import WHOLE, Bodies, soft
from kinegraph.core.progress import Pulse

_MEETING = 10.0
"""Seconds either side over which a pair is judged."""
_COLUMNS = 27
_CHUNK = 50_000


class Relations:
    """How `bodies` stand towards each other, given `facing` (rows, 2). `check` is called often, and may raise."""

    def __init__(self, bodies: Bodies, facing: Array, check: Pulse) -> None:
        self.bodies, self.layout, self.facing, self.check = bodies, bodies.layout, facing, check

    @cached_property
    def bearings(self) -> tuple[Array, Array, Array]:
        """The cosines (pairs,) by which the first faces the second, the second the first, and both the same way."""
        one, other = self.facing[self.layout.first], self.facing[self.layout.second]
        towards = self.bodies.offset / (self.bodies.distance[:, None] + 0.05)
        self.check()
        return np.vecdot(one, towards), -np.vecdot(other, towards), np.vecdot(one, other)

    def pairs(self) -> Array:
        """(pairs, columns), the same whichever comes first, and mostly averaged over the time around."""
        layout, distance = self.layout, self.bodies.distance
        near = np.exp(-((distance[:, None] / 3) ** 2))
        crowding = np.log1p(layout.neighbour_sum(near, near)[:, 0])
        nearest, seen = layout.neighbour_least(distance), layout.people.count(_MEETING)
        steady = np.linalg.norm(layout.people.mean(self.facing, WHOLE), axis=1)
        features = np.empty((len(distance), _COLUMNS), np.float32)
        self.check()
        for pairs, tracks in layout.pairs.pieces(_CHUNK):
            self.check()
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
        bodies, one, other = self.bodies, self.layout.first[pairs], self.layout.second[pairs]
        distance, stature = bodies.distance[pairs], np.sqrt(bodies.stature[one] * bodies.stature[other])
        looks, looked, same = (cosine[pairs] for cosine in self.bearings)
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


def closeness(pairs: Array) -> Array:
    """A rule for the log odds that two people are together, from the leading columns of `Relations.pairs`.

    They are near, move alike, face each other, are each other's nearest, and walk; and it counts against
    them if the place is crowded or if one stands behind the other.
    """
    odds: Array = 3.6 + pairs[:, :7] @ np.array([-6.0, -4.5, 4.5, -1.3, 1.6, -3.3, -2.5])
    return odds

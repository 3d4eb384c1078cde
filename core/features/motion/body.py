"""Signals of a skeleton that stay the same when it is moved, turned or given in other units."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.bulk import unheard
from kinegraph.core.channels import Channels
from kinegraph.core.features.motion.bones import Bones
from kinegraph.core.features.motion.steps import Clock, Steps, bridged, picked
from kinegraph.core.features.motion.windows import MEAN, RICH, TREND, Block, principal_axes
from kinegraph.core.progress import Pulse

_MOST_JOINTS = 20
_COMPONENTS = 10
_LEVEL = np.cos(np.radians(20))
_CHUNK = 8192
_HABIT_STEPS = 600
"""A shorter recording shows too little of a person to tell their habits."""


class Habit(NamedTuple):
    """How far a recording's mean pose is the person's own way of holding themselves, which says nothing."""

    usual: Array
    limit: Array
    """The largest offset from `usual` that is put down to the person."""
    share: float

    @staticmethod
    def fit(samples: list[Array]) -> "Habit":
        """From signals (N, C) of each recording. An offset is a habit if it is small and lasts the recording."""
        means = np.array([sample.mean(0) for sample in samples])
        between, total = means.var(0), np.vstack(samples).var(0).sum()
        if len(samples) < 3 or min(map(len, samples)) < 2 or not 0 < between.sum() < 0.35 * total:
            return Habit(means.mean(0), 0 * between, 0.0)
        halves = np.array([[half.mean(0) for half in np.array_split(sample, 2)] for sample in samples])
        early, late = halves[:, 0], halves[:, 1]
        lasting = np.mean((early - early.mean(0)) * (late - late.mean(0)), axis=0).sum() / between.sum()
        return Habit(means.mean(0), 2.5 * np.sqrt(between), float(np.clip(1.5 * lasting, 0, 1)))

    def remove(self, signals: Array) -> None:
        """In place, because a day of signals is large."""
        trust = self.share * min(1, len(signals) / _HABIT_STEPS)
        signals -= trust * np.clip(signals.mean(0) - self.usual, -self.limit, self.limit)


class Body(NamedTuple):
    """What training found out about the skeleton. It needs no names of body parts and no list of bones."""

    joints: list[str]
    axes: list[int]
    """The order in which to take the coordinates. In 3D, the last is the vertical."""
    lengths: Array
    """(J, J): the usual distances between joints."""
    heights: Array
    """(J,): weights whose sum over the joints points up a standing body. Zeros if it ever lies down."""
    sides: Array
    """(J,): weights whose sum over the joints points across the body, with a length of about 1."""
    centre: Array
    """(P,): the mean of the pose and the distances."""
    components: Array
    """(P, components)"""
    lossy: Array
    """The joints that are sometimes lost."""
    bones: Bones | None = None
    habit: Habit | None = None

    @staticmethod
    def fit(recordings: Sequence[Channels], taken: set[str], step: float) -> "Body | None":
        """None if the recordings have no skeleton."""
        bodies = [channels for channels in recordings if channels.joints]
        if not bodies:
            return None
        dims = Counter(len(axes) for one in bodies for axes in one.joints.values()).most_common(1)[0][0]
        counts = Counter(name for one in bodies for name, axes in one.joints.items() if len(axes) == dims)
        names = [name for name, count in counts.items() if 2 * count >= max(counts.values())]
        samples = [
            _positions(one, names, list(range(dims)), slice(0, None, 1 + len(one.time) // 400))
            for one in bodies
        ]
        samples = [sample.reshape(len(sample), -1, dims) for sample in samples]
        seen = np.mean([np.isfinite(sample).all(2).mean(0) for sample in samples], axis=0)
        usable = np.flatnonzero(seen >= max(0.2 * seen.max(), 1e-9))
        if len(usable) < 3:
            return None
        samples = [sample[:, usable] for sample in samples if np.isfinite(sample[:, usable]).any()]
        lengths = _usual_lengths(samples)
        kept = _spread_out(lengths)
        lengths, none = lengths[np.ix_(kept, kept)], np.zeros(len(kept), np.float32)
        lossy = np.flatnonzero(seen[usable[kept]] < 0.995)
        body = Body(
            [names[j] for j in usable[kept]], list(range(dims)), lengths, none, none, none, none, lossy
        )
        shapes = [body._shape(sample[:, kept])[0] for sample in samples]
        up = int(np.argmax(sum(shape.mean(0).var(0) for shape in shapes)))
        body = body._replace(axes=[(up + 1) % 3, (up + 2) % 3, up] if dims == 3 else [0, 1])
        shapes = [shape[..., body.axes] for shape in shapes]
        pooled = np.vstack(shapes)
        pooled, across = pooled[:: 1 + len(pooled) // 3000], None
        if dims == 3:
            across = _steadiest_pair(pooled)
            body = body._replace(heights=_heights(shapes), sides=_sides(pooled, across))
        body = body._replace(bones=Bones.fit(pooled[:: 1 + len(pooled) // 1000], across))
        rows = np.hstack([_pose(pooled, body._heading(pooled)), _distances(pooled)])
        body = body._replace(centre=rows.mean(0), components=principal_axes(rows - rows.mean(0), _COMPONENTS))
        return body._replace(
            habit=Habit.fit([body._posture(shape, body._heading(shape)) for shape in shapes])
        )

    def reads(self, channels: Channels) -> set[str]:
        """Every joint of a skeleton that it knows, so that those which it leaves out do not pass for sensors."""
        if channels.joints.keys().isdisjoint(self.joints):
            return set()
        return {channels.names[column] for axes in channels.joints.values() for column in axes}

    def blocks(self, channels: Channels, clock: Clock, pulse: Pulse) -> list[Block]:
        steps = Steps.of(lambda rows: _positions(channels, self.joints, self.axes, rows), clock, pulse)
        dims = len(self.axes)
        positions = steps.mean.reshape(len(steps.mean), -1, dims)
        present = steps.present[:, dims * self.lossy]
        del steps  # a day of steps is large
        shape, place = self._shape(positions, pulse)
        del positions
        pulse()
        if self.heights.any() and (up := _long_axis(shape, self.heights))[2] < _LEVEL:
            level = _levelling(up)
            shape, place = shape @ level, place @ level
        heading = self._heading(shape)
        posture = self._posture(shape, heading, pulse)
        if self.habit:
            self.habit.remove(posture)
        reduced, pose, directions = np.hsplit(posture, np.cumsum([self.components.shape[1], shape[0].size]))
        pulse()
        ground, usual = _ground(place), heading.mean().conj()
        speed = np.gradient(np.pad(ground, 1, "edge"))[1:-1] * heading.conj()
        turn = (heading * np.r_[heading[0], heading[:-1]].conj()).imag
        planar = [part for z in (speed, heading * usual, ground * usual) for part in (z.real, z.imag)]
        return [
            Block(np.column_stack([reduced, *planar, place[:, -1], turn]), RICH),
            Block(pose, [(MEAN, -1, 1), (TREND, -3, 3)]),
            Block(directions, [(MEAN, 0, 0), (MEAN, -2, 2), (TREND, -2, 2)]),
            Block(bridged(present), [(MEAN, -2, 2), (MEAN, -7, 7)]),
        ]

    def _posture(self, shape: Array, heading: Array, pulse: Pulse = unheard) -> Array:
        """The principal components of the pose and the distances, then the pose, then the bones."""
        bones = len(self.bones.ends) if self.bones else 0
        width = self.components.shape[1] + (shape.shape[1] + bones) * shape.shape[2]
        posture = np.empty((len(shape), width), np.float32)
        for first in range(0, len(shape), _CHUNK):
            pulse()
            now = slice(first, first + _CHUNK)
            pose = _pose(shape[now], heading[now])
            reduced = (np.hstack([pose, _distances(shape[now])]) - self.centre) @ self.components
            posture[now] = np.hstack(
                [reduced, pose, *([self.bones.directions(shape[now])] if self.bones else [])]
            )
        return posture

    def _shape(self, positions: Array, pulse: Pulse = unheard) -> tuple[Array, Array]:
        """The joints about their centre (T, J, dims), and the centre about its mean, in the body's own size.

        A lost joint moves with the body between sightings. One that is never seen is put on its neighbour.
        """
        count, joints, _ = positions.shape
        seen = np.isfinite(positions[..., 0] + positions[..., -1]).mean(0)
        anchor = positions[:, np.argmax(seen - 0.01 * self.lengths.mean(0))]
        place = bridged(anchor)
        shape = bridged((positions - place[:, None]).reshape(count, -1)).reshape(positions.shape)
        pulse()
        apart = self.lengths + np.where(seen > 0, 0, 1e6)
        lost = np.flatnonzero(seen == 0)
        shape[:, lost] = shape[:, apart[lost].argmin(1)]
        nearest = (apart + 1e3 * np.eye(joints)).argmin(1)
        some, present = shape[:: 1 + count // 2000], seen > 0
        bones = np.median(np.linalg.norm(some - some[:, nearest], axis=2), axis=0)[present].sum()
        size = np.float32(bones / self.lengths[np.arange(joints), nearest][present].sum() if bones > 0 else 1)
        middle = np.einsum("tjd->td", shape) / joints
        pulse()
        shape -= middle[:, None]
        shape /= size
        place += middle
        return shape, (place - place.mean(0, dtype=np.float64).astype(np.float32)) / size

    def _heading(self, shape: Array) -> Array:
        """(T,) complex: the direction across the body, shrinking as that nears the vertical. 1 in 2D."""
        if not self.sides.any():
            return np.ones(len(shape), np.complex64)
        across = _ground(self.sides @ shape)
        heading: Array = across / np.maximum(np.abs(across), 0.3)
        return heading


def _positions(channels: Channels, joints: list[str], axes: list[int], rows: slice) -> Array:
    """(rows, J·dims)"""
    columns = [channels.joints.get(name, ()) for name in joints]
    flat = [own[axis] if len(own) == len(axes) else -1 for own in columns for axis in axes]
    return picked(channels.values[rows], flat)


def _usual_lengths(samples: list[Array]) -> Array:
    """(J, J): the mean distances between joints, as multiples of their mean."""
    totals, counts = np.zeros((2, samples[0].shape[1], samples[0].shape[1]))
    for sample in samples:
        some = sample[:: 1 + len(sample) // 40]
        distances = np.linalg.norm(some[:, :, None] - some[:, None], axis=3)
        seen = np.isfinite(distances)
        totals += np.nansum(distances, 0) / (np.nansum(distances) / max(seen.sum(), 1) + 1e-30)
        counts += seen.sum(0)
    lengths: Array = np.divide(totals, counts, out=np.ones_like(totals), where=counts > 0) + 1e-6
    return lengths


def _spread_out(lengths: Array) -> Array:
    """Up to `_MOST_JOINTS` joints, each the furthest from those before it, so that fingers do not crowd in."""
    chosen = [int(lengths.sum(0).argmin())]
    while len(chosen) < min(len(lengths), _MOST_JOINTS):
        gaps = lengths[chosen].min(0)
        gaps[chosen] = -1
        chosen.append(int(gaps.argmax()))
    return np.sort(chosen)


def _ground(points: Array) -> Array:
    """The first two coordinates as complex numbers."""
    found: Array = points[..., 0] + np.complex64(1j) * points[..., 1]
    return found


def _pose(shape: Array, heading: Array) -> Array:
    turned = _ground(shape) * heading.conj()[:, None]
    return np.hstack([turned.real, turned.imag, shape[..., 2:].reshape(len(shape), -1)])


def _distances(shape: Array) -> Array:
    one, other = np.triu_indices(shape.shape[1], 1)
    coordinates = np.ascontiguousarray(shape.T)
    found: Array = np.sqrt(((coordinates[:, one] - coordinates[:, other]) ** 2).sum(0)).T
    return found


def _steadiest_pair(shapes: Array) -> tuple[int, int]:
    """The joints whose level distance varies least for its size, such as the shoulders."""
    ground = _ground(shapes)
    one, other = np.triu_indices(ground.shape[1], 1)
    widths = np.abs(ground[:, one] - ground[:, other])
    best = np.argmax(widths.mean(0) / (widths.std(0) + 0.02))
    return int(one[best]), int(other[best])


def _sides(shapes: Array, pair: tuple[int, int]) -> Array:
    """Every joint has a say, by how steadily it keeps to one side along `pair`."""
    ground = _ground(shapes)
    across = ground[:, pair[0]] - ground[:, pair[1]]
    sideways = (ground * (across / (np.abs(across) + 1e-9)).conj()[:, None]).real
    precision = 1 / (sideways.var(0) + 1e-3)
    offsets = sideways.mean(0) - np.average(sideways.mean(0), weights=precision)
    weights: Array = offsets * precision / (offsets**2 @ precision + 1e-9)
    return weights.astype(np.float32)


def _heights(shapes: list[Array]) -> Array:
    """A body that was always on its feet in training can be stood up again in a recording that is tilted."""
    pooled = np.vstack(shapes)
    heights: Array = pooled[..., 2].mean(0)
    spines = heights @ pooled
    upright = np.mean(spines[:, 2] > 0.5 * np.linalg.norm(spines, axis=1)) > 0.98
    return heights * (upright and all(_long_axis(shape, heights)[2] > _LEVEL for shape in shapes))


def _long_axis(shape: Array, heights: Array) -> Array:
    """The direction of the body when it is at its straightest."""
    spines = heights @ shape[:: 1 + len(shape) // 2000]
    lengths = np.linalg.norm(spines, axis=1)
    up = spines[lengths >= np.median(lengths)].mean(0) + np.array([0, 0, 1e-9])
    unit: Array = up / np.linalg.norm(up)
    return unit


def _levelling(up: Array) -> Array:
    """(3, 3): a rotation, applied on the right, that takes `up` to the last axis."""
    first = np.cross(up, np.eye(3)[np.abs(up).argmin()])
    first /= np.linalg.norm(first)
    return np.column_stack([first, np.cross(up, first), up]).astype(np.float32)

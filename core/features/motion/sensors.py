"""Signals of the channels that are not joints: levels, energies, and where they are blank."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.channels import Channels
from kinegraph.core.features.motion.steps import Clock, Steps, bridged, named, period_of
from kinegraph.core.features.motion.windows import MEAN, RICH, SPREAD, VALUE, Block, principal_axes, smoothed
from kinegraph.core.progress import Pulse

_MOST_SIGNALS = 20
"""More channels than this are described closely through their principal components."""
_LAGS = [(MEAN, *span) for a, b in ((2, 5), (6, 14), (15, 30)) for span in ((a, b), (-b, -a))]
_ENERGY = [(MEAN, -2, 2), (MEAN, -7, 7), (MEAN, -22, 22), (MEAN, -8, -1), (MEAN, 1, 8)]
_HALF_TURNS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], np.float32)
_ALIKE = 0.8
"""The cosine above which a sensor is taken to be worn the same way."""


class Sensors(NamedTuple):
    """What training found out about the channels. The magnitude of each vector follows them as a channel."""

    names: list[str]
    vectors: Array
    """(V, 3): the channels that are the x, y and z of one quantity."""
    worn: Array
    """(V, 3): the mean direction of each vector, if every recording agrees on it but for a half turn."""
    centre: Array
    scale: Array
    lossy: Array
    """(C,): whether a channel is sometimes blank."""
    fickle: Array
    """(C,): whether it is blank throughout some recording."""
    components: Array
    """(steady channels, components), empty if they are few."""
    dense: bool
    """Whether a step has several samples in every recording."""

    @staticmethod
    def fit(recordings: Sequence[Channels], taken: set[str], step: float) -> "Sensors | None":
        """None if nothing is left beside the channels that are `taken`."""
        names = [n for n in dict.fromkeys(n for one in recordings for n in one.names) if n not in taken]
        samples = [named(one, names, _thinned(one)) for one in recordings]
        alive = np.any([np.isfinite(sample).any(0) for sample in samples], axis=0)
        if not alive.any():
            return None
        names = [name for name, lives in zip(names, alive, strict=True) if lives]
        samples = [sample[:, alive] for sample in samples]
        vectors = _vectors(names)
        directions = [_agreed([_direction(sample[:, axes]) for sample in samples]) for axes in vectors]
        worn = np.array(directions).reshape(-1, 3)
        samples = [_extended(sample, vectors, _turns(sample, vectors, worn)) for sample in samples]
        pooled = np.vstack(samples).astype(np.float64)
        pooled[0, np.isnan(pooled).all(0)] = 0
        centre, scale = np.nanmean(pooled, 0), np.nanstd(pooled, 0)
        scale = np.where(scale > 1e-6 * np.abs(centre), scale, np.inf)
        lossy = np.isnan(pooled).mean(0) > 0.005
        fickle = lossy & np.any([np.isnan(sample).all(0) for sample in samples], axis=0)
        some = pooled[:: 1 + len(pooled) // 4000]
        steady = np.nan_to_num((some - centre) / scale)[:, _detailed(lossy, vectors)]
        components = principal_axes(steady, 16) if steady.shape[1] > _MOST_SIGNALS else np.zeros((0, 0))
        dense = all(step >= 1.9 * period_of(one.time) for one in recordings)
        return Sensors(
            names, vectors, worn, centre.astype("f4"), scale.astype("f4"), lossy, fickle, components, dense
        )

    def reads(self, channels: Channels) -> set[str]:
        return set(channels.names) & set(self.names)

    def blocks(self, channels: Channels, clock: Clock, pulse: Pulse) -> list[Block]:
        return self.described(self.steps(channels, clock, pulse), pulse)

    def steps(self, channels: Channels, clock: Clock, pulse: Pulse) -> Steps:
        turns = _turns(named(channels, self.names, _thinned(channels)), self.vectors, self.worn)
        return Steps.of(
            lambda rows: _extended(named(channels, self.names, rows), self.vectors, turns), clock, pulse
        )

    def described(self, steps: Steps, pulse: Pulse, silenced: Array | None = None) -> list[Block]:
        """The signals, as they would be had the `silenced` channels (C,) been blank throughout."""
        heard = np.float32(1) if silenced is None else (~silenced).astype(np.float32)
        level = np.clip(bridged((steps.mean - self.centre) / self.scale) * heard, -100, 100)
        present = (bridged(steps.present) * heard)[:, self.lossy]
        within = bridged(steps.spread / self.scale) * heard
        detailed = _detailed(self.lossy, self.vectors)
        # A blank reads as lower than any value, beside a signal that says how much is blank.
        patchy = np.hstack([(level[:, self.lossy] + 3) * present, present])
        blocks = [
            Block(patchy, RICH if present.shape[1] <= 8 else _ENERGY),
            Block(np.broadcast_to(present.max(0) == 0, present.shape), VALUE),
        ]
        if not detailed.any():
            return blocks
        main, within, vectors = level[:, detailed], within[:, detailed], self.vectors
        if self.components.size:
            blocks.append(Block(main, [(MEAN, -2, 2), (SPREAD, -7, 7)]))
            main, within, vectors = main @ self.components, within @ self.components**2, vectors[:0]
        pulse()
        fine, coarse = smoothed(main, 1), smoothed(main, 4)
        energies = [np.abs(main - fine), np.abs(fine - coarse), *([within] if self.dense else [])]
        quick, slope = main - coarse, np.gradient(np.pad(main, ((1, 1), (0, 0)), "edge"), axis=0)[1:-1]
        one, other = ((np.cumsum(detailed) - 1)[axes.ravel()] for axes in (vectors, np.roll(vectors, 1, 1)))
        pulse()
        products = [
            quick[:, one] * quick[:, other],
            quick[:, one] * slope[:, other] - quick[:, other] * slope[:, one],
            quick * np.abs(quick),
            slope * np.abs(slope),
        ]
        return [
            *blocks,
            Block(main, RICH + _LAGS),
            Block(np.hstack(energies), _ENERGY, rooted=True),
            Block(np.hstack(products), [(MEAN, -7, 7), (MEAN, -22, 22)], rooted=True),
        ]


def _thinned(channels: Channels) -> slice:
    return slice(0, None, 1 + len(channels.time) // 1000)


def _detailed(lossy: Array, vectors: Array) -> Array:
    """Which channels get energies and products: the steady ones, and every vector with its magnitude."""
    detailed = ~lossy
    detailed[vectors.ravel()] = detailed[len(lossy) - len(vectors) :] = True
    return detailed


def _vectors(names: list[str]) -> Array:
    """(V, 3): the channels whose names differ only by an x, a y and a z."""
    where = {name: i for i, name in enumerate(names)}
    found: list[list[int]] = []
    for name in names:
        for match in re.finditer("[xX]", name):
            letters = "xyz" if match[0] == "x" else "XYZ"
            axes = [where.get(name[: match.start()] + letter + name[match.end() :], -1) for letter in letters]
            if min(axes) >= 0:
                found.append(axes)
    return np.array(found, np.int64).reshape(-1, 3)


def _direction(vector: Array) -> Array:
    """The mean direction of `vector` (N, 3) while it changes, as gravity has for a wearer on the move, or zeros."""
    vector = vector[np.isfinite(vector).all(1)].astype(np.float64)
    change = np.abs(np.diff(vector, axis=0)).sum(1)
    mean, usual = change @ vector[1:], change @ np.linalg.norm(vector[1:], axis=1)
    length = np.linalg.norm(mean)
    direction: Array = mean / length if length > 0.3 * usual else np.zeros(3)
    return direction


def _half_turn(direction: Array, worn: Array) -> Array:
    """The signs that put right a sensor worn the other way round. Ones unless that is plainly so."""
    cosines = _HALF_TURNS * direction @ worn
    signs: Array = _HALF_TURNS[cosines.argmax() if cosines.max() > _ALIKE and cosines[0] < 0.2 else 0]
    return signs


def _agreed(directions: list[Array]) -> Array:
    """The direction that three or more recordings all share, some after a half turn, or zeros."""
    every = np.array(directions)
    worn = every[np.argmax((every @ every.T).sum(0))]
    worn = np.sum([_half_turn(one, worn) * one for one in every], axis=0)
    worn /= np.linalg.norm(worn) + 1e-9
    agree = len(every) >= 3 and all(_half_turn(one, worn) * one @ worn > _ALIKE for one in every)
    found: Array = worn * agree
    return found


def _turns(sample: Array, vectors: Array, worn: Array) -> Array:
    """(V, 3): the signs that put each vector of a recording the usual way round."""
    turns = np.array([_half_turn(_direction(sample[:, a]), w) for a, w in zip(vectors, worn, strict=True)])
    telling = worn.any(1)
    if telling.sum() == 1:  # a gyroscope turns with its accelerometer
        turns[:] = turns[telling]
    return turns


def _extended(values: Array, vectors: Array, turns: Array) -> Array:
    """`values` with each vector turned, and then the vectors' magnitudes."""
    extended = np.empty((len(values), values.shape[1] + len(vectors)), np.float32)
    extended[:, : values.shape[1]] = values
    for column, (axes, turn) in enumerate(zip(vectors, turns, strict=True), values.shape[1]):
        if turn.min() < 0:
            extended[:, axes] *= turn
        x, y, z = (values[:, axis] for axis in axes)
        extended[:, column] = np.sqrt(x * x + y * y + z * z)
    return extended

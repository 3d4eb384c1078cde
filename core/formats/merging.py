"""The channels of several files on one clock."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kinegraph.core.arrays import Array, usual_step
from kinegraph.core.channels import GAP, Channels
from kinegraph.core.project.records import HAIR


def merged(parts: Sequence[tuple[str, Channels]]) -> Channels:
    """The clock is that of the fastest file and, wherever that has a gap, of the next fastest.

    The others are interpolated, and are NaN in their own gaps. Files that follow one another share their
    columns. Where files that overlap have a name in common, each puts its own name before its channels'.
    """
    if len(parts) == 1:
        return parts[0][1]
    time = np.zeros(0)
    for _, part in sorted(parts, key=lambda named: usual_step(named[1].time, np.inf)):
        time = np.union1d(time, part.time[~_covered(time, part.time)])
    columns: dict[str, int] = {}
    units: dict[str, str] = {}
    joints: dict[str, tuple[int, ...]] = {}
    bones: list[tuple[str, str]] = []
    places = []
    for prefix, (_, part) in zip(_prefixes(parts), parts, strict=True):
        place = [columns.setdefault(prefix + name, len(columns)) for name in part.names]
        places.append(place)
        units |= {prefix + name: unit for name, unit in zip(part.names, part.units, strict=True)}
        if len({len(axes) for axes in (*joints.values(), *part.joints.values())}) == 1:
            joints |= {prefix + name: tuple(place[i] for i in axes) for name, axes in part.joints.items()}
            bones += [(prefix + one, prefix + other) for one, other in part.bones]
    values = np.full((len(time), len(columns)), np.nan, np.float32)
    for place, (_, part) in zip(places, parts, strict=True):
        rows = np.flatnonzero(_covered(part.time, time))
        for column, series in zip(place, part.values.T, strict=True):
            values[rows, column] = np.interp(time[rows], part.time, series)
    origin = next((part.origin for _, part in parts if part.origin), "")
    return Channels(
        time, values, tuple(columns), tuple(units.values()), joints, tuple(dict.fromkeys(bones)), origin
    )


def _covered(samples: Array, times: Array) -> Array:
    """Which times fall on a sample, or between two that have no gap between them."""
    padded = np.r_[-np.inf, samples, np.inf]
    after = np.searchsorted(padded, times)
    before, following = padded[after - 1], padded[after]
    on_sample = np.minimum(times - before, following - times) < HAIR
    return np.asarray(on_sample | (following - before <= GAP * usual_step(samples, 0.0)))


def _prefixes(parts: Sequence[tuple[str, Channels]]) -> list[str]:
    seen: Counter[str] = Counter()
    prefixes = []
    for name, part in parts:
        clashes = any(
            other is not part
            and other.time[0] < part.time[-1]
            and part.time[0] < other.time[-1]
            and not set(part.names).isdisjoint(other.names)
            for _, other in parts
        )
        seen[name] += 1
        prefixes.append(f"{name}{seen[name] if seen[name] > 1 else ''}_" if clashes else "")
    return prefixes

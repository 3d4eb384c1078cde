"""The times of samples, for files that have no clock or an untidy one."""

import numpy as np

from kinegraph.core.arrays import Array, runs, usual_step
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.syntax.cells import BadCell
from kinegraph.core.project.records import DEFAULT_RATE


def rate_of(options: ImportOptions, notes: list[str]) -> float:
    """The rate of a file that has no clock."""
    if options.rate is None:
        notes.append(
            f"it has no clock, so it was given {DEFAULT_RATE:g} frames a second. Use --rate if that is wrong"
        )
    return options.rate or DEFAULT_RATE


def end_of(time: Array) -> float:
    """When the last sample ends, if it lasts a usual step."""
    return round(float(time[-1]) + usual_step(time, 1 / DEFAULT_RATE), 9)


def in_order(time: Array, values: Array, notes: list[str]) -> tuple[Array, Array, Array]:
    """Strictly rising times, their values, and the row that each came from.

    Rows that share a time become one if they agree or fill each other's blanks. If most times are shared by rows
    that differ, the clock is coarser than the samples, which are spread over its tick. Otherwise they are averaged.
    """
    steps = np.diff(time)
    if (steps > 0).all():
        return time, values, np.arange(len(time))
    rows = np.argsort(time, kind="stable")
    first, last = runs(time[rows])
    ordered = values[rows]
    differ = (np.fmax.reduceat(ordered, first) > np.fmin.reduceat(ordered, first)).any(axis=1)
    if (back := np.flatnonzero(steps < 0)).size:
        _refuse_restart(time, back, rows[first[differ]], len(first))
        notes.append("its rows were not in order of time, and were sorted")
    time = time[rows]
    if 2 * differ.sum() > len(first):
        ticks = time[first]
        usual = usual_step(ticks, 1.0)
        lengths = np.repeat(np.minimum(np.diff(ticks, append=np.inf), usual) / (last - first), last - first)
        time = time + (np.arange(len(time)) - np.repeat(first, last - first)) * lengths
        notes.append(
            "most time stamps are shared by several rows, which were spread evenly up to the next stamp"
        )
        kept = np.r_[True, np.diff(time) > 0]
        return time[kept], ordered[kept], rows[kept]
    if len(first) < len(time):
        notes.append(
            f"{len(time) - len(first):,} rows repeat a time stamp, and were averaged with its first row"
        )
        with np.errstate(invalid="ignore"):
            sums = np.add.reduceat(np.nan_to_num(ordered), first, dtype=float)
            ordered = (sums / np.add.reduceat(~np.isnan(ordered), first, dtype=int)).astype(np.float32)
    return time[first], ordered, rows[first]


def _refuse_restart(time: Array, back: Array, clashing: Array, distinct: int) -> None:
    """Sorting would shuffle two takes into one if the clock starts again and covers the same ground."""
    if len(back) > max(1, len(time) // 20):
        return
    for row in back[:50] + 1:
        following = back[back >= row]
        take = time[row : following[0] + 1 if len(following) else len(time)]
        shared = take[(take >= time[:row].min()) & (take <= time[row - 1])]
        repeated = np.isin(shared, time[:row]) & ~np.isin(shared, time[clashing])
        if (~repeated).sum() > max(5, distinct // 20):
            raise BadCell(int(row), "the clock starts again here. Put each take in a file of its own")

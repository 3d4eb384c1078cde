"""Finding a channel table's time column, and turning it into seconds."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from kinegraph.core.arrays import Array, usual_step
from kinegraph.core.formats.motion.clock import rate_of
from kinegraph.core.formats.options import NO_CLOCK, TIME_UNITS, ImportOptions
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax import cells

_SPELLINGS = {
    "s": "s sec secs second seconds",
    "ms": "ms msec millis millisecond milliseconds",
    "us": "us µs μs usec micros microsecond microseconds",
    "ns": "ns nsec nanos nanosecond nanoseconds",
    "min": "min mins minute minutes",
    "h": "h hr hour hours",
    "days": "days",
    "frames": "frame frames sample samples",
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_TIME_WORDS = {
    "time",
    "timestamp",
    "timestamps",
    "datetime",
    "date",
    "epoch",
    "elapsed",
    "zeit",
    "temps",
    "tiempo",
    "tempo",
}
_QUALIFIERS = {
    *(
        "stamp",
        "unix",
        "utc",
        "local",
        "system",
        "device",
        "sensor",
        "logging",
        "relative",
        "absolute",
        "since",
    ),
    *("start", "in", "of", "day", "iso", "rel", "abs", "posix", "recording", "phone"),
}
_ALONE = {"t", "ts", "sec", "secs", "seconds", "ms", "millis", "milliseconds", "micros", "nanos"}
_COUNTER = re.compile(r"(frame|sample|row|index|idx)s?_?(#|no\.?|nr|num|number|id|idx|index)?|unnamed:_0")
_DAY = 86_400


class Body(Protocol):
    """Columns by number, as a `Grid` has them."""

    source: Source
    notes: list[str]

    def __len__(self) -> int: ...
    def error(self, cause: str, row: int) -> Exception: ...
    def filled(self, column: int) -> Array: ...
    def is_text(self, column: int) -> bool: ...
    def text(self, column: int) -> list[str]: ...
    def numbers(self, column: int, name: str) -> Array: ...


class Clock(NamedTuple):
    time: Array
    """Seconds for each row, NaN where it has none."""
    column: int | None
    unit: str
    origin: str = ""


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name)


def _is_time(name: str) -> bool:
    words = _words(name)
    known = all(word in _TIME_WORDS or word in _QUALIFIERS or word in _UNITS or word == "t" for word in words)
    compound = re.fullmatch(
        r"[a-z]*timestamp[a-z]*|(unix|epoch|system|logging|elapsed|sample)time|time(ms|sec)", name
    )
    return name in _ALONE or bool(compound) or (known and not {"t", *_TIME_WORDS}.isdisjoint(words))


def _unit(name: str, unit: str) -> str:
    return _UNITS.get(unit.lower()) or next(
        (_UNITS[word] for word in _words(name)[::-1] if word in _UNITS), ""
    )


def clock_columns(headings: Sequence[tuple[str, str]], sample: Sequence[str]) -> list[int]:
    """The columns that tell the time or count the rows. None of them is a channel."""
    return [
        column
        for column, (name, _) in enumerate(headings)
        if _is_time(name) or _COUNTER.fullmatch(name) or cells.is_time(sample[column])
    ]


def read_clock(
    grid: Body, headings: Sequence[tuple[str, str]], candidates: list[int], options: ImportOptions
) -> Clock:
    """Seconds are preferred to epoch stamps, those to dates, and those to a count of frames."""
    names = [name for name, _ in headings]
    if options.time_column is not None:
        candidates = _chosen(grid, names, options.time_column)
    candidates = [column for column in candidates if grid.filled(column).any()]
    numeric = [column for column in candidates if not grid.is_text(column)]
    spelled = [column for column in candidates if column not in numeric]
    counters = [
        c for c in numeric if _COUNTER.fullmatch(names[c]) and not (options.time_column and options.time_unit)
    ]
    stamps = {c: grid.numbers(c, names[c]) for c in numeric if c not in counters}
    stamps = {c: s for c, s in stamps.items() if np.isfinite(s).any()}
    moving = {c: s for c, s in stamps.items() if len(s) == 1 or np.nanmax(s) > np.nanmin(s)}
    if stamps and not (moving or spelled or counters):
        raise grid.source.error(
            f"{names[next(iter(stamps))]} never changes. Give --time-column none and --rate"
        )
    clocks = [
        _from_numbers(grid, column, headings[column], moving[column], options)
        for column in sorted(moving, key=lambda c: (_unit(*headings[c]) != "s", not _epoch(moving[c])))[:1]
    ]
    if clocks:
        clock = clocks[0]
        dated = next((stamps for stamps in moving.values() if _epoch(stamps)), None)
        if dated is not None and not clock.origin and np.isfinite(dated[0] + clock.time[0]):
            return clock._replace(origin=cells.iso_of(dated[0] * (_epoch(dated) or 1) - clock.time[0]))
        return clock
    if spelled:
        return _from_text(grid, spelled, names)
    rate = rate_of(options, grid.notes)
    for column in counters:
        count = grid.numbers(column, names[column]).astype(float)
        if len(np.unique(count)) > 1:
            return Clock((count - (np.nanmin(count) == 1)) / rate, column, "frames")
    return Clock(np.arange(len(grid)) / rate, None, "frames")


def _chosen(grid: Body, names: list[str], wanted: str) -> list[int]:
    if (name := cells.heading(wanted)[0]) in names:
        return [names.index(name)]
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return [int(name) - 1]
    if name in (NO_CLOCK, ""):
        return []
    raise grid.source.error(f"it has no column {wanted!r}. It has {', '.join(names[:12])}")


def _epoch(stamps: Array) -> float | None:
    return cells.epoch_unit(float(np.nanmin(stamps)))


def _from_numbers(
    grid: Body, column: int, heading: tuple[str, str], stamps: Array, options: ImportOptions
) -> Clock:
    if np.isinf(stamps).any():
        raise grid.error(f"{heading[0]} is infinite", int(np.isinf(stamps).argmax()))
    stamps = stamps.astype(int) if stamps.dtype.kind == "b" else stamps
    unit, first = options.time_unit or _unit(*heading), np.nanmin(stamps)
    if unit == "frames":
        return Clock(stamps / rate_of(options, grid.notes), column, unit)
    if not unit:
        unit = next(name for name, seconds in TIME_UNITS.items() if seconds == (_epoch(stamps) or 1.0))
        step = usual_step(np.sort(stamps[np.isfinite(stamps)]), 0.0) * TIME_UNITS[unit]
        if 30_000 < first < 60_000 and 0 < step < 0.0009:
            raise grid.error(
                f"{heading[0]} may be a spreadsheet's dates. Give --time-unit days, or s for seconds", 0
            )
        if step > 3600 if _epoch(stamps) else step >= 2:
            raise grid.error(
                f"{heading[0]} rises by {step / TIME_UNITS[unit]:g} a row, and its unit is not given. "
                "Give --time-unit s, ms, us or ns",
                min(1, len(grid) - 1),
            )
    seconds = TIME_UNITS[unit]
    if first * seconds < 1e8:
        return Clock(stamps.astype(float) if unit == "s" else np.round(stamps * seconds, 9), column, unit)
    if unit == "days":  # a spreadsheet's, which counts from 1900 and is good to a millisecond
        return Clock(
            np.round((stamps - first) * seconds, 3),
            column,
            unit,
            cells.iso_of(round((first - 25_569) * _DAY, 3)),
        )
    digits = 9 if stamps.dtype.kind in "iu" else 6
    return Clock(np.round((stamps - first) * seconds, digits), column, unit, cells.iso_of(first * seconds))


def _from_text(grid: Body, columns: list[int], names: list[str]) -> Clock:
    """From dates with times, times of day, or a column of each."""
    texts = {column: pd.Series(grid.text(column)).str.strip() for column in columns}
    firsts = {column: next(cell for cell in text if cell) for column, text in texts.items()}
    dates = [column for column in columns if cells.DATE.fullmatch(firsts[column])]
    hours = [column for column in columns if cells.clock_seconds(firsts[column]) is not None]
    whole = [column for column in dates if ":" in firsts[column]]
    if whole or (dates and not hours):
        column = (whole or dates)[0]
        moments = _moments(grid, texts[column], names[column])
        time = (moments - moments.min()).dt.total_seconds().to_numpy(float, na_value=np.nan)
        return Clock(time, column, "date", moments.min().floor("us").isoformat())
    column = (hours or columns)[0]
    time = _hours(grid, texts[column], names[column])
    if dates:
        days = _moments(grid, texts[dates[0]], names[dates[0]])
        time = time + (days - days.min()).dt.total_seconds().to_numpy(float, na_value=np.nan)
        first = float(np.nanmin(time))
        return Clock(np.round(time - first, 9), column, "date", cells.iso_of(days.min().timestamp() + first))
    known = np.isfinite(time)
    if np.nanmax(time) < _DAY:  # a time of day, which starts again at midnight
        time[known] += _DAY * np.cumsum(np.r_[False, np.diff(time[known]) < -0.9 * _DAY])
    return Clock(time, column, "hh:mm:ss")


def _hours(grid: Body, text: pd.Series, name: str) -> Array:
    time = np.full(len(text), np.nan)
    for row, cell in enumerate(text.tolist()):
        if (seconds := cells.clock_seconds(cell)) is not None:
            time[row] = seconds
        elif not cells.is_blank(cell):
            raise grid.error(
                f"{name} is {cell[:40]!r}, which is not a time. --time-column chooses another column", row
            )
    return time


def _moments(grid: Body, text: pd.Series, name: str) -> pd.Series:
    """Day and month are told apart only by a day above 12, or by the order that keeps the rows a day apart."""
    first = next(cell for cell in text if cell)
    if not re.match(r"[0-9]{4}", first):
        parts = text.str.extract(rf"^{cells.DATE.pattern}$").fillna("")
        year = parts[2].where(parts[2].str.len() != 2, "20" + parts[2])
        readings = [
            _parsed(
                year + "-" + parts[month].str.zfill(2) + "-" + parts[1 - month].str.zfill(2) + " " + parts[3]
            )
            for month in ((1,) if "." in first[:3] else (0, 1))
        ]
        sound = [reading for reading in readings if (reading.notna() | (text == "")).all()]
        if len(sound) == 2 and not sound[0].equals(sound[1]):
            raise grid.error(
                f"in {first!r} the day cannot be told from the month. Write dates as 2024-03-01", 0
            )
        moments = (sound or readings)[0]
    else:
        moments = _parsed(text)
    for row in np.flatnonzero(moments.isna()):
        if not cells.is_blank(text[row]) or moments.isna().all():
            raise grid.error(f"{name} is {text[row][:40]!r}, which is not a date and time", int(row))
    return moments


def _parsed(text: pd.Series) -> pd.Series:
    moments = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    if (odd := moments.isna() & (text != "")).any():
        spelled = (
            text.str.strip()
            .str.replace(r"(?<=:\d\d)[,:](\d{3,})", r".\1", regex=True)
            .str.removesuffix(" UTC")
        )
        twelve = spelled[odd].str.contains(r"(?i)[ap]m$").any()
        moments = pd.to_datetime(spelled, format="mixed" if twelve else "ISO8601", utc=True, errors="coerce")
    return moments

"""C3D: markers, analog channels and events."""

import io
import struct
import warnings
from dataclasses import replace
from typing import Any

import c3d
import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Span
from kinegraph.core.formats.motion.joints import distinct, skeleton
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.source import Source

warnings.filterwarnings("ignore", module=r"c3d\.")  # of missing parameters, and of what `read` checks itself
_FAILURES = (
    ValueError,
    AssertionError,
    struct.error,
    LookupError,
    AttributeError,
    TypeError,
    ArithmeticError,
    NameError,
)
_NOT_MARKERS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS")
"""Groups of points that a model worked out, and that are not places."""


def _texts(reader: Any, name: str, count: int | None = None) -> list[str]:
    """A list of more than 255 goes on in `NAME2`."""
    found = [
        str(text).strip(" \0")
        for parameter in (reader.get(name), reader.get(f"{name}2"))
        if parameter is not None and parameter.bytes
        for text in np.ravel(parameter.string_array)
    ]
    return found if count is None else (found + [""] * count)[:count]


@np.errstate(all="ignore")
def read(source: Source, options: ImportOptions) -> Contents:
    data = source.data(limits.TABLE_BYTES)
    with source.explained(*_FAILURES, expected="C3D"):
        reader = c3d.Reader(io.BytesIO(data))
        markers, analogs, rate = int(reader.point_used), int(reader.analog_used), float(reader.point_rate)
        promised = int(reader.frame_count)
        size = 2 * (4 * markers + analogs * int(reader.analog_per_frame))
        if not (0 < size <= len(data) and 1e-3 < rate < 1e6):
            raise source.error("it has no samples, or no rate")
        frames = list(reader.read_frames())
        if len(frames) < max(promised, 1):
            raise source.error(f"it was cut short: it has {len(frames):,} of its {promised:,} frames")
        contents = Contents(spans=_events(reader))
        start = (int(frames[0][0]) - 1) / rate
        points = np.array([frame[1] for frame in frames])
        analog = (
            np.array([frame[2] for frame in frames]) if frames[0][2].size else np.zeros((len(frames), 0, 1))
        )
        if not markers:
            rate, analog = rate * analog.shape[2], analog.transpose(0, 2, 1).reshape(-1, analogs, 1)
            points = np.zeros((len(analog), 0, 5))
        elif analog.shape[2] > 1:
            contents.notes.append(
                f"its analog channels were averaged over each frame of its markers, at {rate:g} Hz"
            )
        names = [name or f"marker_{i + 1}" for i, name in enumerate(_texts(reader, "POINT:LABELS", markers))]
        positions = np.where(points[:, :, 3:4] < 0, np.nan, points[:, :, :3])
        body = skeleton(
            start + np.arange(len(points)) / rate, names, positions, _texts(reader, "POINT:UNITS", 1)[0]
        )
        derived = {name for group in _NOT_MARKERS for name in _texts(reader, f"POINT:{group}")}
        others = [
            name or f"analog_{i + 1}"
            for i, name in enumerate(_texts(reader, "ANALOG:LABELS", analog.shape[1]))
        ]
        means = analog.mean(axis=2).astype(np.float32)
        contents.channels[""] = replace(
            body,
            values=np.hstack([body.values, np.where(np.isinf(means), np.float32(np.nan), means)]),
            names=tuple(distinct([*body.names, *others])),
            units=(*body.units, *_texts(reader, "ANALOG:UNITS", len(others))),
            joints={name: axes for name, axes in body.joints.items() if name not in derived},
        )
    return contents


def _events(reader: Any) -> list[Span]:
    """Times are minutes and seconds, on the clock of the frames."""
    if (stored := reader.get("EVENT:TIMES")) is None or not stored.bytes:
        return []
    times: Array = np.reshape(stored.float_array, (-1, 2)).astype(float) @ [60, 1]
    sides, labels = (_texts(reader, f"EVENT:{name}", len(times)) for name in ("CONTEXTS", "LABELS"))
    return [
        Span("event", f"{side} {label}".strip(), time, time)
        for side, label, time in zip(sides, labels, np.round(times, 5).tolist(), strict=True)
        if label
    ]

"""Biovision hierarchy: a skeleton, and the angles of its joints in each frame."""

import io
import re
from dataclasses import dataclass, field

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents
from kinegraph.core.formats.motion.joints import skeleton
from kinegraph.core.formats.motion.kinematics import carried, turned, upright
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.source import Source

_MOTION = re.compile(rb"\bMOTION\s+Frames\s*:\s*(\S+)\s+Frame\s+Time\s*:\s*(\S+)", re.IGNORECASE)
_CHANNELS = [axis + kind for kind in ("position", "rotation") for axis in "xyz"]


@dataclass
class _Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: list[int] = field(default_factory=list)
    """Indices into `_CHANNELS`, in the file's order."""


def read(source: Source, options: ImportOptions) -> Contents:
    data = source.data(limits.TABLE_BYTES)
    if not (motion := _MOTION.search(data)):
        raise source.error(
            "this is not BVH, or it was cut short: it has no MOTION with Frames and Frame Time"
        )
    joints = _hierarchy(source, Source(source.path, data[: motion.start()]).text())
    line = data.count(b"\n", 0, motion.end()) + 1
    promised = source.number(motion[1].decode("latin-1"), "Frames", line - 1)
    step = source.number(motion[2].decode("latin-1"), "Frame Time", line)
    if not 1e-6 < step < 3600:
        raise source.error(f"Frame Time is {step:g}, which is not the length of a frame", line)
    values = _values(source, data[motion.end() :], sum(len(joint.channels) for joint in joints), line)
    if len(values) < promised:
        raise source.error(
            f"it was cut short: it has {len(values):,} of its {promised:,.0f} frames", line + len(values)
        )
    if 3 * len(joints) * len(values) > min(limits.VALUES, limits.SMALL + 20 * values.size):
        raise source.error("it has too many joints and frames")
    rate = round(1 / step)  # .0083333 stands for 1/120
    time = np.arange(len(values)) / (rate if abs(rate * step - 1) < 1e-4 else 1 / step)
    bones = [(joint.parent, j) for j, joint in enumerate(joints) if joint.parent >= 0]
    channels = skeleton(time, [joint.name for joint in joints], _positions(joints, values), bones=bones)
    extra = [f"it has {len(values):,} frames, though it says {promised:,.0f}"] * (len(values) > promised)
    return Contents(channels={"": channels}, notes=extra)


def _hierarchy(source: Source, text: str) -> list[_Joint]:
    joints: list[_Joint] = []
    inside: list[int] = []
    for line, content in enumerate(text.splitlines(), 1):
        for statement in re.split(r"([{}])", content):
            word, *rest = statement.split() or [""]
            word = word.upper()
            if word in ("ROOT", "JOINT", "END") and (inside or word == "ROOT"):
                name = f"{joints[inside[-1]].name}_end" if word == "END" else " ".join(rest) or "joint"
                joints.append(_Joint(name, inside[-1] if inside else -1))
            elif word == "{" and joints and len(joints) - 1 not in inside:
                inside.append(len(joints) - 1)
            elif word == "}" and inside:
                inside.pop()
            elif word == "OFFSET" and inside and len(rest) == 3:
                joints[inside[-1]].offset = [source.number(value, "OFFSET", line) for value in rest]
            elif word == "CHANNELS" and inside and rest[:1] == [str(len(rest) - 1)]:
                if unknown := [name for name in rest[1:] if name.lower() not in _CHANNELS]:
                    raise source.error(f"{unknown[0][:40]!r} is not a channel of BVH", line)
                joints[inside[-1]].channels = [_CHANNELS.index(name.lower()) for name in rest[1:]]
            elif word not in ("", "HIERARCHY") and not word.startswith("#"):
                raise source.error(
                    f"{statement.strip()[:40]!r} does not belong here in a BVH hierarchy", line
                )
            if len(inside) > limits.NESTING or len(joints) > limits.COLUMNS // 3:
                raise source.error("it has too many joints, or they are nested too deeply", line)
    if inside or not any(joint.channels for joint in joints):
        raise source.error("its hierarchy has no channels, or a brace is not closed")
    return joints


def _values(source: Source, body: bytes, width: int, first_line: int) -> Array:
    """(T, channels)."""
    if not body or body.isspace():
        raise source.error("it has no frames", first_line)
    try:
        values = np.loadtxt(io.BytesIO(body), np.float32, ndmin=2, comments=None)
        if values.shape[1] == width:
            return values
    except ValueError:
        pass
    rows = []
    for line, content in enumerate(body.decode("latin-1").splitlines(), first_line):
        if row := [source.number(cell, "a value", line) for cell in content.split()]:
            if len(row) != width:
                raise source.error(
                    f"this frame has {len(row)} values, not {width}. The file may be cut short", line
                )
            rows.append(row)
    return np.array(rows).reshape(-1, width)


@np.errstate(all="ignore")
def _positions(joints: list[_Joint], values: Array) -> Array:
    """(T, joints, 3). A position channel stands in for the joint's offset on its axis."""
    series = iter(np.ascontiguousarray(values.T))
    positions = np.zeros((len(joints), 3, len(values)), np.float32)
    frames = {-1: upright(len(values))}
    for j, joint in enumerate(joints):
        local = np.repeat(np.array(joint.offset, np.float32)[:, None], len(values), axis=1)
        turns = []
        for channel in joint.channels:
            if channel < 3:
                local[channel] = next(series)
            else:
                turns.append((channel - 3, np.radians(next(series))))
        positions[j] = carried(frames[joint.parent], local) + (
            positions[joint.parent] if joint.parent >= 0 else 0
        )
        frames[j] = turned(frames[joint.parent], turns) if turns else frames[joint.parent]
    return positions.transpose(2, 0, 1)

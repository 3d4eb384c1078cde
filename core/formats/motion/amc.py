"""Acclaim motion: the angles of an AMC file on the skeleton of the ASF file beside it."""

import re
from dataclasses import dataclass, field

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents
from kinegraph.core.formats.fingerprint import companion_of
from kinegraph.core.formats.motion.clock import rate_of
from kinegraph.core.formats.motion.joints import skeleton
from kinegraph.core.formats.motion.kinematics import carried, turned, upright
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.source import Source

_FREEDOMS = ("tx", "ty", "tz", "rx", "ry", "rz", "l")
_FRAME = re.compile(r"^[ \t]*[0-9]+[ \t]*\r?$", re.MULTILINE)


@dataclass
class _Bone:
    name: str = ""
    direction: list[float] = field(default_factory=lambda: [0.0] * 3)
    """For the root, its position."""
    length: float = 1.0
    axis: list[float] = field(default_factory=lambda: [0.0] * 3)
    order: str = "xyz"
    freedoms: list[str] = field(default_factory=list)


@dataclass
class _Skeleton:
    bones: dict[str, _Bone]
    parents: dict[str, str] = field(default_factory=dict)
    radians: bool = False


def read(source: Source, options: ImportOptions) -> Contents:
    asf = Source(companion_of(source.path, ".asf"))
    figure = _skeleton(asf)
    order = ["root"]
    for name in order:
        order += [child for child, parent in figure.parents.items() if parent == name and child != "root"]
    if len(order) != len(figure.bones) or set(order) != figure.bones.keys():
        raise asf.error(
            "its hierarchy does not join each of its bones to the root. The file may be cut short"
        )
    text = source.text(limits.TABLE_BYTES)
    if not (first := _FRAME.search(text)):
        raise source.error("this is not AMC, or it has no frames")
    header = text[: first.start()].upper()
    numbers, motion = _motion(source, text[first.start() :], header.count("\n") + 1, figure.bones)
    if 3 * len(order) * len(numbers) > limits.SMALL + len(text):
        raise source.error("it has too many bones and frames")
    radians = ":RADIANS" in header or (figure.radians and ":DEGREES" not in header)
    notes: list[str] = []
    stated = re.search(r":SAMPLES-PER-SECOND\s+([1-9][0-9]{0,4}(\.[0-9]+)?)", header)
    time = (numbers - numbers[0]) / (float(stated[1]) if stated else rate_of(options, notes))
    bones = [(order.index(figure.parents[name]), j) for j, name in enumerate(order) if j]
    positions = _positions(figure, order, motion, len(time), radians)
    return Contents(channels={"": skeleton(time, order, positions, bones=bones)}, notes=notes)


def _skeleton(source: Source) -> _Skeleton:
    bone = root = _Bone("root")
    figure, section = _Skeleton({"root": root}), ""
    for line, content in enumerate(source.text().splitlines(), 1):
        word, *rest = content.partition("#")[0].replace(",", " ").split() or [""]
        lower = [item.lower() for item in rest]
        if word.startswith(":"):
            section = word.lower()
        elif section == ":units" and word == "angle":
            figure.radians = lower[:1] == ["rad"]
        elif section == ":hierarchy" and word not in ("", "begin", "end"):
            figure.parents |= dict.fromkeys(rest, word)
        elif section == ":bonedata" and word == "begin":
            bone = _Bone()
        elif section in (":root", ":bonedata") and word:
            if word == "name" and rest:
                bone.name = rest[0]
                figure.bones[bone.name] = bone
            else:
                _describe(source, root if section == ":root" else bone, word, lower, line)
        if len(figure.bones) + len(figure.parents) > limits.COLUMNS // 10:
            raise source.error("it has too many bones", line)
    return figure


def _describe(source: Source, bone: _Bone, word: str, rest: list[str], line: int) -> None:
    def vector() -> list[float]:
        return [source.number(value, word, line) for value in [*rest, "", "", ""][:3]]

    if word in ("direction", "position"):
        bone.direction = vector()
    elif word == "length":
        bone.length = source.number("".join(rest[:1]), word, line)
    elif word in ("order", "dof"):
        if not set(rest) <= set(_FREEDOMS):
            raise source.error(f"{word} takes only {', '.join(_FREEDOMS)}", line)
        bone.freedoms = rest
    elif word in ("axis", "orientation"):
        if rest and sorted(rest[-1]) == list("xyz"):
            bone.order = rest.pop()
        if rest:
            bone.axis = vector()


def _motion(
    source: Source, body: str, first_line: int, bones: dict[str, _Bone]
) -> tuple[Array, dict[str, Array]]:
    """The frame numbers (T,), and for each bone that moves its values (freedoms, T)."""
    rows: dict[str, list[str]] = {name: [] for name, bone in bones.items() if bone.freedoms}
    numbers: list[int] = []
    sizes = {name: len(bones[name].freedoms) + 1 for name in rows}
    seen, line = len(rows), first_line
    lines = body.splitlines()
    for line, content in enumerate(lines, first_line):
        words = content.split()
        if not words or words[0].startswith("#"):
            continue
        if len(words) == sizes.get(words[0]) and len(rows[words[0]]) == (len(numbers) - 1) * (len(words) - 1):
            rows[words[0]] += words[1:]
            seen += 1
        elif len(words) == 1 and words[0].isdecimal() and len(words[0]) < 9:
            if seen < len(rows) or (numbers and int(words[0]) <= numbers[-1]):
                raise source.error("the frame before this lacks a bone, or has a later number", line)
            numbers.append(int(words[0]))
            seen = 0
        elif len(words) > 1 or words[0] not in bones or words[0] in rows:
            raise source.error(
                f"{content.strip()[:40]!r} does not fit the skeleton or its frame. It may be cut short", line
            )
    if seen < len(rows) or not numbers:
        raise source.error("it was cut short in the middle of a frame", line)
    try:
        return np.array(numbers), {
            name: np.array(row, float).reshape(len(numbers), -1).T for name, row in rows.items()
        }
    except ValueError as error:
        for line, content in enumerate(lines, first_line):
            for word in content.partition("#")[0].split()[1:]:
                source.number(word, "a value", line)
        raise source.error("a value is not a number") from error


@np.errstate(all="ignore")
def _positions(
    figure: _Skeleton, order: list[str], motion: dict[str, Array], count: int, radians: bool
) -> Array:
    """(T, bones, 3): the far end of each bone. A bone turns by C M C⁻¹, where C is its axis and M its motion."""
    frames: dict[str, Array] = {}
    ends: dict[str, Array] = {}
    for name in order:
        bone, parent = figure.bones[name], figure.parents.get(name) if name != "root" else None
        values = dict(zip(bone.freedoms, motion.get(name, ()), strict=True))
        angles = np.array(bone.axis) if figure.radians else np.radians(bone.axis)
        axis = [(k, angles[k : k + 1]) for k in map("xyz".index, bone.order)]
        turns = [
            ("xyz".index(f[1]), v if radians else np.radians(v)) for f, v in values.items() if f[0] == "r"
        ]
        before = turned(frames[parent] if parent else upright(count), axis[::-1])
        frames[name] = turned(before, [*turns[::-1], *((k, -angle) for k, angle in axis)])
        shift = np.array([values.get(f"t{k}", np.zeros(count)) for k in "xyz"])
        reach = np.array(bone.direction)[:, None] * (bone.length + values.get("l", 0.0))
        ends[name] = (
            ends[parent] + carried(before, shift) + carried(frames[name], reach) if parent else shift + reach
        )
    return np.stack(list(ends.values())).transpose(2, 0, 1)

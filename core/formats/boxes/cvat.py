"""CVAT's XML 1.1, for images and for tracks."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from xml.etree.ElementTree import Element

import numpy as np

from kinegraph.core.formats.boxes.objects import (
    PERSON,
    RESERVED,
    UNSET,
    Thing,
    add_scene_labels,
    attributes_of,
    between,
    contents_of,
    flagged,
    identities,
    size_of,
    text_of,
)
from kinegraph.core.formats.boxes.people import ACTIVITY
from kinegraph.core.formats.contents import Contents, Shot
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.sightings import GROUP, Sightings
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax.cells import all_shown
from kinegraph.core.formats.syntax.markup import Verbatim, child, escaped, parsed, serialised
from kinegraph.core.project.recording import RecordingData

_CORNERS = {corner: f"{corner} of a box" for corner in ("xtl", "ytl", "xbr", "ybr")}
_GONE = Element("box", outside="1")
"""What follows the last box of a track."""


def recognises(source: Source) -> bool:
    return re.search(r"<(!DOCTYPE\s+)?annotations\b", source.head) is not None


def _attributes(element: Element) -> dict[str, str]:
    return {entry.get("name", ""): text_of(entry.text) for entry in element.iterfind("attribute")}


def _box(source: Source, box: Element) -> tuple[float, float, float, float]:
    return between(*[source.number(box.get(corner), what) for corner, what in _CORNERS.items()])


def _said_of(holder: Element) -> dict[str, str]:
    """The group and attributes of a track, or of a box in an image."""
    group = holder.get("group_id", "0")
    return ({GROUP: group} if group != "0" else {}) | _attributes(holder)


def read(source: Source, options: ImportOptions) -> Contents:
    root = parsed(source, "annotations")
    things, tags = [], []
    for image in root.iterfind("image"):
        if not (name := image.get("name", "").strip()):
            raise source.error("an image has no name")
        things += [
            Thing(Shot(picture=name), text_of(box.get("label")), _box(source, box), None, _said_of(box))
            for box in image.iterfind("box")
        ]
        tags.append((Shot(picture=name), image.findall("tag")))
    if len({track.get("task_id") for track in root.iterfind("track")}) > 1:
        raise source.error("it has the tracks of several tasks. Export each task from CVAT by itself")
    things += [thing for track in root.iterfind("track") for thing in _keyframes(source, track)]
    contents = contents_of(things, [text_of(name.text) for name in root.iterfind("meta//label/name")])
    for shot, own in tags:
        labels = flagged([text_of(tag.get("label")) for tag in own if not _attributes(tag)], ACTIVITY)
        labels |= {
            name.strip(): value
            for tag in own
            for name, value in _attributes(tag).items()
            if name.strip() and value
        }
        add_scene_labels(contents, shot, labels)
    contents.name = text_of(root.findtext("meta/task/name")) if root.findtext("meta//source") is None else ""
    contents.aliases[""] = [
        text_of(entry.text) for path in ("meta//source", "meta//task/name") for entry in root.iterfind(path)
    ]
    shapes = {entry.tag for holder in root if holder.tag in ("image", "track") for entry in holder}
    if left := shapes - {"box", "tag", "attribute"}:
        contents.notes.append(f"shapes that are not boxes were left out: {', '.join(sorted(left))}")
    if any(box.get("rotation", "0").strip("0.") for box in root.iter("box")):
        contents.notes.append("the rotation of boxes was left out")
    return contents


def _keyframes(source: Source, track: Element) -> list[Thing]:
    """Each box in sight, holding until the next, but not those that CVAT only interpolated.

    An attribute that a box does not give keeps its last value.
    """
    boxes = [
        (int(source.number(box.get("frame"), "the frame of a box")), box) for box in track.iterfind("box")
    ]
    boxes.sort(key=lambda pair: pair[0])
    kind, identity, said = text_of(track.get("label")), text_of(track.get("id")), _said_of(track)
    kept: list[Thing] = []
    for (frame, box), (next_frame, following) in zip_longest(boxes, boxes[1:], fillvalue=(0, _GONE)):
        said = said | _attributes(box)
        if box.get("outside") == "1":
            continue
        until, key = max(frame + 1, next_frame), box.get("keyframe") != "0" or following.get("outside") == "1"
        if key or not kept or kept[-1].attributes != said or kept[-1].until != frame:
            kept.append(Thing(Shot(frame=frame), kind, _box(source, box), identity, said, until))
        else:
            kept[-1] = kept[-1]._replace(until=until)
    return kept


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    """One file for all the photos, and one for each other recording."""
    tiers = outgoing.columns(RESERVED)
    photos = []
    for data in outgoing:
        if data.pictures and data.pictures.format == "image":
            photos.append(data)
        elif rows := outgoing.people(data, turns=True):
            yield data.name, serialised(_video(outgoing, data, rows, tiers), outgoing.notes)
    if photos:
        root = _root(outgoing, "photos", len(photos), "annotation", tiers)
        for number, data in enumerate(photos):
            rows = outgoing.people(data)
            (width, height), (name,) = size_of(data, rows), outgoing.picture_names(data)
            image = child(root, "image", id=number, name=name, width=width, height=height)
            if rows:
                heads = [f'label="{PERSON}" source="manual"'] * len(rows)
                image.append(Verbatim(_boxes(rows, heads, _attribute_lines(outgoing, rows, tiers))))
        yield "photos", serialised(root, outgoing.notes)
    outgoing.left_out_of_boxes()


def _root(outgoing: Outgoing, name: str, size: int, mode: str, tiers: Sequence[str]) -> Element:
    root = Element("annotations")
    child(root, "version", "1.1")
    task = child(child(root, "meta"), "task")
    for tag, value in (
        ("name", name),
        ("size", size),
        ("mode", mode),
        ("start_frame", 0),
        ("stop_frame", size - 1),
    ):
        child(task, tag, value)
    label = child(child(task, "labels"), "label")
    child(label, "name", PERSON)
    attributes, scheme = child(label, "attributes"), outgoing.scheme
    choices = {
        tier.name: [UNSET, *(one.name for one in scheme.labels_of(tier.id))] for tier in scheme.tiers.values()
    }
    for own in (PERSON, *tiers, GROUP, PREDICTED):
        values = choices[own] if own in tiers else [""]
        entry = child(attributes, "attribute")
        about = {"name": own, "mutable": own != PERSON, "input_type": "select" if own in tiers else "text"}
        for tag, text in (about | {"default_value": values[0], "values": "\n".join(values)}).items():
            child(entry, tag, text)
    return root


def _attribute_lines(outgoing: Outgoing, rows: Sightings, tiers: Sequence[str]) -> list[str]:
    """For each of `rows.said`. In a track an attribute keeps its last value, so a blank has to be written."""
    blanks, notes = dict.fromkeys(tiers, UNSET) | {GROUP: "", PREDICTED: ""}, outgoing.notes
    return [
        "".join(
            f'      <attribute name="{escaped(name, notes)}">{escaped(value, notes)}</attribute>\n'
            for name, value in (blanks | attributes_of(said, tiers)).items()
        )
        for said in rows.said
    ]


def _boxes(rows: Sightings, heads: list[str], attributes: list[str]) -> Iterator[str]:
    """`heads` has the first attributes of each box's tag."""
    near = rows.boxes[:, :2]
    corners = map(all_shown, np.c_[near, near + rows.boxes[:, 2:]].round(6).T)
    for head, left, top, right, bottom, own in zip(heads, *corners, rows.each(attributes), strict=True):
        yield (
            f'    <box {head} occluded="0" xtl="{left}" ytl="{top}" xbr="{right}" ybr="{bottom}" z_order="0">\n'
            f"{own}    </box>\n"
        )


def _video(outgoing: Outgoing, data: RecordingData, rows: Sightings, tiers: Sequence[str]) -> Element:
    root = _root(outgoing, data.name, data.frames, "interpolation", tiers)
    size = child(root[1][0], "original_size")
    for tag, value in zip(("width", "height"), size_of(data, rows), strict=True):
        child(size, tag, value)
    numbers, attributes = identities(rows, 0), _attribute_lines(outgoing, rows, tiers)
    owners = np.array([numbers[said.person] for said in rows.said])[rows.sayings]
    for number in numbers.values():
        track = child(root, "track", id=number, label=PERSON, source="manual")
        track.append(Verbatim(_track_lines(outgoing, rows[owners == number], data.frames, attributes)))
    return root


def _track_lines(outgoing: Outgoing, rows: Sightings, frames: int, attributes: list[str]) -> Iterator[str]:
    """Only keyframes: CVAT's loader drops every other box, and works it out again."""
    for part in rows.parts(outgoing.pulse):
        # A person leaves by their last box once more, a frame later and marked as outside.
        again = np.repeat(np.arange(len(part)), 1 + (part.leaving & (part.frames + 1 < frames)))
        outside = (np.diff(again, prepend=-1) == 0).astype(int)
        marks = zip((part.frames[again] + outside).tolist(), outside.tolist(), strict=True)
        heads = [f'frame="{frame}" keyframe="1" outside="{out}"' for frame, out in marks]
        yield "".join(_boxes(part[again], heads, attributes))

"""COCO's JSON of images and boxes, with labels and tracks under `attributes` as CVAT has them."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.formats.boxes.objects import (
    PERSON,
    RESERVED,
    Thing,
    attributes_of,
    contents_of,
    identities,
    size_of,
    text_of,
)
from kinegraph.core.formats.contents import Contents, Shot
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import Outgoing
from kinegraph.core.formats.sightings import Sightings
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax.cells import all_shown


def recognises(source: Source) -> bool:
    return isinstance(document := source.json(), dict) and "images" in document and "annotations" in document


def read(source: Source, options: ImportOptions) -> Contents:
    document, things, notes = source.json(), [], set()
    with source.explained(KeyError, TypeError, ValueError, AttributeError, OverflowError, expected="COCO"):
        kinds = {category["id"]: text_of(category["name"]) for category in document.get("categories", [])}
        shots = {
            image["id"]: Shot(
                text_of(image.get("scene")),
                int(image.get("frame", 0)) if "scene" in image else 0,
                text_of(image["file_name"]),
            )
            for image in document["images"]
        }
        if len(shots) < len(document["images"]):
            raise source.error("two of its images have the same id")
        for entry in document["annotations"]:
            if entry.get("iscrowd") or not entry.get("bbox") or min(entry["bbox"][2:]) == 0:
                notes.add("crowds, and annotations without a box, were left out")
                continue
            if entry.get("keypoints") or entry.get("segmentation"):
                notes.add("keypoints and outlines were left out")
            if entry["image_id"] not in shots:
                raise source.error(
                    f"an annotation is of the image {entry['image_id']!r}, which it does not list"
                )
            x, y, width, height = (source.number(value, "a value of bbox") for value in entry["bbox"])
            attributes = dict(entry.get("attributes") or {})
            track = text_of(attributes.get("track_id", entry.get("track_id"))) or None
            things.append(
                Thing(
                    shots[entry["image_id"]],
                    kinds.get(entry.get("category_id"), ""),
                    (x, y, width, height),
                    track,
                    attributes,
                )
            )
        contents = contents_of(things, list(kinds.values()))
    contents.notes += sorted(notes)
    return contents


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    images: list[dict[str, Any]] = []
    annotations, count, tiers = [], 0, outgoing.columns(RESERVED)
    for data in outgoing:
        if not (rows := outgoing.people(data)):
            continue
        numbers, (width, height) = identities(rows, 0), size_of(data, rows)
        attributes = [
            json.dumps({"track_id": numbers[said.person], **attributes_of(said, tiers)}) for said in rows.said
        ]
        frames, names, first = np.unique(rows.frames), outgoing.picture_names(data), len(images) + 1
        for number, frame in enumerate(frames.tolist(), first):
            name = names[frame] if names else f"{data.name}/frame_{frame:06d}.jpg"
            about = {"id": number, "file_name": name, "width": width, "height": height}
            images.append(about | {"scene": data.name, "frame": frame})
        for part in rows.parts(outgoing.pulse):
            shown_in = first + np.searchsorted(frames, part.frames)
            annotations.append(_annotations(part, count + 1, shown_in, attributes))
            count += len(part)
    outgoing.left_out_of_boxes()
    categories = [{"id": 1, "name": PERSON, "supercategory": PERSON}]
    before = json.dumps({"info": {}, "licenses": [], "categories": categories, "images": images})[:-1]
    if annotations:
        yield "instances", b'%s, "annotations": [%s]}' % (before.encode(), b", ".join(annotations))


def _annotations(rows: Sightings, first: int, images: Array, attributes: list[str]) -> bytes:
    """Written as text, which is several times quicker than a dictionary for each."""
    boxes = rows.boxes.round(6)
    sides = map(", ".join, zip(*map(all_shown, boxes.T), strict=True))
    areas = all_shown((boxes[:, 2] * boxes[:, 3]).round(6))
    entries = enumerate(zip(images.tolist(), sides, areas, rows.each(attributes), strict=True), first)
    return ", ".join(
        f'{{"id": {number}, "image_id": {image}, "category_id": 1, "bbox": [{box}], "area": {area}, '
        f'"iscrowd": 0, "segmentation": [], "attributes": {own}}}'
        for number, (image, box, area, own) in entries
    ).encode()

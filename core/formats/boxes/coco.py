"""COCO's JSON of images and boxes, with labels and tracks under `attributes` as CVAT has them."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from kinegraph.core.formats.boxes.objects import (
    PERSON,
    RESERVED,
    Thing,
    attributes_of,
    contents_of,
    identities,
    text_of,
)
from kinegraph.core.formats.contents import Contents, Shot
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import Outgoing
from kinegraph.core.formats.source import Source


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
    annotations: list[dict[str, Any]] = []
    tiers = outgoing.columns(RESERVED)
    for data in outgoing:
        rows = outgoing.people(data)
        names, numbers, (width, height) = (
            outgoing.picture_names(data) if rows else [],
            identities(rows, 0),
            outgoing.size(data, rows),
        )
        for frame, present in groupby(rows, lambda said: said.frame):
            name = names[frame] if names else f"{data.name}/frame_{frame:06d}.jpg"
            images.append(
                {
                    "id": len(images) + 1,
                    "file_name": name,
                    "width": width,
                    "height": height,
                    "scene": data.name,
                    "frame": frame,
                }
            )
            for said in present:
                box = [round(value, 6) for value in said.box]
                attributes = {"track_id": numbers[said.person], **attributes_of(said, tiers)}
                entry = {"id": len(annotations) + 1, "image_id": len(images), "category_id": 1, "bbox": box}
                annotations.append(
                    entry
                    | {
                        "area": round(box[2] * box[3], 6),
                        "iscrowd": 0,
                        "segmentation": [],
                        "attributes": attributes,
                    }
                )
    outgoing.left_out_of_boxes()
    categories = [{"id": 1, "name": PERSON, "supercategory": PERSON}]
    document = {
        "info": {},
        "licenses": [],
        "categories": categories,
        "images": images,
        "annotations": annotations,
    }
    if annotations:
        yield "instances", json.dumps(document).encode()

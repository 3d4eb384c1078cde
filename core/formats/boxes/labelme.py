"""labelme's JSON: the shapes and flags of one picture."""

from typing import Any

from kinegraph.core.formats.boxes.objects import (
    Thing,
    add_scene_labels,
    between,
    contents_of,
    flagged,
    text_of,
)
from kinegraph.core.formats.boxes.people import ACTIVITY
from kinegraph.core.formats.contents import Contents, Shot
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.source import Source


def recognises(source: Source) -> bool:
    return isinstance(document := source.json(), dict) and "shapes" in document and "imagePath" in document


def _raised(holder: Any) -> list[str]:
    return [flag for flag, on in (holder.get("flags") or {}).items() if on]


def read(source: Source, options: ImportOptions) -> Contents:
    document, things, left = source.json(), [], set()
    with source.explained(KeyError, TypeError, ValueError, AttributeError, expected="labelme's JSON"):
        shot = Shot(picture=text_of(document["imagePath"]) or source.path.stem)
        for shape in document["shapes"]:
            if (kind := shape.get("shape_type") or "polygon") != "rectangle":
                left.add(str(kind))
                continue
            xs, ys = zip(
                *([source.number(value, "a corner") for value in point] for point in shape["points"]),
                strict=True,
            )
            box = between(min(xs), min(ys), max(xs), max(ys))
            if not min(box[2:]):
                raise source.error("a rectangle has no width or height")
            things.append(
                Thing(
                    shot,
                    text_of(shape["label"]),
                    box,
                    text_of(shape.get("group_id")) or None,
                    flagged(_raised(shape), "action"),
                )
            )
        contents = contents_of(things)
        add_scene_labels(contents, shot, flagged(_raised(document), ACTIVITY))
    if left:
        contents.notes.append(f"shapes that are not rectangles were left out: {', '.join(sorted(left))}")
    return contents

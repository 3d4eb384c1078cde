"""YOLO: a text file for each picture, with a class and a box's centre and size as shares of the picture."""

import re
from functools import lru_cache
from pathlib import Path

from kinegraph.core.formats.boxes.objects import Thing, contents_of, text_of
from kinegraph.core.formats.contents import Contents, Shot
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.registry import IMAGES
from kinegraph.core.formats.source import Source

_ROW = re.compile(r"\s*[0-9]{1,6}(\s+[-+0-9.eE]+){4,}\s*")
_NAMES = ("classes.txt", "obj.names", "classes.names", "data.yaml", "dataset.yaml")


def _picture(path: Path) -> Path:
    """Without its suffix. Ultralytics keeps `images` beside `labels`."""
    parts = list(path.with_suffix("").parts)
    for place in (-2, -3):
        if parts[place:][:1] == ["labels"]:
            parts[place] = "images"
            break
    return Path(*parts)


def _names_file(path: Path) -> Path | None:
    return next(
        (file for folder in path.parents[:3] for name in _NAMES if (file := folder / name).is_file()), None
    )


def recognises(source: Source) -> bool:
    """Five small numbers a row could be channels, so there must also be a picture or a list of classes."""
    rows = [line for line in source.head.splitlines()[:50] if line.strip()]
    if rows and not (
        _ROW.fullmatch(rows[0])
        and all(re.match(r"-?[01]?(\.|$)|[0-9.]+[eE]-", cell) for cell in rows[0].split()[1:5])
    ):
        return False
    stems = (_picture(source.path), source.path.with_suffix(""))
    pictured = any(Path(f"{stem}{own}").is_file() for stem in stems for s in IMAGES for own in (s, s.upper()))
    return pictured or (bool(rows) and (stems[0] != stems[1] or _names_file(source.path) is not None))


@lru_cache(maxsize=8)
def _classes(path: Path, changed: int) -> dict[int, str]:
    source = Source(path)
    if path.suffix != ".yaml":
        return dict(enumerate(line.strip() for line in source.text().splitlines()))
    import yaml

    with source.explained(
        yaml.YAMLError, KeyError, TypeError, ValueError, AttributeError, expected="a list of classes"
    ):
        document = yaml.load(source.text(1 << 20), yaml.BaseLoader)  # it makes only text, lists and maps
        names = document["names"]
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        return {int(number): text_of(name.strip()) for number, name in pairs}


def read(source: Source, options: ImportOptions) -> Contents:
    file = _names_file(source.path)
    classes = _classes(file, file.stat().st_mtime_ns) if file else {}
    shot, things, notes = Shot(picture=f"{_picture(source.path)}{IMAGES[0]}"), [], []
    for line, row in enumerate(source.text().splitlines(), 1):
        if not row.strip():
            continue
        if not _ROW.fullmatch(row):
            raise source.error("a row needs a class and four numbers. The file may be cut short", line)
        kind, x, y, width, height, *more = (source.number(cell, "a value", line) for cell in row.split())
        if len(more) > 1 and not (len(more) % 3 == 0 and set(more[2::3]) <= {0, 1, 2}):
            raise source.error("this row is an outline or a turned box, which are not read", line)
        if not (0 < width < 1.5 and 0 < height < 1.5 and -0.5 < x < 1.5 and -0.5 < y < 1.5):
            raise source.error("a box's centre and size are shares of the picture, from 0 to 1", line)
        notes += ["keypoints and scores were left out"] * bool(more)
        things.append(
            Thing(
                shot, classes.get(int(kind)) or str(int(kind)), (x - width / 2, y - height / 2, width, height)
            )
        )
    contents = contents_of(things, list(classes.values()))
    contents.relative_boxes, contents.used = True, [file] if file else []
    contents.notes += notes
    return contents

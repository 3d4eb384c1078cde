"""What phyphox and Sensor Logger export: a folder or a ZIP archive with a table for each sensor."""

from dataclasses import replace
from pathlib import PurePosixPath

from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Span
from kinegraph.core.formats.merging import merged
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.registry import FORMATS
from kinegraph.core.formats.source import Source, members, visible
from kinegraph.core.formats.syntax import archive
from kinegraph.core.formats.syntax.cells import is_number, iso_of
from kinegraph.core.formats.syntax.sheet import Sheet

_ELAPSED = "seconds_elapsed"
_SENSORS = {
    "accelerometer",
    "gyroscope",
    "magnetometer",
    "gravity",
    "orientation",
    "barometer",
    "wristmotion",
}
_STARTS = "meta/time.csv"


def _tables(source: Source) -> dict[str, Source]:
    """By their paths within the export."""
    root = source.path
    if root.is_dir():
        starts = [root / _STARTS] if (root / _STARTS).is_file() else []
        return {
            path.relative_to(root).as_posix(): Source(path) for path in (*members(root, (".csv",)), *starts)
        }
    with archive.opened(source, limits.TABLE_BYTES) as opened:
        paths = {
            name: PurePosixPath(name) for name in sorted(opened.namelist()) if name.lower().endswith(".csv")
        }
        return {
            f"meta/{path.name}" if path.parent.name == "meta" else path.name: Source(
                root / path.name, opened.read(name)
            )
            for name, path in paths.items()
            if all(map(visible, path.parts))
        }


def recognises(source: Source) -> bool:
    if not source.path.is_dir():
        with archive.opened(source, limits.TABLE_BYTES, unpacking=False) as opened:
            paths = [PurePosixPath(name.lower()) for name in opened.namelist()]
        return any(
            path.stem in (*_SENSORS, "raw data") or path.parts[-2:] == ("meta", "time.csv") for path in paths
        )
    tables = _tables(source)
    sensors = [table for name, table in tables.items() if name.lower().removesuffix(".csv") in _SENSORS]
    return _STARTS in tables or any(
        table.head.startswith(("time," + _ELAPSED, '"Time (s)"')) for table in sensors
    )


def read(source: Source, options: ImportOptions) -> Contents:
    tables, contents, parts, left = _tables(source), Contents(), [], []
    for name, table in tables.items():
        sensor, sheet = "_".join(name.lower().removesuffix(".csv").split()), Sheet.of(table)
        if name.startswith("meta/") or sensor == "metadata" or len(sheet.head) < 2:
            continue
        if sensor == "annotation" and sheet.header(_ELAPSED, "text"):
            marks = sheet.columns(_ELAPSED, "text")
            times = marks.numbers(_ELAPSED).tolist()
            contents.spans += [
                Span(sensor, text, t, t) for text, t in zip(marks.text("text"), times, strict=True) if text
            ]
        elif sheet.header("time") and any(
            map(is_number, sheet.head[1].cells[1 + (_ELAPSED in sheet.head[0].cells) :])
        ):
            found = FORMATS["table"].module().read(table, ImportOptions(time_unit="s"))
            channels = next(iter(found.channels.values()))
            if _ELAPSED in sheet.head[0].cells:
                channels = replace(channels, names=tuple(f"{sensor}_{own}" for own in channels.names))
            parts.append((sensor, channels))
            contents.notes += [f"in {name}, {note}" for note in found.notes]
        else:
            left.append(name)
    if not parts:
        raise source.error("it has no table of sensor values")
    if left:
        contents.notes.append(f"these tables hold no sensor values, and were left out: {', '.join(left)}")
    channels = merged(parts)
    if _STARTS in tables and len(
        starts := Sheet.of(tables[_STARTS]).columns("system_time").numbers("system_time")
    ):
        channels = replace(channels, origin=iso_of(starts[0]))
    contents.channels[""] = channels
    return contents

"""An undo step as it is stored: compressed JSON of the rows that it removed and added, by table."""

import json
import zlib
from collections.abc import Iterator
from typing import Any

from kinegraph.core.bulk import batches
from kinegraph.core.progress import Pulse
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import Media, Record
from kinegraph.core.project.schema import TABLES

_JSON = json.JSONEncoder(
    check_circular=False,
    separators=(",", ":"),
    default=lambda value: value.hex() if isinstance(value, bytes) else value.item(),  # else a NumPy number
)


def packed(edit: Edit, pulse: Pulse) -> bytes:
    packer = zlib.compressobj(1)
    pieces = (
        piece
        for part in ("[", _side(edit.going, pulse), ",", _side(edit.coming, pulse), "]")
        for piece in part
    )
    return b"".join([*(packer.compress(piece.encode()) for piece in pieces), packer.flush()])


def _side(kinds: dict[type[Record], list[Record]], pulse: Pulse) -> Iterator[str]:
    """`{"table": [row, ...], ...}` in pieces, as a large import would hold up every thread if encoded at once."""
    yield "{"
    for place, (kind, records) in enumerate(kinds.items()):
        yield f'{"," * bool(place)}"{TABLES[kind]}":['
        for number, batch in enumerate(batches(records, pulse)):
            yield "," * bool(number) + _JSON.encode(batch)[1:-1]
        yield "]"
    yield "}"


def unpacked(title: str, step: bytes) -> Edit:
    return Edit(title, *map(_records, json.loads(zlib.decompress(step))))


def _records(side: dict[str, Any]) -> tuple[Record, ...]:
    found = (kind._make(row) for kind, table in TABLES.items() for row in side.get(table, ()))
    return tuple(r._replace(ticks=bytes.fromhex(str(r.ticks))) if isinstance(r, Media) else r for r in found)

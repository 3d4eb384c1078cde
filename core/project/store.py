"""A project: its records, and the edits that change them."""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Self, cast

from kinegraph.core.project import schema
from kinegraph.core.project.database import Conflict, Database
from kinegraph.core.project.edit import Edit, R
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import (
    HAIR,
    Box,
    Label,
    Link,
    Media,
    Person,
    Record,
    Recording,
    Rule,
    Segment,
    Tier,
    natural,
)
from kinegraph.core.project.results import Results
from kinegraph.core.project.scheme import Scheme

SUFFIX = ".kinegraph"
_OF_RECORDING = (Media, Person, Box, Segment, Link)


class Project:
    """An open project file. Each thread opens its own."""

    def __init__(self, path: str | Path, create: bool = False) -> None:
        self.path = Path(path).resolve()
        self.database = Database(self.path, create)
        self.results = Results(self.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.sql.close()

    @property
    def revision(self) -> int:
        """Rises with every edit, undo and redo, whoever makes it."""
        with self.database.reading() as sql:
            return int(sql.execute("SELECT number FROM revision").fetchone()[0])

    def records(self, kind: type[R], **equal: object) -> list[R]:
        """The records of one kind whose fields have the given values."""
        where = " AND ".join(["1", *(f'"{name}" = ?' for name in equal)])
        with self.database.reading() as sql:
            rows = sql.execute(f"{schema.select(cast(type[Record], kind))} WHERE {where}", [*equal.values()])
            return cast(list[R], list(map(kind._make, rows)))

    def scheme(self) -> Scheme:
        with self.database.reading():
            return Scheme(self.records(Tier), self.records(Label), self.records(Rule))

    def recordings(self) -> list[Recording]:
        return sorted(self.records(Recording), key=lambda recording: natural(recording.name))

    def load(self, recording: int) -> RecordingData:
        with self.database.reading():
            found = self.records(Recording, id=recording)
            if not found:
                raise Conflict(f"{self.path}: the recording has been removed.")
            records = [record for kind in _OF_RECORDING for record in self.records(kind, recording=recording)]
        return self._snapshot(found[0], records)

    def load_all(self) -> list[RecordingData]:
        owned: dict[int, list[Record]] = defaultdict(list)
        with self.database.reading():
            recordings = self.recordings()
            for kind in _OF_RECORDING:
                for record in self.records(kind):
                    owned[record.recording].append(record)  # type: ignore[union-attr]
        return [self._snapshot(recording, owned[recording.id]) for recording in recordings]

    def _snapshot(self, recording: Recording, records: Iterable[Record]) -> RecordingData:
        return RecordingData(recording, self.path.parent).changed_by(Edit("", (), tuple(records)))

    def apply(self, edit: Edit) -> None:
        """Make the edit as one undo step. It is on disk when this returns."""
        if not edit:
            return
        with self.database.writing() as sql:
            self._change(sql, edit)
            sql.execute("DELETE FROM history WHERE undone = 1")
            sql.execute("INSERT INTO history VALUES (NULL, ?, 0, ?)", (edit.title, _pack(edit)))

    def undo(self) -> Edit:
        """Take back the last step, and return what that changed: an empty edit if there was none."""
        return self._travel(undone=False)

    def redo(self) -> Edit:
        return self._travel(undone=True)

    def steps(self) -> tuple[str, str]:
        """The titles of what undo and redo would do, blank where there is nothing."""
        with self.database.reading() as sql:
            back, forth = (sql.execute(_next_step("title", undone)).fetchone() for undone in (False, True))
        return back[0] if back else "", forth[0] if forth else ""

    def _travel(self, undone: bool) -> Edit:
        with self.database.writing() as sql:
            row = sql.execute(_next_step("id, title, edit", undone)).fetchone()
            if row is None:
                return Edit("")
            edit = _unpack(row[1], row[2])
            edit = edit if undone else edit.reversed()
            self._change(sql, edit)
            sql.execute("UPDATE history SET undone = ? WHERE id = ?", (not undone, row[0]))
        return edit

    def _change(self, sql: sqlite3.Connection, edit: Edit) -> None:
        for kind, records in _by_kind(edit.removed).items():
            if sql.executemany(schema.delete(kind), records).rowcount != len(records):
                raise Conflict(
                    f"{self.path}: another window or command has changed this. Look, and try again."
                )
        for kind, records in _by_kind(edit.added).items():
            sql.executemany(schema.insert(kind), records)
        self._refuse_overlaps(sql, edit.applied(Segment, []))
        sql.execute("UPDATE revision SET number = number + 1")

    def _refuse_overlaps(self, sql: sqlite3.Connection, added: list[Segment]) -> None:
        lanes: dict[tuple[int, int, int, str], list[Segment]] = defaultdict(list)
        for segment in added:
            lanes[segment.recording, segment.person, segment.tier, segment.rater].append(segment)
        lane = """SELECT start, "end" FROM segments WHERE recording = ? AND person IS NULLIF(?, 0) AND tier = ?
            AND rater = ? AND "end" > start"""
        for key, segments in lanes.items():
            start, end = min(s.start for s in segments), max(s.end for s in segments)
            spans = [
                *sql.execute(f"{lane} AND start < ? ORDER BY start DESC LIMIT 1", (*key, start)),
                *sql.execute(f"{lane} AND start >= ? AND start < ? ORDER BY start", (*key, start, end)),
            ]
            for (_, until), (following, _) in pairwise(spans):
                if following < until - HAIR:
                    raise Conflict(
                        f"{self.path}: there is already a label at {following:g} s. Look, and try again."
                    )


@contextmanager
def created_if_needed(path: Path) -> Iterator[Project]:
    """The project at `path`, made if there is none, and unmade again if the block fails before any edit."""
    new = not path.exists()
    project = Project(path, create=True)
    try:
        yield project
    except BaseException:
        if new and not project.revision:
            project.close()
            path.unlink()
        raise
    finally:
        project.close()


def _next_step(columns: str, undone: bool) -> str:
    return f"SELECT {columns} FROM history WHERE undone = {undone:d} ORDER BY id {'' if undone else 'DESC'} LIMIT 1"


def _by_kind(records: Iterable[Record]) -> dict[type[Record], list[Record]]:
    kinds: dict[type[Record], list[Record]] = defaultdict(list)
    for record in records:
        kinds[type(record)].append(record)
    return kinds


def _pack(edit: Edit) -> bytes:
    sides = [
        {schema.TABLES[k]: rows for k, rows in _by_kind(side).items()} for side in (edit.removed, edit.added)
    ]
    text = json.dumps(sides, default=lambda value: value.hex() if isinstance(value, bytes) else value.item())
    return zlib.compress(text.encode(), 1)


def _unpack(title: str, packed: bytes) -> Edit:
    def records(side: dict[str, list[list[object]]]) -> tuple[Record, ...]:
        found = (kind._make(row) for kind, table in schema.TABLES.items() for row in side.get(table, ()))
        return tuple(
            r._replace(ticks=bytes.fromhex(str(r.ticks))) if isinstance(r, Media) else r for r in found
        )

    return Edit(title, *map(records, json.loads(zlib.decompress(packed))))

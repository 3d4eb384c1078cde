"""A project: its records, and the edits that change them."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, pairwise
from operator import attrgetter
from pathlib import Path
from typing import Self, cast

from kinegraph.core.bulk import batches, collector_paused, grouped, paced, unheard
from kinegraph.core.progress import Progress, Pulse, silent
from kinegraph.core.project import history, schema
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
_ROWS_AT_ONCE = 250
"""In one INSERT, which is a third quicker than one for each. SQLite allows 32,766 values in a statement."""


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
        return self._select(kind, unheard, **equal)

    def _select(self, kind: type[R], pulse: Pulse, **equal: object) -> list[R]:
        where = " AND ".join(["1", *(f'"{name}" = ?' for name in equal)])
        query = f"{schema.select(cast(type[Record], kind))} WHERE {where}"
        make = partial(tuple.__new__, kind)  # as `kind._make`, in half the time
        # A cursor that was left half read would keep the project locked.
        with self.database.reading() as sql, closing(sql.execute(query, [*equal.values()])) as rows:
            return list(map(make, paced(rows, pulse)))

    def scheme(self) -> Scheme:
        with self.database.reading():
            return Scheme(self.records(Tier), self.records(Label), self.records(Rule))

    def recordings(self) -> list[Recording]:
        return sorted(self.records(Recording), key=lambda recording: natural(recording.name))

    @collector_paused()
    def load(self, recording: int) -> RecordingData:
        with self.database.reading():
            found = self.records(Recording, id=recording)
            if not found:
                raise Conflict(f"{self.path}: the recording has been removed. Choose another.")
            records = [record for kind in _OF_RECORDING for record in self.records(kind, recording=recording)]
        return self._snapshot(found[0], records)

    @collector_paused()
    def load_all(self, progress: Progress = silent) -> list[RecordingData]:
        pulse = partial(progress, 0.0, f"Reading {self.path.name}")
        with self.database.reading():
            recordings = self.recordings()
            every = chain.from_iterable(self._select(kind, pulse) for kind in _OF_RECORDING)
            owned = grouped(every, attrgetter("recording"))
        snapshots = []
        for recording in recordings:
            pulse()
            snapshots.append(self._snapshot(recording, owned[recording.id]))
        return snapshots

    def _snapshot(self, recording: Recording, records: Iterable[Record]) -> RecordingData:
        return RecordingData(recording, self.path.parent).changed_by(Edit("", (), tuple(records)))

    def apply(self, edit: Edit, progress: Progress = silent) -> None:
        """Make the edit as one undo step. It is on disk when this returns, and undone if `progress` cancels."""
        if not edit:
            return
        pulse = partial(progress, 1.0, "Saving")
        packed = history.packed(edit, pulse)
        with self.database.writing() as sql:
            self._change(sql, edit, pulse)
            sql.execute("DELETE FROM history WHERE undone = 1")
            sql.execute("INSERT INTO history VALUES (NULL, ?, 0, ?)", (edit.title, packed))

    def undo(self) -> Edit:
        """Take back the last step, and return what that changed: an empty edit if there was none."""
        return self._travel(undone=False)

    def redo(self) -> Edit:
        return self._travel(undone=True)

    def forget_steps(self) -> None:
        """Make the project as it is the point from which undo starts."""
        with self.database.writing() as sql:
            sql.execute("DELETE FROM history")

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
            edit = history.unpacked(row[1], row[2])
            edit = edit if undone else edit.reversed()
            self._change(sql, edit, unheard)
            sql.execute("UPDATE history SET undone = ? WHERE id = ?", (not undone, row[0]))
        return edit

    def _change(self, sql: sqlite3.Connection, edit: Edit, pulse: Pulse) -> None:
        for kind, records in edit.going.items():
            if sql.executemany(schema.delete(kind), paced(records, pulse)).rowcount != len(records):
                raise Conflict(
                    f"{self.path}: another window or command has changed this. Look, and try again."
                )
        for kind, records in edit.coming.items():
            for batch in batches(records, pulse, _ROWS_AT_ONCE):
                sql.execute(schema.insert(kind, len(batch)), list(chain.from_iterable(batch)))
        self._refuse_overlaps(sql, edit.adds(Segment), pulse)
        sql.execute("UPDATE revision SET number = number + 1")

    def _refuse_overlaps(self, sql: sqlite3.Connection, added: list[Segment], pulse: Pulse) -> None:
        lanes = grouped(added, attrgetter("recording", "person", "tier", "rater"))
        lane = """SELECT start, "end" FROM segments WHERE recording = ? AND person IS NULLIF(?, 0) AND tier = ?
            AND rater = ? AND "end" > start"""
        for key, segments in lanes.items():
            start, end = min(s.start for s in segments), max(s.end for s in segments)
            spans = [
                *sql.execute(f"{lane} AND start < ? ORDER BY start DESC LIMIT 1", (*key, start)),
                *sql.execute(f"{lane} AND start >= ? AND start < ? ORDER BY start", (*key, start, end)),
            ]
            pulse()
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

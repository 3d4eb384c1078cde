"""A project's models and predictions, kept as JSON and arrays. They are outside the undo history."""

import io
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.project.database import Conflict, Database
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.scheme import Scheme

KEPT_VERSIONS = 8
"""Of each kind of model."""


class Model(NamedTuple):
    """All that a learner needs to predict."""

    settings: dict[str, Any]
    """Plain JSON values. The key `layout` holds `Layout.to_json()`, and no other holds an id."""
    arrays: dict[str, Array]


class Version(NamedTuple):
    """One training."""

    id: int
    kind: str
    method: str
    created: str
    revision: int
    """The project's, when training began."""
    score: float | None
    """The joint accuracy on held-out labels, from 0 to 1."""
    seconds: float
    summary: str
    current: bool


class Results:
    def __init__(self, database: Database) -> None:
        self._database = database

    def state(self) -> int:
        """Rises whenever a model or a prediction is written."""
        with self._database.reading() as sql:
            return int(sql.execute("SELECT results FROM revision").fetchone()[0])

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._database.writing() as sql:
            sql.execute("UPDATE revision SET results = results + 1")
            yield sql

    def versions(self) -> list[Version]:
        """The newest first."""
        with self._database.reading() as sql:
            rows = sql.execute(f"SELECT {', '.join(Version._fields)} FROM models ORDER BY -id")
            return list(map(Version._make, rows))

    def current(self) -> dict[str, Version]:
        """The version that predicts, for each kind of model."""
        return {version.kind: version for version in self.versions() if version.current}

    def model(self, version: int) -> Model:
        with self._database.reading() as sql:
            row = sql.execute("SELECT settings, arrays FROM models WHERE id = ?", (version,)).fetchone()
        if row is None:
            raise Conflict(
                f"{self._database.path}: model version {version} is no longer kept. Choose a later one."
            )
        return Model(json.loads(row[0]), unpack_arrays(row[1]))

    def settings(self, version: int) -> dict[str, Any]:
        """A model's settings without its arrays. Empty if it is no longer kept."""
        with self._database.reading() as sql:
            row = sql.execute("SELECT settings FROM models WHERE id = ?", (version,)).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def make_current(self, version: Version) -> None:
        """Go back to a version, or forward again. What other versions predicted goes, but for held-out ones."""
        with self._writing() as sql:
            self.model(version.id)
            sql.execute("UPDATE models SET current = id = ? WHERE kind = ?", (version.id, version.kind))
            sql.execute(
                "DELETE FROM predictions WHERE kind = ? AND model != ? AND NOT held_out",
                (version.kind, version.id),
            )

    def add_model(
        self,
        kind: str,
        method: str,
        model: Model,
        revision: int,
        score: float | None,
        seconds: float,
        summary: str,
    ) -> Version:
        """Keep a model as the current one of its kind, and let the oldest go."""
        created = datetime.now().astimezone().isoformat(timespec="seconds")
        row = (kind, method, created, revision, score, seconds, summary, json.dumps(model.settings))
        arrays = pack_arrays(model.arrays)
        with self._writing() as sql:
            sql.execute("UPDATE models SET current = 0 WHERE kind = ? AND current", (kind,))
            sql.execute("INSERT INTO models VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 1, ?, ?)", (*row, arrays))
            sql.execute(
                "DELETE FROM models WHERE id IN (SELECT id FROM models WHERE kind = ? ORDER BY -id LIMIT -1 OFFSET ?)",
                (kind, KEPT_VERSIONS),
            )
            return self.current()[kind]

    def add_predictions(
        self, version: Version, revision: int, predictions: Mapping[int, Prediction], held_out: bool = False
    ) -> None:
        """Replace what this kind of model said of these recordings. Held-out ones are replaced all at once."""
        rows = [
            (recording, version.kind, held_out, version.id, revision, pack_arrays(prediction.arrays()))
            for recording, prediction in predictions.items()
        ]
        with self._writing() as sql:
            if held_out:
                sql.execute("DELETE FROM predictions WHERE held_out AND kind = ?", (version.kind,))
            sql.executemany("INSERT OR REPLACE INTO predictions VALUES (?, ?, ?, ?, ?, ?)", rows)

    def prediction(self, scheme: Scheme, data: RecordingData, held_out: bool = False) -> Prediction:
        """What the models say of a recording. With `held_out`, what they said without seeing its labels."""
        with self._database.reading() as sql:
            rows = sql.execute(
                "SELECT arrays FROM predictions WHERE recording = ? AND held_out = ?", (data.id, held_out)
            ).fetchall()
        if not rows:
            return Prediction()
        joined = Prediction.joined(Prediction(**unpack_arrays(row[0])) for row in rows)
        return joined.within(data.people, scheme.labels)

    def predicted(self) -> dict[int, int]:
        """For each recording that has predictions, the project's revision when they were made."""
        with self._database.reading() as sql:
            return dict(
                sql.execute("SELECT recording, MIN(revision) FROM predictions WHERE NOT held_out GROUP BY 1")
            )


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack_arrays(packed: bytes) -> dict[str, Array]:
    with np.load(io.BytesIO(packed)) as arrays:
        return dict(arrays)

"""The tables of a project file, and how records map to their rows."""

from kinegraph.core.project.records import (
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
)

APPLICATION_ID = int.from_bytes(b"KNGR")
FORMAT_VERSION = 1

TABLES: dict[type[Record], str] = {
    Tier: "tiers",
    Label: "labels",
    Rule: "rules",
    Recording: "recordings",
    Person: "people",
    Media: "media",
    Box: "boxes",
    Segment: "segments",
    Link: "links",
}
_OPTIONAL = {"parent", "person", "recipient"}
"""References that are `NOBODY` in a record and NULL in a row."""


def _refers(table: str) -> str:
    return f"REFERENCES {table} DEFERRABLE INITIALLY DEFERRED"


_RECORDING, _PERSON = f"INTEGER NOT NULL {_refers('recordings')}", f"INTEGER {_refers('people')}"
_TIER, _LABEL = f"INTEGER NOT NULL {_refers('tiers')}", f"INTEGER {_refers('labels')}"

CREATE = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE tiers (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, position INTEGER NOT NULL,
    owner TEXT NOT NULL, parent {_LABEL}, given INTEGER NOT NULL);
CREATE TABLE labels (id INTEGER PRIMARY KEY, tier {_TIER}, name TEXT NOT NULL, position INTEGER NOT NULL,
    key TEXT NOT NULL, colour TEXT NOT NULL, UNIQUE (tier, name));
CREATE TABLE rules (id INTEGER PRIMARY KEY, one {_LABEL} NOT NULL, other {_LABEL} NOT NULL);
CREATE TABLE recordings (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, subject TEXT NOT NULL,
    frames INTEGER NOT NULL, rate REAL NOT NULL CHECK (rate > 0), stride INTEGER NOT NULL CHECK (stride > 0));
CREATE TABLE people (id INTEGER PRIMARY KEY, recording {_RECORDING}, name TEXT NOT NULL,
    UNIQUE (recording, name));
CREATE TABLE media (id INTEGER PRIMARY KEY, recording {_RECORDING}, kind TEXT NOT NULL, format TEXT NOT NULL,
    path TEXT NOT NULL, relative TEXT NOT NULL, digest TEXT NOT NULL, stamp TEXT NOT NULL,
    frames INTEGER NOT NULL CHECK (frames > 0), start REAL NOT NULL, "end" REAL NOT NULL, "offset" REAL NOT NULL,
    ticks BLOB NOT NULL, person {_PERSON}, channels INTEGER NOT NULL, width INTEGER NOT NULL,
    height INTEGER NOT NULL, origin TEXT NOT NULL, options TEXT NOT NULL);
CREATE TABLE boxes (id INTEGER PRIMARY KEY, recording {_RECORDING}, person {_PERSON} NOT NULL,
    time REAL NOT NULL, until REAL NOT NULL CHECK (until > time), x REAL NOT NULL, y REAL NOT NULL,
    width REAL NOT NULL, height REAL NOT NULL, source TEXT NOT NULL, UNIQUE (person, time));
CREATE TABLE segments (id INTEGER PRIMARY KEY, recording {_RECORDING}, person {_PERSON}, tier {_TIER},
    label {_LABEL} NOT NULL, start REAL NOT NULL, "end" REAL NOT NULL CHECK ("end" >= start),
    source TEXT NOT NULL, rater TEXT NOT NULL, note TEXT NOT NULL, recipient {_PERSON});
CREATE TABLE links (id INTEGER PRIMARY KEY, recording {_RECORDING}, one {_PERSON} NOT NULL,
    other {_PERSON} NOT NULL CHECK (other > one), start REAL NOT NULL, "end" REAL NOT NULL CHECK ("end" > start),
    together INTEGER NOT NULL, source TEXT NOT NULL);
CREATE INDEX media_of_recording ON media (recording);
CREATE INDEX media_of_person ON media (person);
CREATE INDEX boxes_of_recording ON boxes (recording);
CREATE INDEX segments_in_lane ON segments (recording, person, tier, rater, start);
CREATE INDEX segments_of_person ON segments (person);
CREATE INDEX segments_to_person ON segments (recipient);
CREATE INDEX links_of_recording ON links (recording);
CREATE INDEX links_of_one ON links (one);
CREATE INDEX links_of_other ON links (other);

CREATE TABLE revision (number INTEGER NOT NULL, results INTEGER NOT NULL);
INSERT INTO revision VALUES (0, 0);
CREATE TABLE history (id INTEGER PRIMARY KEY, title TEXT NOT NULL, undone INTEGER NOT NULL, edit BLOB NOT NULL);
CREATE INDEX history_by_state ON history (undone, id);

CREATE TABLE models (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, method TEXT NOT NULL,
    created TEXT NOT NULL, revision INTEGER NOT NULL, score REAL, seconds REAL NOT NULL, summary TEXT NOT NULL,
    current INTEGER NOT NULL, settings TEXT NOT NULL, arrays BLOB NOT NULL);
CREATE TABLE predictions (recording INTEGER NOT NULL, kind TEXT NOT NULL, held_out INTEGER NOT NULL,
    model INTEGER NOT NULL, revision INTEGER NOT NULL, arrays BLOB NOT NULL,
    PRIMARY KEY (recording, kind, held_out));
"""


def select(kind: type[Record]) -> str:
    columns = (f'IFNULL("{name}", 0)' if name in _OPTIONAL else f'"{name}"' for name in kind._fields)
    return f"SELECT {', '.join(columns)} FROM {TABLES[kind]}"


def insert(kind: type[Record], rows: int) -> str:
    row = f"({', '.join(map(_value, kind._fields))})"
    return f"INSERT INTO {TABLES[kind]} VALUES {', '.join([row] * rows)}"


def delete(kind: type[Record]) -> str:
    """Deletes a row only if it still equals the record in every field."""
    matches = (f'"{name}" IS {_value(name)}' for name in kind._fields[1:])
    return f"DELETE FROM {TABLES[kind]} WHERE id = ? AND {' AND '.join(matches)}"


def _value(name: str) -> str:
    return "NULLIF(?, 0)" if name in _OPTIONAL else "?"

"""The connection to a project file: opening it, transactions, and its failures in plain words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.schema import APPLICATION_ID, CREATE, FORMAT_VERSION

# SQLite would keep these as blobs.
sqlite3.register_adapter(np.int64, int)
sqlite3.register_adapter(np.int32, int)
sqlite3.register_adapter(np.bool_, int)
sqlite3.register_adapter(np.float32, float)


class Conflict(KinegraphError):
    """An edit was built on records that another window or command has changed since."""


class Damaged(KinegraphError):
    """The file is not a sound project."""


_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk could not be read or written. Check that it is connected and has space",
    sqlite3.SQLITE_READONLY: "the project is read-only. Copy it to a folder that you can write to",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check that its folder exists and that you can write there",
    sqlite3.SQLITE_BUSY: "another program is writing to it. Try again in a moment",
}


class Database:
    """One connection, for one thread.

    The journal is SQLite's default, not a write-ahead log, so that between edits the one file is the whole project.
    """

    def __init__(self, path: Path, create: bool) -> None:
        self.path = path
        if not create and not path.is_file():
            raise KinegraphError(f"{path}: there is no such project. `kinegraph import` creates one.")
        with self._explained():
            self.sql = sqlite3.connect(path, timeout=15, isolation_level=None)
            try:
                self._prepare(create)
            except BaseException:
                self.sql.close()
                raise

    def _prepare(self, create: bool) -> None:
        self.sql.execute("PRAGMA foreign_keys = ON")
        self.sql.execute("PRAGMA trusted_schema = OFF")
        self.sql.execute(
            "PRAGMA cache_spill = OFF"
        )  # a large edit then locks readers out only while it commits
        if create and not self._pragma("page_count"):
            self.sql.execute("PRAGMA auto_vacuum = FULL")
            with self.writing():
                if not self._pragma("application_id"):
                    for statement in CREATE.split(";"):
                        self.sql.execute(statement)
        if self._pragma("application_id") != APPLICATION_ID:
            raise Damaged(f"{self.path}: this is not a Kinegraph project. Choose a .kinegraph file.")
        if (version := self._pragma("user_version")) > FORMAT_VERSION:
            raise KinegraphError(
                f"{self.path}: a newer Kinegraph wrote this project (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). Upgrade Kinegraph to open it."
            )

    def check(self) -> None:
        """Read every page, and raise `Damaged` unless all are sound."""
        with self.reading() as sql:
            if sql.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                raise Damaged(f"{self.path}: this project is damaged.")

    @property
    def writable(self) -> bool:
        return all(os.access(path, os.W_OK) for path in (self.path, self.path.parent))

    def _pragma(self, name: str) -> int:
        return int(self.sql.execute(f"PRAGMA {name}").fetchone()[0])

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Everything read inside belongs to one state of the project."""
        with self._transaction("BEGIN"):
            yield self.sql

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Everything written inside is on disk when the block ends, or none of it is."""
        with self._transaction("BEGIN IMMEDIATE"):
            yield self.sql

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self.sql.in_transaction:
            yield
            return
        with self._explained():
            self.sql.execute(begin)
            try:
                yield
                self.sql.commit()
            finally:
                self.sql.rollback()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError as error:
            raise Conflict(
                f"{self.path}: the change does not fit the project as it now is ({error}). Look, and try again."
            ) from error
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise Damaged(
                    f"{self.path}: this file is damaged, or is not a Kinegraph project. Open a copy or a backup."
                ) from error
            raise KinegraphError(f"{self.path}: {_CAUSES.get(code, error)}. Nothing was changed.") from error

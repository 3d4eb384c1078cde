"""Rotating copies of a project, kept away from it in the user's data folder."""

import hashlib
import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.database import Damaged
from kinegraph.core.project.store import SUFFIX, Project

KEPT = 6
_STAMP = "%Y%m%dT%H%M%S.%fZ"


def folder(path: Path) -> Path:
    """Where the backups of the project at `path` are."""
    place = hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]
    return platformdirs.user_data_path("kinegraph") / "backups" / f"{path.stem[:40]}-{place}"


def backups(path: Path) -> list[Path]:
    """The newest first."""
    return sorted(folder(path).glob(f"*{SUFFIX}"), reverse=True)


def taken(backup: Path) -> datetime:
    return datetime.strptime(backup.name.split()[0], _STAMP).replace(tzinfo=UTC).astimezone()


def back_up(project: Project) -> None:
    """Copy the project if it was edited since the last copy. A damaged one never displaces a sound copy."""
    revision, home = project.revision, folder(project.path)
    if not revision or any(last.stem.endswith(f" r{revision}") for last in backups(project.path)[:1]):
        return
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            draft = Path(scratch, "draft")
            with closing(sqlite3.connect(draft)) as copy:
                copy.execute("PRAGMA synchronous = OFF")  # the project is locked while it is copied
                project.database.sql.backup(copy)
            with Project(draft) as copied:
                copied.database.check()
            draft.replace(home / f"{datetime.now(UTC):{_STAMP}} r{revision}{SUFFIX}")
        for old in backups(project.path)[KEPT:]:
            old.unlink()
    except Damaged as error:
        raise Damaged(f"{project.path}: this project is damaged.") from error
    except (OSError, sqlite3.Error) as error:
        raise KinegraphError(
            f"{project.path.name}: no backup could be made in {home} ({error}). Free some space."
        ) from error


def restore(path: Path) -> Path:
    """Copy the latest backup to a new file beside the project, which is left as it is."""
    latest = backups(path)[0]
    names = (f"{path.stem} restored{f' {n}' * (n > 1)}{SUFFIX}" for n in range(1, 1000))
    restored = next(target for target in map(path.with_name, names) if not target.exists())
    shutil.copyfile(latest, restored)
    return restored

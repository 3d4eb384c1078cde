"""Arrays that are slow to compute, kept on disk under a hash of all that they depend on.

Nothing here is the user's work: the folder can be deleted at any time.
"""

import contextlib
import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import platformdirs

from kinegraph.core.arrays import Array

LIMIT = 4 << 30
"""Bytes that `trim` leaves."""


def folder() -> Path:
    return Path(os.environ.get("KINEGRAPH_CACHE") or platformdirs.user_cache_path("kinegraph")) / "arrays"


@functools.cache
def program() -> tuple[str, int]:
    """For the key of what depends on Kinegraph's own code. It changes when that does."""
    home = Path(__file__).parent
    return str(home), max(file.stat().st_mtime_ns for file in home.rglob("*.py"))


def cached(key: tuple[object, ...], compute: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    """The arrays kept under `key`, mapped read-only from disk, or else those of `compute`, which are then kept.

    The `repr` of `key` must name the computation, its version and the content of its inputs.
    """
    entry = folder() / hashlib.sha256(repr(key).encode()).hexdigest()[:40]
    with contextlib.suppress(OSError, ValueError, EOFError):
        os.utime(entry)
        names = (entry / "names").read_text("utf-8").split()
        return {name: np.asarray(np.load(entry / f"{name}.npy", mmap_mode="r")) for name in names}
    arrays = compute()
    with contextlib.suppress(OSError):  # a full or read-only disk costs time, and nothing else
        _keep(entry, arrays)
    return arrays


def _keep(entry: Path, arrays: dict[str, Array]) -> None:
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
        draft = Path(scratch, "entry")
        draft.mkdir()
        for name, array in arrays.items():
            np.save(draft / f"{name}.npy", array, allow_pickle=False)
        (draft / "names").write_text(" ".join(arrays), "utf-8")
        shutil.rmtree(entry, ignore_errors=True)
        draft.rename(entry)


def trim(limit: int = LIMIT) -> None:
    """Delete the entries that were used longest ago, until the rest fit in `limit` bytes."""
    with contextlib.suppress(OSError):
        for entry in sorted(folder().iterdir(), key=lambda entry: entry.stat().st_mtime, reverse=True):
            limit -= sum(file.stat().st_size for file in entry.iterdir())
            if limit < 0:
                shutil.rmtree(entry, ignore_errors=True)

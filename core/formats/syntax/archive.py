"""ZIP archives, read in memory and within limits. Nothing is ever unpacked to disk."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from kinegraph.core.formats.source import Source


@contextmanager
def opened(source: Source, limit: int, unpacking: bool = True) -> Iterator[zipfile.ZipFile]:
    failures = (zipfile.BadZipFile, NotImplementedError, RuntimeError, ValueError)
    with (
        source.explained(*failures, expected="a ZIP archive"),
        zipfile.ZipFile(source.path) as archive,
    ):
        if unpacking:
            source.within(sum(member.file_size for member in archive.infolist()), source.allowance(limit))
        yield archive

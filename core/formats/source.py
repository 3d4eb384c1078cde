"""A file or folder that is being read: its bytes within limits, and messages that name it."""

import gzip
import json
import math
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats import limits
from kinegraph.core.formats.registry import suffix_of
from kinegraph.core.project.records import natural

HEAD = 1 << 18


class BadFile(KinegraphError):
    """A file that cannot be imported as it is."""

    def __init__(self, path: Path, cause: str, line: int = 0) -> None:
        super().__init__(f"{path}{f', line {line}' if line else ''}: {cause.rstrip('.')}.")


def members(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The visible files of a folder that have one of these suffixes, in natural order."""
    with os.scandir(folder) as entries:
        names = [
            e.name for e in entries if e.name.lower().endswith(suffixes) and visible(e.name) and e.is_file()
        ]
    return [folder / name for name in sorted(sorted(names), key=natural)]


def visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX"))


class Source:
    def __init__(self, path: Path, data: bytes | None = None) -> None:
        """`data` stands in for the file, as for a member of an archive."""
        self.path = path
        self.suffix = suffix_of(path)
        self.kept: dict[str, Any] = {}
        """What has been parsed while recognising it, so that reading need not parse it again."""
        self._data = data

    def error(self, cause: str, line: int = 0) -> BadFile:
        return BadFile(self.path, cause, line)

    @contextmanager
    def explained(self, *kinds: type[BaseException], expected: str = "") -> Iterator[None]:
        """Turn failures to read the file, and a parser's errors of the given kinds, into messages."""
        try:
            yield
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self.error("this is not UTF-8 text. Save it as UTF-8", line) from error
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.error("the file is damaged or cut short. Save or copy it again") from error
        except (MemoryError, RecursionError) as error:
            raise self.error(
                "the file is too large, or nested too deeply, to read. Split it into smaller files"
            ) from error
        except kinds as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).strip()[:200]
            raise self.error(
                f"this is not {expected}, or it is damaged or cut short ({cause}). Save or copy it again"
            ) from error
        except OSError as error:
            raise self.error(
                f"it cannot be read ({error.strerror or error}). Check that you can open it"
            ) from error

    def allowance(self, limit: int) -> int:
        """How many bytes the file may unpack to."""
        return min(limit, limits.SMALL + limits.PACKING * self.path.stat().st_size)

    def within(self, size: int, limit: int) -> None:
        if size > limit:
            raise self.error(f"it holds more than the limit for such a file, {limit >> 20:,} MB. Split it")

    def data(self, limit: int = limits.DOCUMENT_BYTES) -> bytes:
        """The whole content, unpacked if it is gzipped."""
        if self._data is None:
            with self.explained():
                self.within(self.path.stat().st_size, limit)
                limit = self.allowance(limit)
                self._data = self._first(limit + 1)
        self.within(len(self._data), limit)
        return self._data

    def _first(self, size: int) -> bytes:
        if self.path.suffix.lower() != ".gz":
            with self.path.open("rb") as file:
                return file.read(min(size, self.path.stat().st_size))
        with gzip.open(self.path) as packed:
            blocks = []
            while size > 0 and (block := packed.read(min(size, 1 << 22))):
                blocks.append(block)
                size -= len(block)
            return b"".join(blocks)

    def text(self, limit: int = limits.DOCUMENT_BYTES) -> str:
        with self.explained():
            return self.data(limit).decode("utf-8-sig")

    @property
    def head(self) -> str:
        """The first whole lines, for recognising the format."""
        if "head" not in self.kept:
            with self.explained():
                first = self._first(HEAD) if self._data is None else self._data[:HEAD]
            if len(first) == HEAD:
                first = first[: max(first.rfind(b"\n"), first.rfind(b"\r")) + 1 or HEAD]
            self.kept["head"] = first.decode("utf-8-sig", "replace")
        return str(self.kept["head"])

    def json(self) -> Any:
        if "json" not in self.kept:
            with self.explained(ValueError, expected="JSON"):
                self.kept["json"] = json.loads(self.data())
        return self.kept["json"]

    def number(self, value: Any, what: str, line: int = 0) -> float:
        """A finite number from a format that writes numbers in one way."""
        try:
            if math.isfinite(number := float(value)):
                return number
        except (TypeError, ValueError, OverflowError):
            pass
        raise self.error(f"{what} is {str(value)[:40]!r}, which is not a number", line)

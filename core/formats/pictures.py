"""The pictures of a recording, whatever holds them."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

from kinegraph.core.arrays import Array
from kinegraph.core.formats.source import BadFile


class Pictures(ABC):
    """A context manager, for one thread at a time."""

    def __init__(self, path: Path, frames: int) -> None:
        self.path, self.frames = path, frames

    def read(self, frame: int) -> Array:
        """(H, W, 3) uint8 RGB, upright."""
        if not 0 <= frame < self.frames:
            raise BadFile(self.path, f"there is no frame {frame}: it has {self.frames}")
        return self._read(int(frame))

    @abstractmethod
    def _read(self, frame: int) -> Array: ...

    def close(self) -> None:  # noqa: B027
        """Let go of whatever is open."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

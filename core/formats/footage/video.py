"""Video. A frame's number is its place in the order of presentation times, and the first is shown at 0."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from zlib import crc32

import av
import numpy as np
from av.container import InputContainer

from kinegraph.core.arrays import Array, usual_step
from kinegraph.core.cache import cached
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Footage
from kinegraph.core.formats.fingerprint import digest_of, stamp_of
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.pictures import Pictures
from kinegraph.core.formats.registry import FORMATS
from kinegraph.core.formats.source import BadFile, Source
from kinegraph.core.project.records import DEFAULT_RATE, HAIR

LEAP = 64
"""Going forwards decodes on, unless a seek would pass over more frames than this."""
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv"
"""No playlists: they name other files and addresses, which FFmpeg would open."""


def open_container(path: Path) -> InputContainer:
    options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
    with Source(path).explained(av.FFmpegError, expected="a video"):
        container = av.open(str(path.absolute()), container_options=options)
    if not container.streams.video or container.streams.video[0].codec_context is None:
        container.close()
        raise BadFile(path, "it has no video that can be decoded")
    codec = container.streams.video[0].codec_context
    if codec.width * codec.height > limits.PIXELS:
        container.close()
        raise BadFile(path, f"its frames have more than {limits.PIXELS:,} pixels")
    codec.thread_type = "AUTO"
    return container


def _index(path: Path) -> dict[str, Array]:
    """`stamps` name the frames in order, `keys` are where decoding can start, and `times` are in seconds.

    An MPEG program stream stamps only some frames, and after a seek FFmpeg guesses the rest wrongly. So `marks` has
    a checksum and the stamp of each of its key frames, to count on from.
    """
    with Source(path).explained(av.FFmpegError, expected="a video"), open_container(path) as container:
        stream = container.streams.video[0]
        guessed = container.format.name == "mpeg"
        packets = [
            (p.pts, guessed and p.is_keyframe and crc32(p), p.is_keyframe, p.is_discard)
            for p in container.demux(stream)
            if p.size
        ]
        tick, step = float(stream.time_base or 0), 1 / float(stream.guessed_rate or Fraction(DEFAULT_RATE))
        # AVI keeps no presentation times, so with B-frames only the order of decoded frames can be trusted.
        counted = any(packet[0] is None for packet in packets) or (
            container.format.name == "avi" and stream.codec_context.has_b_frames
        )
        promised = stream.frames if container.format.name.startswith("mov") else 0
    starts = [
        int(pts if pts is not None and not counted else i)
        for i, (pts, _, key, _) in enumerate(packets)
        if key
    ]
    if not starts:
        raise BadFile(path, "it has no frames")
    shown = [(i if counted else pts or 0) for i, (pts, _, _, discard) in enumerate(packets) if not discard]
    stamps = np.unique(np.array(shown, np.int64))
    stamps = stamps[stamps >= starts[0]]
    if not len(stamps):
        raise BadFile(path, "it has no frames")
    times = (stamps - stamps[0]) * (step if counted else tick)
    return {
        "stamps": stamps,
        "keys": np.unique(starts),
        "times": np.append(times, times[-1] + usual_step(times, step)),
        "counted": np.array(counted),
        "marks": np.array(
            [(mark, pts) for pts, mark, _, _ in packets if mark and not counted], np.int64
        ).reshape(-1, 2),
        "missing": np.array(max(0, promised - len(packets))),
    }


class Video(Pictures):
    def __init__(self, path: Path, digest: str) -> None:
        self.index = cached(("video index", 2, digest), lambda: _index(path))
        super().__init__(path, len(self.index["stamps"]))
        self._container = open_container(path)
        self._decoded = self._decode()
        self._turns: int | None = None
        self._last: tuple[int, av.VideoFrame] | None = None

    def close(self) -> None:
        self._decoded = iter(())
        self._container.close()

    def _decode(self, sought: bool = False) -> Iterator[tuple[int, av.VideoFrame]]:
        """Each frame from here on, with its stamp. A packet that is damaged loses only its own frame."""
        stamps, marks = self.index["stamps"], dict(self.index["marks"].tolist()) if sought else {}
        counting, count = bool(self.index["counted"] or marks), None if marks else 0
        started = not marks
        for packet in self._container.demux(self._container.streams.video[0]):
            if count is None:
                if not packet.is_keyframe or crc32(packet) not in marks:
                    continue
                count = int(np.searchsorted(stamps, marks[crc32(packet)]))
            try:
                frames = packet.decode()
            except av.InvalidDataError:
                continue
            for frame in frames:
                if started := started or frame.key_frame:
                    yield (
                        int(stamps[min(count, len(stamps) - 1)])
                        if counting or frame.pts is None
                        else frame.pts,
                        frame,
                    )
                    count += 1

    def _restart(self, key: int) -> None:
        """Decode from a key frame. From the first, or where stamps are not to be trusted, open the file afresh."""
        if afresh := key <= 0 or bool(self.index["counted"]):
            self.close()
            self._container = open_container(self.path)
        else:
            self._container.seek(int(self.index["keys"][key]), stream=self._container.streams.video[0])
        self._decoded, self._last = self._decode(sought=not afresh), None

    def _advance(self, stamp: int) -> av.VideoFrame | None:
        """The frame on show at `stamp`, or None if decoding started too late for it."""
        before = None
        while self._last is None or self._last[0] < stamp:
            before, self._last = self._last, next(self._decoded, None)
            if self._last is None:
                self._last = before
                return before[1] if before else None
        return self._last[1] if self._last[0] == stamp else before[1] if before else None

    def _read(self, frame: int) -> Array:
        stamps, keys = self.index["stamps"], self.index["keys"]
        stamp = int(stamps[frame])
        key = int(np.searchsorted(keys, stamp, "right")) - 1
        here = int(np.searchsorted(stamps, self._last[0])) if self._last else 0
        far = not self.index["counted"] and np.searchsorted(stamps, keys[key]) - here > LEAP
        with Source(self.path).explained(av.FFmpegError, expected="a video"):
            if frame < here or far:
                self._restart(key)
            back = 1
            while (found := self._advance(stamp)) is None:  # some containers seek only roughly
                if key <= 0:
                    raise BadFile(self.path, f"frame {frame} cannot be decoded")
                key, back = key - back, back * 2
                self._restart(key)
            if self._turns is None:  # asking puts a frame in a reference cycle, which would keep it in memory
                self._turns = round(found.rotation / 90)
            return np.ascontiguousarray(np.rot90(found.to_ndarray(format="rgb24"), self._turns))


def read(source: Source, options: ImportOptions) -> Contents:
    path, format = source.path, FORMATS["video"]
    with Video(path, digest_of(path, format, stamp_of(path, format))) as video:
        height, width, _ = video.read(0).shape
    times, missing = video.index["times"], int(video.index["missing"])
    even = np.abs(times - np.linspace(0, times[-1], len(times))).max() < HAIR / 2
    ticks = b"" if even else times[:-1].astype("<f8").tobytes()
    notes = [f"it is cut short: the last {missing:,} frames are missing"] if missing else []
    return Contents(footage=Footage(video.frames, float(times[-1]), width, height, ticks), notes=notes)


def open_pictures(path: Path, digest: str) -> Pictures:
    return Video(path, digest)

"""A video's sound, as one channel of evenly spaced samples on the video's clock."""

from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from kinegraph.core import cache
from kinegraph.core.arrays import Array
from kinegraph.core.formats.footage.video import open_container
from kinegraph.core.formats.media import current_digest, locate
from kinegraph.core.formats.source import Source
from kinegraph.core.progress import Progress
from kinegraph.core.project.recording import RecordingData

RATE = 24_000
BLOCK = 48
"""Samples in each step of the waveform."""


class Sound(NamedTuple):
    samples: Array
    """16-bit, `RATE` a second. The first sounds with the first picture."""
    waveform: Array
    """(N,) from -1 to 1: in turn the lowest and the highest sample of each block."""

    def at(self, start: float, count: int, speed: float) -> Array:
        """`count` samples from -1 to 1, from `start` seconds on, played at `speed`. Beyond the ends is silence."""
        places = start * RATE + np.arange(count) * speed
        first = max(0, int(places[0]))
        near = self.samples[first : max(0, int(places[-1]) + 2)]
        if not len(near):
            return np.zeros(count, np.float32)
        heard = np.interp(places - first, np.arange(len(near)), near, left=0, right=0)
        return np.asarray(heard / 32768, np.float32)


def load_sound(data: RecordingData, progress: Progress) -> Sound | None:
    """The sound of a recording's video, if it has any."""
    media = data.pictures
    if media is None or media.format != "video":
        return None
    key = ("sound", 1, current_digest(data, media), RATE, BLOCK)
    sound = Sound(**cache.cached(key, lambda: _decode(locate(data, media), progress)))
    return sound if len(sound.waveform) else None


def _decode(path: Path, progress: Progress) -> dict[str, Array]:
    pieces: list[Array] = [np.zeros(0, np.int16)]
    count = 0
    with Source(path).explained(av.FFmpegError, expected="a video with readable sound"):
        with open_container(path) as container:
            origin = next(container.decode(video=0)).time or 0.0
        with open_container(path) as container:
            resampler = av.AudioResampler("s16", "mono", RATE)
            length = (container.duration or 0) / av.time_base
            for frame in container.decode(audio=0) if container.streams.audio else []:
                progress(min(1.0, count / RATE / length) if length else 0, "Reading the sound")
                for mono in resampler.resample(frame):
                    late = round((mono.time - origin) * RATE) - count if mono.time is not None else 0
                    late *= (
                        not count or abs(late) > RATE // 50
                    )  # the start and real gaps count; jitter does not
                    silence = np.zeros(min(max(late, 0), int(length * RATE)), np.int16)
                    pieces += [silence, mono.to_ndarray()[0, max(-late, 0) :]]
                    count += len(pieces[-2]) + len(pieces[-1])
    samples = np.concatenate(pieces)
    blocks = samples[: count - count % BLOCK].reshape(-1, BLOCK)
    extremes = np.stack([blocks.min(axis=1), blocks.max(axis=1)], axis=1)
    return {"samples": samples, "waveform": (extremes.ravel() / 32768).astype(np.float32)}

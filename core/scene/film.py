"""Writing pictures, and their sound, as an MP4 video."""

import tempfile
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av

from kinegraph.core.arrays import Array
from kinegraph.core.errors import KinegraphError
from kinegraph.core.sound import RATE

_TICK = Fraction(1, 90_000)


def write_film(
    out: Path,
    pictures: Iterable[tuple[float, Array]],
    size: tuple[int, int],
    rate: float,
    sound: Array | None,
) -> None:
    """The file appears whole or not at all.

    Each picture is a time in seconds and (H, W, 4) RGBA pixels of an even `size`. `sound` is as `Sound.samples`.
    """
    if out.exists() and not out.is_file():
        raise KinegraphError(f"{out}: this is not a file. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(dir=out.resolve().parent, prefix=".") as scratch:
            draft = Path(scratch, "film.mp4")
            with av.open(str(draft), "w", options={"movflags": "faststart"}) as container:
                video = container.add_stream(
                    "libx264",
                    Fraction(rate).limit_denominator(1001),
                    {"crf": "18", "preset": "veryfast"},
                    width=size[0],
                    height=size[1],
                    time_base=_TICK,
                )
                audio = container.add_stream("aac", RATE, layout="mono") if sound is not None else None
                heard = 0
                for time, pixels in pictures:
                    frame = av.VideoFrame.from_ndarray(pixels, "rgba")
                    frame.pts, frame.time_base = round(time / _TICK), _TICK
                    container.mux(video.encode(frame))
                    if (
                        audio
                        and sound is not None
                        and len(due := sound[heard : round((time + 1 / rate) * RATE)])
                    ):
                        piece = av.AudioFrame.from_ndarray(due[None], "s16", "mono")
                        piece.sample_rate, piece.pts, heard = RATE, heard, heard + len(due)
                        container.mux(audio.encode(piece))
                container.mux([*video.encode(), *(audio.encode() if audio else [])])
            draft.replace(out.resolve())
    except (OSError, av.FFmpegError) as error:
        raise KinegraphError(
            f"{out}: it cannot be written ({error.strerror or error}). Choose another place."
        ) from error

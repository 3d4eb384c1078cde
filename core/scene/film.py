"""Writing pictures as an MP4 video."""

import tempfile
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av

from kinegraph.core.arrays import Array
from kinegraph.core.errors import KinegraphError

_TICK = Fraction(1, 90_000)


def write_film(out: Path, pictures: Iterable[tuple[float, Array]], rate: float) -> None:
    """Each is a time in seconds and (H, W, 4) RGBA pixels, with even sides. The file appears whole or not at all."""
    if out.exists() and not out.is_file():
        raise KinegraphError(f"{out}: this is not a file. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(dir=out.resolve().parent, prefix=".") as scratch:
            draft = Path(scratch, "film.mp4")
            with av.open(str(draft), "w", options={"movflags": "faststart"}) as container:
                stream = None
                for time, pixels in pictures:
                    stream = stream or container.add_stream(
                        "libx264",
                        Fraction(rate).limit_denominator(1001),
                        {"crf": "18", "preset": "veryfast"},
                        width=pixels.shape[1],
                        height=pixels.shape[0],
                        time_base=_TICK,
                    )
                    frame = av.VideoFrame.from_ndarray(pixels, "rgba")
                    frame.pts, frame.time_base = round(time / _TICK), _TICK
                    container.mux(stream.encode(frame))
                if stream is None:
                    raise KinegraphError(f"{out}: there are no pictures in that range.")
                container.mux(stream.encode())
            draft.replace(out.resolve())
    except (OSError, av.FFmpegError) as error:
        raise KinegraphError(f"{out}: it cannot be written ({error.strerror or error}).") from error

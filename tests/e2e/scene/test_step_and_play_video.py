import threading
from fractions import Fraction

import av
import numpy as np
import pytest
from driver import wait_until
from PySide6.QtCore import QRect
from scenes import Stage, write_video
from studies import imported

from kinegraph.app.stage.figure import SIDE_COLOURS
from kinegraph.core.formats.footage.video import Video

COUNT = 90


def numbered(number):
    """Eight stripes that spell the number in binary."""
    bits = (number >> np.arange(8) & 1).astype(np.uint8) * 255
    return np.ascontiguousarray(np.broadcast_to(bits.repeat(16)[None, :, None], (64, 128, 3)))


def number_on_screen(stage):
    image = stage.picture.grab().toImage()
    return sum((image.pixelColor(stage.point(16 * bit + 8, 16)).value() > 128) << bit for bit in range(8))


def write_numbers(path, stamps, turned=False):
    """With B-frames, at the given milliseconds."""
    with av.open(str(path), "w") as container:
        size = {"width": 64, "height": 128} if turned else {"width": 128, "height": 64}
        stream = container.add_stream(
            "libx264", 25, {"bf": "3", "g": "20"}, time_base=Fraction(1, 1000), **size
        )
        if turned:
            stream.set_display_rotation(90)
        for number, stamp in enumerate(stamps):
            frame = av.VideoFrame.from_ndarray(np.rot90(numbered(number), -turned).copy(), "rgb24")
            frame.pts, frame.time_base = int(stamp), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.fixture
def numbers(open_window, tmp_path):
    return Stage(
        open_window(
            imported(tmp_path / "p.kinegraph", write_numbers(tmp_path / "n.mp4", 40 * np.arange(COUNT)))
        )
    )


@pytest.fixture
def reads(monkeypatch):
    """The frames that are decoded. Decoding waits while `reads.open` is clear."""

    class Reads(list):
        open = threading.Event()

    found, read = Reads(), Video._read
    found.open.set()

    def noted(video, frame):
        found.append(frame)
        assert found.open.wait(30)
        return read(video, frame)

    monkeypatch.setattr(Video, "_read", noted)
    yield found
    found.open.set()


@pytest.mark.parametrize(
    ("stamps", "turned"),
    [
        (40 * np.arange(COUNT), False),
        (1500 + np.cumsum(np.resize([20, 70, 40, 110], COUNT)), False),
        (40 * np.arange(COUNT), True),
    ],
    ids=["B-frames", "a variable rate and a late start", "rotation"],
)
def test_step_and_jump_to_exactly_the_right_frame(open_window, tmp_path, stamps, turned):
    stage = Stage(
        open_window(imported(tmp_path / "p.kinegraph", write_numbers(tmp_path / "n.mp4", stamps, turned)))
    )
    stage.user.keys("End")
    stage.rest()
    assert number_on_screen(stage) == COUNT - 1
    stage.user.keys("Left")
    for frame in (88, 61, 60, 59, 20, 19, 21, 0, 1, 2):
        stage.go(frame)
        assert number_on_screen(stage) == frame


def test_keep_working_while_a_frame_is_slow_and_skip_to_the_newest(numbers, reads):
    reads.open.clear()
    numbers.user.keys("Right")
    wait_until(lambda: reads)
    numbers.user.keys(*["Right"] * 30)
    assert numbers.user.place.frame == 31
    assert number_on_screen(numbers) == numbers.moment.frame == 0
    reads.open.set()
    numbers.rest()
    assert reads == [1, 31] and number_on_screen(numbers) == 31


def test_step_backwards_without_seeking_for_each_frame(numbers, reads):
    numbers.user.keys("End")
    numbers.rest()
    numbers.user.keys("Left")
    for frame in range(88, 70, -1):
        numbers.go(frame)
        assert number_on_screen(numbers) == frame
    assert (np.diff(reads) < 0).sum() <= 2


def test_play_on_time_by_dropping_frames(numbers, reads):
    reads.open.clear()
    numbers.user.keys("Space")
    wait_until(lambda: numbers.user.place.frame > 8)
    numbers.user.keys("Space")
    reads.open.set()
    numbers.rest()
    assert len(reads) <= 2 and number_on_screen(numbers) == numbers.user.place.frame


def test_keep_labelling_when_the_video_is_missing(open_window, tmp_path):
    video = write_video(tmp_path / "gone.mp4", map(numbered, range(5)))
    path = imported(tmp_path / "p.kinegraph", video)
    video.rename(tmp_path / "elsewhere.mp4")
    stage = Stage(open_window(path))
    assert "gone.mp4" in stage.user.notices and stage.picture.trouble
    stage.draw((10, 10, 20, 40))
    assert list(stage.boxes) == ["1"]
    (tmp_path / "elsewhere.mp4").rename(video)
    stage.user.keys("Right")
    wait_until(lambda: stage.picture.shown)
    assert not stage.picture.trouble


def test_see_keypoints_over_their_video(open_window, tmp_path):
    joints = {"head": (0, 30), "neck": (0, 50), "hip": (0, 110)}
    for side, x in (("left", 25), ("right", -25)):
        joints |= {
            f"{side}_{name}": (x, y)
            for name, y in (("elbow", 70), ("wrist", 100), ("knee", 140), ("ankle", 170))
        }
    rows = [
        [frame / 10, *(v for x, y in joints.values() for v in (60 + 20 * frame + x, y))]
        for frame in range(10)
    ]
    header = ",".join(["time", *(f"{name}_{axis}" for name in joints for axis in "xy")])
    np.savetxt(tmp_path / "walk.csv", rows, "%g", ",", header=header, comments="")
    video = write_video(tmp_path / "walk.mp4", [np.zeros((200, 320, 3), np.uint8)] * 10)
    stage = Stage(open_window(imported(tmp_path / "p.kinegraph", video, tmp_path / "walk.csv")))
    for frame in (0, 6):
        stage.go(frame)
        spot = stage.picture.grab(QRect(stage.point(85 + 20 * frame, 170), stage.picture.size())).toImage()
        assert spot.pixelColor(0, 0).name() == SIDE_COLOURS[-1]

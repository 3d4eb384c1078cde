import shutil

import numpy as np
import pytest
from formats import synthetic
from formats.synthetic import number_in, numbered
from PIL import Image

from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.footage import video
from kinegraph.core.formats.media import open_pictures

N = 200
UNEVEN = np.cumsum([0, *np.random.default_rng(1).integers(1, 5, N - 1)]).tolist()


def first_picture(desk):
    with open_pictures(desk.data()) as pictures:
        return pictures.read(0)


@pytest.mark.parametrize(
    ("name", "codec", "stamps"),
    [
        ("even.mp4", "libx264", range(N)),
        ("uneven.mp4", "libx264", UNEVEN),
        ("late.mp4", "libx264", range(70, 70 + N)),
        ("late.mkv", "libx264", [stamp + 70 for stamp in UNEVEN]),
        ("stream.ts", "libx264", range(N)),
        ("program.mpg", "mpeg2video", range(N)),
        ("old.avi", "mpeg4", range(N)),
        ("動画 é.avi", "libx264", range(N)),
    ],
)
def test_video_is_frame_exact_in_any_order(desk, name, codec, stamps):
    desk.take(synthetic.video(desk.folder, N, name, codec, stamps))
    data = desk.data()
    np.testing.assert_allclose(data.frame_times, (np.array(stamps) - stamps[0]) / 25, atol=1e-6)
    order = [*range(30), N - 1, N - 1, N - 2, 0, *np.random.default_rng(0).permutation(N)[:60].tolist()]
    with open_pictures(data) as pictures:
        assert [number_in(pictures.read(frame)) for frame in order] == order
        with pytest.raises(KinegraphError, match=f"no frame {N}"):
            pictures.read(N)


@pytest.mark.parametrize(("step", "seeks"), [(1, 0), (10, 0), (150, 1)])
def test_reading_forwards_seeks_only_to_leap(desk, monkeypatch, step, seeks):
    desk.take(synthetic.video(desk.folder, N))
    restarts, restart = [], video.Video._restart
    monkeypatch.setattr(video.Video, "_restart", lambda self, key: restarts.append(restart(self, key)))
    with open_pictures(desk.data()) as pictures:
        assert [number_in(pictures.read(frame)) for frame in range(0, N, step)] == list(range(0, N, step))
    assert len(restarts) == seeks


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_video_is_turned_as_its_metadata_says(desk, degrees):
    desk.take(synthetic.video(desk.folder, 8, rotation=degrees))
    with open_pictures(desk.data()) as pictures:
        picture = pictures.read(5)
    assert picture.shape[:2] == (desk.data().pictures.height, desk.data().pictures.width)
    assert number_in(np.rot90(picture, -degrees // 90)) == 5


def test_a_playlist_is_not_a_video(desk):
    synthetic.video(desk.folder, 8)
    with pytest.raises(KinegraphError, match="not a video"):
        desk.add("list.mp4", "ffconcat version 1.0\nfile a.mp4\n")


UPRIGHT = np.random.default_rng(0).integers(0, 255, (6, 10, 3), np.uint8)
STORED = {  # what the camera stores for each orientation, from the EXIF standard's figure
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.transpose(1, 0, 2),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].transpose(1, 0, 2),
    8: np.rot90(UPRIGHT, -1),
}


@pytest.mark.parametrize("suffix", ["png", "tif", "jpg"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_exif_orientation_comes_out_upright(desk, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = desk.folder / f"фото 写真.{suffix}"
    Image.fromarray(STORED[orientation]).save(
        path, exif=exif, **{"quality": 100, "subsampling": 0} if suffix == "jpg" else {}
    )
    desk.take(path)
    assert (desk.data().name, desk.data().pictures.width, desk.data().pictures.height) == ("фото 写真", 10, 6)
    np.testing.assert_allclose(first_picture(desk).astype(int), UPRIGHT, atol=5 if suffix == "jpg" else 0)


@pytest.mark.parametrize(
    ("pixel", "dtype", "shown"),
    [
        (77, np.uint8, [77] * 3),
        (77 * 257, np.uint16, [77] * 3),
        ([9, 9, 9, 0], np.uint8, [255] * 3),
        ([9, 255], np.uint8, [9] * 3),
    ],
)
def test_grey_deep_and_transparent_images_become_rgb(desk, pixel, dtype, shown):
    Image.fromarray(np.array([[pixel] * 3] * 2, dtype)).save(desk.folder / "a.png")
    desk.take(desk.folder / "a.png")
    picture = first_picture(desk)
    assert (picture.dtype, picture.tolist()) == (np.uint8, [[shown] * 3] * 2)


def folder_of(desk, pictures, name="shot{}.png"):
    (desk.folder / "street").mkdir()
    for i, picture in enumerate(pictures):
        Image.fromarray(picture).save(desk.folder / "street" / name.format(i))
    return desk.folder / "street"


def test_numbered_pictures_of_one_view_are_a_clip_in_natural_order(desk):
    view = np.zeros((64, 96, 3), np.uint8)
    view[32:, :48] = 255
    desk.take(folder_of(desk, [np.vstack([numbered(i), view, view]) for i in range(12)]), rate=10)
    assert (desk.data().name, desk.data().span) == ("street", (0, 1.2))
    with open_pictures(desk.data()) as pictures:
        assert [number_in(pictures.read(i)) for i in range(12)] == list(range(12))


@pytest.mark.parametrize(("folder", "recordings"), [("auto", 5), ("photos", 5), ("clip", 1)])
def test_unlike_pictures_are_photos_unless_the_user_says(desk, folder, recordings):
    desk.take(
        folder_of(desk, np.random.default_rng(0).integers(0, 255, (5, 32, 32, 3), np.uint8)), folder=folder
    )
    assert len(desk.names()) == recordings


def test_a_video_and_a_sensor_file_of_one_name_are_one_recording(desk):
    synthetic.video(desk.folder, 8)
    synthetic.table(desk.folder, 16)
    shutil.copy(desk.project.path, desk.folder / "copy.kinegraph")
    desk.file(".hidden.csv", "time,a\n0,1\n1,2\n")
    desk.take(desk.folder)
    assert (desk.data().frames, desk.channels().values.shape, desk.notes) == (8, (16, 6), "")


def test_boxes_keep_their_frames_when_the_video_comes_later(desk):
    desk.add("p.csv", "scene,frame,person,x,y,width,height,action\na,10,1,1,1,5,5,sit\na,20,1,2,1,5,5,run\n")
    desk.take(synthetic.video(desk.folder, 40, stamps=UNEVEN[:40]))
    assert desk.people("frame", "x", "action") == ["10,1,sit", "20,2,run"]
    assert desk.segments("start")[1] == (UNEVEN[20] / 25,)

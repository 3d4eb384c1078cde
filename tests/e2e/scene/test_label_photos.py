import csv

import numpy as np
import pytest
from driver import choose_file, click, wait_until
from PIL import ExifTags, Image
from pytest import approx
from scenes import SCHEME, Stage, cast, painted
from studies import imported

from kinegraph.app.photos.grid import GridSwitch
from kinegraph.core.features import appearance
from kinegraph.core.formats.exporting import export
from kinegraph.core.project.store import Project

UNDO_ORIENTATION = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_90",
    7: "TRANSVERSE",
    8: "ROTATE_270",
}


@pytest.fixture(scope="module")
def album(tmp_path_factory):
    """Twelve photos. The last two have no labels, and in photo 3 a walker is labelled as talking."""
    folder = tmp_path_factory.mktemp("album")
    (folder / "scheme.toml").write_text(SCHEME)
    rows = ["scene,frame,person,x,y,width,height,action,activity"]
    for number in range(12):
        name = f"{'abcdefghijkl'[number]} photo"
        Image.fromarray(painted(number % 4, number)).save(folder / f"{name}.png")
        for person, box, action, _ in cast(number % 4, number):
            said = [
                "talking" if (number, person) == (3, "5") else action,
                "walking" if number % 2 else "talking",
            ]
            rows.append(",".join(map(str, [name, 0, person, *box, *(said if number < 10 else ["", ""])])))
    (folder / "people.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture
def photos(open_window, album, tmp_path):
    return Stage(open_window(imported(tmp_path / "p.kinegraph", album)))


def grid_of(stage):
    return stage.user.window.part(GridSwitch).grid


def filtered(stage, title=None):
    grid = grid_of(stage)
    if title:
        grid.filter.showPopup()
        view = grid.filter.view()
        index = view.model().index(grid.filter.findText(title), 0)
        view.setCurrentIndex(index)
        wait_until(lambda: click(view.viewport(), view.visualRect(index).center()) or not view.isVisible())
    stage.rest()
    return "".join(one.name[0] for one in grid.thumbnails.shown)


def test_browse_photos_in_a_grid(photos):
    grid = grid_of(photos)
    assert grid.isVisible() and not photos.user.timeline.isVisible()
    wait_until(lambda: len(grid.thumbnails.kept) >= 6)
    assert all(one.image for one in grid.thumbnails.kept.values())
    click(grid.view.viewport(), grid.view.visualRect(grid.thumbnails.index(2)).center())
    assert photos.document.data.name == "c photo"
    photos.user.keys("Right")
    assert photos.document.data.name == "d photo"
    photos.user.command("grid")
    assert photos.user.timeline.isVisible() and not grid.isVisible()


def test_filter_photos_by_label_prediction_and_disagreement(photos):
    assert filtered(photos, "Labelled activity:walking") == "bdfhj"
    assert filtered(photos, "Predicted activity:walking") == ""
    photos.user.train()
    assert filtered(photos, "Predicted activity:walking") == "bdfhjl"
    disputed = filtered(photos, "The model disagrees")
    assert "d" in disputed and len(disputed) < 5


def test_work_through_the_photos_that_are_not_labelled_yet(photos):
    assert filtered(photos, "Not labelled yet") == "kl"
    photos.user.focus()
    photos.user.keys("Right", "t")
    wait_until(lambda: filtered(photos) == "l")
    photos.user.keys("Right")
    assert photos.document.data.name == "l photo"


@pytest.mark.parametrize(
    ("command", "frames"), [("import_folder", [4]), ("import_photos", [1] * 4), ("import_clip", [4])]
)
def test_say_whether_a_folder_is_photos_or_a_clip(open_window, tmp_path, command, frames):
    (tmp_path / "shots").mkdir()
    for number in range(4):
        picture = painted(0, number) if command != "import_clip" else np.roll(painted(0, 0), 90 * number, 0)
        Image.fromarray(picture).save(tmp_path / "shots" / f"{number}.png")
    Project(tmp_path / "p.kinegraph", create=True).close()
    user = open_window(tmp_path / "p.kinegraph")
    user.command(command)
    choose_file(user.window, tmp_path / "shots")
    user.settle()
    assert [data.frames for data in user.document.project.load_all()] == frames


def test_draw_on_photos_of_every_orientation_and_train_and_export_what_was_seen(
    open_window, tmp_path, monkeypatch
):
    upright = np.full((120, 200, 3), 255, np.uint8)
    upright[10:70, 20:50] = (255, 0, 0)
    (tmp_path / "scheme.toml").write_text(SCHEME)
    for value in range(1, 9):
        image, exif = Image.fromarray(upright), Image.Exif()
        exif[ExifTags.Base.Orientation] = value
        stored = image.transpose(Image.Transpose[UNDO_ORIENTATION[value]]) if value > 1 else image
        stored.save(tmp_path / f"{value}.jpg", exif=exif, quality=95)
    stage = Stage(
        open_window(imported(tmp_path / "p.kinegraph", tmp_path / "scheme.toml", *tmp_path.glob("*.jpg")))
    )
    for value in range(1, 9):
        stage.rest()
        assert stage.picture.grab().toImage().pixelColor(stage.point(35, 40)).green() < 30
        stage.draw((24, 15, 22, 50))
        stage.user.keys(str(1 + value % 2), "Right")
    crops, crop = [], appearance.crops
    monkeypatch.setattr(appearance, "crops", lambda *given: crops.append(crop(*given)) or crops[-1])
    stage.user.train()
    stage.rest()
    assert len(crops) >= 8 and all(one[..., 1].mean() < 30 for one in crops)
    export(stage.document.project, tmp_path / "out.csv", "people")
    with (tmp_path / "out.csv").open() as file:
        boxes = [[float(row[name]) for name in ("x", "y", "width", "height")] for row in csv.DictReader(file)]
    assert boxes == [approx([24, 15, 22, 50], abs=0.6)] * 8


@pytest.mark.parametrize(
    ("name", "pixels", "seen"),
    [
        ("серый.png", np.full((40, 60), 90, np.uint8), 90),
        ("十六.png", np.full((40, 60), 90 * 257, np.uint16), 90),
        ("شفاف.png", np.full((40, 60, 4), (0, 0, 0, 128), np.uint8), 127),
    ],
)
def test_open_grey_deep_and_transparent_photos_under_any_name(open_window, tmp_path, name, pixels, seen):
    Image.fromarray(pixels).save(tmp_path / name)
    stage = Stage(open_window(imported(tmp_path / "p.kinegraph", tmp_path / name)))
    assert stage.picture.grab().toImage().pixelColor(stage.point(30, 10)).getRgb()[:3] == (seen,) * 3

import shutil
import subprocess
import sys

import numpy as np
import pytest
from formats import synthetic
from formats.desk import Desk

from kinegraph.core.formats import media
from kinegraph.core.project.edit import Edit

WALK = "time,a\n0,0\n1,10\n2,20\n3,30\n"


def key(desk):
    return media.channels_key(desk.data(), desk.data().wearers[0])


def test_project_and_media_move_together(desk, tmp_path):
    desk.add("raw/walk.csv", WALK)
    desk.project.close()
    with Desk(desk.folder.rename(tmp_path / "moved")) as moved:
        assert media.locate(moved.data(), moved.data().media[0]) == tmp_path / "moved/raw/walk.csv"
        assert moved.channels().values[-1] == 30


@pytest.mark.parametrize("given", ["", "raw/one/walk.csv"])
def test_one_relink_finds_all_that_moved(desk, tmp_path, given):
    desk.file("raw/one/walk.csv", WALK)
    desk.file("raw/two/run.csv", WALK + "4,40\n")
    synthetic.openpose(desk.folder / "raw", 3)
    desk.take(desk.folder / "raw")
    (tmp_path / "away").mkdir()
    (desk.folder / "raw").rename(tmp_path / "away/raw")
    with pytest.raises(media.MissingMedia, match=r"walk\.csv"):
        desk.channels("walk")
    desk.project.apply(media.relink(desk.project, tmp_path / "away" / given))
    assert not media.missing(desk.project)
    assert len(desk.channels("run").time) == 5


def test_relinking_goes_by_content_not_by_name(desk):
    desk.add("walk.csv", WALK)
    desk.file("new/walk.csv", WALK.replace("30", "31"))
    (desk.folder / "walk.csv").rename(desk.folder / "new/renamed.csv")
    desk.project.apply(media.relink(desk.project, desk.folder / "new"))
    assert desk.data().media[0].relative == "new/renamed.csv"


def test_changed_content_is_noticed_and_a_mere_touch_is_not(desk):
    desk.add("walk.csv", WALK)
    before = key(desk)
    (desk.folder / "walk.csv").touch()
    assert key(desk) == before
    desk.file("walk.csv", WALK.replace("30", "31.5"))
    assert key(desk) != before
    assert desk.channels().values[-1] == 31.5


def test_an_offset_moves_the_clock_and_the_key(desk):
    desk.add("walk.csv", WALK)
    before, file = key(desk), desk.data().media[0]
    desk.project.apply(Edit.of("", [file], [file._replace(offset=2.5)]))
    assert desk.channels().time.tolist() == [2.5, 3.5, 4.5, 5.5]
    assert key(desk) != before


def test_a_second_sensor_is_interpolated_on_the_faster_clock(desk):
    desk.add("walk.csv", "time,a\n" + "".join(f"{i / 2},{i}\n" for i in range(6)))
    desk.add("pulse.csv", "time,b\n1,60\n2,70\n3,80\n4,90\n", recording="walk")
    channels = desk.channels()
    assert (channels.names, channels.time.tolist()) == (("b", "a"), [0, 0.5, 1, 1.5, 2, 2.5, 3, 4])
    np.testing.assert_array_equal(
        channels.values.T, [[np.nan, np.nan, 60, 65, 70, 75, 80, 90], [*range(6), np.nan, np.nan]]
    )


def test_dated_files_line_up_and_share_columns_only_if_they_follow_one_another(desk):
    for name, first in (("a", 0), ("b", 2)):
        desk.add(f"{name}.csv", f"time,x\n{1700000000 + first},1\n{1700000001 + first},2\n", recording="day")
    assert (desk.channels().names, desk.channels().time.tolist()) == (("x",), [0, 1, 2, 3])
    desk.add("c.csv", "time,x\n1700000000,5\n1700000001,6\n", recording="day")
    assert {"a_x", "c_x"} < set(desk.channels().names)


def test_cached_channels_load_without_the_heavy_libraries(desk):
    desk.add("walk.csv", WALK)
    script = f"""
import sys
from kinegraph.core.formats import media
data = media.Project({str(desk.project.path)!r}).load_all()[0]
print(media.load_channels(data, data.wearers[0]).values.sum(), {{"pandas", "cv2", "av", "PIL"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "60.0 set()"


def test_without_the_cache_a_file_is_read_as_it_was_imported(desk, monkeypatch, tmp_path):
    monkeypatch.setenv("KINEGRAPH_CACHE", str(tmp_path / "cache"))
    desk.add("walk.csv", WALK, time_unit="ms")
    shutil.rmtree(tmp_path / "cache")
    assert desk.channels().time.tolist() == [0, 0.001, 0.002, 0.003]

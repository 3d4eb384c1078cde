import numpy as np
import pytest

from kinegraph.core.features import appearance
from kinegraph.core.features.geometry.bodies import Bodies
from kinegraph.core.features.geometry.tracks import Layout, Tracks


def test_window_statistics_stay_within_a_track():
    keys, times = np.array([1, 0, 1, 0, 1]), np.array([0.0, 0, 1, 1, 5])
    tracks, values = Tracks(keys, times), np.array([[1.0], [10], [3], [30], [8]])
    assert tracks.mean(values, 1)[:, 0] == pytest.approx([2, 20, 2, 20, 8])
    assert tracks.slope(values, 1)[:, 0] == pytest.approx([2, 20, 2, 20, 0])
    assert tracks.deviation(values, 1)[:, 0] == pytest.approx([1, 10, 1, 10, 0])


def test_someone_cut_off_by_the_picture_is_not_taken_to_be_far_away():
    layout = Layout(np.zeros(1, int), np.zeros(1), np.zeros(3, int), np.arange(3))
    boxes = np.array([[100.0, 100, 100, 240], [300, 360, 100, 120], [500, 100, 50, 120]])
    assert Bodies(layout, boxes, np.array([[640.0, 480]])).stature == pytest.approx([240, 240, 120])


@pytest.mark.parametrize("heights", [(200, 200, 100), (50, 50, 50)], ids=["eye level", "overhead"])
def test_higher_in_the_picture_is_further_away(heights):
    layout = Layout(np.zeros(1, int), np.zeros(1), np.zeros(3, int), np.arange(3))
    heights = np.array(heights, float)
    boxes = np.c_[[300, 340, 300], np.array([400, 400, 300]) - heights, heights / 3, heights]
    beside, behind, _ = Bodies(layout, boxes, np.array([[640.0, 480]])).distance
    assert beside < 1 < behind


def test_someone_without_a_facing_faces_the_way_they_walk():
    layout = Layout(np.zeros(4, int), np.arange(4) / 2, np.arange(4), np.zeros(4, int))
    boxes = np.c_[300 - 40.0 * np.arange(4), np.full((4, 3), (100, 40, 100))]
    facing = Bodies(layout, boxes, np.full((4, 2), np.nan)).facing(np.full((4, 2), np.nan))
    assert facing == pytest.approx(np.tile([-1, 0], (4, 1)), abs=0.1)


def test_hog_sees_the_box_at_any_scale_and_copes_with_boxes_outside_the_picture():
    picture = np.zeros((400, 400, 3), np.uint8)
    picture[20:84, 30:42] = picture[100:356, 240:288] = picture[220:244, 20:52] = 255
    boxes = np.array([[20, 20, 32, 64], [200, 100, 128, 256], [20, 200, 32, 64], [900, -50, 0, 0]], float)
    small, large, other, outside = appearance.describe(
        "hog", appearance.crops("hog", picture, boxes), lambda: None
    ).astype(float)
    assert np.linalg.norm(small - large) < 0.3 * np.linalg.norm(small - other)
    assert np.isfinite(outside).all()

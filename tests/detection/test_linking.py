import numpy as np

from kinegraph.core.detection.boxes import distinct
from kinegraph.core.detection.linking import link

TIMES = np.arange(20) * 0.3


def test_people_who_cross_and_are_missed_now_and_then_keep_their_tracks():
    random = np.random.default_rng(0)
    walkers = [
        np.c_[start + pace * TIMES, np.full((20, 3), (50, 40, 100))] for start, pace in ((0, 80), (470, -80))
    ]
    seen = [
        [
            w[i] + random.normal(0, 2, 4)
            for k, w in enumerate(walkers)
            if (i, k) not in {(9, 0), (10, 0), (4, 1)}
        ]
        for i in range(20)
    ]
    paths = link(TIMES, (random.permutation(boxes) for boxes in seen))
    assert sorted(map(len, paths)) == [18, 19]
    for path in paths:
        assert len(set(np.sign(np.diff([box[0] for _, box in path])))) == 1


def test_someone_long_unseen_or_of_another_size_is_someone_new():
    box, nobody = np.array([[0.0, 0, 40, 100]]), np.zeros((0, 4))
    assert len(link(TIMES[:8], [box, *[nobody] * 6, box])) == 2
    assert len(link(TIMES[:2], [box, box * 4])) == 2
    assert len(link(TIMES[:3], [box, nobody, box])) == 1


def test_a_box_within_a_better_one_is_dropped():
    boxes = np.array([[10.0, 10, 10, 20], [0, 0, 40, 100], [100, 0, 40, 100]])
    assert distinct(boxes, np.array([1, 3, 2]), 0.4, 0.7).tolist() == boxes[1:].tolist()

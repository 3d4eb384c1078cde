"""`MultiTaskCRF` on synthetic arrays."""

import json

import numpy as np
import pytest

from kinegraph.core.errors import Cancelled, KinegraphError
from kinegraph.core.segmenter import model, trees
from kinegraph.core.segmenter.estimator import MultiTaskCRF
from kinegraph.core.segmenter.saving import pack, unpack
from kinegraph.core.structure import UNKNOWN, Structure

RULED = Structure((3, 2, 2), {1: (0, 1)}, (((0, 2), (2, 1)),))


def sequences(structure, count, steps=400, noise=0.7, seed=0):
    """Each label raises a feature of its own."""
    rng, xs, ys = np.random.default_rng(seed), [], []
    for _ in range(count):
        if structure.parents:
            states = rng.choice(structure.states(), steps // 20)
        else:
            states = rng.integers(structure.sizes, size=(steps // 20, len(structure.sizes)))
        ys.append(np.repeat(states, 20, axis=0))
        hot = np.hstack([ys[-1][:, [k]] == np.arange(size) for k, size in enumerate(structure.sizes)])
        xs.append(hot + noise * rng.normal(size=hot.shape))
    return xs, ys


@pytest.fixture(
    scope="module", params=[("default", True), ("default", False), ("paper", None), ("paper", True)]
)
def fitted(request):
    return MultiTaskCRF(RULED, request.param[0], exact=request.param[1]).fit(*sequences(RULED, 4))


def test_it_learns_and_keeps_the_structure(fitted):
    x, y = sequences(RULED, 4, seed=1)
    assert fitted.score(x, y) > 0.8
    assert fitted.held_out_ == pytest.approx(fitted.score(x, y), abs=0.1)
    wild = [10 * np.random.default_rng(0).normal(size=x[0].shape)]
    assert RULED.allows(np.vstack(fitted.predict(x + wild))).all()


def test_probabilities_follow_the_hierarchy_and_are_calibrated(fitted):
    x, y = sequences(RULED, 8, seed=2)
    posture, seat, _ = map(np.vstack, zip(*fitted.predict_proba(x), strict=True))
    assert posture.sum(1) == pytest.approx(1, abs=1e-4)
    assert seat.sum(1) == pytest.approx(posture[:, 1], abs=1e-4)
    sure, right = posture.max(1), posture.argmax(1) == np.vstack(y)[:, 0]
    assert np.abs(np.bincount((10 * sure).astype(int), sure - right)).sum() / len(sure) < 0.05


def test_known_labels_are_held_and_move_the_other_tiers(fitted):
    x, _ = sequences(RULED, 1, seed=3)
    known = np.full((400, 3), UNKNOWN)
    known[100:200, 1], known[250:, 0] = 0, 2
    labels = fitted.predict(x, [known])[0]
    assert (labels[100:200, :2] == [1, 0]).all()
    assert (labels[250:, [0, 2]] == [2, 0]).all()
    assert fitted.predict_proba(x, [known])[0][2][250:, 0] == pytest.approx(1)


def test_a_model_is_json_and_arrays(fitted):
    x, arrays = sequences(RULED, 1, seed=4)[0], {}
    loaded = unpack(json.loads(json.dumps(pack(fitted.trained_, arrays))), arrays, model.Trained)
    assert all(array.dtype != object for array in arrays.values())
    found = loaded.label(fitted.space_, fitted._tables(x)[0], np.full((400, 3), UNKNOWN))
    assert (found.labels == fitted.predict(x)[0]).all()


def test_chunks_give_the_labels_of_the_whole(fitted, monkeypatch):
    x = sequences(RULED, 1, steps=3000, seed=5)[0]
    whole = fitted.predict(x)[0]
    monkeypatch.setattr(model, "_CHUNK", 800)
    assert (fitted.predict(x)[0] == whole).all(1).mean() > 0.995


@pytest.mark.parametrize("method", ["default", "paper"])
def test_tiers_may_be_labelled_in_different_places(method):
    structure = Structure((3, 2))
    x, y = sequences(structure, 4, noise=0.5)
    for labels in y:
        labels[:150, 0] = labels[130:, 1] = labels[300:350] = UNKNOWN
    assert MultiTaskCRF(method=method).fit(x, y).score(*sequences(structure, 2, noise=0.5, seed=1)) > 0.85


def test_a_million_joint_states_go_through_mean_field():
    structure = Structure((6,) * 8, {}, (((0, 0), (7, 5)),))
    crf = MultiTaskCRF(structure).fit(*sequences(structure, 4, steps=1000, noise=0.3))
    x, y = sequences(structure, 2, noise=0.3, seed=1)
    assert len(crf.space_.chains) == 8
    assert crf.score(x, y) > 0.8
    assert structure.allows(np.vstack(crf.predict(x))).all()


def test_a_random_label_for_each_sequence_scores_chance():
    scores = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x = [rng.normal(size=8) + 0.3 * rng.normal(size=(60, 8)) for _ in range(48)]
        y = [np.full(60, label) for label in rng.permutation(48) % 3]
        scores.append(MultiTaskCRF().fit(x, y).held_out_)
    assert np.mean(scores) < 0.42


def test_groups_are_held_out_together():
    rng = np.random.default_rng(0)
    people, labels = np.arange(48) // 3, rng.permutation(16) % 2
    looks = rng.normal(size=(16, 30))
    x, y = (
        [looks[p] + 0.1 * rng.normal(size=(30, 30)) for p in people],
        [np.full(30, labels[p]) for p in people],
    )
    assert MultiTaskCRF().fit(x, y).held_out_ > 0.95
    assert MultiTaskCRF().fit(x, y, people).held_out_ < 0.75


def test_a_label_that_one_sequence_alone_has_is_still_predicted():
    x, y = sequences(Structure((4,)), 8, noise=0.4)
    for labels in y[1:]:
        labels[labels == 3] = UNKNOWN
    test_x, test_y = sequences(Structure((4,)), 3, noise=0.4, seed=1)
    assert (np.vstack(MultiTaskCRF().fit(x, y).predict(test_x))[np.vstack(test_y) == 3] == 3).mean() > 0.8


def test_one_sequence_for_each_label_trains_without_a_score():
    rng = np.random.default_rng(0)
    x, y = (
        [label + 0.3 * rng.normal(size=(100, 3)) for label in (0, 1)],
        [np.full(100, label) for label in (0, 1)],
    )
    crf = MultiTaskCRF().fit(x, y)
    assert crf.held_out_ is None
    assert crf.score([one + 0.1 * rng.normal(size=one.shape) for one in x], y) > 0.95


def test_sequences_that_share_no_cue_are_each_continued():
    x, y = sequences(Structure((3,)), 2, steps=3000, noise=0.4)
    blank = np.full((3000, 3), np.nan)
    x = [np.hstack([x[0], blank]), np.hstack([blank, x[1]])]
    crf = MultiTaskCRF().fit([one[:2400] for one in x], [one[:2400] for one in y])
    assert crf.held_out_ < 0.5
    assert crf.score([one[2400:] for one in x], [one[2400:] for one in y]) > 0.9


def test_windows_see_what_single_steps_cannot():
    def waves(seed):
        y = np.repeat(np.random.default_rng(seed).integers(2, size=20), 50)
        x = np.sin(np.cumsum(np.where(y, 1.5, 0.25)))[:, None]
        x[::17] = np.nan
        return [x], [y]

    assert MultiTaskCRF(reach=8).fit(*waves(0)).score(*waves(1)) > 0.93


@pytest.mark.parametrize("method", ["default", "paper"])
def test_progress_can_cancel(method):
    def stop(done, doing):
        if done > 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        MultiTaskCRF(RULED, method).fit(*sequences(RULED, 4), progress=stop)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([np.zeros((5, 2))], [], "1 sequences of features and 0"),
        ([np.zeros((5, 2))], [np.zeros(4, int)], "shape"),
        ([np.zeros((5, 2))], [np.zeros(5)], "integers"),
        ([np.zeros((5, 2))], [np.full(5, 2)], "label that its tier lacks"),
        ([np.zeros((5, 2))], [np.full(5, -1)], "no label"),
        ([np.full((5, 2), np.inf)], [np.zeros(5, int)], "infinite"),
        ([np.zeros((5, 2)), np.zeros((5, 3))], [np.zeros(5, int)] * 2, "Sequence 1"),
    ],
)
def test_bad_input_is_named(x, y, message):
    with pytest.raises(KinegraphError, match=message):
        MultiTaskCRF(Structure((2,))).fit(x, y)


def test_a_forest_without_its_first_trees_is_the_forest_of_the_others():
    rng = np.random.default_rng(0)
    x, labels = rng.integers(-99, 99, (200, 32), np.int8), rng.integers(3, size=(200, 1), dtype=np.int32)
    grown = [trees.grow(x, labels, np.zeros(3, np.int64), np.arange(200), 4, seed) for seed in range(5)]
    for ours, theirs in zip(trees.without_first(trees.join(grown), 3), trees.join(grown[3:]), strict=True):
        assert np.array_equal(ours, theirs)

import json
from dataclasses import replace

import numpy as np
import pytest

from kinegraph.core.errors import Cancelled, KinegraphError
from kinegraph.core.groups.explanation import Explainer
from kinegraph.core.groups.model import GroupActivityModel
from kinegraph.core.groups.scenes import APART, TOGETHER, Scenes, Tiers
from kinegraph.core.groups.settings import Settings
from kinegraph.core.structure import ABSENT, UNKNOWN, Structure

TIERS = Tiers(Structure((2, 2)))


def blank(scenes):
    unknown = {name: np.full_like(getattr(scenes, name), UNKNOWN) for name in ("actions", "activities")}
    return replace(scenes, links=None, **unknown)


def together(scenes, result):
    return result.groups[scenes.layout.first] == result.groups[scenes.layout.second]


@pytest.fixture(scope="module")
def model(street):
    return GroupActivityModel(TIERS).fit(street(0))


def test_it_labels_and_groups_scenes_that_it_has_not_seen(model, street):
    truth = street(1)
    for result in (model.predict(blank(truth)), model.held_out_):
        assert (result.activities == truth.activities).all()
        assert (result.actions == truth.actions).all()
        assert (together(truth, result) == (truth.pair_links > 0)).all()
        assert (result.strength[result.edges] > 0.5).all()


@pytest.mark.parametrize("graph", ["latent", "root", "none", "tree", "near"])
def test_the_papers_model_and_its_comparisons_learn_the_activity(street, graph):
    truth = street(1, 2, 2)
    result = GroupActivityModel(TIERS, Settings("paper", graph)).fit(street(0, 4, 4)).predict(blank(truth))
    assert (result.activities == truth.activities).all()
    assert graph == "latent" or result.edges.sum() == 4 * {"root": 0, "none": 0, "tree": 4, "near": 2}[graph]


def test_without_links_the_graph_still_joins_those_who_keep_together(street):
    truth = street(1)
    result = GroupActivityModel(TIERS).fit(replace(street(0), links=None)).predict(blank(truth))
    assert (together(truth, result) == (truth.pair_links > 0)).mean() > 0.98


@pytest.mark.parametrize("linked_frames", [10, 2])
def test_links_teach_a_grouping_that_the_built_in_rule_would_not_give(street, linked_frames):
    scenes = street(0)
    scenes.links[:, 2] = np.where(scenes.person[scenes.links[:, 1]] < 4, TOGETHER, APART)
    some = replace(scenes, links=scenes.links[scenes.frame[scenes.links[:, 0]] % 10 < linked_frames])
    result = GroupActivityModel(TIERS).fit(some).predict(blank(street(1)))
    assert (together(scenes, result) == (scenes.pair_links > 0)).mean() > 0.9


@pytest.mark.parametrize("pairs", [[(0, 1)], [(0, 1), (2, 3)], [(0, 4)]])
def test_a_few_links_that_all_say_together_do_not_join_everyone(street, pairs):
    scenes, truth = street(0), street(1)
    people = scenes.person[scenes.links[:, :2]]
    chosen = (people[:, None] == pairs).all(axis=2).any(axis=1)
    links = scenes.links[chosen & (scenes.recording[scenes.frame[scenes.links[:, 0]]] == 1)]
    links[:, 2] = TOGETHER
    result = GroupActivityModel(TIERS).fit(replace(scenes, links=links)).predict(blank(truth))
    assert (together(truth, result) == (truth.pair_links > 0)).mean() > 0.98


def test_labels_and_links_are_held_fixed_and_spread_in_time(model, street):
    scenes = replace(blank(street(1)), links=np.array([[0, 4, TOGETHER], [2, 3, APART]]))
    plain = model.predict(blank(scenes))
    scenes.activities[0], scenes.actions[4] = 1, 0
    result = model.predict(scenes)
    assert (result.activities[0, 0], result.actions[4, 0]) == (1, 0)
    assert result.groups[0] == result.groups[4]
    assert result.groups[2] != result.groups[3]
    assert result.activity_confidence[1, 0] < plain.activity_confidence[1, 0] - 0.05
    assert (result.activities[10:] == plain.activities[10:]).all()


def test_the_held_out_result_has_not_seen_its_labels(street):
    """Each recording has an activity of its own, so no honest guess is ever right."""
    scenes = street(0, 5)
    scenes = replace(scenes, activities=scenes.recording[:, None])
    model = GroupActivityModel(Tiers(Structure((2, 5)))).fit(scenes)
    assert (model.held_out_.activities != scenes.activities).all()


def test_one_recording_is_held_out_in_blocks_of_time(street):
    scenes = street(0, 10)
    scenes = replace(scenes, recording=0 * scenes.recording, times=scenes.times + 100 * scenes.recording)
    assert (GroupActivityModel(TIERS).fit(scenes).held_out_.activities == scenes.activities).mean() > 0.8


@pytest.mark.parametrize("missing", ["actions", "activities"])
def test_either_kind_of_tier_is_enough(street, missing):
    def without(scenes):
        return replace(scenes, **{missing: getattr(scenes, missing)[:, :0]})

    truth = without(street(1))
    model = GroupActivityModel(Tiers(Structure((2,)), scene_tiers=int(missing == "actions"))).fit(
        without(street(0))
    )
    result = model.predict(blank(truth))
    assert (result.activities == truth.activities).all()
    assert (result.actions == truth.actions).all()


def test_frames_with_some_labels_teach(street):
    scenes, truth = street(0), street(1)
    scenes.activities[::2], scenes.actions[(scenes.frame % 2 == 1) | (scenes.person == 1)] = UNKNOWN, UNKNOWN
    result = GroupActivityModel(TIERS).fit(scenes).predict(blank(truth))
    assert (result.activities == truth.activities).all()
    assert (result.actions == truth.actions).mean() > 0.98


@pytest.mark.parametrize("method", ["default", "paper"])
def test_no_prediction_breaks_the_scheme(street, method):
    """Tiers: action, its child, a given one, and the activity. The labels are noise that ignores the rules."""
    structure = Structure((3, 2, 2, 2), {1: (0, 1)}, (((0, 0), (3, 1)), ((1, 1), (3, 0)), ((0, 2), (2, 0))))
    scenes, random = street(0, 3, 3), np.random.default_rng(0)
    actions = np.c_[random.integers(3, size=45), random.integers(-1, 2, size=45), random.integers(2, size=45)]
    model = GroupActivityModel(Tiers(structure, given=(2,)), Settings(method)).fit(
        replace(scenes, actions=actions)
    )
    actions[:, :2] = UNKNOWN
    actions[::7, 1] = 0
    result = model.predict(replace(blank(scenes), actions=actions))
    assert structure.allows(
        np.c_[result.actions[:, :2], actions[:, 2], result.activities[scenes.frame]]
    ).all()
    assert (result.actions[::7, :2] == (1, 0)).all()
    assert (result.actions[:, 1] == ABSENT).any()


def test_neither_the_order_of_people_nor_the_size_of_pictures_matters(model, street):
    scenes = blank(street(1))
    order = np.lexsort((-scenes.person, scenes.frame))
    other = replace(scenes, person=scenes.person[order], boxes=3 * scenes.boxes[order])
    assert model.problem(other).inputs.people == pytest.approx(
        model.problem(scenes).inputs.people[order], abs=1e-3
    )
    odds = model.problem(other).inputs.pairs[
        other.layout.pair(order[scenes.layout.first], order[scenes.layout.second])
    ]
    assert odds == pytest.approx(model.problem(scenes).inputs.pairs, abs=1e-2)


def test_stills_learn_from_appearance_and_infer_facing():
    random, frame = np.random.default_rng(0), np.repeat(np.arange(60), 2)
    actions = random.integers(2, size=(120, 2)) * (1, 4)
    looks = (actions / (1, 4) - 0.5) @ random.normal(size=(2, 300)) + random.normal(size=(120, 300))
    boxes = np.c_[random.uniform(0, 500, (120, 2)), np.full((120, 2), (40, 100))]
    scenes = Scenes(
        np.arange(60),
        np.zeros(60),
        frame,
        np.arange(120),
        boxes,
        actions,
        np.zeros((60, 0), int),
        appearance=looks,
    )
    model = GroupActivityModel(Tiers(Structure((2, 8)), scene_tiers=0, facing=1)).fit(scenes)
    assert (model.held_out_.actions == actions).mean() > 0.95
    assert (np.sign(model.facing(blank(scenes))[:, 0]) == np.where(actions[:, 1], -1, 1)).all()
    assert (model.predict(replace(blank(scenes), appearance=None)).actions >= 0).all()


def test_a_saved_model_predicts_the_same_and_obeys_new_rules(model, street):
    values, arrays = model.save()
    values, scenes = json.loads(json.dumps(values)), blank(street(1))
    for one, other in zip(
        GroupActivityModel.load(TIERS, values, arrays).predict(scenes), model.predict(scenes), strict=True
    ):
        assert np.array_equal(one, other)
    stricter = Tiers(Structure((2, 2), forbidden=(((1, 0), (1, 0)),)))
    assert (GroupActivityModel.load(stricter, values, arrays).predict(scenes).activities == 1).all()


def test_an_explanation_adds_up_and_agrees_with_the_prediction(model, street):
    scenes = blank(street(1))
    scenes.activities[3] = 1
    result, explainer = model.predict(scenes), Explainer(model, scenes)
    for index in (0, 3, 4, 17):
        frame = explainer.frame(index)
        best, other = frame.ranked()
        assert best.answer.activity[0] == result.activities[index, 0]
        assert frame.probability.max() == pytest.approx(result.activity_confidence[index, 0])
        assert (best.answer.edges == result.edges[10 * index : 10 * index + 10]).all()
        assert [best.score, other.score] == pytest.approx(
            [frame.potentials.score(s.answer)[0] for s in (best, other)]
        )
        assert frame.allowed.all() == (index != 3)
    assert not explainer.frame(0, degree=0).ranked()[0].answer.edges.any()


def test_training_can_be_cancelled_and_bad_input_is_refused(street):
    def stop(done, doing):
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        GroupActivityModel(TIERS).fit(street(0), progress=stop)
    with pytest.raises(KinegraphError, match="nothing to learn"):
        GroupActivityModel(TIERS).fit(blank(street(0)))
    with pytest.raises(KinegraphError, match="in order"):
        replace(street(0), frame=street(0).frame[::-1])

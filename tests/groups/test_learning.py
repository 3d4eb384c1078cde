from dataclasses import replace

import numpy as np
import pytest

from kinegraph.core.groups import bundle
from kinegraph.core.groups.closeness import edge_targets
from kinegraph.core.groups.learning import Risk
from kinegraph.core.groups.model import GroupActivityModel
from kinegraph.core.groups.potentials import Answer
from kinegraph.core.groups.scenes import Tiers
from kinegraph.core.groups.settings import Settings
from kinegraph.core.structure import UNKNOWN, Structure


def test_the_bundle_method_solves_a_convex_problem():
    """½‖w‖² + ‖w − c‖₁ is least at c clipped to ±1."""
    centre = np.array([0.3, -2.0, 5.0, -0.6])
    found = bundle.minimise(
        lambda w: (np.abs(w - centre).sum(), np.sign(w - centre)), np.zeros(4), 1.0, 80, 1e-7
    )
    assert found == pytest.approx(centre.clip(-1, 1), abs=1e-3)


def test_the_bundle_method_reaches_a_minimum_of_a_function_that_is_not_convex():
    def risk(w):
        return float((1 - np.exp(-((w - 1) ** 2))).sum()), 2 * (w - 1) * np.exp(-((w - 1) ** 2))

    grid = np.linspace(-3, 3, 6001)
    least = grid[np.argmin(0.05 * grid**2 + 1 - np.exp(-((grid - 1) ** 2)))]
    assert bundle.minimise(risk, np.zeros(2), 0.1, 200, 1e-6) == pytest.approx([least, least], abs=0.05)


@pytest.fixture(params=["default", "paper"])
def trained(request, street):
    scenes = street(0, 2, 4)
    scenes = replace(scenes, actions=np.where(scenes.person[:, None] == 1, UNKNOWN, scenes.actions))
    model = GroupActivityModel(Tiers(Structure((2, 2))), Settings(request.param)).fit(scenes)
    weights = model.weights_.shaped(np.random.default_rng(0).normal(size=len(model.weights_.flat())))
    return model, model.problem(scenes), weights._replace(pair=weights.pair + weights.pair.transpose(0, 2, 1))


def test_the_score_is_the_weights_times_the_joint_feature(trained):
    (_, problem, weights), random = trained, np.random.default_rng(1)
    answer = Answer(random.integers(2, size=8), random.integers(2, size=40), random.random(80) < 0.4)
    shares = random.random(8)
    score = problem.inputs.potentials(weights, 3).score(answer)
    assert weights.flat() @ problem.inputs.feature(answer, shares, 2).flat() == pytest.approx(shares @ score)


def test_the_subgradient_matches_finite_differences(trained):
    model, problem, weights = trained
    risk = Risk(problem, model.settings)
    step = weights.shaped(np.random.default_rng(2).normal(size=len(weights.flat())))
    step = 1e-6 * step._replace(pair=step.pair + step.pair.transpose(0, 2, 1)).flat()
    above, below = (risk(weights.shaped(weights.flat() + sign * step))[0] for sign in (1, -1))
    assert above != below
    assert (above - below) / 2 == pytest.approx(risk(weights)[1] @ step, rel=1e-3)


def test_a_linked_group_asks_only_for_the_edges_that_span_it(random_frame):
    layout = random_frame(0, people=4).layout
    targets = edge_targets(layout, np.array([1, 1, 1, -1, 0, 0]), np.array([2.0, -3, 1, 0, 0, 0]))
    assert targets.tolist() == [1, 0, 1, -1, 0, 0]

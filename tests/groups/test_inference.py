from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from kinegraph.core.groups.paper import alternate, propagate
from kinegraph.core.groups.potentials import Answer
from kinegraph.core.groups.program import exact, relaxed_graph
from kinegraph.core.groups.scenes import RULED_OUT
from kinegraph.core.groups.search import groups, search


def degrees(frame, edges):
    return np.bincount(np.r_[frame.layout.first[edges], frame.layout.second[edges]], minlength=1)


def honours_links(frame, edges):
    reach = np.eye(len(frame.person))
    reach[frame.layout.first[edges], frame.layout.second[edges]] = 1
    joined = np.linalg.matrix_power(reach + reach.T, len(reach))[frame.layout.first, frame.layout.second] > 0
    return (joined == (frame.links > 0))[frame.links != 0].all()


def brute_force(frame):
    first, second, people = frame.layout.first, frame.layout.second, np.arange(len(frame.person))
    graphs = map(np.array, product([False, True], repeat=len(first)))
    graphs = np.array(
        [g for g in graphs if degrees(frame, g).max() <= frame.degree and honours_links(frame, g)]
    )
    return max(
        frame.root[0, y]
        + (frame.person[people, h] + frame.context[y, h]).sum()
        + (graphs @ (frame.pair[y, h[first], h[second]] + frame.geometry)).max()
        for y in range(len(frame.context))
        for h in map(np.array, product(range(frame.person.shape[1]), repeat=len(people)))
    )


@pytest.mark.parametrize("degree", [0, 1, 2, 3])
@pytest.mark.parametrize("geometry", [0, 1])
def test_search_finds_the_brute_force_optimum(random_frame, degree, geometry):
    for seed in range(12):
        frame = random_frame(seed, degree=degree, geometry=geometry)
        options = search(frame)
        assert options.scores.max() == pytest.approx(brute_force(frame))
        assert frame.score(options.answer(frame))[0] == pytest.approx(options.scores.max())


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_the_graph_for_fixed_actions_is_the_heaviest(random_frame, degree):
    for seed in range(15):
        frame = random_frame(seed, people=7, actions=1, activities=1, degree=degree)
        frame = replace(frame, geometry=frame.geometry + 1.5)
        assert search(frame).scores.max() == pytest.approx(exact(frame).score)


@pytest.mark.parametrize("links", [0, 2, 4])
def test_the_integer_program_finds_the_brute_force_optimum(random_frame, links):
    for seed in range(6):
        frame = random_frame(seed, links=links)
        optimum = exact(frame)
        assert optimum.score == pytest.approx(brute_force(frame))
        assert honours_links(frame, optimum.answer.edges)


def test_the_integer_program_has_no_answer_to_impossible_links(random_frame):
    assert exact(replace(random_frame(0, people=3, degree=1), links=np.ones(3, np.int8))) is None


def test_belief_propagation_is_exact_on_a_tree(random_frame):
    for seed in range(10):
        frame = random_frame(seed, people=5, activities=1)
        edges = np.isin(np.arange(10), frame.layout.pair(np.array([0, 1, 1, 3]), np.array([1, 2, 3, 4])))
        found = propagate(
            frame.person + frame.context[0],
            frame.pair[0],
            frame.layout.first[edges],
            frame.layout.second[edges],
        )
        best = max(
            product(range(3), repeat=5),
            key=lambda h: frame.score(Answer(np.zeros(1, int), np.array(h), edges))[0],
        )
        assert tuple(found) == best


def test_the_papers_inference_reports_its_true_score_and_often_reaches_the_optimum(random_frame):
    gaps = []
    for seed in range(12):
        frame = random_frame(seed)
        options = alternate(frame)
        assert frame.score(options.answer(frame))[0] == pytest.approx(options.scores.max())
        gaps.append(brute_force(frame) - options.scores.max())
    assert min(gaps) > -1e-9
    assert sum(gap < 1e-9 for gap in gaps) >= 4


def test_rounding_three_half_edges_keeps_the_degree_limit():
    assert relaxed_graph(np.ones(3), np.array([0, 0, 1]), np.array([1, 2, 2]), 1).sum() == 1


@pytest.mark.parametrize(("infer", "people"), [(search, 2), (search, 9), (search, 40), (alternate, 7)])
@pytest.mark.parametrize("degree", [1, 2, 3])
def test_no_graph_breaks_the_degree_limit(random_frame, infer, people, degree):
    for seed in range(4):
        frame = random_frame(seed, people=people, degree=degree, geometry=seed % 2, links=seed // 2 * people)
        assert all(degrees(frame, edges).max() <= degree for edges in infer(frame).edges)


@pytest.mark.parametrize("infer", [search, alternate])
def test_links_and_fixed_actions_hold_under_every_activity(random_frame, infer):
    for seed in range(30):
        frame = random_frame(seed, people=9, degree=2 + seed % 2, links=1 + seed)
        frame.person[0, :2] = RULED_OUT
        options = infer(frame)
        assert all(honours_links(frame, edges) for edges in options.edges)
        assert (options.actions[:, 0] == 2).all()


def test_no_path_joins_two_who_are_apart(random_frame):
    frame = replace(random_frame(0, people=3), geometry=np.array([50.0, 0, 40]), links=np.array([0, -1, 0]))
    assert groups(frame, search(frame).answer(frame).edges).tolist() == [0, 0, 2]


def test_a_frame_with_no_one_scores_its_root(random_frame):
    frame = random_frame(0, people=0)
    assert search(frame).scores == pytest.approx(frame.root)

"""Exact inference, mean field, decoding and the gradient, against sums over every labelling."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp

from kinegraph.core.errors import KinegraphError
from kinegraph.core.segmenter import inference
from kinegraph.core.segmenter.inference import decode, settle, sweeps
from kinegraph.core.segmenter.learning import Batch, Objective, learn
from kinegraph.core.segmenter.potentials import Potentials
from kinegraph.core.segmenter.states import StateSpace
from kinegraph.core.structure import ABSENT, UNKNOWN, Structure

FREE = Structure((2, 3, 2))
NESTED = Structure((2, 2, 3), {1: (0, 1)})
RULED = Structure((2, 2, 3), {1: (0, 1)}, (((0, 0), (2, 1)), ((1, 1), (2, 2))))
TANGLED = Structure((2, 2, 2), {}, (((0, 0), (1, 0)), ((0, 0), (2, 0)), ((1, 1), (2, 1))))
STEPS = 3


def random_model(structure, seed, coupling=1.0, steps=STEPS):
    rng, columns = np.random.default_rng(seed), StateSpace(structure).columns
    roots = np.array([tier not in structure.parents for tier in range(3)])
    together = np.triu(rng.normal(size=(columns.count,) * 2) * ~columns.same_tier) * coupling
    changes = np.triu(rng.normal(size=(3, 3)) * np.outer(roots, roots), 1) * coupling
    moves = rng.normal(size=(columns.count,) * 2) * columns.same_tier
    return Potentials.plain(moves, together + together.T, changes + changes.T), rng.normal(
        size=(steps, columns.count)
    )


def every_labelling(structure, potentials, cues, known=None):
    """The one-hot labellings (N, T, L) that the structure and `known` allow, and their scores."""
    states, columns = structure.states(), StateSpace(structure).columns
    paths = states[np.array(list(itertools.product(range(len(states)), repeat=len(cues))))]
    if known is not None:
        paths = paths[((paths == known) | (known == UNKNOWN)).all((1, 2))]
    hot = columns.one_hot(paths.reshape(-1, 3)).reshape(len(paths), len(cues), -1).astype(float)
    changed = np.zeros((len(paths), len(cues) - 1, 3))
    for family in structure.families():
        changed[..., family[0]] = (paths[:, 1:, family] != paths[:, :-1, family]).any(2)
    scores = (hot * cues).sum((1, 2)) + (hot[:, :-1] @ potentials.moves * hot[:, 1:]).sum((1, 2))
    scores += 0.5 * (hot @ potentials.together * hot).sum((1, 2))
    return hot, scores + 0.5 * (changed @ potentials.changes * changed).sum((1, 2))


@pytest.mark.parametrize("structure", [FREE, NESTED, RULED])
@pytest.mark.parametrize("clamped", [False, True])
def test_exact_inference_matches_brute_force(structure, clamped):
    space, (potentials, cues) = StateSpace(structure, True), random_model(structure, 0)
    known = space.reconciled(np.array([[-1, 1, -1], [-1, -1, -1], [0, -1, 0]])) if clamped else None
    hot, scores = every_labelling(structure, potentials, cues, known)
    found = settle(sweeps(space, potentials, cues, known=known))
    assert found.log_z == pytest.approx(logsumexp(scores))
    assert found.marginals == pytest.approx(np.tensordot(np.exp(scores - logsumexp(scores)), hot, 1))


@pytest.mark.parametrize("structure", [FREE, NESTED])
@pytest.mark.parametrize("uniform", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_the_bound_never_falls_or_passes_ln_z(structure, uniform, seed):
    potentials, cues = random_model(structure, seed, coupling=1 + seed)
    steps = sweeps(StateSpace(structure, False), potentials, cues, uniform=uniform)
    bounds = [beliefs.log_z for beliefs in itertools.islice(steps, 15)]
    assert np.diff(bounds).min() > -1e-9
    assert bounds[0] < bounds[-1] <= logsumexp(every_labelling(structure, potentials, cues)[1])


def test_the_bound_is_energy_plus_entropy_of_a_fixed_point():
    potentials, cues = random_model(FREE, 1)
    space = StateSpace(FREE, False)
    found = next(itertools.islice(sweeps(space, potentials, cues), 60, None))
    hot, scores = every_labelling(FREE, potentials, cues)
    scores, hot = scores.reshape([2, 3, 2] * STEPS), hot.reshape([2, 3, 2] * STEPS + [STEPS, -1])
    by_tier = [3 * step + tier for tier in range(3) for step in range(STEPS)]
    scores, hot = (
        scores.transpose(by_tier).reshape(8, 27, 8),
        hot.transpose(*by_tier, 9, 10).reshape(8, 27, 8, STEPS, -1),
    )
    q = [np.full(size, 1 / size) for size in scores.shape]
    for tier in [0, 1, 2] * 60:  # mean field over whole paths, with no chain in it
        one, other = q[:tier] + q[tier + 1 :]
        field = np.moveaxis(scores, tier, 0) @ other @ one
        q[tier] = np.exp(field - logsumexp(field))
    joint = np.einsum("a,b,c->abc", *q)
    assert found.log_z == pytest.approx((joint * (scores - np.log(joint))).sum())
    assert found.marginals == pytest.approx(np.tensordot(joint, hot, 3), abs=1e-6)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("partial", [True, False])
def test_the_gradient_matches_finite_differences(exact, partial, monkeypatch):
    monkeypatch.setattr(inference, "_SETTLED", 1e-14)
    monkeypatch.setattr(inference, "_MOST_SWEEPS", 500)
    rng, space = np.random.default_rng(0), StateSpace(RULED, exact)
    labels = RULED.states()[rng.integers(len(RULED.states()), size=7)]
    labels = space.reconciled(np.where(rng.random(labels.shape) < 0.5 * partial, UNKNOWN, labels))
    objective = Objective(space, [Batch(rng.normal(size=(7, 2)), labels, np.array([0, 4]))], 1.0, 2.0)
    point = 0.2 * rng.normal(size=len(objective.spread)) * objective.spread
    slopes = [(objective(point + h)[0] - objective(point - h)[0]) / 2e-6 for h in 1e-6 * np.eye(len(point))]
    assert objective(point)[1] == pytest.approx(slopes, abs=1e-4)


def test_the_objective_is_the_likelihood_of_what_is_known():
    rng, space = np.random.default_rng(1), StateSpace(RULED, True)
    x, known = (
        rng.normal(size=(STEPS, 2)),
        space.reconciled(np.array([[1, -1, 0], [-1, -1, -1], [-1, 0, -1]])),
    )
    objective = Objective(space, [Batch(x, known, np.array([0]))], 1.0, 1.0)
    point = rng.normal(size=len(objective.spread))
    weights = objective.weights(point)
    free, held = (
        logsumexp(every_labelling(RULED, weights.potentials, weights.scores(x), k)[1]) for k in (None, known)
    )
    assert objective(point)[0] == pytest.approx(free - held + 0.5 * point @ point)


def test_learning_stops_before_the_bound_runs_away():
    rng = np.random.default_rng(0)
    labels = np.repeat(rng.integers(2, size=(10, 1)), 20, axis=0) * np.ones(3, int)
    space = StateSpace(Structure((2, 2, 2)), False)
    objective = Objective(space, [Batch(rng.normal(size=(200, 1)), labels, np.array([0]))], 1.0, 1e3)
    objective(objective.vector(learn(objective, 200)))
    assert 0 <= objective.loss < 200


@pytest.mark.parametrize("structure", [RULED, TANGLED])
@pytest.mark.parametrize("exact", [True, False])
def test_no_labelling_breaks_the_scheme_or_the_evidence(structure, exact):
    space, (potentials, cues) = StateSpace(structure, exact), random_model(structure, 2, steps=400)
    rng = np.random.default_rng(3)
    known = space.reconciled(np.where(rng.random((400, 3)) < 0.3, rng.integers(2, size=(400, 3)), UNKNOWN))
    labels = decode(space, settle(sweeps(space, potentials, 20 * cues, known=known)), None, known)
    assert structure.allows(labels).all()
    assert ((labels == known) | (known == UNKNOWN)).all()


@pytest.mark.parametrize("structure", [RULED, TANGLED])
def test_the_best_allowed_state_matches_brute_force(structure):
    space, states = StateSpace(structure), structure.states()
    for scores in np.random.default_rng(0).normal(size=(30, space.columns.count)):
        assert (
            space.best_allowed(scores).tolist()
            == states[(space.columns.one_hot(states) @ scores).argmax()].tolist()
        )


def test_evidence_gains_its_parents_and_loses_its_contradictions():
    given = np.array([[-1, 0, -1], [0, -1, -1], [0, 1, -1], [0, -1, 1]])
    settled = [[1, 0, -1], [0, ABSENT, -1], [0, ABSENT, -1], [0, ABSENT, -1]]
    assert StateSpace(RULED).reconciled(given).tolist() == settled


def test_rules_that_leave_nothing_are_refused():
    with pytest.raises(KinegraphError, match="forbid every combination"):
        StateSpace(Structure((1, 1), {}, (((0, 0), (1, 0)),)))


def test_a_combination_that_no_one_labelled_stays_reachable():
    space = StateSpace(Structure((2, 2)))
    seen = np.repeat([[0, 0], [1, 1]] * 20, 30, axis=0)
    cues = np.tile([0.0, -2, -2, 0], (30, 1))
    found = settle(
        sweeps(
            space, Potentials.counted(space, seen[:-1], seen[1:]), np.vstack([cues[:, [0, 1, 3, 2]], cues])
        )
    )
    assert decode(space, found, None, None)[[5, 45]].tolist() == [[0, 0], [0, 1]]

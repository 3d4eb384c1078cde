"""The chain kernels against sums over every path."""

import itertools

import numpy as np
import pytest

from kinegraph.core.segmenter.chain import forward_backward, viterbi
from kinegraph.core.structure import ABSENT, Structure


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("size", [1, 2, 5])
def test_chain_matches_brute_force(size, dtype):
    rng = np.random.default_rng(size)
    scores, transitions, switch = (2 * rng.normal(size=shape) for shape in [(5, size), (size, size), 5])
    scores[1, 1:2] = -np.inf
    joined = np.array([1, 2, 4])  # a second chain begins at step 3
    paths = np.array(list(itertools.product(range(size), repeat=5)))
    before, after = paths[:, joined - 1], paths[:, joined]
    totals = scores[np.arange(5), paths].sum(1)
    totals += (transitions[before, after] + switch[joined] * (before != after)).sum(1)
    p = np.exp(totals) / np.exp(totals).sum()
    moves = np.zeros((size, size))
    np.add.at(moves, (before, after), p[:, None])

    found = forward_backward(scores.astype(dtype), transitions, switch, np.array([3]), count_moves=True)

    assert found.log_z == pytest.approx(np.log(np.exp(totals).sum()), abs=1e-4)
    assert found.marginals == pytest.approx(np.tensordot(p, np.eye(size)[paths], 1), abs=1e-5)
    assert found.changes[joined] == pytest.approx(p @ (before != after), abs=1e-5)
    assert found.moves == pytest.approx(moves, abs=1e-5)
    best = viterbi(scores.astype(dtype), transitions, switch, np.array([3]))
    assert best.tolist() == paths[totals.argmax()].tolist()


def test_evidence_wins_over_extreme_scores():
    scores = np.tile(np.float32([500, 0]), (1000, 1))
    scores[500, 0] = -np.inf
    found = forward_backward(scores, np.array([[0, -900.0], [-900, 0]]))
    assert found.marginals[500].tolist() == pytest.approx([0, 1])
    assert found.marginals.sum(1) == pytest.approx(1, abs=1e-3)


def test_states_are_the_rows_that_the_structure_allows():
    structure = Structure((2, 3, 2, 2), {0: (1, 2), 3: (0, 1)}, (((2, 1), (0, 0)),))
    rows = np.array(list(itertools.product(*([ABSENT, *range(size)] for size in structure.sizes))))
    assert sorted(structure.states().tolist()) == sorted(rows[structure.allows(rows)].tolist())

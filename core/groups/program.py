"""The graph and the whole of inference as programs for PuLP: the paper's relaxation, and the exact optimum."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import highspy
import numpy as np
import pulp

from kinegraph.core.arrays import Array
from kinegraph.core.groups.kernels import components
from kinegraph.core.groups.potentials import Answer, Potentials
from kinegraph.core.groups.scenes import APART, RULED_OUT, TOGETHER


class _Program:
    """A maximisation over variables between 0 and 1."""

    def __init__(self) -> None:
        self.problem, self._count = pulp.LpProblem("groups", pulp.LpMaximize), 0
        self._objective: list[tuple[Any, float]] = []

    def variable(self, score: float = 0.0, whole: bool = False) -> Any:
        self._count += 1
        variable = self.problem.add_variable(f"v{self._count}", 0, 1, "Integer" if whole else "Continuous")
        self._objective.append((variable, float(score)))
        return variable

    def require(self, constraint: Any) -> None:
        self.problem.addConstraint(constraint)

    def limit_degrees(self, edges: Sequence[Any], first: Array, second: Array, degree: int) -> None:
        for person in np.unique(np.r_[first, second]):
            touching = np.flatnonzero((first == person) | (second == person))
            self.require(pulp.lpSum(edges[edge] for edge in touching.tolist()) <= degree)

    def solve(self, seconds: float | None = None) -> bool:
        """Whether the optimum was found. PuLP 3 and 4 report that differently, so HiGHS is asked."""
        self.problem.setObjective(pulp.lpSum(score * variable for variable, score in self._objective))
        self.problem.solve(pulp.HiGHS(msg=False, gapRel=0, timeLimit=seconds))
        return bool(self.problem.solverModel.getModelStatus() == highspy.HighsModelStatus.kOptimal)


def relaxed_graph(scores: Array, first: Array, second: Array, degree: int) -> Array:
    """The paper's step: max Σ z·ψ with 0 ≤ z ≤ 1 and degrees at most d, rounded.

    Rounding every half up could break the limit, so edges are taken in order of z while there is room.
    """
    edges, useful = np.zeros(len(scores), bool), np.flatnonzero(scores > 0)
    if not len(useful):
        return edges
    program = _Program()
    z = [program.variable(score) for score in scores[useful]]
    program.limit_degrees(z, first[useful], second[useful], degree)
    program.solve()
    values, load = np.array([variable.value() for variable in z]), np.zeros(second.max() + 1, int)
    order = np.lexsort((-scores[useful], -values.round(6)))
    for edge in useful[order[values[order] > 0.499]].tolist():
        if max(load[first[edge]], load[second[edge]]) < degree:
            edges[edge] = True
            load[first[edge]] += 1
            load[second[edge]] += 1
    return edges


class Optimum(NamedTuple):
    answer: Answer
    score: float


def exact(frame: Potentials, seconds: float | None = None) -> Optimum | None:
    """The best activity, actions and graph of one frame, from one integer program.

    None if the time runs out, or if the labels, the links and the degree limit cannot all hold.
    """
    program, (people, states) = _Program(), frame.person.shape
    first, second = frame.layout.first, frame.layout.second
    own = frame.person + frame.context[:, None]
    activities = [y for y, score in enumerate(frame.root[0]) if score > RULED_OUT / 2]
    chosen = {y: program.variable(frame.root[0, y], whole=True) for y in activities}
    program.require(pulp.lpSum(chosen.values()) == 1)
    doing: dict[tuple[int, int], dict[int, Any]] = {}
    for y, j in product(activities, range(people)):
        # An action further behind than its edges could make up is never part of the optimum.
        floor = max(own[y, j].max() - frame.degree * np.ptp(frame.pair[y]) - 1e-9, RULED_OUT / 2)
        doing[y, j] = {
            a: program.variable(own[y, j, a], whole=True) for a in range(states) if own[y, j, a] >= floor
        }
        program.require(pulp.lpSum(doing[y, j].values()) - chosen[y] == 0)
    edges, bridging = [], bool((frame.links == TOGETHER).any())
    for j, k, near in zip(first.tolist(), second.tolist(), frame.geometry, strict=True):
        ways: list[Any] = []
        for y in activities:
            scores = {(a, b): frame.pair[y, a, b] + near for a, b in product(doing[y, j], doing[y, k])}
            way = {
                labels: program.variable(score) for labels, score in scores.items() if score > 0 or bridging
            }
            for side, person in enumerate((j, k)):
                for label in {labels[side] for labels in way}:
                    having = (variable for labels, variable in way.items() if labels[side] == label)
                    program.require(pulp.lpSum(having) - doing[y, person][label] <= 0)
            ways += way.values()
        edges.append(program.variable(whole=True))
        program.require(pulp.lpSum(ways) - edges[-1] == 0)
    program.limit_degrees(edges, first, second, frame.degree)
    _honour_links(program, edges, frame)
    if not program.solve(seconds):
        return None
    y = max(chosen, key=lambda y: chosen[y].value())
    actions = [max(doing[y, j].items(), key=lambda item: item[1].value())[0] for j in range(people)]
    answer = Answer(np.array([y]), np.array(actions, int), np.array([z.value() > 0.5 for z in edges], bool))
    return Optimum(answer, float(frame.score(answer)[0]))


def _honour_links(program: _Program, edges: list[Any], frame: Potentials) -> None:
    """A unit of flow joins those who are together, and a cut with no edge across it parts those who are apart."""
    people, first, second = len(frame.person), frame.layout.first, frame.layout.second
    together, apart = frame.links == TOGETHER, frame.links == APART
    for person, leader in enumerate(components(people, first[together], second[together])):
        if person != leader:
            flows = [(program.variable(), program.variable()) for _ in edges]
            for (forth, back), edge in zip(flows, edges, strict=True):
                program.require(forth + back - edge <= 0)
            for node in range(people):
                signs = (first == node).astype(int) - (second == node)
                out = pulp.lpSum(int(signs[e]) * (flows[e][0] - flows[e][1]) for e in np.flatnonzero(signs))
                program.require(out == int(node == person) - int(node == leader))
    for person in np.unique(first[apart]):
        side = [program.variable() for _ in range(people)]
        program.require(side[person] == 1)
        for other in second[apart & (first == person)]:
            program.require(side[other] == 0)
        for j, k, edge in zip(first, second, edges, strict=True):
            program.require(side[j] - side[k] + edge <= 1)
            program.require(side[k] - side[j] + edge <= 1)

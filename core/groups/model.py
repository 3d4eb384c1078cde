"""The group activity model as an estimator on arrays."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, Self

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.errors import KinegraphError
from kinegraph.core.features.geometry.pairs import Relations
from kinegraph.core.features.geometry.registry import CUES
from kinegraph.core.features.geometry.tracks import sums
from kinegraph.core.groups.closeness import Closeness, fit_closeness
from kinegraph.core.groups.cues import Cues, fit_cues
from kinegraph.core.groups.inference import Result, infer, probabilities
from kinegraph.core.groups.kernels import spanning
from kinegraph.core.groups.learning import learn
from kinegraph.core.groups.potentials import Inputs, Weights
from kinegraph.core.groups.problem import Problem
from kinegraph.core.groups.scenes import Scenes, States, Tiers
from kinegraph.core.groups.settings import Settings
from kinegraph.core.groups.smoothing import change_rates
from kinegraph.core.progress import Progress, part, silent
from kinegraph.core.segmenter.saving import pack, unpack

VERSION = 1
FOLDS = 5
_CUE_TEMPERATURE = 0.125
_EXTRAS = ("appearance", "motion")
_FIRST_CUES = ["neighbours", "formation", "traffic"]
"""Those of a saved model that names none."""


class GroupActivityModel:
    """Infers each frame's activity, each person's actions and the graph of who is with whom.

    After `fit`, `held_out_` is the `Result` for the training scenes in which each frame comes from a model that
    did not see its fold, or None if the labels lie in one fold or `hold_out` is false.
    """

    def __init__(self, tiers: Tiers, settings: Settings | None = None) -> None:
        self.tiers, self.settings = tiers, settings or Settings()

    def fit(
        self, scenes: Scenes, units: Array | None = None, progress: Progress = silent, hold_out: bool = True
    ) -> Self:
        """Learn from the labels and links of `scenes`. Frames with one value in `units` are held out together."""
        labels = self.tiers.implied(scenes.labels)
        known = (labels >= 0).sum(axis=0) > 0
        scored = [int(tier) for tier in np.flatnonzero(known) if tier not in self.tiers.given]
        if not scored and not scenes.pair_links.any():
            raise KinegraphError("There is nothing to learn from: label some people or frames first.")
        self.states_ = states = States(self.tiers, scored)
        self.measured_ = list(CUES)
        self.extras_ = [name for name in _EXTRAS if getattr(scenes, name) is not None]
        layout, wanted = scenes.layout, states.one_hot(labels)
        folds = _folds(scenes, wanted, units)
        rows = folds[layout.frame]
        self.facing_, guess = None, None
        tier = self.tiers.facing
        if tier is not None and known[tier] and (tier in scored or self.extras_):
            target = labels[:, [tier]] == np.arange(len(self.tiers.directions))
            self.facing_, guess = fit_cues(self._blocks(scenes), [target], rows, part(progress, 0, 0.1))
        blocks, features = self._features(
            scenes, self._facing(scenes, guess, tier not in scored), part(progress, 0.1, 0.15)
        )
        targets = [wanted[:, columns] for columns in states.columns.values()]
        self.cues_, scores = fit_cues(blocks, targets, rows, part(progress, 0.15, 0.4))
        links = scenes.pair_links * (not self.settings.paper)
        self.closeness_, odds = fit_closeness(
            layout, features, links, rows[layout.first], part(progress, 0.4, 0.5)
        )
        problem = replace(self._problem(scenes, scores, odds), links=links)
        self.weights_, self.rates_ = self._learn(problem, part(progress, 0.5, 0.6))
        self.held_out_ = (
            self._hold_out(problem, folds, part(progress, 0.6, 1)) if hold_out and folds.any() else None
        )
        return self

    def predict(self, scenes: Scenes, progress: Progress = silent) -> Result:
        """Infer all that the labels and links of `scenes` leave open."""
        problem = self.problem(scenes, part(progress, 0, 0.4))
        return infer(problem, self.weights_, self.rates_, self.settings, part(progress, 0.4, 1))

    def problem(self, scenes: Scenes, progress: Progress = silent) -> Problem:
        """The inputs to the potentials for `scenes`, with their evidence."""
        facing = self.facing(scenes, part(progress, 0, 0.2))
        blocks, features = self._features(scenes, facing, part(progress, 0.2, 0.4))
        scores = self.cues_(blocks, part(progress, 0.4, 0.7))
        return self._problem(scenes, scores, self.closeness_(features, part(progress, 0.7, 1)))

    def facing(self, scenes: Scenes, progress: Progress = silent) -> Array:
        """(rows, 2): which way each person faces on the ground. The less is known, the shorter."""
        guess = self.facing_(self._blocks(scenes), progress) if self.facing_ else None
        return self._facing(scenes, guess, use_labels=True)

    def _facing(self, scenes: Scenes, scores: Array | None, use_labels: bool) -> Array:
        """From the labels, or else the cues' `scores` for them, or else from movement."""
        facing, vectors = np.full((len(scenes.frame), 2), np.nan), self.tiers.vectors
        if scores is not None:
            facing = probabilities(scenes.layout.people.mean(scores, 0.5), _CUE_TEMPERATURE) @ vectors
        if self.tiers.facing is not None and use_labels:
            labels = scenes.actions[:, self.tiers.facing]
            facing[labels >= 0] = vectors[labels[labels >= 0]]
        return scenes.bodies.facing(facing)

    def _features(self, scenes: Scenes, facing: Array, progress: Progress) -> tuple[list[Array], Array]:
        """The people's blocks of features, and the pairs' features."""
        relations = Relations(scenes.bodies, facing, partial(progress, 0, "Measuring where people stand"))
        around = [CUES[name](relations) for name in self.measured_]
        return self._blocks(scenes, around, [facing]), relations.pairs()

    def _blocks(
        self, scenes: Scenes, around: Sequence[Array] = (), facing: Sequence[Array] = ()
    ) -> list[Array]:
        """Geometry with the given tiers, left and right, then appearance and motion."""
        geometry = [scenes.bodies.own, *around]
        for tier in self.tiers.given:
            if tier != self.tiers.facing:
                geometry.append(scenes.labels[:, [tier]] == np.arange(self.tiers.structure.sizes[tier]))
        blank = np.full((len(scenes.frame), 1), np.nan)
        extras = (getattr(scenes, name) for name in self.extras_)
        return [
            np.hstack(geometry),
            np.hstack([scenes.bodies.sides, *facing]),
            *(blank if extra is None else extra for extra in extras),
        ]

    def _problem(self, scenes: Scenes, scores: Array, odds: Array) -> Problem:
        layout, states, paper = scenes.layout, self.states_, self.settings.paper
        width = sum(self.tiers.structure.sizes[tier] for tier in states.person_tiers)
        parts = np.eye(len(states.actions)) if paper else states.one_hot(states.actions)[:, :width]
        crowd = np.ones(len(layout.times)) if paper else np.maximum(layout.counts, 1.0)
        likely = [
            probabilities(scores[:, states.columns[tier]], _CUE_TEMPERATURE) for tier in states.person_tiers
        ]
        for child in states.columns.keys() & self.tiers.structure.parents.keys():
            # A child tier chooses among its own labels, and must not favour its parent over the parent's rivals.
            scores[:, states.columns[child]] -= scores[:, states.columns[child]].max(axis=1, keepdims=True)
        inputs = Inputs(layout, np.column_stack([scores, *likely, np.ones(len(scores))]), odds, parts, crowd)
        return Problem(
            states, inputs, scenes.actions, scenes.activities, scenes.pair_links, self._fixed(scenes)
        )

    def _fixed(self, scenes: Scenes) -> Array | None:
        """The graph of one of the paper's comparisons."""
        layout, graph, distance = scenes.layout, self.settings.graph, scenes.bodies.distance
        if graph == "latent":
            return None
        edges = distance < self.settings.reach if graph == "near" else np.zeros(len(distance), bool)
        if graph == "tree":
            order = np.argsort(distance)
            edges[order] = spanning(len(layout.frame), layout.first[order], layout.second[order])
        return edges

    def _learn(self, problem: Problem, progress: Progress) -> tuple[Weights, Array]:
        rates = change_rates(self.states_, problem.layout, problem.actions, problem.activities)
        return learn(problem, self.settings, progress), rates

    def _hold_out(self, problem: Problem, folds: Array, progress: Progress) -> Result:
        results, places, count = [], [], folds.max() + 1
        for fold in range(count):
            report = part(progress, fold / count, (fold + 1) / count)
            learned = self._learn(problem.take(np.flatnonzero(folds != fold)), part(report, 0, 0.5))
            frames = np.flatnonzero(folds == fold)
            _, rows, pairs = problem.layout.take(frames)
            result = infer(problem.take(frames).hidden(), *learned, self.settings, part(report, 0.5, 1))
            results.append(result._replace(groups=rows[result.groups]))
            places.append((frames, frames, rows, rows, pairs, pairs, rows))
        fields = zip(zip(*results, strict=True), zip(*places, strict=True), strict=True)
        return Result(*(np.concatenate(parts)[np.argsort(np.concatenate(where))] for parts, where in fields))

    def save(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """What was learned, as plain JSON values and named arrays."""
        states, arrays = self.states_, dict[str, Array]()
        fitted = [self.cues_, self.facing_, self.closeness_, self.weights_, self.rates_]
        values = {
            "version": VERSION,
            "settings": asdict(self.settings),
            "extras": self.extras_,
            "measured": self.measured_,
            "scored": states.scored,
            "learned": pack([*fitted, states.actions, states.activities], arrays),
        }
        return values, arrays

    @classmethod
    def load(cls, tiers: Tiers, values: dict[str, Any], arrays: dict[str, Array]) -> Self:
        """The model that `save` described. The rules in `tiers` may have changed since."""
        measured = values.get("measured", _FIRST_CUES)
        if values["version"] != VERSION or not CUES.keys() >= set(measured):
            raise KinegraphError(
                "The group model was trained by another version of Kinegraph. Train it again."
            )
        model = cls(tiers, Settings(**values["settings"]))
        model.states_, model.held_out_ = States(tiers, values["scored"]), None
        model.extras_, model.measured_ = values["extras"], measured
        learned = unpack(values["learned"], arrays, Cues, Closeness, Weights)
        model.cues_, model.facing_, model.closeness_, weights, model.rates_, actions, activities = learned
        root, person, context, pair, geometry = weights
        y = _nearest(model.states_.activities, activities)
        h = _nearest(model.states_.actions, actions) if model.settings.paper else np.arange(len(person))
        model.weights_ = Weights(root[y], person[h], context[y][:, h], pair[np.ix_(y, h, h)], geometry)
        return model


def _nearest(states: Array, known: Array) -> Array:
    """For each of `states`, the one of `known` that shares most labels with it."""
    nearest: Array = (states[:, None] == known).sum(axis=2).argmax(axis=1)
    return nearest


def _folds(scenes: Scenes, wanted: Array, units: Array | None) -> Array:
    """(frames,): at most `FOLDS` folds of whole `units`, each with labels, and alike in their labels.

    The units are by default the recordings, or blocks of time where only one has labels.
    """
    counts = scenes.layout.frame_mean(wanted)
    labelled = counts.sum(axis=1) > 0
    labelled[scenes.frame[scenes.layout.first[scenes.pair_links != 0]]] = True
    if units is None:
        units = scenes.recording
    if len(np.unique(units[labelled])) < 2:
        units = np.maximum(np.cumsum(labelled) - 1, 0) * FOLDS // max(labelled.sum(), 1)
    units = np.unique(units, return_inverse=True)[1]
    totals = sums(units, np.c_[np.full(len(units), 1e-9), counts][:, ::-1], units.max() + 1)
    taught, folds = np.unique(units[labelled]), np.zeros(len(totals), int)
    by_commonest_label = taught[np.argsort(totals[taught].argmax(axis=1), kind="stable")]
    folds[by_commonest_label] = np.arange(len(taught)) % FOLDS
    return folds[units]

"""What a project's models have learned, as tables for heat maps."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.project.results import Model
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.project.store import Project
from kinegraph.core.segmenter.states import Columns
from kinegraph.core.training.groups.inspection import learned_tables
from kinegraph.core.training.layout import Layout
from kinegraph.core.training.motion import learner as motion


class Heat(NamedTuple):
    title: str
    legend: str
    rows: list[str]
    columns: list[str]
    values: Array
    """(rows, columns), NaN where there is nothing to say."""
    shares: bool = False
    """Whether they are shares from 0 to 1, and not weights about 0."""


def heat_maps(project: Project) -> list[Heat]:
    with project.database.reading():
        scheme = project.scheme()
        models = {kind: project.results.model(one.id) for kind, one in project.results.current().items()}
    readers = {"groups": _of_groups, "motion": _of_motion}
    return [
        heat for kind, model in models.items() for heat in readers[kind](model, scheme) if heat.values.size
    ]


def _of_groups(model: Model, scheme: Scheme) -> Iterator[Heat]:
    def name(labels: Iterable[int]) -> str:
        return ", ".join(scheme.labels[one].name if one in scheme.labels else "(deleted)" for one in labels)

    for table in learned_tables(model, scheme):
        values = table.values
        if table.kind == "action by activity":
            # What a whole row shares says nothing of actions.
            values = values - values.mean(axis=1, keepdims=True)
            title, legend = "Action by activity", "How well each action (across) fits each activity (down)."
        else:
            title = "Action by action"
            if table.activity:
                title += f", when the activity is {name(table.activity)}"
            legend = "How well two actions go together in people who share an edge."
        yield Heat(title, legend, list(map(name, table.rows)), list(map(name, table.columns)), values)


def _of_motion(model: Model, scheme: Scheme) -> Iterator[Heat]:
    trained, layout = motion.unpacked(model).trained, Layout.from_json(model.settings["layout"])
    columns, potentials = Columns(trained.sizes), trained.potentials
    tiers = [
        (
            scheme.tiers[tier].name,
            {first + i: scheme.labels[one].name for i, one in enumerate(labels) if one in scheme.labels},
        )
        for tier, labels, first in zip(layout.tiers, layout.labels, columns.first.tolist(), strict=False)
        if tier in scheme.tiers
    ]
    for name, labels in tiers:
        if len(labels) > 1:
            odds = np.exp(potentials.moves[np.ix_([*labels], [*labels])])
            np.fill_diagonal(odds, np.nan)
            legend = "When a label (down) ends, how often each other one (across) comes next."
            shares = odds / np.nansum(odds, axis=1, keepdims=True)
            yield Heat(
                f"Transitions of {name}", legend, [*labels.values()], [*labels.values()], shares, shares=True
            )
    together = potentials.together
    if len(potentials.seen):  # exact inference keeps the coupling in its counts of joint states
        held, visits = columns.one_hot(potentials.seen), potentials.counts.sum(axis=1)
        both, each = held.T @ (held * visits[:, None]), visits @ held
        together = np.log((both + 1) / (np.outer(each, each) / max(visits.sum(), 1) + 1))
    for (one, down), (other, across) in combinations(tiers, 2):
        legend = f"How well each label of {one} (down) goes with each of {other} (across) at the same moment."
        yield Heat(
            f"Coupling of {one} and {other}",
            legend,
            [*down.values()],
            [*across.values()],
            together[np.ix_([*down], [*across])],
        )

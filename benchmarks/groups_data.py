"""What the group model's benchmarks share: data sets as arrays, and scores."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kinegraph.core.formats.importing import plan_import
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.groups.inference import Result
from kinegraph.core.groups.model import GroupActivityModel
from kinegraph.core.groups.potentials import Potentials
from kinegraph.core.groups.scenes import Scenes, Tiers
from kinegraph.core.groups.settings import Settings
from kinegraph.core.progress import silent
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.store import Project
from kinegraph.core.structure import UNKNOWN
from kinegraph.core.training.groups.learner import Senses
from kinegraph.core.training.groups.samples import Vocabulary, joined, sample

MEASURES = ("activity", "per_class", "action", "together")


class Split(NamedTuple):
    tiers: Tiers
    action: int
    """The index of the tier called `action`."""
    train: Scenes
    test: Scenes

    @property
    def unseen(self) -> Scenes:
        """The test scenes with only their given tiers."""
        given = np.isin(np.arange(self.tiers.person_tiers), self.tiers.given)
        actions, activities = (
            np.where(given, self.test.actions, UNKNOWN),
            np.full_like(self.test.activities, UNKNOWN),
        )
        return replace(self.test, actions=actions, activities=activities, links=None)

    def scores(self, truth: Scenes, result: Result) -> list[str]:
        """`MEASURES` as percentages. `together` is the F1 over the linked pairs."""
        y, h, layout = truth.activities[:, 0], truth.actions[:, self.action], truth.layout
        right = result.activities[:, 0] == y
        wanted = truth.pair_links > 0
        found = (result.groups[layout.first] == result.groups[layout.second]) & (truth.pair_links != 0)
        figures = [
            right[y >= 0].mean(),
            np.mean([right[y == label].mean() for label in np.unique(y[y >= 0])]),
            (result.actions[:, self.action] == h)[h >= 0].mean(),
            2 * (wanted & found).sum() / (wanted.sum() + found.sum()) if wanted.any() else None,
        ]
        return ["" if figure is None else f"{100 * figure:.1f}" for figure in figures]

    def potentials(self, settings: Settings) -> Potentials:
        """Those of the test frames, each on its own, under a model learned from the training scenes."""
        model = GroupActivityModel(self.tiers, settings).fit(self.train, hold_out=False)
        return model.problem(self.unseen).potentials(model.weights_, settings.degree)


def load(
    paths: Sequence[Path], is_test: Callable[[RecordingData], bool], appearance: str | None = None
) -> Split:
    """Import `paths` into a project that is then thrown away, and read its recordings as the model does."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        Project(Path(scratch, "set.kinegraph"), create=True) as project,
    ):
        project.apply(plan_import(project, paths, ImportOptions(folder="clip")).edit)
        scheme, recordings = project.scheme(), [data for data in project.load_all() if data.tracked]
        vocabulary, sides = Vocabulary.of(scheme), {False: list[Scenes](), True: list[Scenes]()}
        for data in recordings:
            found = Senses(appearance, None).describe(sample(vocabulary, scheme, data), silent)
            sides[is_test(data)].append(found.scenes)
    if not all(sides.values()):
        raise SystemExit(f"{paths[0]}: it needs both training and test scenes.")
    action = [scheme.tiers[tier].name for tier in vocabulary.layout.tiers].index("action")
    return Split(vocabulary.tiers(scheme), action, joined(sides[False]), joined(sides[True]))


def load_tables(folder: Path) -> Split:
    """A folder with the people tables `train.csv` and `test.csv`."""
    tested = {line.partition(",")[0] for line in (folder / "test.csv").read_text("utf-8").splitlines()}
    return load([folder / "train.csv", folder / "test.csv"], lambda data: data.name in tested)

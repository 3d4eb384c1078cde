"""What a kind of model offers, so that a project can train it and predict with it."""

import importlib
from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol, cast

from kinegraph.core.evaluation.folds import Span
from kinegraph.core.progress import Progress
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.results import Model
from kinegraph.core.project.scheme import Scheme

Method = Literal["default", "paper"]


class Fit(NamedTuple):
    model: Model
    held_out: dict[int, Prediction]
    """By recording, what a model that did not see them says of the labelled stretches.

    Whole subjects are held out, or whole recordings where there is no subject, or blocks of time where there is
    only one. It is empty when the labels are too few for that. The score beside the Train button comes from it.
    """
    summary: str
    """A few words on what was learned from, such as "12 min of labels in 4 recordings"."""


class Learner(Protocol):
    """The module `learner` of a kind's folder. Each gets only the recordings that `kinds_for` gives it."""

    def obstacle(self, scheme: Scheme, recordings: Sequence[RecordingData]) -> str:
        """What the user must do before there is something to learn, or blank if there is."""

    def fit(
        self,
        scheme: Scheme,
        recordings: Sequence[RecordingData],
        method: Method,
        progress: Progress,
        previous: Model | None,
        hold_out: bool = True,
    ) -> Fit:
        """Learn from the labelled recordings. `previous` may serve as a warm start, if it still fits.

        Without `hold_out` the model is the same, and `Fit.held_out` is empty.
        """

    def predict(
        self,
        model: Model,
        scheme: Scheme,
        data: RecordingData,
        progress: Progress,
        wanted: Sequence[Span] | None = None,
    ) -> Prediction:
        """Infer every tier that was learned, around the user's labels and links. Threads may call it at once.

        With `wanted`, what lies outside those spans may be left unsaid.
        """

    def warm_up(self) -> None:
        """Compile every kernel."""


KINDS = ("motion", "groups")


def kinds_for(data: RecordingData) -> list[str]:
    """The models that speak of a recording.

    `groups` has the people with boxes, and the scene. `motion` has the other people who have channels, and also
    the scene when there is only one of them and no one has boxes.
    """
    tracked = data.tracked
    return ["motion"] * any(person not in tracked for person in data.wearers) + ["groups"] * bool(tracked)


def by_kind(recordings: Sequence[RecordingData]) -> dict[str, list[RecordingData]]:
    """The recordings of each kind of model that has any."""
    found = {kind: [data for data in recordings if kind in kinds_for(data)] for kind in KINDS}
    return {kind: chosen for kind, chosen in found.items() if chosen}


def learner(kind: str) -> Learner:
    """Imported when first needed, because the numerical libraries are slow to load."""
    return cast(Learner, importlib.import_module(f"kinegraph.core.training.{kind}.learner"))

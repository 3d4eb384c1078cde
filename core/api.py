"""Kinegraph from Python: open a project, get pandas tables, train and predict. See docs/python.md."""

from pathlib import Path
from typing import Any, Self

import pandas as pd

from kinegraph.core.batch.workers import Workers
from kinegraph.core.detection.names import BUILT_IN, EVERY
from kinegraph.core.errors import KinegraphError
from kinegraph.core.evaluation.agreement import agreement
from kinegraph.core.evaluation.validation import evaluate
from kinegraph.core.formats.exporting import export
from kinegraph.core.formats.importing import plan_import
from kinegraph.core.formats.media import load_channels
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.sightings import GROUP
from kinegraph.core.progress import silent
from kinegraph.core.project import store
from kinegraph.core.project.summary import describe
from kinegraph.core.report.page import write_report
from kinegraph.core.statistics.tables import statistics
from kinegraph.core.training import model_file, runs, versions
from kinegraph.core.training.learner import Method

__all__ = ["KinegraphError", "Project"]


class Project:
    """A project file. Every change is on disk at once, and a window that has the project open shows it."""

    def __init__(self, path: str | Path, create: bool = False) -> None:
        self._project = store.Project(path, create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._project.close()

    def add(self, *paths: str | Path, **options: Any) -> list[str]:
        """Import media, label files or folders, and return notes. Options are those of `kinegraph import`."""
        imported = plan_import(self._project, list(map(Path, paths)), ImportOptions(**options))
        self._project.apply(imported.edit)
        return imported.notes

    def recordings(self) -> pd.DataFrame:
        return pd.DataFrame(describe(self._project)["recordings"])

    def channels(self, recording: str, person: str | None = None) -> pd.DataFrame:
        """A recording's sensor values, indexed by time in seconds. `person` is needed if several have channels."""
        found = [self._project.load(one.id) for one in self._project.recordings() if one.name == recording]
        people = [p for data in found for p in data.wearers if person in (None, data.people[p].name)]
        if len(people) != 1:
            cause = "name one person who has channels" if found else "there is no such recording"
            raise KinegraphError(f"{self._project.path.name}, {recording}: {cause}.")
        channels = load_channels(found[0], people[0])
        return pd.DataFrame(channels.values, pd.Index(channels.time, name="time"), channels.names, copy=True)

    def segments(self, predicted: bool = False) -> pd.DataFrame:
        """The segments table. With `predicted`, the model's labels fill in wherever the user has none."""
        outgoing = self._outgoing(predicted)
        names = ["recording", "tier", "start", "end", "label", "person", "rater", "recipient", "note"]
        rows = [
            [*(getattr(span, name) for name in names), span.source if sure is None else PREDICTED, sure]
            for data in outgoing
            for span, sure in outgoing.spans(data)
        ]
        return pd.DataFrame(rows, columns=[*names, "source", "confidence"]).astype({"confidence": float})

    def people(self, predicted: bool = False) -> pd.DataFrame:
        """The people table, with a column for each tier. `predicted` lists the columns that a model filled."""
        outgoing = self._outgoing(predicted)
        tiers = [tier.name for tier in outgoing.scheme.tiers.values()]
        rows = [
            [
                data.name,
                *one[:2],
                *one.box,
                *map(one.labels.get, tiers),
                one.group or None,
                ";".join(one.predicted),
            ]
            for data in outgoing
            for one in outgoing.people(data)
        ]
        box = ["x", "y", "width", "height"]
        return pd.DataFrame(rows, columns=["scene", "frame", "person", *box, *tiers, GROUP, PREDICTED])

    def export(self, out: str | Path, format: str | None = None, predicted: bool = False) -> list[str]:
        """Write the labels as `kinegraph export` does, and return notes on what was left out."""
        return export(self._project, Path(out), format, predicted).notes

    def detect(self, detector: str = BUILT_IN, every: float = EVERY, accept: bool = False) -> int:
        """Find people in all pictures as `kinegraph detect` does, and say how many."""
        from kinegraph.core.detection.finding import find_people  # OpenCV is slow to import

        return find_people(self._project, name=detector, every=every, accept=accept)

    def _outgoing(self, predicted: bool) -> Outgoing:
        project = self._project
        with project.database.reading():
            scheme, recordings = project.scheme(), project.load_all()
            said = {data.id: project.results.prediction(scheme, data) for data in recordings if predicted}
        return Outgoing(scheme, recordings, (lambda data: said[data.id]) if predicted else None, silent)

    def train(self, method: Method = "default") -> dict[str, float | None]:
        """Train every model that the labels support, and give each one's joint accuracy on held-out labels."""
        return {version.kind: version.score for version in runs.train(self._project, method)}

    def predict(self) -> pd.DataFrame:
        """Predict every recording, keep the predictions, and return `segments(predicted=True)`."""
        runs.predict(self._project)
        return self.segments(predicted=True)

    def evaluate(
        self, curve: bool = False, folds: int = 5, jobs: int | None = None, scheduler: str | None = None
    ) -> dict[str, Any]:
        """What `kinegraph evaluate --json` prints."""
        return evaluate(self._project, None, curve, folds, Workers(jobs, scheduler)).to_json()

    def agreement(self) -> pd.DataFrame:
        """A row for each pair of raters and each tier."""
        scheme = self._project.scheme()
        return pd.DataFrame(one.to_json(scheme) for one in agreement(scheme, self._project.load_all()))

    def statistics(self, predicted: bool = False) -> dict[str, pd.DataFrame]:
        """The tables of `kinegraph stats`, by name."""
        return statistics(self._project, predicted)

    def report(self, out: str | Path, predicted: bool = False, jobs: int | None = None) -> None:
        write_report(self._project, Path(out), predicted, workers=Workers(jobs))

    def export_model(self, out: str | Path, version: int | None = None) -> None:
        model_file.export_model(self._project, versions.find(self._project, version), Path(out))

    def import_model(self, path: str | Path) -> list[str]:
        """Make a model file the current model, and return notes on how its channels or scheme differ."""
        return model_file.import_model(self._project, Path(path))

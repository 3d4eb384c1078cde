"""The commands that train and predict."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from kinegraph.app.cli.console import Jobs, ProjectPath, Scheduler, progress_bar, tell
from kinegraph.core.errors import KinegraphError
from kinegraph.core.wording import counted


def train(
    path: ProjectPath,
    method: Annotated[
        Literal["default", "paper"], typer.Option(help="`paper` keeps to each paper's own method.")
    ] = "default",
) -> None:
    """Train every model that the labels support."""
    from kinegraph.core.project.records import Tier
    from kinegraph.core.project.store import Project
    from kinegraph.core.training import runs

    lacking: list[Tier] = []
    with Project(path) as project, progress_bar() as progress:
        versions = runs.train(project, method, progress, lacking=lacking.extend)
    tell(
        f"The model will fill every gap on {tier.name} with one of its labels. Label some “none” where nothing happens."
        for tier in lacking
    )
    for version in versions:
        score = "" if version.score is None else f" Held out: {version.score:.1%} right."
        typer.echo(
            f"Trained the {version.kind} model on {version.summary} in {version.seconds:.1f} s.{score}"
        )


def predict(
    path: Annotated[Path, typer.Argument(metavar="PROJECT", help="A project, or a model file NAME.kgmodel.")],
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH...]", help="With a model file: files or folders.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="With a model file: the folder for the tables.")] = None,
    rate: Annotated[float | None, typer.Option(help="Frames a second, for files with no clock.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Predict every recording of a project, or apply a model file to files without importing them.

    `kinegraph predict MODEL.kgmodel FOLDER --out TABLES` writes a table for each file. Run it again to resume.
    """
    from kinegraph.core.project.store import Project
    from kinegraph.core.training import runs

    if paths and out:
        _predict_files(path, paths, out, rate, jobs, scheduler)
        return
    if paths or out or rate or jobs or scheduler or path.suffix == ".kgmodel":
        raise KinegraphError(
            f"{path}: give a project alone, or a model file with what to predict and where to write: "
            "kinegraph predict MODEL.kgmodel FOLDER --out TABLES"
        )
    with Project(path) as project, progress_bar() as progress:
        count = runs.predict(project, progress, tell=lambda note: tell([note]))
    typer.echo(f"Predicted {counted(count, 'recording')}.")


def _predict_files(
    model: Path, paths: list[Path], out: Path, rate: float | None, jobs: int | None, scheduler: str | None
) -> None:
    from kinegraph.core.batch.predicting import predict_files
    from kinegraph.core.batch.workers import Workers
    from kinegraph.core.formats.options import ImportOptions

    states: Counter[str] = Counter()
    with progress_bar() as progress:
        for one in predict_files(
            model, paths, out, ImportOptions(rate=rate), Workers(jobs, scheduler), progress
        ):
            states[one.state] += 1
            tell(one.notes)
    more = {"kept": "done before", "passed over": "passed over, having only labels"}
    rest = "".join(
        f" {counted(states[state], 'file')} {what}." for state, what in more.items() if states[state]
    )
    typer.echo(f"Wrote {counted(states['written'], 'table')} to {out}.{rest}")
    if states["failed"]:
        raise KinegraphError(
            f"{counted(states['failed'], 'file')} could not be predicted, as told above. Run it again to resume."
        )

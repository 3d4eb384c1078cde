"""The commands that train and predict."""

from typing import Annotated, Literal

import typer

from kinegraph.app.cli.console import ProjectPath, progress_bar


def train(
    path: ProjectPath,
    method: Annotated[
        Literal["default", "paper"], typer.Option(help="`paper` keeps to each paper's own method.")
    ] = "default",
) -> None:
    """Train every model that the labels support."""
    from kinegraph.core.project.store import Project
    from kinegraph.core.training import runs

    with Project(path) as project, progress_bar() as progress:
        versions = runs.train(project, method, progress)
    for version in versions:
        score = "" if version.score is None else f" Held out: {version.score:.1%} right."
        typer.echo(
            f"Trained the {version.kind} model on {version.summary} in {version.seconds:.1f} s.{score}"
        )


def predict(path: ProjectPath) -> None:
    """Predict every recording with the current models."""
    from kinegraph.core.project.store import Project
    from kinegraph.core.training import runs

    with Project(path) as project, progress_bar() as progress:
        count = runs.predict(project, progress)
    typer.echo(f"Predicted {count} recording{'s' * (count != 1)}.")

"""The commands that list, compare and restore a project's model versions, and move one in or out."""

from pathlib import Path
from typing import Annotated

import typer

from kinegraph.app.cli.console import ProjectPath, print_table, progress_bar, tell


def versions(
    path: ProjectPath,
    compare: Annotated[
        tuple[int, int] | None, typer.Option(metavar="A B", help="Set two versions side by side.")
    ] = None,
    use: Annotated[
        int | None, typer.Option(metavar="N", help="Go back to a version, and predict with it.")
    ] = None,
) -> None:
    """List the kept model versions with their held-out scores and what changed."""
    from kinegraph.core.project.store import Project
    from kinegraph.core.training import runs
    from kinegraph.core.training import versions as kept
    from kinegraph.core.wording import percent

    with Project(path) as project:
        if compare:
            print_table(kept.compare(project, [kept.find(project, number) for number in compare]))
            return
        if use is not None:
            project.results.make_current(kept.find(project, use))
            with progress_bar() as progress:
                runs.predict(project, progress, skipped=lambda error: tell([str(error)]))
        history = kept.history(project)
    for one, changes in history:
        when = one.created[:16].replace("T", " ")
        typer.echo(f"{' *'[one.current]} {one.id:>3}  {one.kind}  {when}  {percent(one.score):>6}  {changes}")
    tell([] if history else ["There is no model yet."])


def export_model(
    path: ProjectPath,
    out: Annotated[Path, typer.Argument(help="The file to write, NAME.kgmodel.")],
    version: Annotated[int | None, typer.Option(help="By default, the current one.")] = None,
) -> None:
    """Write a model to a file, for another project or for `predict`."""
    from kinegraph.core.project.store import Project
    from kinegraph.core.training import model_file
    from kinegraph.core.training.versions import find

    with Project(path) as project:
        model_file.export_model(project, found := find(project, version), out)
    typer.echo(f"Wrote version {found.id}, a {found.kind} model, to {out}.")


def import_model(path: ProjectPath, model: Annotated[Path, typer.Argument(help="A model file.")]) -> None:
    """Make a model file the project's current model. Tiers, labels and channels are matched by name."""
    from kinegraph.core.project.store import Project
    from kinegraph.core.training import model_file

    with Project(path) as project, progress_bar() as progress:
        notes = model_file.import_model(project, model, progress)
    tell(notes)
    typer.echo(f"{model.name} is now the current model. `kinegraph predict` applies it.")

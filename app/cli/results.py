"""The commands that score a project and count what is in it."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kinegraph.app.cli.console import Jobs, Json, ProjectPath, Scheduler, print_table, progress_bar, tell
from kinegraph.core.errors import KinegraphError

if TYPE_CHECKING:
    from kinegraph.core.report.charts import Block

Predicted = Annotated[
    bool, typer.Option("--predicted", help="Count the model's labels wherever you have none.")
]


def evaluate(
    path: ProjectPath,
    as_json: Json = False,
    method: Annotated[
        Literal["default", "paper"] | None, typer.Option(help="By default, that of the current models.")
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="At most this many folds.")] = 5,
    curve: Annotated[bool, typer.Option("--curve", help="Also say whether more labels would help.")] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Cross-validate, with whole subjects or recordings held out."""
    from kinegraph.core.batch.workers import Workers
    from kinegraph.core.evaluation import validation
    from kinegraph.core.project.store import Project
    from kinegraph.core.report import scores

    with Project(path) as project, progress_bar() as progress:
        found = validation.evaluate(project, method, curve, folds, Workers(jobs, scheduler), progress)
    if as_json:
        typer.echo(json.dumps(found.to_json(), indent=2))
        return
    tiers = [block for tier in found.tiers for block in scores.of_tier(found, tier)]
    _print([*scores.overview(found), *tiers, *scores.learning_curve(found)])


def agreement(path: ProjectPath, as_json: Json = False) -> None:
    """Say how far raters agree on each tier: Cohen's kappa and segment F1."""
    from kinegraph.core.evaluation import agreement as raters
    from kinegraph.core.project.store import Project
    from kinegraph.core.report import scores

    with Project(path) as project, project.database.reading():
        scheme, recordings = project.scheme(), project.load_all()
    found = raters.agreement(scheme, recordings)
    if not found:
        raise KinegraphError(
            f"{path}: no two raters have labelled the same time. Add one with `import --rater`."
        )
    if as_json:
        typer.echo(json.dumps([one.to_json(scheme) for one in found], indent=2))
    else:
        _print(scores.raters(scheme, found))


def stats(
    path: ProjectPath,
    out: Annotated[
        Path | None, typer.Argument(help="A folder for all the tables, or a .csv file for one.")
    ] = None,
    table: Annotated[
        Literal["budgets", "bouts", "latencies", "transitions", "overlaps", "together"] | None,
        typer.Option(help="One table only. Without OUT it is printed, and `budgets` is the default."),
    ] = None,
    predicted: Predicted = False,
) -> None:
    """Write time budgets, bouts, latencies, transitions, overlaps and time together as tidy tables."""
    from kinegraph.core.project.store import Project
    from kinegraph.core.report.behaviour import basis
    from kinegraph.core.statistics import tables

    with Project(path) as project, progress_bar() as progress:
        found = tables.statistics(project, predicted, progress)
        one = found[table or "budgets"]
        if out and out.suffix.lower() == ".csv" and not out.is_dir():
            tables.write_tables(project, {out.stem: one}, out.parent)
        elif out:
            tables.write_tables(project, {table: one} if table else found, out)
    if not out:
        typer.echo(tables.as_csv(one), nl=False)
    tell([basis(found, drawn=False).text])


def report(
    path: ProjectPath,
    out: Annotated[Path, typer.Argument(help="The HTML file to write.")],
    predicted: Predicted = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Write one HTML file with the scheme, data, method, scores and plots."""
    from kinegraph.core.batch.workers import Workers
    from kinegraph.core.project.store import Project
    from kinegraph.core.report.page import write_report

    with Project(path) as project, progress_bar() as progress:
        write_report(project, out, predicted, Workers(jobs, scheduler), progress)
    typer.echo(f"Wrote {out}.")


def _print(blocks: Iterable["Block"]) -> None:
    from kinegraph.core.report.charts import Curves, Figures, Table, Text

    for block in blocks:
        if isinstance(block, Text):
            typer.echo(f"\n{block.text}")
        elif isinstance(block, Figures):
            print_table([[name, value] for name, value in block.values.items()])
        elif isinstance(block, Table):
            typer.echo(f"\n{block.title}")
            print_table(block.rows)
        elif isinstance(block, Curves):
            points = zip(block.lines[0].x, block.lines[0].y, strict=True)
            print_table([[block.across, block.up], *([f"{x:.1f}", f"{y:.1f}"] for x, y in points)])

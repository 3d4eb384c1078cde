"""What the commands share: the project argument, notes and a progress bar, all on standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from kinegraph.core.progress import Progress, silent

ProjectPath = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project file, NAME.kinegraph.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Run in this many processes. By default every core is used.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster that has this scheduler.")
]


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        typer.echo(note, err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that is gone when the work ends. Nothing is drawn unless a person is watching."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    columns = (
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda done, doing: bar.update(task, completed=done, description=doing)


def print_table(rows: list[list[str]]) -> None:
    """The first row is the header. The first column is set left and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        typer.echo("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))

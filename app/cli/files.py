"""The commands that open, fill, describe and empty a project."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from kinegraph.app.cli.console import Json, ProjectPath, print_table, progress_bar, tell


def open_window(path: Annotated[Path | None, typer.Argument(metavar="[PROJECT]")] = None) -> None:
    """Open the window, on a project or on the welcome page."""
    from kinegraph.core.project.store import Project

    if path and not path.exists():
        Project(path)  # raises the message that every command gives for this
    from kinegraph.app import launch

    launch.run(path)


def import_files(
    path: ProjectPath,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Media, label files or folders.")],
    rate: Annotated[float | None, typer.Option(help="Frames a second, for files with no clock.")] = None,
    time_column: Annotated[
        str | None, typer.Option(help="A table's time column: its name, its number from 1, or `none`.")
    ] = None,
    time_unit: Annotated[str | None, typer.Option(help="s, ms, us, ns, min, h, days or frames.")] = None,
    label_column: Annotated[
        list[str] | None, typer.Option(help="A column of a channel table that holds labels. May be repeated.")
    ] = None,
    format_: Annotated[
        str | None, typer.Option("--format", help="The format, if it is not recognised.")
    ] = None,
    recording: Annotated[str | None, typer.Option(help="The recording that these files belong to.")] = None,
    subject: Annotated[str, typer.Option(help="Who was recorded.")] = "",
    rater: Annotated[str, typer.Option(help="Keep these labels beside yours, under this name.")] = "",
    replace: Annotated[bool, typer.Option("--replace", help="Let these labels overwrite yours.")] = False,
    without_media: Annotated[
        bool, typer.Option("--without-media", help="Make a recording for labels whose media are absent.")
    ] = False,
    folder: Annotated[
        Literal["auto", "photos", "clip"], typer.Option(help="What a folder of images is.")
    ] = "auto",
) -> None:
    """Add media and labels, creating the project, tiers and labels as needed."""
    from kinegraph.core.formats.importing import plan_import
    from kinegraph.core.formats.options import ImportOptions
    from kinegraph.core.project.store import created_if_needed

    options = ImportOptions(
        rate=rate,
        time_column=time_column,
        time_unit=time_unit,
        label_columns=tuple(label_column or ()),
        format=format_,
        recording=recording,
        subject=subject,
        rater=rater,
        replace=replace,
        without_media=without_media,
        folder=folder,
    )
    with created_if_needed(path) as project, progress_bar() as progress:
        imported = plan_import(project, paths, options, progress)
        project.apply(imported.edit, progress)
    tell(imported.notes)
    typer.echo(f"{imported.edit.title}: done." if imported.edit else "The project has all of this already.")


def export(
    path: ProjectPath,
    out: Annotated[Path, typer.Argument(help="The file to write.")],
    format_: Annotated[
        str | None,
        typer.Option("--format", help="segments, people, and others. By default OUT's suffix decides."),
    ] = None,
    predicted: Annotated[
        bool, typer.Option("--predicted", help="Write the model's labels wherever you have none.")
    ] = False,
) -> None:
    """Write the labels to a file."""
    from kinegraph.core.formats import exporting
    from kinegraph.core.project.store import Project

    with Project(path) as project, progress_bar() as progress:
        exported = exporting.export(project, out, format_, predicted, progress)
    tell(exported.notes)
    typer.echo(f"Wrote {'the folder ' * exported.place.is_dir()}{exported.place}.")


def info(path: ProjectPath, as_json: Json = False) -> None:
    """List the recordings, tiers and models."""
    from kinegraph.core.project.store import Project
    from kinegraph.core.project.summary import describe

    with Project(path) as project:
        found = describe(project)
    if as_json:
        typer.echo(json.dumps(found, indent=2))
        return
    columns = ["name", "frames", "duration", "channels", "people", "segments"]
    rows = [one | {"duration": f"{one['duration']:.1f} s"} for one in found["recordings"]]
    print_table([columns, *([str(row[column]) for column in columns] for row in rows)])
    for tier in found["tiers"]:
        traits = [
            tier["owner"],
            *["given"] * tier["given"],
            *([f"under {tier['parent']}"] if tier["parent"] else []),
        ]
        typer.echo(f"tier {tier['name']} ({', '.join(traits)}): {', '.join(tier['labels'])}")
    for model in found["models"]:
        typer.echo(f"{model['kind']} model of {model['created']}, trained on {model['summary']}")

"""The command that finds people in pictures."""

from typing import Annotated

import typer

from kinegraph.app.cli.console import ProjectPath, progress_bar
from kinegraph.core.detection.names import BUILT_IN, EVERY, PRETRAINED
from kinegraph.core.errors import KinegraphError
from kinegraph.core.wording import counted


def detect(
    path: ProjectPath,
    recording: Annotated[
        list[str] | None, typer.Option(help="Only this recording. It may be given again.")
    ] = None,
    start: Annotated[float, typer.Option(help="Seconds.", show_default=False)] = float("-inf"),
    end: Annotated[float, typer.Option(help="Seconds.", show_default=False)] = float("inf"),
    detector: Annotated[
        str, typer.Option(help=f"{BUILT_IN}, or with the vision extra a network such as {PRETRAINED}.")
    ] = BUILT_IN,
    every: Annotated[
        float, typer.Option(min=0, help="Seconds between the frames that are searched.")
    ] = EVERY,
    accept: Annotated[
        bool, typer.Option("--accept", help="Keep them as people, not as suggestions.")
    ] = False,
) -> None:
    """Find people in pictures and video, and link them into tracks."""
    from kinegraph.core.detection.finding import find_people
    from kinegraph.core.project.store import Project

    with Project(path) as project, progress_bar() as progress:
        ids = {one.name: one.id for one in project.recordings()}
        if unknown := [name for name in recording or () if name not in ids]:
            raise KinegraphError(
                f"{path}: there is no recording {unknown[0]!r}. `kinegraph info` lists them."
            )
        chosen = [ids[name] for name in dict.fromkeys(recording)] if recording else None
        count = find_people(project, chosen, (start, end), detector, every, accept, progress)
    advice = " They are suggestions: accept or dismiss them in the window." * (count > 0 and not accept)
    typer.echo(f"Found {counted(count, 'person')}.{advice}")

"""The synthetic samples, and the projects that are made of them."""

import shutil
from pathlib import Path
from typing import NamedTuple

import platformdirs

from kinegraph.core.progress import Progress, silent


class Sample(NamedTuple):
    name: str
    title: str
    summary: str

    @property
    def folder(self) -> Path:
        return Path(__file__).with_name(self.name)


SAMPLES = (
    Sample(
        "daily_actions",
        "Daily actions",
        "A skeleton walks, sits and lies down. Label posture, arms and gaze.",
    ),
    Sample("street", "Street", "People queue, talk and cross. See who does what, and who is with whom."),
)


def samples_folder() -> Path:
    return platformdirs.user_data_path("kinegraph") / "samples"


def project_of(sample: Sample, progress: Progress = silent) -> Path:
    """The user's own project of a sample, made the first time. Its files are copied, so that upgrades spare it."""
    from kinegraph.core.project.store import SUFFIX, created_if_needed

    home = samples_folder()
    home.mkdir(parents=True, exist_ok=True)
    with created_if_needed(home / f"{sample.title} (synthetic){SUFFIX}") as project:
        if not project.recordings():
            from kinegraph.core.formats.importing import plan_import

            copy = shutil.copytree(
                sample.folder, home / sample.name, copy_function=shutil.copyfile, dirs_exist_ok=True
            )
            project.apply(plan_import(project, [Path(copy)], progress=progress).edit)
            project.forget_steps()
        return project.path

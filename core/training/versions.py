"""Each training is a version: what changed from one to the next, and going back to one."""

from collections.abc import Sequence

from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.results import Version
from kinegraph.core.project.store import Project
from kinegraph.core.training.census import Census
from kinegraph.core.wording import counted, duration, listed, percent


def find(project: Project, number: int | None = None) -> Version:
    """A version by its number or, without one, the only current one."""
    versions = project.results.versions()
    if not versions:
        raise KinegraphError(f"{project.path.name}: there is no model yet. Train one first.")
    found = [one for one in versions if (one.current if number is None else one.id == number)]
    if len(found) != 1:
        choices = ", ".join(f"{one.id} ({one.kind})" for one in found or versions)
        cause = "it has two models" if found else f"version {number} is not kept"
        raise KinegraphError(f"{project.path.name}: {cause}. Choose a version: {choices}.")
    return found[0]


def history(project: Project) -> list[tuple[Version, str]]:
    """The kept versions, the newest first, each with what changed since the one before it."""
    with project.database.reading():
        versions = project.results.versions()
        census = {one.id: Census.within(project.results.settings(one.id)) for one in versions}
    found = []
    for version in versions:
        before = next((one for one in versions if one.kind == version.kind and one.id < version.id), None)
        changes = _changes(census[before.id], census[version.id]) if before else [version.summary]
        if before and before.method != version.method:
            changes.insert(0, f"method: {version.method}")
        found.append((version, "; ".join(changes) or "the same amount of each label"))
    return found


def _changes(old: Census, new: Census) -> list[str]:
    steps = {
        title: new.seconds.get(title, 0) - old.seconds.get(title, 0) for title in old.seconds | new.seconds
    }
    moved = sorted((title for title in steps if abs(steps[title]) > 0.002), key=lambda t: -abs(steps[t]))
    found = [listed([f"{_sign(steps[t])}{duration(abs(steps[t]))} {t}" for t in moved], 3)] if moved else []
    for noun, step in (("link", new.links - old.links), ("recording", new.recordings - old.recordings)):
        found += [_sign(step) + counted(abs(step), noun)] * bool(step)
    return found + ["other channels"] * (set(old.channels) != set(new.channels))


def _sign(step: float) -> str:
    return "+" if step > 0 else "−"


def compare(project: Project, versions: Sequence[Version]) -> list[list[str]]:
    """A table with a column for each version, under a header."""
    census = [Census.within(project.results.settings(one.id)) for one in versions]
    rows = [
        ["", *(f"version {one.id}" for one in versions)],
        ["model", *(f"{one.kind}, {one.method}" for one in versions)],
        ["joint accuracy, held out", *(percent(one.score) for one in versions)],
    ]
    for tier in dict.fromkeys(tier for one in census for tier in one.accuracy):
        rows.append([f"accuracy on {tier}", *(percent(one.accuracy.get(tier)) for one in census)])
    rows.append(["labelled recordings", *(str(one.recordings) for one in census)])
    rows += [["links", *(str(one.links) for one in census)]] * any(one.links for one in census)
    for title in sorted({title for one in census for title in one.seconds}):
        rows.append([title, *(duration(one.seconds.get(title, 0)) for one in census)])
    return rows

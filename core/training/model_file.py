"""A model as a file of its own: a zip of arrays, one of which is JSON that holds its settings and its scheme."""

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.exporting import refuse_precious, write_whole
from kinegraph.core.formats.source import Source
from kinegraph.core.progress import Progress, silent
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.palette import new_label
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY, Label, Rule, Tier, new_id
from kinegraph.core.project.results import Model, Version, pack_arrays, unpack_arrays
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.project.store import Project
from kinegraph.core.training.census import Census, channel_names
from kinegraph.core.training.layout import Layout
from kinegraph.core.training.learner import KINDS, kinds_for, learner
from kinegraph.core.wording import counted, listed

SUFFIX = ".kgmodel"
FORMAT_VERSION = 1
_ABOUT = "kinegraph"


class ModelFile(NamedTuple):
    path: Path
    kind: str
    method: str
    seconds: float
    summary: str
    scheme: Scheme
    """The one that the model's layout refers to."""
    model: Model


def export_model(project: Project, version: Version, out: Path) -> None:
    refuse_precious(project, [out])
    with project.database.reading():
        scheme, model = project.scheme(), project.results.model(version.id)
    about = {
        "format": FORMAT_VERSION,
        "version": [version.kind, version.method, version.seconds, version.summary],
        "scheme": [list(scheme.tiers.values()), list(scheme.labels.values()), scheme.rules],
        "settings": model.settings,
    }
    text = np.frombuffer(json.dumps(about).encode(), np.uint8)
    write_whole([(out, pack_arrays(model.arrays | {_ABOUT: text}))])


def read_model(path: Path) -> ModelFile:
    with Source(path).explained():
        packed = path.read_bytes()
    try:
        arrays = unpack_arrays(packed)
        about = json.loads(arrays.pop(_ABOUT).tobytes())
        if about["format"] > FORMAT_VERSION or about["version"][0] not in KINDS:
            raise KinegraphError(f"{path}: a newer Kinegraph wrote this model. Upgrade Kinegraph to use it.")
        tiers, labels, rules = about["scheme"]
        scheme = Scheme(map(Tier._make, tiers), map(Label._make, labels), map(Rule._make, rules))
        kind, method, seconds, summary = about["version"]
        return ModelFile(path, kind, method, seconds, summary, scheme, Model(about["settings"], arrays))
    except (zipfile.BadZipFile, EOFError, LookupError, TypeError, ValueError) as error:
        raise KinegraphError(
            f"{path}: this file is damaged, or is not a Kinegraph model. Export the model again."
        ) from error


def adopted(file: ModelFile, scheme: Scheme) -> tuple[Edit, Model, list[str]]:
    """The edit that gives `scheme` what the model needs, the model under that scheme's ids, and how they differ.

    Tiers and labels are matched by name, so rename the columns.
    """
    theirs, layout = file.scheme, Layout.from_json(file.model.settings["layout"])
    known = {label for labels in layout.labels for label in labels if label in theirs.labels}
    edit, notes, fresh = Edit(f"Add the scheme of {file.path.name}"), [], list[str]()
    ids = {NOBODY: NOBODY}
    in_order = [one for tier in theirs.tiers for one in theirs.labels_of(tier) if one.id in known]
    for label in dict.fromkeys(first for one in in_order for first in theirs.implied(one.id)):
        now, tier = scheme.after(edit), theirs.tiers[label.tier]
        ours = now.tier_named(tier.name)
        if ours is None:
            position = max((one.position + 1 for one in now.tiers.values()), default=0)
            ours = tier._replace(id=new_id(), position=position, parent=ids[tier.parent])
            edit = edit.then(Edit("", (), (ours,)))
            now = scheme.after(edit)
        if (ours.owner, ours.parent) != (tier.owner, ids[tier.parent]):
            raise KinegraphError(
                f"{file.path}: in the model, the tier {tier.name} belongs to {_place(theirs, tier)}, but here to "
                f"{_place(now, ours)}. Change that in the scheme, or rename the tier."
            )
        if ours.given != tier.given and tier.id not in ids:
            notes.append(f"The tier {tier.name} is given {'here' if ours.given else 'in the model'} only.")
        own = now.label_named(ours.id, label.name)
        if own is None:
            free = all(other.key != label.key for other in now.labels.values())
            own = new_label(now, ours.id, label.name, label.key if free else None, label.colour)
            edit = edit.then(Edit("", (), (own,)))
            fresh.append(theirs.title(label.id))
        ids |= {tier.id: ours.id, label.id: own.id}
    # A rule comes along only with a new label, so that it cannot outlaw what the user has labelled.
    rules = [r for r in theirs.rules if r.one in ids and r.other in ids]
    new = [r for r in rules if not (ids[r.one] in scheme.labels and ids[r.other] in scheme.labels)]
    edit = edit.then(Edit("", (), tuple(Rule(new_id(), ids[r.one], ids[r.other]) for r in new)))
    if fresh and scheme.tiers:
        notes.append(f"The model's labels {listed(fresh)} were added to the scheme.")
    if strange := [scheme.title(label) for label in scheme.labels if label not in ids.values()]:
        notes.append(f"The model does not know {listed(strange)}, and will not predict them.")
    moved = Layout(
        tuple(ids.get(tier) or new_id() for tier in layout.tiers),
        tuple(tuple(ids.get(label) or new_id() for label in labels) for labels in layout.labels),
    )
    return edit, Model(file.model.settings | {"layout": moved.to_json()}, file.model.arrays), notes


def _place(scheme: Scheme, tier: Tier) -> str:
    owner = "the scene" if tier.owner == "scene" else "each person"
    return f"{owner} under {scheme.title(tier.parent)}" if tier.parent else owner


def suited(file: ModelFile, recordings: Sequence[RecordingData]) -> tuple[list[RecordingData], list[str]]:
    """The recordings that the model can read, and notes on what they lack. It is refused if there is none."""
    fitting = [data for data in recordings if file.kind in kinds_for(data)]
    if not fitting:
        needs = "channels of motion" if file.kind == "motion" else "people in boxes"
        raise KinegraphError(f"{file.path.name} reads {needs}, and there are none here. Import some first.")
    wanted, notes = Census.within(file.model.settings).channels, []
    if wanted:
        have = {data: {name for p in data.wearers for name in channel_names(data, p)} for data in fitting}
        fitting = [data for data in fitting if not have[data].isdisjoint(wanted)]
        if not fitting:
            found = sorted({name for names in have.values() for name in names})
            raise KinegraphError(
                f"{file.path.name} reads the channels {listed(wanted)}, but here there are "
                f"{listed(found) or 'none that can be read'}. Channels are matched by name."
            )
        notes += _lacking(wanted, have)
    if file.model.settings.get("appearance") and (blind := [d.name for d in fitting if not d.pictures]):
        notes.append(f"The model learned from pictures, and {listed(blind)} has none. Expect more mistakes.")
    return fitting, notes


def _lacking(wanted: list[str], have: dict[RecordingData, set[str]]) -> list[str]:
    """A note on the `wanted` channels that some recordings lack, if any do."""
    missing = [name for name in wanted if any(name not in names for names in have.values())]
    short = [data.name for data, names in have.items() if not names.issuperset(wanted)]
    if not short:
        return []
    where = short[0] if len(short) == 1 else counted(len(short), "recording")
    return [f"The model also reads {listed(missing)}, missing in {where}. Expect more mistakes."]


def import_model(project: Project, path: Path, progress: Progress = silent) -> list[str]:
    """Make a model file the project's current model of its kind, and return notes on how the two differ.

    It is first tried on one recording. If it is refused, nothing changes.
    """
    file = read_model(path)
    with project.database.reading():
        scheme, recordings = project.scheme(), project.load_all()
    edit, model, notes = adopted(file, scheme)
    fitting, lacking = suited(file, recordings)
    learner(file.kind).predict(model, scheme.after(edit), min(fitting, key=lambda d: d.frames), progress)
    with project.database.writing():
        project.apply(edit)
        summary = f"{file.summary}, in {path.name}"
        version = project.results.add_model(
            file.kind, file.method, model, project.revision, None, file.seconds, summary
        )
        project.results.make_current(version)
    return notes + lacking

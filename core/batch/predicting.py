"""Applying a model file to files that are in no project. Each gets a table, and a second run does only the rest."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from threadpoolctl import threadpool_limits

from kinegraph.core import cache
from kinegraph.core.batch.workers import EVERY_CORE, Workers
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.exporting import write_whole
from kinegraph.core.formats.importing import plan_import
from kinegraph.core.formats.motion.joints import distinct
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import Outgoing
from kinegraph.core.formats.parsing import Found, recognise, search
from kinegraph.core.formats.registry import FORMATS, READERS, stem_of, suffix_of
from kinegraph.core.formats.source import Source
from kinegraph.core.progress import Progress, silent
from kinegraph.core.project.records import Recording
from kinegraph.core.project.store import SUFFIX, Project
from kinegraph.core.training.learner import learner
from kinegraph.core.training.model_file import adopted, read_model, suited

_RECEIPTS = ".kinegraph-done"
"""A hidden folder beside the tables. For each it holds a hash of all that the table was made from."""
_INPUTS = {"motion": "channels", "groups": "people"}


class Outcome(NamedTuple):
    path: Path
    state: Literal["written", "kept", "passed over", "failed"]
    """A table that an earlier run wrote is kept. A file of labels alone is passed over."""
    notes: list[str]
    """For a failure, its cause."""


class _Table(NamedTuple):
    outcome: Outcome
    content: bytes = b""


def predict_files(
    model: Path,
    paths: Sequence[Path],
    out: Path,
    options: ImportOptions = ImportOptions(),  # noqa: B008 (it is frozen)
    workers: Workers = EVERY_CORE,
    progress: Progress = silent,
) -> Generator[Outcome]:
    """Write a table into the folder `out` for each file, and tell of each as it ends.

    A motion model reads files of channels. A group model reads people tables, with any pictures that are named
    after their scenes.
    """
    model, out = model.resolve(), out.resolve()
    kind, digest = read_model(model).kind, hashlib.sha256(model.read_bytes()).hexdigest()
    if any(out == (path if path.is_dir() else path.parent).resolve() for path in paths):
        raise KinegraphError(
            f"{out}: the files to predict are in this folder. Give the tables one of their own."
        )
    found = [one for one in search(paths, options) if out not in one.path.parents]
    pictures = [one.path for one in found if kind == "groups" and _may_hold(one, "pictures")]
    files = [
        one
        for one in found
        if (one.asked and not _may_hold(one, "pictures")) or _may_hold(one, _INPUTS[kind])
    ]
    if not files:
        raise KinegraphError(
            f"{paths[0]}: there is no file of {_INPUTS[kind]} here for {model.name} to read. Choose another folder."
        )
    with Source(out).explained():
        (out / _RECEIPTS).mkdir(parents=True, exist_ok=True)
    waiting = []
    for file, name in zip(files, _names([one.path for one in files]), strict=True):
        target, receipt = out / name, out / _RECEIPTS / name
        key = hashlib.sha256(repr((digest, options, [_stamp(p) for p in (file.path, *pictures)])).encode())
        if target.exists() and not receipt.exists():
            yield Outcome(
                file.path, "failed", [f"{target}: another file has this name, and was left as it is."]
            )
        elif target.exists() and receipt.read_bytes() == key.digest():
            yield Outcome(file.path, "kept", [])
        else:
            waiting.append((file, target, receipt, key.digest()))
    tasks = [partial(_predict, model, file, pictures, options) for file, *_ in waiting]
    with closing(workers.run(tasks, progress, "Predicting files")) as ended:
        for index, (outcome, content) in ended:
            _, target, receipt, made_from = waiting[index]
            if outcome.state == "written":
                write_whole([(receipt, b"")])  # claims the name, should the run stop between the next two
                write_whole([(target, content), (receipt, made_from)])
            yield outcome
    cache.trim()


def _may_hold(file: Found, what: str) -> bool:
    if file.format:
        return file.format.holds == what
    return any(entry.holds == what and suffix_of(file.path) in entry.suffixes for entry in READERS)


def _stamp(path: Path) -> list[tuple[str, int, int]]:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]


def _names(paths: list[Path]) -> list[str]:
    """A table is named after its recording. Where those clash, suffixes and folders tell them apart."""
    siblings = Counter((path.parent, stem_of(path).casefold()) for path in paths)
    names = [stem_of(p) if siblings[p.parent, stem_of(p).casefold()] == 1 else p.name for p in paths]
    for depth in range(max(len(path.parents) for path in paths) - 1):
        counts = Counter(name.casefold() for name in names)
        names = [
            f"{path.parents[depth].name}_{name}"
            if counts[name.casefold()] > 1 and path.parents[depth:]
            else name
            for name, path in zip(names, paths, strict=True)
        ]
    return [f"{name}.csv" for name in distinct(names)]


def _predict(
    model: Path, file: Found, pictures: list[Path], options: ImportOptions, progress: Progress
) -> _Table:
    try:
        with Source(file.path).explained():
            format = file.format or recognise(Source(file.path))
        if format and format.holds in ("segments", "scheme") and not file.asked:
            return _Table(Outcome(file.path, "passed over", []))
        content, notes = _table(model, file.path, pictures, options, progress)
    except KinegraphError as error:
        named = file.path.name in str(error)
        return _Table(Outcome(file.path, "failed", [str(error) if named else f"{file.path}: {error}"]))
    return _Table(Outcome(file.path, "written", notes), content)


def _table(
    model: Path, path: Path, pictures: list[Path], options: ImportOptions, progress: Progress
) -> tuple[bytes, list[str]]:
    """The file goes through a project of its own, so that it is read just as an import would read it."""
    file = read_model(model)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Project(Path(scratch, f"batch{SUFFIX}"), create=True) as project,
    ):
        project.apply(adopted(file, project.scheme())[0])
        imported = plan_import(project, [path], options)
        scenes = {recording.name for recording in imported.edit.adds(Recording)}
        if own := [one for one in pictures if stem_of(one) in scenes]:
            imported = plan_import(project, [*own, path], options)
        project.apply(imported.edit)
        scheme, recordings = project.scheme(), project.load_all()
    ours, trained = learner(file.kind), adopted(file, scheme)[1]
    fitting, notes = suited(file, recordings)
    with threadpool_limits(1):
        said = {data.id: ours.predict(trained, scheme, data, progress) for data in fitting}
    outgoing = Outgoing(scheme, fitting, lambda data: said[data.id], silent)
    ((_, content),) = FORMATS["segments" if file.kind == "motion" else "people"].module().write(outgoing)
    return content, imported.notes + notes

"""The motion model's speed and memory, as ratios measured in one run.

usage: python benchmarks/motion_speed.py DATA PEERS PART... [--sets ...] [--against forest_tuned tcn]

PEERS is the folder of `peers.py`. The parts:
  pipeline   `import`, `train` and `predict`, beside each peer's whole process
  retrain    what the window does after one edit on the sparse labels, beside `forest_tuned` on them
  chain      the chain CRF alone beside python-crfsuite, on the same dense features and objective
  scaling    one recording at 50 Hz, ten times as long each time, up to 24 hours (Linux or macOS)
  tiers      8 tiers of 6 labels, on synthetic features
"""

import argparse
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import kinegraph, python, scratch, seconds, seconds_and_megabytes, table
from motion_data import arguments, arrays, pipeline
from threadpoolctl import threadpool_limits

from kinegraph.core.arrays import runs as label_runs
from kinegraph.core.editing.recordings import remove
from kinegraph.core.evaluation.align import align, joint_accuracy
from kinegraph.core.formats.importing import plan_import
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.store import Project
from kinegraph.core.segmenter.estimator import MultiTaskCRF
from kinegraph.core.segmenter.learning import Batch, Objective, learn
from kinegraph.core.segmenter.states import StateSpace
from kinegraph.core.structure import Structure
from kinegraph.core.training import runs
from kinegraph.core.training.motion import learner as motion

Rows = Iterator[list[object]]
EDITS = 5
C2 = 10.0


def _beside(ours: float, args: argparse.Namespace, *words: object) -> list[str]:
    """A peer's seconds, and how many times ours that is."""
    limit = args.enough and args.enough * ours
    try:
        theirs, more = seconds(lambda: python(args.peers / "peers.py", *words, timeout=limit)), ""
    except subprocess.TimeoutExpired as stopped:
        theirs, more = stopped.timeout, "over "
    return [f"{more}{theirs:.1f}", f"{more}{theirs / ours:.1f}×"]


def whole_pipeline(folder: Path, args: argparse.Namespace) -> Rows:
    with scratch() as place:
        ours = pipeline(place / "p.kinegraph", folder, "train.csv")
    shown = f"{' + '.join(f'{one:.1f}' for one in ours)} = {sum(ours):.1f}"
    for peer in args.against:
        yield [folder.name, shown, peer, *_beside(sum(ours), args, folder, peer)]
    if not args.against:
        yield [folder.name, shown, "", "", ""]


def retrain(folder: Path, args: argparse.Namespace) -> Rows:
    """The last few segments arrive one at a time. Accuracy is on the whole of `train.csv`."""
    labels = folder / "train_sparse.csv"
    with scratch() as place, Project(place / "p.kinegraph", create=True) as project:
        project.apply(plan_import(project, [folder / "recordings", labels]).edit)
        late = [max(data.segments, key=lambda s: s.start) for data in project.load_all() if data.lanes]
        project.apply(Edit("Erase", tuple(late[:EDITS]), ()))
        runs.train(project)
        times = []
        for segment in late[:EDITS]:
            project.apply(Edit("Label", (), (segment,)))
            began = time.perf_counter()
            runs.train(project, warm=True)
            runs.predict(project, recordings=[segment.recording])
            times.append(time.perf_counter() - began)
        warm = _accuracy(project, folder / "train.csv")
        runs.train(project)
        fresh = _accuracy(project, folder / "train.csv")
    ours, ratio = float(np.median(times)), ["", ""]
    if "forest_tuned" in args.against:
        ratio = _beside(ours, args, folder, "forest_tuned", "--train", labels)
    yield [folder.name, f"{ours:.2f}", *ratio, warm, fresh]


def _accuracy(project: Project, truth: Path) -> str:
    runs.predict(project)
    said = {data.id: project.results.prediction(project.scheme(), data) for data in project.load_all()}
    project.apply(plan_import(project, [truth]).edit)
    scheme = project.scheme()
    score = joint_accuracy(one for data in project.load_all() for one in align(scheme, data, said[data.id]))
    project.undo()
    return f"{100 * (score or 0):.1f}"


def chain(folder: Path, args: argparse.Namespace) -> Rows:
    """One tier, 200 features, 20,000 steps. Ours must come within 0.02% of the value at which crfsuite stops."""
    import pycrfsuite

    examples = arrays(folder).train
    y = np.concatenate([one.labels[:, 0] for one in examples])
    x = np.vstack([one.x[np.arange(len(one.x))][:, :200] for one in examples])[y >= 0][:20_000]
    x, y = (x - x.mean(0)) / (x.std(0) + 1e-6), np.unique(y[y >= 0][:20_000], return_inverse=True)[1]
    starts, ends = label_runs(np.arange(len(y)) // 1000)
    settings = {"c2": C2, "max_iterations": 100, "feature.minfreq": -1e30}
    settings |= {"feature.possible_states": True, "feature.possible_transitions": True}
    trainer, keys = pycrfsuite.Trainer(verbose=False, params=settings), list(map(str, range(x.shape[1])))
    for a, b in zip(starts, ends, strict=True):
        items = [dict(zip(keys, row, strict=True), bias=1.0) for row in x[a:b].tolist()]
        trainer.append(pycrfsuite.ItemSequence(items), list(map(str, y[a:b])))
    with scratch() as place:
        began = time.perf_counter()
        trainer.train(str(place / "model"))
        theirs, goal = time.perf_counter() - began, trainer.logparser.last_iteration["loss"]
    space, spread = StateSpace(Structure((int(y.max()) + 1,))), (2 * C2) ** -0.5
    for iterations in (30, 40, 50, 60, 70, 85, 100, 140, 200):
        with threadpool_limits(1):  # as in training, and as crfsuite runs
            began = time.perf_counter()
            objective = Objective(space, [Batch(x, y[:, None], starts)], spread, spread)
            weights = learn(objective, iterations)
            ours, value = time.perf_counter() - began, objective(objective.vector(weights))[0]
        if value <= goal * (1 + 2e-4):
            break
    yield [
        folder.name,
        f"{ours:.2f}",
        f"{value:.1f}",
        f"{theirs:.1f}",
        f"{goal:.1f}",
        f"{theirs / ours:.0f}×",
    ]


def scaling(folder: Path, args: argparse.Namespace) -> Rows:
    """The set's first recording is repeated on a 50 Hz clock, and predicted by the command line."""
    labels = pd.read_csv(folder / "train.csv")
    first = pd.read_csv(folder / "recordings" / f"{labels.recording[0]}.csv.gz")
    with scratch() as place:
        path, before = place / "p.kinegraph", None
        pipeline(path, folder, "train.csv")
        for hours in (0.24, 2.4, 24):
            clock = np.arange(round(hours * 3600 * 50)) / 50
            rows = first.iloc[np.searchsorted(first.time, clock % first.time.iloc[-1])].assign(time=clock)
            rows.to_csv(place / "long.csv", index=False)
            with Project(path) as project:
                project.apply(remove(project.load_all()))
            kinegraph("import", path, place / "long.csv")
            taken, megabytes = seconds_and_megabytes("-m", "kinegraph.app", "predict", path)
            growth = f"{taken / before:.1f}×" if before else ""
            yield [folder.name, hours, f"{len(clock):,}", f"{taken:.1f}", growth, f"{megabytes / 1024:.2f}"]
            before = taken


def tiers() -> Rows:
    """Each label raises a feature of its own, under noise, and each tier changes at its own moments."""
    rng, structure = np.random.default_rng(0), Structure((6,) * 8)
    y = [
        np.column_stack([rng.integers(6, size=5000)[np.cumsum(rng.random(5000) < 0.02)] for _ in range(8)])
        for _ in range(10)
    ]
    x = [np.eye(6)[one].reshape(len(one), -1) + 0.5 * rng.normal(size=(len(one), 48)) for one in y]
    began = time.perf_counter()
    crf = MultiTaskCRF(structure).fit(x[:8], y[:8])
    fitted = time.perf_counter()
    score = crf.score(x[8:], y[8:])
    yield [f"{6**8:,}", f"{fitted - began:.1f}", f"{time.perf_counter() - fitted:.1f}", f"{100 * score:.1f}"]


PARTS = {
    "pipeline": (whole_pipeline, ["import + train + predict, s", "peer", "peer, s", "faster by"]),
    "retrain": (retrain, ["retrain, s", "forest_tuned, s", "faster by", "joint, warm", "joint, fresh"]),
    "chain": (chain, ["ours, s", "our objective", "crfsuite, s", "its objective", "faster by"]),
    "scaling": (scaling, ["hours", "frames", "predict, s", "growth", "peak memory, GB"]),
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("peers", type=Path)
    parser.add_argument("parts", nargs="+", choices=[*PARTS, "tiers"])
    parser.add_argument("--against", nargs="*", default=["forest_tuned", "tcn"], help="none times ours alone")
    parser.add_argument("--enough", type=float, help="stop a peer once it has taken this many times as long")
    args = parser.parse_args()
    motion.warm_up()
    for part in args.parts:
        if part == "tiers":
            table(["joint states", "fit on 40,000 steps, s", "predict 10,000, s", "joint"], tiers())
        else:
            measure, header = PARTS[part]
            table(["set", *header], (row for name in args.sets for row in measure(args.data / name, args)))


if __name__ == "__main__":
    main()

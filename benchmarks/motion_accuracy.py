"""The motion model's accuracy and calibration on each set's test labels, through the command line.

usage: python benchmarks/motion_accuracy.py DATA PEERS [--sets ...] [--method paper] [--invariance]

PEERS is the folder of `score.py`. The calibration error is over ten bins of confidence: for each tier's label
with the confidence of its exported segment, and for all tiers at once with the confidence of each step.
With --invariance, the sets' test skeletons are moved, turned and given in other units instead.
"""

import importlib
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
from measuring import kinegraph, scratch, table
from motion_data import arguments, pipeline
from scipy.spatial.transform import Rotation

from kinegraph.core.arrays import Array
from kinegraph.core.project.store import Project

CHANGES = {
    "as recorded": (np.zeros(3), 0, 1),
    "moved 50 m, turned 115° about the vertical, in millimetres": (np.array([0, 0, 2.0]), 50, 1000),
    "y up instead of z": (np.array([np.pi / 2, 0, 0]), 0, 1),
    "turned about a slanting axis": (np.array([1, -2, 0.5]), 0, 1),
}


def calibration_error(confidence: Array, right: Array) -> str:
    bins = np.minimum((10 * confidence).astype(int), 9)
    return f"{100 * np.abs(np.bincount(bins, confidence - right)).sum() / len(right):.1f}"


def calibration(scorer: ModuleType, folder: Path, path: Path, exported: Path) -> list[str]:
    truth, said = (pd.read_csv(file, dtype={"label": str}) for file in (folder / "test.csv", exported))
    each, joint = [], []
    with Project(path) as project:
        for data in project.load_all():
            if data.name not in set(truth.recording):
                continue
            time, tiers = scorer.read_recording(folder, data.name).time, []
            for tier, marks in truth[truth.recording == data.name].groupby("tier"):
                rows = said[(said.recording == data.name) & (said.tier == tier)]
                true, found = scorer.to_frames(marks, time), scorer.to_frames(rows, time)
                sure = scorer.to_frames(rows.assign(label=rows.confidence), time)
                each.append(np.c_[np.where(sure == "", 0, sure), true == found][true != ""].astype(float))
                tiers.append(np.where(true == "", np.nan, true == found))
            steps, right = project.results.prediction(project.scheme(), data).steps, np.min(tiers, axis=0)
            sure = steps["confidence"][np.searchsorted(steps["start"], time + data.step / 4) - 1]
            joint.append(np.c_[sure, right][~np.isnan(right)])
    return [calibration_error(*np.vstack(pairs).T) for pairs in (each, joint)]


def accuracy(scorer: ModuleType, folder: Path, labels: str, method: str) -> list[object]:
    with scratch() as place:
        path, exported = place / "p.kinegraph", place / "out.csv"
        pipeline(path, folder, labels, method)
        kinegraph("export", path, exported, "--predicted")
        with Project(path) as project:
            held_out = f"{100 * (project.results.current()['motion'].score or 0):.1f}"
        scores = scorer.score(folder, exported).values()
        return [folder.name, labels, *scores, held_out, *calibration(scorer, folder, path, exported)]


def invariance(scorer: ModuleType, folder: Path) -> Iterator[list[object]]:
    tested = set(pd.read_csv(folder / "test.csv").recording)
    for title, (turn, shift, unit) in CHANGES.items():
        with scratch() as place:
            (place / "recordings").mkdir()
            (place / "train.csv").write_bytes((folder / "train.csv").read_bytes())
            for name in sorted(tested | set(pd.read_csv(folder / "train.csv").recording)):
                rows = scorer.read_recording(folder, name)
                if name in tested:
                    points = Rotation.from_rotvec(turn).apply(rows.to_numpy(copy=True)[:, 1:].reshape(-1, 3))
                    rows.iloc[:, 1:] = (unit * (points + shift)).reshape(len(rows), -1)
                rows.to_csv(place / "recordings" / f"{name}.csv", index=False)
            pipeline(place / "p.kinegraph", place, "train.csv")
            kinegraph("export", place / "p.kinegraph", place / "out.csv", "--predicted")
            yield [folder.name, title, *scorer.score(folder, place / "out.csv").values()]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--labels", nargs="+", default=["train.csv", "train_sparse.csv"])
    parser.add_argument("--method", default="default")
    parser.add_argument("--invariance", action="store_true")
    args = parser.parse_args()
    sys.path.append(str(args.peers))
    scorer, folders = importlib.import_module("score"), [args.data / name for name in args.sets]
    if args.invariance:
        rows = (row for folder in folders for row in invariance(scorer, folder))
        table(["set", "test skeletons", "joint", "macro", "f1_50"], rows)
        return
    table(
        ["set", "labels", "joint", "macro", "f1_50", "held out", "calibration: labels", "calibration: joint"],
        (accuracy(scorer, folder, labels, args.method) for labels in args.labels for folder in folders),
    )


if __name__ == "__main__":
    main()

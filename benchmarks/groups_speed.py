"""The group model's speed, as ratios measured in one run.

DATA is a folder with the people tables train.csv and test.csv. PEERS holds peers_groups.py and score_groups.py.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from groups_data import Split, load_tables
from measuring import kinegraph, python, scratch, seconds, table

from kinegraph.core.groups.cues import spread
from kinegraph.core.groups.model import GroupActivityModel
from kinegraph.core.groups.paper import alternate
from kinegraph.core.groups.scenes import Scenes
from kinegraph.core.groups.search import search
from kinegraph.core.groups.settings import Settings
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.store import Project
from kinegraph.core.structure import UNKNOWN
from kinegraph.core.training import runs
from kinegraph.core.training.groups import learner as groups
from kinegraph.core.training.groups.inspection import Inspector


def row(what: str, ours: float, beside: str, theirs: float, target: str) -> list[str]:
    ratio = f"{theirs / ours:,.1f}× faster" if ours <= theirs else f"{ours / theirs:,.1f}× the time"
    return [what, f"{1000 * ours:,.3f} ms" if ours < 0.1 else f"{ours:.2f} s", beside, ratio, target]


def crowd(people: int, seed: int, split: Split) -> Scenes:
    """A synthetic still of people in twos and threes, as dense whatever their number."""
    random = np.random.default_rng(seed)
    party = np.arange(people) * 2 // 5
    x = random.uniform(0, 120 * people, people)[party] + 70 * (np.arange(people) % 3)
    height = random.uniform(120, 220, people)[party] * random.normal(1, 0.03, people)
    boxes = np.c_[x, np.full(people, 150), height / 2, height]
    actions, activities = (
        np.full((people, split.tiers.person_tiers), UNKNOWN),
        np.full((1, split.tiers.scene_tiers), UNKNOWN),
    )
    return Scenes(
        np.zeros(1, int), np.zeros(1), np.zeros(people, int), np.arange(people), boxes, actions, activities
    )


def inference(split: Split) -> Iterator[list[str]]:
    for name, settings in (("default's", Settings()), ("paper's", Settings("paper"))):
        potentials = split.potentials(settings)
        potentials = potentials.take(spread(np.arange(len(potentials.root)), 200))
        ours, theirs = seconds(partial(search, potentials), 5), seconds(partial(alternate, potentials))
        frames = len(potentials.root)
        yield row(
            f"inference, a frame, the {name} potentials",
            ours / frames,
            "the paper's inference",
            theirs / frames,
            "100× faster",
        )
    model = GroupActivityModel(split.tiers).fit(split.train, hold_out=False)
    searching, predicting = {}, {}
    for people in (10, 100):
        stills = [crowd(people, seed, split) for seed in range(20)]
        predicting[people] = seconds(lambda: [model.predict(still) for still in stills]) / len(stills)  # noqa: B023
        scored = [model.problem(still).potentials(model.weights_, 3) for still in stills]
        searching[people] = float(np.mean([seconds(partial(search, frame), 5) for frame in scored]))
    for what, times in (("search", searching), ("features and search", predicting)):
        yield row(f"{what}, a frame of 100 people", times[100], "a frame of 10", times[10], "within 200×")


def whole_job(data: Path, peers: Path, place: Path, scores: dict[str, str]) -> Iterator[list[str]]:
    path, blank, out = place / "set.kinegraph", place / "test.csv", place / "predicted.csv"
    pd.read_csv(data / "test.csv", dtype=str).assign(action="", group="", activity="").to_csv(
        blank, index=False
    )
    kinegraph("import", path, data / "train.csv", blank)
    peer = seconds(lambda: scores.update(peer=python(peers / "peers_groups.py", data)))
    ours = seconds(lambda: (kinegraph("train", path), kinegraph("predict", path)), 3)
    kinegraph("export", path, out, "--format", "people", "--predicted")
    scores["Kinegraph"] = python(peers / "score_groups.py", data, out)
    yield row("`train` and `predict`", ours, "peers_groups.py", peer, "no slower")
    with Project(path) as project:
        recordings = project.load_all()
        project.apply(Edit.of("Erase", max(recordings, key=lambda data: len(data.links)).links[:1], []))
        yield row(
            "training again after an edit",
            seconds(lambda: runs.train(project, warm=True), 3),
            "peers_groups.py",
            peer,
            "10× faster",
        )
        busiest = max(recordings, key=lambda data: len(data.people))
        inspector = Inspector(
            project.results.model(project.results.current()["groups"].id), project.scheme(), busiest
        )
        slowest = max(seconds(partial(inspector.explain, moment), 3) for moment in busiest.frame_times[::30])
        yield row("the inspector's slowest frame", slowest, "50 ms", 0.05, "within 50 ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("peers", type=Path, metavar="PEERS")
    arguments, scores = parser.parse_args(), dict[str, str]()
    groups.warm_up()
    with scratch() as place:
        rows = [
            *whole_job(arguments.data, arguments.peers, place, scores),
            *inference(load_tables(arguments.data)),
        ]
    table(["what", "time", "beside", "ratio", "target"], rows)
    table(["program", "score_groups.py"], ((name, f"`{text.strip()}`") for name, text in scores.items()))


if __name__ == "__main__":
    main()

"""How many labels the review queue saves. A simulated labeller answers from a set's training labels.

usage: python benchmarks/review.py DATA [--sets uw_iom hapt collective] [--seeds 4] [--plot curves.svg]

The labeller pays for every second or frame shown, even where the set has no label to give, and then skips.
Every order but `file order` starts from the same random 1%. The score is joint accuracy on the test labels,
or with `--validate 0` to `3` on a quarter of the training recordings, which leaves the test labels unread.
Needs scikit-learn.
"""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from measuring import table
from scipy.ndimage import uniform_filter1d
from threadpoolctl import threadpool_limits

from kinegraph.core.evaluation.align import align, joint_accuracy
from kinegraph.core.evaluation.folds import annotations, within
from kinegraph.core.formats.importing import plan_import
from kinegraph.core.formats.media import load_channels
from kinegraph.core.progress import silent
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.records import NOBODY
from kinegraph.core.project.store import Project
from kinegraph.core.review import queue, stretches
from kinegraph.core.review.item import Item
from kinegraph.core.training.layout import Layout
from kinegraph.core.training.learner import kinds_for, learner

ROUNDS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20)
"""The percentages at which an order that listens to a model retrains it."""
SCORED = (2, 5, 10, 15, 20)


class DataSet:
    def __init__(self, folder, validate):
        self.scheme, self.train, self.test = None, [], []
        media = [path for path in [folder / "recordings"] if path.exists()]
        with tempfile.TemporaryDirectory() as scratch, Project(Path(scratch, "p"), create=True) as project:
            project.apply(plan_import(project, [*media, folder / "train.csv"]).edit)
            self.train = [data for data in project.load_all() if data.lanes]
            if validate is not None:  # neighbours in name may be one subject, so they go together
                self.test = [data for i, data in enumerate(self.train) if i // 2 % 4 == validate]
                self.train = [data for data in self.train if data not in self.test]
            else:
                project.apply(plan_import(project, [folder / "test.csv"]).edit)
                known = {data.id for data in self.train}
                self.test = [data for data in project.load_all() if data.lanes and data.id not in known]
            self.scheme = project.scheme()
        self.boxes = bool(self.train[0].tracked)
        self.items = [
            Item(data.id, NOBODY, NOBODY, start, end, 0)
            for data in self.train
            for start, end in zip(*stretches.bounds(data, self.boxes), strict=True)
        ]
        self.total = sum(map(self.price, self.items))

    def price(self, item):
        return 1 if self.boxes else item.end - item.start

    def score(self, predict):
        """Test recordings are predicted with their labels and links hidden."""
        scheme = self.scheme
        said = [(data, predict(within(scheme, data, []))) for data in self.test]
        return 100 * joint_accuracy(one for data, p in said for one in align(scheme, data, p, everyone=True))


class Labeller:
    def __init__(self, data_set):
        self.set, self.shown, self.paid = data_set, {}, 0.0
        self.recordings, self.skipped = [], []

    def answer(self, items, percent):
        """Label `items` in turn, as long as the whole bill stays within `percent` of the set."""
        for item in items:
            if (item.recording, item.start) not in self.shown:
                if self.paid + self.set.price(item) > percent / 100 * self.set.total:
                    break
                self.shown[item.recording, item.start] = item
                self.paid += self.set.price(item)
        scheme, self.recordings, self.skipped = self.set.scheme, [], []
        for data in self.set.train:
            shown = [item for item in self.shown.values() if item.recording == data.id]
            self.recordings.append(within(scheme, data, [(item.start, item.end) for item in shown]))
            given = np.array([(one.start, one.end) for one in annotations(scheme, self.recordings[-1])])
            self.skipped += [
                item
                for item in shown
                if np.diff(given.reshape(-1, 2).clip(item.start, item.end)).sum()
                < (item.end - item.start) / 2
            ]


class Kinegraph:
    def __init__(self, labeller):
        self.labeller, self.scheme = labeller, labeller.set.scheme
        self.learner = learner(kinds_for(labeller.recordings[0])[0])
        self.model = None
        if not self.learner.obstacle(self.scheme, labeller.recordings):
            self.model = self.learner.fit(self.scheme, labeller.recordings, "default", silent, None).model

    def predict(self, data):
        return self.learner.predict(self.model, self.scheme, data, silent) if self.model else Prediction()

    def ask(self):
        return queue.doubts(self.scheme, self.labeller.recordings, self.predict, self.labeller.skipped)


class Forest:
    """A random forest a tier on window statistics, or on boxes and facing. It asks where its votes are weakest."""

    tables = {}  # noqa: RUF012 (features do not depend on the labels)

    def __init__(self, labeller):
        from sklearn.ensemble import RandomForestClassifier

        self.labeller, self.scheme, self.forests = labeller, labeller.set.scheme, {}
        for tier in [tier for tier in self.scheme.tiers.values() if not tier.given]:
            layout = Layout.of(self.scheme, [tier.id])
            rows = [
                (x, layout.read(self.scheme, data, person, (starts + ends) / 2)[:, 0])
                for data in labeller.recordings
                for person, starts, ends, x in self.features(data)
                if bool(person) == (tier.owner == "person")
            ]
            x, y = np.vstack([x[y >= 0] for x, y in rows]), np.concatenate([y[y >= 0] for _, y in rows])
            thin = slice(None, None, 1 + len(y) // 4000)
            self.forests[tier] = RandomForestClassifier(50, random_state=0).fit(x[thin], y[thin])

    def features(self, data):
        """For each person, and the scene: steps and their features."""
        if data.id not in self.tables:
            self.tables[data.id] = list(self.of_boxes(data) if data.tracked else self.of_motion(data))
        return self.tables[data.id]

    def of_motion(self, data):
        channels = load_channels(data, data.wearers[0])
        x, hop, columns = np.nan_to_num(channels.values), round(0.2 / data.step), []
        for seconds in (0.5, 2, 6):
            width = round(seconds / data.step)
            mean, squares = (uniform_filter1d(x**power, width, axis=0) for power in (1, 2))
            trend = np.roll(mean, -width // 2, axis=0) - np.roll(mean, width // 2, axis=0)
            columns += [mean, np.sqrt((squares - mean**2).clip(0)), trend]
        starts = channels.time[::hop]
        yield data.wearers[0], starts, np.append(starts[1:], data.span[1]), np.hstack(columns)[::hop]

    def of_boxes(self, data):
        (starts, ends), pooled = stretches.bounds(data, boxes=True), defaultdict(list)
        given = [label for label in self.scheme.labels.values() if self.scheme.tiers[label.tier].given]
        for person in data.tracked:
            boxes = data.tracks[person].at(starts)
            rows = np.flatnonzero(np.isfinite(boxes[:, 0]))
            if len(rows):
                boxes = boxes[rows]
                speed = np.gradient(boxes, axis=0) / boxes[:, 3:] if len(rows) > 1 else 0 * boxes
                facing = [data.labels_at(person, one.tier, starts[rows]) == one.id for one in given]
                x = np.column_stack([boxes, boxes[:, 2] / boxes[:, 3], speed, np.abs(speed), *facing])
                for row, values in zip(rows, x, strict=True):
                    pooled[row].append(values)
                yield person, starts[rows], ends[rows], x
        rows = sorted(pooled)
        x = np.array([np.r_[np.mean(pooled[row], 0), np.std(pooled[row], 0)] for row in rows])
        yield NOBODY, starts[rows], ends[rows], x

    def votes(self, data):
        for tier, forest in self.forests.items():
            lanes = [one for one in self.features(data) if bool(one[0]) == (tier.owner == "person")]
            votes = forest.predict_proba(np.vstack([x for *_, x in lanes]))
            cuts = np.cumsum([len(x) for *_, x in lanes])[:-1]
            for (person, starts, ends, _), own in zip(lanes, np.split(votes, cuts), strict=True):
                own = uniform_filter1d(own, 5, axis=0)
                yield tier, person, starts, ends, forest.classes_[own.argmax(1)], own.max(1)

    def predict(self, data):
        return Prediction.joined(
            Prediction(Layout.of(self.scheme, [tier.id]).segments(self.scheme, *lane, y[:, None], p[:, None]))
            for tier, *lane, y, p in self.votes(data)
        )

    def ask(self):
        confidence = []
        for data in self.labeller.recordings:
            starts = stretches.bounds(data, self.labeller.set.boxes)[0]
            steps = [(starts.searchsorted(at + 1e-6) - 1, p) for _, _, at, _, _, p in self.votes(data)]
            index, p = map(np.concatenate, zip(*steps, strict=True))
            count = np.bincount(index, minlength=len(starts))
            confidence += np.where(count, np.bincount(index, p, len(starts)) / count.clip(1), 1).tolist()
        return [self.labeller.set.items[i] for i in np.argsort(confidence)]


def shuffled(data_set, seed, together=1):
    """The stretches in random order, in runs of `together`."""
    items = data_set.items
    firsts = np.random.default_rng(seed).permutation(range(0, len(items), together))
    return [item for first in firsts for item in items[first : first + together]]


def in_order(data_set, items, scored=SCORED):
    labeller, curve = Labeller(data_set), {}
    for percent in scored:
        labeller.answer(items, percent)
        curve[percent] = data_set.score(Kinegraph(labeller).predict)
    return curve


def asking(data_set, seed, kind, rounds=ROUNDS):
    labeller, curve, model = Labeller(data_set), {}, None
    for percent in rounds:
        labeller.answer(model.ask() if model else shuffled(data_set, seed), percent)
        model = kind(labeller)
        if percent in SCORED:
            curve[percent] = data_set.score(model.predict)
    return curve


ORDERS = {
    "queue": lambda data_set, seed: asking(data_set, seed, Kinegraph),
    "random": lambda data_set, seed: in_order(data_set, shuffled(data_set, seed)),
    "random, 5 in a row": lambda data_set, seed: in_order(data_set, shuffled(data_set, seed, 5), (5, 10, 20)),
    "file order": lambda data_set, seed: in_order(data_set, data_set.items),
    "forest, least confident": lambda data_set, seed: asking(data_set, seed, Forest),
}


def show(name, curves):
    """The mean and the standard deviation over seeds."""

    def cell(scores):
        spread = f" ± {np.std(scores, ddof=1):.1f}" if scores[1:] else ""
        return f"{np.mean(scores):.1f}{spread}" if scores else ""

    rows = (
        [order, *(cell([run[p] for run in runs if p in run]) for p in SCORED)]
        for order, runs in curves.items()
    )
    table([name, *(f"{p}%" for p in SCORED)], rows)
    lead = np.mean([run[10] for run in curves["queue"]]) - np.mean([run[20] for run in curves["random"]])
    print(f"Queue at 10% less random at 20%: {lead:+.1f} points.\n")


def plot(results, path):
    from kinegraph.core.report import svg
    from kinegraph.core.report.charts import Curves, Line

    charts = []
    for name, curves in results.items():
        lines = [
            Line(order, list(runs[0]), [np.mean([run[p] for run in runs]) for p in runs[0]])
            for order, runs in curves.items()
        ]
        charts.append(Curves(name, "% of the training set shown", "joint accuracy, %", lines))
    path.write_text(svg.sheet(charts), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["uw_iom", "hapt", "collective"])
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--validate", type=int, choices=range(4), metavar="QUARTER")
    parser.add_argument("--plot", type=Path)
    arguments, results = parser.parse_args(), {}
    for name in arguments.sets:
        data_set, results[name] = DataSet(arguments.data / name, arguments.validate), defaultdict(list)
        for order, run in ORDERS.items():
            for seed in range(1 if order == "file order" else arguments.seeds):
                results[name][order].append(run(data_set, seed))
                print(json.dumps([name, order, results[name][order][-1]]), file=sys.stderr)
        show(name, results[name])
        print(f"With every label: {in_order(data_set, data_set.items, [101])[101]:.1f}.\n", flush=True)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

"""What the motion model's benchmarks share: arguments, the command line, and data sets as arrays."""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measuring import kinegraph, scratch, seconds

from kinegraph.core.features.motion.describer import Describer, Signals, reach_for
from kinegraph.core.features.motion.steps import USUAL_STEP, Clock
from kinegraph.core.formats.importing import plan_import
from kinegraph.core.formats.media import load_channels
from kinegraph.core.project.store import Project
from kinegraph.core.segmenter.examples import Example
from kinegraph.core.structure import Structure
from kinegraph.core.training.layout import Layout

SETS = ["uw_iom", "hapt", "sphere"]


def arguments(about: str, sets: list[str] = SETS) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds a folder for each set")
    parser.add_argument("--sets", nargs="+", default=sets)
    return parser


def pipeline(project: Path, folder: Path, labels: str, method: str = "default") -> list[float]:
    """The seconds of `import`, `train` and `predict`, each as its own process."""
    return [
        seconds(lambda: kinegraph("import", project, folder / "recordings", folder / labels)),
        seconds(lambda: kinegraph("train", project, "--method", method)),
        seconds(lambda: kinegraph("predict", project)),
    ]


class Arrays(NamedTuple):
    structure: Structure
    train: list[Example]
    test: list[Example]


def arrays(folder: Path) -> Arrays:
    """A set as the model's own window features and labels, at ten steps a second."""
    with scratch() as place, Project(place / "p.kinegraph", create=True) as project:
        project.apply(plan_import(project, [folder / "recordings", folder / "train.csv"]).edit)
        trained = {data.id for data in project.load_all() if data.lanes}
        project.apply(plan_import(project, [folder / "test.csv"]).edit)
        scheme, recordings = project.scheme(), [data for data in project.load_all() if data.lanes]
        layout = Layout.of(scheme, scheme.tiers)
        channels = {data.id: load_channels(data, data.wearers[0]) for data in recordings}
        segments = sum(len(data.segments) for data in recordings if data.id in trained)
        learned = [one for key, one in channels.items() if key in trained]
        describer = Describer.fit(learned, USUAL_STEP, reach_for(segments // len(layout.tiers)))
        found = Arrays(layout.structure(scheme), [], [])
        for group, data in enumerate(recordings):
            clock = Clock.of(channels[data.id].time, USUAL_STEP)
            signals = Signals(describer, channels[data.id], clock, np.zeros((len(clock.starts), 0)))
            labels = layout.read(scheme, data, data.wearers[0], (clock.starts + clock.ends) / 2)
            example = Example(signals.features(), labels, group, signals.variants(group))
            (found.train if data.id in trained else found.test).append(example)
    return found

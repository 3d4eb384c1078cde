"""Every feature through each interface that has it, on a small input and a large one.

    python benchmarks/paths.py

The small inputs are the two samples. The large ones are synthetic, and serve nothing else: twenty half-hour sensor
recordings, and a people table of 60,000 rows. Command-line times are of the whole process, with its peak memory.
Python and window times are in a process that is already running. Each interface starts with an empty cache.
"""

import gc
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from driver import Driver, choose_file
from PySide6.QtWidgets import QApplication

from kinegraph.app.files.exporting import ask_path
from kinegraph.app.files.importing import Importer
from kinegraph.app.frame import theme
from kinegraph.core import api
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.registry import FORMATS, WRITERS
from kinegraph.core.training.runs import warm_up
from kinegraph.sample_data.catalogue import SAMPLES

# A process inherits its parent's peak memory, so a small one stands between.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""
READ = "import sys, pathlib, pandas; [pandas.read_csv(f) for f in pathlib.Path(sys.argv[1]).glob('*.csv')]"


def wearables(folder: Path) -> Path:
    """Six channels at 50 Hz, with bouts of eight activities. Half of the recordings are labelled."""
    random, rows, frames = np.random.default_rng(5), [], 90_000
    levels, paces = random.normal(size=(8, 6)), random.uniform(0.5, 3, 8)
    folder.mkdir()
    for number in range(20):
        cuts = np.r_[0, np.sort(random.choice(frames // 100 - 1, 200, replace=False) + 1) * 100, frames]
        bouts, clock = random.integers(8, size=len(cuts) - 1), np.arange(frames) / 50
        kinds = np.repeat(bouts, np.diff(cuts))
        values = (
            levels[kinds] + np.sin(6.28 * paces[kinds] * clock)[:, None] + random.normal(0, 2, (frames, 6))
        )
        table = pd.DataFrame(
            values.round(4),
            pd.Index(clock, name="time"),
            [f"{s}_{a}" for s in ("acc", "gyro") for a in "xyz"],
        )
        table.to_csv(folder / f"wearer{number}.csv")
        spans = zip(cuts[:-1] / 50, cuts[1:] / 50, bouts, strict=True)
        rows += [
            (f"wearer{number}", "activity", start, end, f"a{kind}")
            for start, end, kind in spans
            if number % 2
        ]
    pd.DataFrame(rows, columns=["recording", "tier", "start", "end", "label"]).to_csv(
        folder / "labels.csv", index=False
    )
    return folder


def crowds(folder: Path) -> Path:
    """Forty scenes of five pairs, each pair walking or waiting. Half of the scenes are labelled."""
    random, rows = np.random.default_rng(6), []
    for scene in range(40):
        places, walking = (
            random.uniform((0, 200), (1800, 700), (5, 2)),
            random.random(5) < random.choice([0.2, 0.8]),
        )
        activity = "walking" if walking.sum() > 2 else "waiting"
        for frame, person in np.ndindex(150, 10):
            pair = person // 2
            x, y = places[pair] + (45 * (person % 2) + 8 * frame * walking[pair], 0) + random.normal(0, 1, 2)
            said = ("walking" if walking[pair] else "waiting", pair, activity) if scene % 2 else ("", "", "")
            rows.append(
                (f"scene{scene}", 10 * frame, person, round(x), round(y), round(y / 10), round(y / 4), *said)
            )
    folder.mkdir()
    columns = ["scene", "frame", "person", "x", "y", "width", "height", "action", "group", "activity"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "people.csv", index=False)
    return folder


def process(*arguments: object) -> str:
    command = [sys.executable, "-c", MEASURE, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    seconds, megabytes = map(float, done.stdout.split())
    return f"{seconds:.2f} s, {megabytes:.0f} MB"


def timed(act) -> str:
    began = time.perf_counter()
    act()
    return f"{time.perf_counter() - began:.2f} s"


def by_command_line(source: Path, holds: str, work: Path) -> dict[str, str]:
    project = work / "p.kinegraph"
    commands = {
        "import": [source],
        "info": [],
        "train": [],
        "predict": [],
        "evaluate": [],
        "stats": [work / "stats", "--predicted"],
        "report": [work / "report.html", "--predicted"],
    }
    for entry in WRITERS:
        if entry.holds == holds:
            commands[f"export {entry.name}"] = [
                work / (entry.name + entry.suffixes[0]),
                "--format",
                entry.name,
                "--predicted",
            ]
    return {
        name: process("-m", "kinegraph.app", name.split()[0], project, *rest)
        for name, rest in commands.items()
    }


def by_python(source: Path, holds: str, work: Path) -> dict[str, str]:
    with api.Project(work / "p.kinegraph", create=True) as project:
        calls = {
            "import": lambda: project.add(source),
            "info": project.recordings,
            "train": project.train,
            "predict": project.predict,
            "evaluate": project.evaluate,
            "stats": lambda: project.statistics(predicted=True),
            "report": lambda: project.report(work / "report.html", predicted=True),
            f"export {holds}": lambda: getattr(project, holds)(predicted=True),
        }
        return {name: timed(call) for name, call in calls.items()}


def by_window(source: Path, holds: str, work: Path) -> dict[str, str]:
    """Its Train also predicts."""
    api.Project(work / "p.kinegraph", create=True).close()
    driver = Driver(work / "p.kinegraph")
    window = driver.window
    found = {
        "import": timed(lambda: (window.part(Importer).start([source], ImportOptions()), driver.settle()))
    }
    found["train"] = timed(driver.train)
    ask_path(window, FORMATS[holds], predicted=True)
    found[f"export {holds}"] = timed(lambda: (choose_file(window, work / "out.csv"), driver.settle()))
    found["open a recording"] = timed(lambda: driver.open(driver.document.recordings[1].name))
    driver.close()
    return found


def main(scratch: Path) -> None:
    os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = str(scratch)
    _app = QApplication([])
    theme.apply(dark=False)
    warm_up()
    gc.freeze()
    print(f"`kinegraph --help`: {process('-m', 'kinegraph.app', '--help')}")
    inputs = {
        "segments": {"Daily actions": SAMPLES[0].folder, "10 hours": wearables(scratch / "wearables")},
        "people": {"Street": SAMPLES[1].folder, "60,000 boxes": crowds(scratch / "crowds")},
    }
    for holds, sources in inputs.items():
        table: dict[str, dict[str, str]] = defaultdict(dict)
        for title, source in sources.items():
            for interface, run in (
                ("command line", by_command_line),
                ("Python", by_python),
                ("window", by_window),
            ):
                work = Path(tempfile.mkdtemp(dir=scratch))
                os.environ["KINEGRAPH_CACHE"] = str(work)
                for feature, cell in run(source, holds, work).items():
                    table[feature][f"{title}, {interface}"] = cell
                shutil.rmtree(work)
        table["pandas reads the same files"][f"{title}, command line"] = process("-c", READ, source)
        columns = list(table["import"])
        print(f"\n| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
        for feature, cells in table.items():
            print(f"| {feature} | {' | '.join(cells.get(column, '') for column in columns)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))

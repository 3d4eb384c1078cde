"""Every feature through each interface that has it, on a small input and a large one.

    python benchmarks/paths.py [VIDEO]

The small inputs are the two samples. The large ones are twenty half-hour sensor recordings and a people table of
60,000 rows, both synthetic, and for finding people VIDEO. Command-line times are of the whole process, with its peak
memory. Python and window times are within one process each, whose peak is given once. Each interface starts with an
empty cache, and `report` never profits from `evaluate`. The last table ranks the commands on the large inputs.
"""

import gc
import json
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from large_inputs import crowds, wearables
from measuring import python, scratch, seconds, seconds_and_megabytes, table

from kinegraph.core import cache
from kinegraph.core.formats.registry import WRITERS
from kinegraph.sample_data.catalogue import SAMPLES

READ = "import sys, pathlib, pandas; [pandas.read_csv(f) for f in pathlib.Path(sys.argv[1]).glob('*.csv')]"
OPENCV = """
import sys, cv2
video, hog, frame = cv2.VideoCapture(sys.argv[1]), cv2.HOGDescriptor(), 0
hog.setSVMDetector(cv2.HOGDescriptor.getDefaultPeopleDetector())
while (picture := video.read()[1]) is not None:
    if frame % round(0.3 * video.get(cv2.CAP_PROP_FPS)) == 0:
        hog.detectMultiScale(picture)
    frame += 1
"""
"""OpenCV's people detector with its defaults, on the same frames."""
Steps = dict[str, Callable[[], object]]


def features(holds: str, work: Path) -> dict[str, tuple[object, ...]]:
    """What follows the import, each with its arguments on the command line."""
    if holds == "pictures":
        return {"detect": ()}
    found: dict[str, tuple[object, ...]] = dict.fromkeys(("info", "train", "predict", "evaluate"), ())
    found |= {"stats": (work / "stats", "--predicted"), "report": (work / "report.html", "--predicted")}
    for entry in (entry for entry in WRITERS if entry.holds == holds):
        found[f"export {entry.name}"] = (
            work / (entry.name + entry.suffixes[0]),
            "--format",
            entry.name,
            "--predicted",
        )
    return found


def forget_evaluation() -> None:
    for kept in cache.folder().glob("*/learned_from.npy"):
        shutil.rmtree(kept.parent)


def by_command_line(source: Path, holds: str, work: Path) -> dict[str, tuple[float, float]]:
    found = {}
    for name, rest in ({"import": (source,)} | features(holds, work)).items():
        forget_evaluation()
        found[name] = seconds_and_megabytes(
            "-m", "kinegraph.app", name.split()[0], work / "p.kinegraph", *rest
        )
    return found


def python_steps(source: Path, holds: str, work: Path) -> Steps:
    from kinegraph.core import api

    project = api.Project(work / "p.kinegraph", create=True)
    steps: Steps = {
        "import": lambda: project.add(source),
        "detect": project.detect,
        "info": project.recordings,
        "train": project.train,
        "predict": project.predict,
        "evaluate": project.evaluate,
        "stats": lambda: project.statistics(predicted=True),
        "report": lambda: project.report(work / "report.html", predicted=True),
    }
    for entry in WRITERS:
        steps[f"export {entry.name}"] = lambda name=entry.name: project.export(
            work / name, name, predicted=True
        )
    return steps


def window_steps(source: Path, holds: str, work: Path) -> Steps:
    """Its Train also predicts, and its statistics are also drawn."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from driver import Driver, choose_file

    from kinegraph.app import launch
    from kinegraph.app.files.exporting import ask_path
    from kinegraph.app.files.importing import Importer
    from kinegraph.app.people.finder import Finder
    from kinegraph.app.report.opening import Opener
    from kinegraph.app.training import kernels
    from kinegraph.core.detection.names import BUILT_IN
    from kinegraph.core.formats.options import ImportOptions
    from kinegraph.core.project.store import Project

    Project(work / "p.kinegraph", create=True).close()
    running = launch.start(None)
    kernels.wait(lambda done, doing: None)
    driver = Driver(work / "p.kinegraph")
    window, report = driver.window, driver.window.part(Opener)
    acts: Steps = {
        "import": lambda: window.part(Importer).start([source], ImportOptions()),
        "detect": lambda: window.part(Finder).find((None, (0, 1e9)), BUILT_IN),
        "train": lambda: driver.press("Train"),
        "evaluate": lambda: report.open("Scores"),
        "stats": lambda: report.open("Behaviour").behaviour.predicted.setChecked(True),
        "report": lambda: (report.open().ask_page(), choose_file(report.open(), work / "report.html")),
        "open a recording": lambda: driver.open(driver.document.recordings[-1].name),
    }
    for entry in WRITERS:
        acts[f"export {entry.name}"] = lambda entry=entry: (
            ask_path(window, entry, predicted=True),
            choose_file(window, work / entry.name),
        )

    def finished(act: Callable[[], object]) -> object:
        act()
        driver.settle()
        assert not window.notices.showing("failure"), driver.notices
        return running

    return {name: lambda act=act: finished(act) for name, act in acts.items()}


def inside(interface: str, source: Path, holds: str, work: Path) -> None:
    """Time one interface in this process, and leave the times in `work`."""
    from kinegraph.core.training.runs import warm_up

    steps = {"Python": python_steps, "window": window_steps}[interface](source, holds, work)
    warm_up()
    gc.freeze()
    times = {}
    for name in ("import", *features(holds, work), "open a recording"):
        forget_evaluation()
        if name in steps:
            times[name] = seconds(steps[name])
    (work / "times.json").write_text(json.dumps(times))
    os._exit(0)  # as the window does


def measured(holds: str, sources: dict[str, Path]) -> dict[str, float]:
    """Print the table of one kind of input, and give the command line's times on the last source."""
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for title, source in sources.items():
        with scratch() as work:
            commands = by_command_line(source, holds, work)
        for name, (elapsed, megabytes) in commands.items():
            cells[name][f"{title}: command line"] = f"{elapsed:.2f} s, {megabytes:.0f} MB"
        for interface in ("Python", "window"):
            with scratch() as work:
                peak = seconds_and_megabytes(__file__, "--inside", interface, source, holds, work)[1]
                for name, elapsed in json.loads((work / "times.json").read_text()).items():
                    cells[name][f"{title}: {interface}"] = f"{elapsed:.2f} s"
            cells["peak of all"][f"{title}: {interface}"] = f"{peak:.0f} MB"
    columns, names = list(cells["import"]), sorted(cells, key="peak of all".__eq__)
    table(["", *columns], ([name, *(cells[name].get(one, "") for one in columns)] for name in names))
    return {name: elapsed for name, (elapsed, _) in commands.items()}


def main(folder: Path, video: Path | None) -> None:
    os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = str(folder)
    python("-c", "from kinegraph.core.training.runs import warm_up; warm_up()")
    starts = {
        "kinegraph --help": ("-m", "kinegraph.app", "--help"),
        "import kinegraph.core.api": ("-c", "import kinegraph.core.api"),
    }
    starts["import pandas"] = ("-c", "import pandas")
    table(
        ["start", ""],
        (
            [name, "{:.2f} s, {:.0f} MB".format(*seconds_and_megabytes(*words))]
            for name, words in starts.items()
        ),
    )
    clip = SAMPLES[1].folder / "street01.mp4"
    inputs = [
        ("segments", {"small": SAMPLES[0].folder, "large": wearables(folder / "wearables")}, READ),
        ("people", {"small": SAMPLES[1].folder, "large": crowds(folder / "crowds")}, READ),
        ("pictures", {"small": clip, "large": video or clip}, OPENCV),
    ]
    ranking = []
    for holds, sources, yardstick in inputs:
        times = measured(holds, sources)
        usual = min(
            seconds_and_megabytes("-c", yardstick, sources["large"])[0]
            for _ in range(1 + 2 * (yardstick == READ))
        )
        both = times.get("train", 0) + times.get("predict", 0)
        for name, elapsed in times.items():
            beside = (
                "train and predict"
                if name in ("evaluate", "report")
                else "OpenCV"
                if name == "detect"
                else "pandas"
            )
            if name not in ("train", "predict") and (holds, name) != ("pictures", "import"):
                unit = both if name in ("evaluate", "report") else usual
                ranking.append((elapsed / unit, f"{name} ({holds})", f"{beside}, {unit:.2f} s"))
    table(
        ["command", "beside", "ratio"],
        ([*row, f"{ratio:.1f}"] for ratio, *row in sorted(ranking, reverse=True)),
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--inside"]:
        inside(sys.argv[2], Path(sys.argv[3]), sys.argv[4], Path(sys.argv[5]))
    with scratch() as home:
        main(home, Path(sys.argv[1]) if sys.argv[1:] else None)

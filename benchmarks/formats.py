"""Time each reader on a synthetic file of the usual size and on one ten times as large.

usage: formats.py [READER...] [--cpu] [--real FOLDER]

`growth` is the large file's time over ten times the usual one's: 1 is linear, and the limit is 1.5.
`pandas` is the reader's time over that of `pandas.read_csv` on the same bytes, for the large file. Its limit of 2
holds for the tables of numbers. It is also shown for the tables of labels, whose readers make an object a row.
`import` is all of an import of the large file into a new project, from the search to the edit.
"""

import argparse
import io
import os
import runpy
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from kinegraph.core.bulk import collector_paused
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.importing import plan_import
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.parsing import recognise
from kinegraph.core.formats.registry import FORMATS
from kinegraph.core.formats.source import Source
from kinegraph.core.project.store import Project

MAKERS = runpy.run_path(str(Path(__file__).parents[1] / "tests/formats/synthetic.py"))["MAKERS"]
USUAL = {
    **{"table": 30_000, "workbook": 3_000, "arrays": 30_000, "phone": 15_000, "bvh": 3_000, "amc": 5_000},
    **{"c3d": 3_000, "trc": 6_000, "deeplabcut": 9_000, "openpose": 300, "segments": 3_000, "boris": 3_000},
    **{"audacity": 2_000, "textgrid": 2_000, "eaf": 2_000, "people": 5_000, "mot": 5_000, "cvat": 2_000},
    **{"coco": 5_000, "labelme": 50, "yolo": 50, "scheme": 50, "image": 2_000, "video": 300},
}
"""Rows, frames or labels."""
NUMBERS = {"table": (",", 0), "bvh": (" ", 107), "trc": ("\t", 6), "deeplabcut": (",", 3)}
LABELS = {
    "segments": (",", 0),
    "boris": ("\t", 0),
    "audacity": ("\t", 0),
    "people": (",", 0),
    "mot": (",", 0),
}
"""The delimiter, and the lines above the table."""
OPTIONS = ImportOptions(without_media=True)


def best(work: Callable[[], object], clock: Callable[[], float], repeats: int = 3) -> float:
    """With an empty cache each time."""
    times = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as os.environ["KINEGRAPH_CACHE"]:
            start = clock()
            work()
            times.append(clock() - start)
    return min(times)


@collector_paused()
def read(path: Path) -> None:
    source = Source(path)
    format = FORMATS["openpose"] if path.is_dir() else recognise(source)
    assert format
    format.module().read(source, OPTIONS)


def plan(path: Path) -> list[str]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Project(Path(folder, "p.kinegraph"), create=True) as project,
    ):
        return plan_import(
            project, [path.parent if path.with_suffix(".png").exists() else path], OPTIONS
        ).notes


def measure(name: str, clock: Callable[[], float]) -> bool:
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        small, large = MAKERS[name](Path(one), USUAL[name]), MAKERS[name](Path(other), 10 * USUAL[name])
        usual, tenfold = best(lambda: read(small), clock), best(lambda: read(large), clock)
        whole, ratio = best(lambda: plan(large), clock, 1), None
        if name in NUMBERS | LABELS:
            delimiter, above = (NUMBERS | LABELS)[name]
            ratio = tenfold / best(
                lambda: pd.read_csv(io.BytesIO(large.read_bytes()), sep=delimiter, skiprows=above), clock
            )
    growth = tenfold / usual / 10
    met = growth <= 1.5 and (name not in NUMBERS or (ratio or 0) <= 2)
    against = f"{ratio:.2f}" if ratio else ""
    times = f"{usual:9.4f}{tenfold:9.4f}{growth:8.2f}{against:>8}{whole:8.3f}"
    print(f"{name:11}{USUAL[name]:7}{times}  {'' if met else 'MISSED'}")
    return met


def real(folder: Path, clock: Callable[[], float]) -> bool:
    """Import each format's folder of real files."""
    met = True
    for path in sorted(path for path in folder.iterdir() if path.is_dir()):
        try:
            print(f"{path.name:11}{best(lambda: plan(path), clock, 1):9.3f}")  # noqa: B023
        except KinegraphError as error:
            print(f"{path.name:11} MISSED {error}")
            met = False
    return met


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("readers", nargs="*", default=list(USUAL))
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    parser.add_argument("--real", type=Path, help="a folder with a folder of real files for each format")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu else time.perf_counter
    print(f"{'reader':11}{'rows':>7}{'usual s':>9}{'10x s':>9}{'growth':>8}{'pandas':>8}{'import':>8}")
    met = [measure(name, clock) for name in arguments.readers]
    return 0 if all([*met, not arguments.real or real(arguments.real, clock)]) else 1


if __name__ == "__main__":
    sys.exit(main())

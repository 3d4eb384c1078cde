"""How often the compiled search scores as high as the paper's inference, and as the integer program's optimum.

DATA is a folder with the people tables train.csv and test.csv. Every test frame is inferred on its own.
"""

import argparse
from pathlib import Path

import numpy as np
from groups_data import Split, load_tables
from measuring import table

from kinegraph.core.arrays import Array
from kinegraph.core.groups.cues import spread
from kinegraph.core.groups.paper import alternate
from kinegraph.core.groups.program import exact
from kinegraph.core.groups.search import search
from kinegraph.core.groups.settings import Settings


def rate(ours: Array, theirs: Array) -> str:
    reached = ours >= theirs - 1e-6
    return f"{100 * reached.mean():.1f}% ({reached.sum()} of {len(reached)})"


def row(split: Split, name: str, settings: Settings, most: int) -> list[str]:
    potentials = split.potentials(settings)
    ours, papers = (infer(potentials).scores.max(axis=1) for infer in (search, alternate))
    small = spread(np.flatnonzero(potentials.layout.counts <= 8), most)
    optima = [exact(potentials.take(np.array([frame]))) for frame in small]
    best = np.array([optimum.score if optimum else np.inf for optimum in optima])
    return [name, rate(ours, papers), rate(ours[small], best), rate(papers[small], best)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument(
        "--frames", type=int, default=1000, help="the most frames given to the integer program"
    )
    arguments = parser.parse_args()
    split = load_tables(arguments.data)
    cases = {
        "the default's": Settings(),
        "the default's, d = 1": Settings(degree=1),
        "the paper's": Settings("paper"),
    }
    header = [
        "potentials",
        "search as high as the paper's inference",
        "search optimal, up to 8 people",
        "the paper's optimal",
    ]
    table(header, (row(split, name, settings, arguments.frames) for name, settings in cases.items()))


if __name__ == "__main__":
    main()

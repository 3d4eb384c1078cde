"""The group model's accuracy, beside the paper's model and its comparisons on the same person features.

DATA is a folder with the people tables train.csv and test.csv. With --layout it is the Collective Activity or
Volleyball data set as published, with its pictures, and the usual scenes are held out.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from groups_data import MEASURES, Split, load, load_tables
from measuring import table

from kinegraph.core.features.appearance import preferred
from kinegraph.core.groups.model import GroupActivityModel
from kinegraph.core.groups.settings import Settings
from kinegraph.core.project.recording import RecordingData

COLLECTIVE_TEST = {f"seq{number:02}" for number in (1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 25, 28, 29)}
VOLLEYBALL_TEST = {str(video) for video in (4, 5, 9, 11, 14, 20, 21, 25, 29, 34, 35, 37, 43, 44, 45, 47)}
COMPARISONS = {
    "root only": Settings("paper", "root"),
    "no edges": Settings("paper", "none"),
    "minimum spanning tree": Settings("paper", "tree"),
    **{f"ε-graph, ε = {reach:g} body heights": Settings("paper", "near", reach) for reach in (1, 2, 3)},
    "the paper's latent graph": Settings("paper"),
}


def in_volleyball_test(data: RecordingData) -> bool:
    return bool(data.pictures and Path(data.pictures.path).parent.name in VOLLEYBALL_TEST)


def rows(split: Split, compare: bool) -> Iterator[list[str]]:
    def tested(settings: Settings, links: bool = True) -> list[str]:
        scenes = split.train if links else replace(split.train, links=None)
        model = GroupActivityModel(split.tiers, settings).fit(scenes, hold_out=False)
        return split.scores(split.test, model.predict(split.unseen))

    for name, settings in COMPARISONS.items() if compare else ():
        yield [name, *tested(settings)]
    yield ["the default", *tested(Settings())]
    if split.train.pair_links.any():
        yield ["the default, trained without links", *tested(Settings(), links=False)]
    if held_out := GroupActivityModel(split.tiers).fit(split.train).held_out_:
        yield ["the default, on held-out training scenes", *split.scores(split.train, held_out)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--layout", choices=["collective", "volleyball"])
    parser.add_argument("--default-only", action="store_true", help="leave out the paper's table")
    arguments = parser.parse_args()
    if arguments.layout:
        print(f"Appearance: {preferred()}\n")
        is_test = (
            in_volleyball_test
            if arguments.layout == "volleyball"
            else lambda data: data.name in COLLECTIVE_TEST
        )
        split = load([arguments.data], is_test, preferred())
    else:
        split = load_tables(arguments.data)
    table(["model", *MEASURES], rows(split, not arguments.default_only))


if __name__ == "__main__":
    main()

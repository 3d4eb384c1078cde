"""Large synthetic inputs on which nothing was tuned."""

from pathlib import Path

import numpy as np
import pandas as pd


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

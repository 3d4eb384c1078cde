"""Detections in successive frames, linked into tracks."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment

from kinegraph.core.arrays import Array

Path = list[tuple[int, Array]]
"""One person's box, by the index of the time at which it was seen."""

MEMORY = 1.3
"""Seconds for which someone may go unseen and still be the same person."""
_NOISE, _SWERVE, _PACE = 0.3, 0.35, 1.1
"""How far someone may be from where they are expected, in their own heights: at once, and in each second
when their velocity is known and when it is not."""


def link(times: Array, detections: Iterable[Array]) -> list[Path]:
    """Give each of the (N, 4) boxes at each time to the track that it best continues, or else to a new one."""
    paths: list[Path] = []
    living: list[Path] = []
    for now, boxes in enumerate(detections):
        living = [p for p in living if p[-1][0] == now - 1 or times[now] - times[p[-1][0]] <= MEMORY]
        costs = np.array([_costs(path, times, now, boxes) for path in living]).reshape(
            len(living), len(boxes)
        )
        rows, columns = linear_sum_assignment(costs.clip(max=1))
        owners = {
            column: living[row] for row, column in zip(rows, columns, strict=True) if costs[row, column] < 1
        }
        for column, box in enumerate(boxes):
            if column in owners:
                owners[column].append((now, box))
            else:
                paths.append([(now, box)])
                living.append(paths[-1])
    return paths


def _costs(path: Path, times: Array, now: int, boxes: Array) -> Array:
    """(N,): below 1 for the boxes that could continue a path."""
    recent = np.array([box for _, box in path[-4:]])
    ago = times[[index for index, _ in path[-4:]]] - times[now]
    centres, height, known = recent[:, :2] + recent[:, 2:] / 2, recent[:, 3].mean(), len(recent) > 1
    expected = np.polyfit(ago, centres, 1)[1] if known else centres[0]
    away = np.linalg.norm(boxes[:, :2] + boxes[:, 2:] / 2 - expected, axis=1) / height
    reach = _NOISE - ago[-1] * (_SWERVE if known else _PACE)
    unseen = now - 1 - path[-1][0]
    costs: Array = (
        away / reach + 0.8 * np.abs(np.log(boxes[:, 3] / height)) + 0.05 * min(unseen, 4) + 0.1 * (not known)
    )
    return costs

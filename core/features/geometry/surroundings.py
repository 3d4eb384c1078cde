"""What the others in a frame say of each person."""

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry.bodies import WHOLE, soft
from kinegraph.core.features.geometry.pairs import Relations


def neighbours(relations: Relations) -> Array:
    """(rows, columns): which way each person faces, and how their neighbours stand and move."""
    bodies, layout, facing = relations.bodies, relations.layout, relations.facing
    people, still = layout.people, bodies.still
    looks, looked, same = relations.bearings
    steady = np.linalg.norm(people.mean(facing, 5.0), axis=1)
    columns = [np.abs(facing[:, 0]), facing[:, 1], steady, (facing * bodies.heading).sum(axis=1)]
    alike = np.exp(-(((bodies.pace[layout.first, 0] - bodies.pace[layout.second, 0]) / 0.15) ** 2))

    def side(mine: Array, theirs: Array, other: Array) -> Array:
        relations.check()
        agree, oppose = np.maximum(same, 0), np.maximum(-same, 0)
        mutual = np.maximum(mine, 0) * np.maximum(theirs, 0)
        kinds = [agree * mine**2, agree * (1 - mine**2), oppose, mutual, still[other], mine]
        return np.column_stack([np.ones(len(same)), *(kind * alike for kind in kinds)])

    sides = side(looks, looked, layout.second), side(looked, looks, layout.first)
    for reach in (0.7, 2.0):
        relations.check()
        weight = np.exp(-((bodies.distance[:, None] / reach) ** 2))
        total = layout.neighbour_sum(sides[0] * weight, sides[1] * weight)
        columns.append(people.mean(np.c_[np.log1p(total[:, 0]), total[:, 1:] / (total[:, :1] + 0.3)], 2.0))
    return np.column_stack(columns)


def formation(relations: Relations) -> Array:
    """(rows, columns): whether those who stand still do so in file, abreast or face to face."""
    bodies, layout, facing = relations.bodies, relations.layout, relations.facing
    still = bodies.still[:, None]
    looks, looked, same = relations.bearings
    relations.check()
    way = facing[layout.first] + facing[layout.second]
    way /= np.linalg.norm(way, axis=1, keepdims=True) + 0.3
    spans = np.abs(np.c_[(bodies.offset * way).sum(axis=1), (bodies.offset * way[:, ::-1]) @ (1, -1)])
    standing, ones = still[layout.first] * still[layout.second], np.ones(len(same))
    sides = (np.c_[ones, np.abs(c), c**2 * np.maximum(same, 0), same, spans] for c in (looks, looked))
    relations.check()
    total = layout.neighbour_sum(*(standing * side for side in sides))
    mean = total[:, 1:] / (total[:, :1] + 0.1)
    scene = layout.frames.mean(layout.frame_mean(still * np.c_[mean[:, 3:], np.ones(len(mean))]), 5.0)
    return np.hstack([mean[:, :3], still * soft(scene[:, :2] / (scene[:, 2:] + 0.05))[layout.frame]])


def traffic(relations: Relations) -> Array:
    """(rows, columns): how many in the scene stand, how fast the others walk, and whether they come in waves."""
    layout, still = relations.layout, relations.bodies.still
    scene = layout.frame_mean(np.c_[still, (1 - still) * relations.bodies.speed])
    now, whole = (layout.frames.mean(scene, reach)[layout.frame] for reach in (2.0, WHOLE))
    walkers = (1 - scene[:, :1]) * layout.counts[:, None]
    waves = np.c_[np.log1p(layout.frames.mean(walkers, 2.0)), layout.frames.deviation(walkers, WHOLE)]
    pace = whole[:, 1] / (1.05 - whole[:, 0])
    return np.column_stack([now[:, 0], whole[:, 0], pace, (1 - still[:, None]) * waves[layout.frame]])

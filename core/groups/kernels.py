"""Compiled search for the best actions and graph under each activity.

People who can share no edge are independent, so a frame falls into *clusters* that are solved apart.
Within one, labels that cannot win are dropped, and a local search runs from several starts. Given the
labels, the graph is a maximum-weight b-matching: greedy, then improved along alternating trails.
"""

import numpy as np
from numba import njit

from kinegraph.core.arrays import Array

_TINY = 1e-9
_LONGEST_TRAIL = 6
_STARTS = 6
_EVERYONE = -2
_SMALL = 10
"""In a thorough search, a cluster up to this size also tries each change of one label as a start."""
_FEW = 100
"""In a thorough search, a cluster with up to this many labellings starts from each."""


@njit(nogil=True, cache=True)
def components(size: int, first: Array, second: Array) -> Array:
    """(size,): the lowest node that the edges (first, second) connect each node to."""
    parent = np.arange(size)
    for edge in range(len(first)):
        _unite(parent, first[edge], second[edge])
    for node in range(size):
        parent[node] = _find(parent, node)
    return parent


@njit(nogil=True, cache=True)
def spanning(size: int, first: Array, second: Array) -> Array:
    """Which of the edges, taken in order, join nodes not yet connected: Kruskal's forest."""
    parent, kept = np.arange(size), np.zeros(len(first), np.bool_)
    for edge in range(len(first)):
        kept[edge] = _unite(parent, first[edge], second[edge])
    return kept


@njit(nogil=True, cache=True)
def _find(parent: Array, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@njit(nogil=True, cache=True)
def _unite(parent: Array, one: int, other: int) -> bool:
    one, other = _find(parent, one), _find(parent, other)
    parent[max(one, other)] = min(one, other)
    return one != other


@njit(nogil=True, cache=True)
def search_frames(
    root: Array, person: Array, context: Array, pair: Array, geometry: Array, links: Array,
    degree: int, thorough: bool, rows: Array, pairs: Array, first: int, last: int, wanted: Array,
    scores: Array, actions: Array, edges: Array,
) -> None:  # fmt: skip
    widest = 0
    for frame in range(first, last):
        widest = max(widest, rows[frame + 1] - rows[frame])
    parent, members = np.empty(widest, np.int64), np.empty(widest, np.int64)
    for y in range(len(context)):
        highest = pair[y].max()
        for frame in range(first, last):
            if not wanted[frame, y]:
                continue
            row, count, total = rows[frame], rows[frame + 1] - rows[frame], root[frame, y]
            for k in range(count):
                parent[k] = k
                for j in range(k if degree > 0 else 0):
                    index = pairs[frame] + k * (k - 1) // 2 + j
                    if links[index] > 0 or (links[index] == 0 and geometry[index] + highest > 0):
                        _unite(parent, j, k)
            for leader in range(count):
                if parent[leader] != leader:
                    continue
                size = 0
                for j in range(leader, count):
                    if _find(parent, j) == leader:
                        members[size] = j
                        size += 1
                if size == 1:
                    best = -np.inf
                    for a in range(person.shape[1]):
                        if person[row + leader, a] + context[y, a] > best:
                            best, actions[y, row + leader] = person[row + leader, a] + context[y, a], a
                    total += best
                    continue
                own, near = np.empty((size, person.shape[1])), np.zeros((size, size))
                tied = np.zeros((size, size), np.int8)
                for k in range(size):
                    for a in range(person.shape[1]):
                        own[k, a] = person[row + members[k], a] + context[y, a]
                    for j in range(k):
                        index = pairs[frame] + members[k] * (members[k] - 1) // 2 + members[j]
                        near[j, k] = near[k, j] = -np.inf if links[index] < 0 else geometry[index]
                        tied[j, k] = tied[k, j] = links[index]
                limit = min(degree, size - 1)
                best, h, graph = _search_cluster(own, pair[y], near, tied, limit, highest, thorough)
                total += best
                for k in range(size):
                    actions[y, row + members[k]] = h[k]
                    for j in range(k):
                        edges[y, pairs[frame] + members[k] * (members[k] - 1) // 2 + members[j]] = graph[j, k]
            scores[frame, y] = total


@njit(nogil=True, cache=True)
def _search_cluster(
    own: Array, pair: Array, near: Array, tied: Array, degree: int, highest: float, thorough: bool
) -> tuple[float, Array, Array]:
    """The score, actions (n,) and adjacency (n, n). An edge scores pair[h_j, h_k] + near[j, k]."""
    size, states = own.shape
    favourite, support, ways = _prune(own, pair, near, tied, degree, highest)
    h, graph, weight = favourite.copy(), np.zeros((size, size), np.bool_), np.zeros((size, size))
    load, scratch = np.zeros(size, np.int64), np.empty(states, np.int64)
    best = _climb(own, pair, near, tied, degree, -1, h, graph, load, weight)
    best_h, best_graph = h.copy(), graph.copy()
    every = ways == 1 or (thorough and ways <= _FEW)
    singles = size * states if thorough and size <= _SMALL else 0
    start, last = 0, int(ways) * (ways > 1) if every else _STARTS + singles
    while start < last:
        held, rest, start = -1, start, start + 1
        if every:
            held = _EVERYONE
            for j in range(size):
                choices = 0
                for a in range(states):
                    if own[j, a] > -np.inf:
                        scratch[choices] = a
                        choices += 1
                h[j], rest = scratch[rest % choices], rest // choices
        elif rest < _STARTS:  # everyone who can takes one popular action
            a = int(support.argmax())
            if support[a] <= 0:
                continue
            support[a] = 0
            for j in range(size):
                h[j] = a if own[j, a] > -np.inf else favourite[j]
        else:  # one person changes, and the others answer
            held, a = (rest - _STARTS) // states % size, (rest - _STARTS) % states
            if own[held, a] == -np.inf or best_h[held] == a:
                continue
            for j in range(size):
                h[j] = a if j == held else best_h[j]
        score = _climb(own, pair, near, tied, degree, held, h, graph, load, weight)
        if score > best + _TINY:
            best, best_h, best_graph = score, h.copy(), graph.copy()
            last = last if every else max(last, start + singles)
    return best, best_h, best_graph


@njit(nogil=True, cache=True)
def _prune(
    own: Array, pair: Array, near: Array, tied: Array, degree: int, highest: float
) -> tuple[Array, Array, float]:
    """Dead-end elimination: set `own` to −inf where a person's favourite does better whatever the others do.

    Gives the favourites, each action's popularity among what is left, and the number of labellings left.
    """
    size, states = own.shape
    favourite, linked, pruned = np.empty(size, np.int64), tied.max() > 0, True
    for j in range(size):
        favourite[j] = own[j].argmax()
    while pruned:
        pruned = False
        for j in range(size):
            for a in range(states):
                if a == favourite[j] or own[j, a] == -np.inf:
                    continue
                total = most = 0.0
                for k in range(size):
                    gain = 0.0
                    for b in range(states if k != j and (linked or near[j, k] + highest > 0) else 0):
                        if own[k, b] > -np.inf and (linked or pair[a, b] + near[j, k] > 0):
                            usual = (
                                pair[favourite[j], b] if linked else max(pair[favourite[j], b], -near[j, k])
                            )
                            gain = max(gain, pair[a, b] - usual)
                    total, most = total + gain, max(most, gain)
                if own[j, a] + min(total, degree * most) <= own[j, favourite[j]]:
                    own[j, a], pruned = -np.inf, True
    support, ways = np.zeros(states), 1.0
    for j in range(size):
        choices = 0
        for a in range(states):
            support[a] += np.exp(own[j, a] - own[j, favourite[j]]) if own[j, a] > -np.inf else 0
            choices += own[j, a] > -np.inf
        ways *= choices
    return favourite, support, ways


@njit(nogil=True, cache=True)
def _climb(
    own: Array, pair: Array, near: Array, tied: Array, degree: int, held: int,
    h: Array, graph: Array, load: Array, weight: Array,
) -> float:  # fmt: skip
    """Alternate the best graph for `h` with changes of one person's action and edges.

    The person `held`, or `_EVERYONE`, keeps their action.
    """
    size = len(h)
    offers, cost = np.empty(size), np.empty(size)
    for sweep in range(8):
        for k in range(size):
            for j in range(k):
                weight[j, k] = weight[k, j] = pair[h[j], h[k]] + near[j, k]
        _match(weight, degree, graph, load)
        bound = not _honours(graph, tied)
        if bound:
            _match_within_links(weight, tied, degree, graph, load)
        changed = False
        for j in range(size if sweep < 7 and held != _EVERYONE else 0):
            if j == held:
                continue
            for k in range(size):  # what it costs k to make room for j
                cost[k] = 0 if graph[j, k] or load[k] < degree else np.inf
                for other in range(size if cost[k] > 0 and not bound else 0):
                    if graph[k, other]:
                        cost[k] = min(cost[k], weight[k, other])
            best, choice = -np.inf, h[j]
            for a in range(own.shape[1]):
                if own[j, a] == -np.inf:
                    continue
                value, count = own[j, a] + (_TINY if a == h[j] else 0), 0
                for k in range(size):
                    offer = pair[a, h[k]] + near[j, k] - cost[k]
                    if k != j and (graph[j, k] if bound else offer > 0):
                        offers[count] = offer
                        value += offer
                        count += 1
                for _ in range(count - degree):
                    weakest = offers[:count].argmin()
                    value -= offers[weakest]
                    offers[weakest] = np.inf
                if value > best:
                    best, choice = value, a
            if choice != h[j]:
                h[j], changed = choice, True
                for k in range(size):
                    weight[j, k] = weight[k, j] = 0 if k == j else pair[choice, h[k]] + near[j, k]
        if not changed:
            break
    score = 0.0
    for k in range(size):
        score += own[k, h[k]]
        for j in range(k):
            score += weight[j, k] if graph[j, k] else 0
    return score


@njit(nogil=True, cache=True)
def _flip(graph: Array, load: Array, j: int, k: int) -> None:
    graph[j, k] = graph[k, j] = not graph[j, k]
    load[j] += 1 if graph[j, k] else -1
    load[k] += 1 if graph[j, k] else -1


@njit(nogil=True, cache=True)
def _ranked(weight: Array, floor: float) -> Array:
    """The pairs that weigh more than `floor`, heaviest first, each as j·n + k. A Shell sort."""
    size, count, flat = len(weight), 0, weight.ravel()
    order = np.empty(size * size // 2, np.int64)
    for k in range(size):
        for j in range(k):
            if weight[j, k] > floor:
                order[count] = j * size + k
                count += 1
    gap = count
    while gap > 1:
        gap = (gap + 1) // 3 if gap > 4 else 1
        for place in range(gap, count):
            item = order[place]
            while place >= gap and flat[order[place - gap]] < flat[item]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = item
    return order[:count]


@njit(nogil=True, cache=True)
def _match(weight: Array, degree: int, graph: Array, load: Array) -> None:
    """Fill `graph` with the heaviest edges that leave no one more than `degree`."""
    size = len(weight)
    for j in range(size):
        load[j] = 0
        for k in range(size):
            graph[j, k] = j != k and weight[j, k] > 0
            load[j] += graph[j, k]
    if load.max() <= degree:
        return
    graph[:], load[:] = False, 0
    for item in _ranked(weight, 0.0):
        if load[item // size] < degree and load[item % size] < degree:
            _flip(graph, load, item // size, item % size)
    trail, gains = np.empty((_LONGEST_TRAIL + 1, 3), np.int64), np.empty(_LONGEST_TRAIL + 1)
    reached = np.empty(size)
    start, idle = 0, 0
    for _ in range(4 * size):
        improved = False
        for dropped in range(size):  # dropping "oneself" stands for starting from a free place
            if not improved and (load[start] < degree if dropped == start else graph[start, dropped]):
                improved = _augment(weight, degree, graph, load, start, dropped, trail, gains, reached)
        idle = 0 if improved else idle + 1
        start = start if improved else (start + 1) % size
        if idle == size:
            break


@njit(nogil=True, cache=True)
def _augment(
    weight: Array, degree: int, graph: Array, load: Array, start: int, dropped: int,
    trail: Array, gains: Array, reached: Array,
) -> bool:  # fmt: skip
    """Apply a trail from `start` that adds and drops edges in turn and gains, if a depth-first search finds one.

    As in Lin and Kernighan's search, the gain must stay positive after each added edge. Each row of `trail`
    holds a person with a free place, the one they add, and the one whom that person drops.
    """
    size, depth, budget = len(weight), 0, 40
    gains[0] = 0 if dropped == start else -weight[start, dropped]
    if dropped != start:
        _flip(graph, load, start, dropped)
    reached[:] = -np.inf
    trail[0, 0], trail[0, 1], trail[0, 2] = start, 0, -1
    while depth >= 0:
        free, added, lost = trail[depth, 0], trail[depth, 1], trail[depth, 2] + 1
        if added == size:
            depth -= 1
            if depth >= 0:
                _flip(graph, load, trail[depth, 0], trail[depth, 1])
                _flip(graph, load, trail[depth, 1], trail[depth, 2])
            continue
        gain = gains[depth] + weight[free, added]
        if gain <= _TINY or weight[free, added] <= 0 or added == free or graph[free, added]:
            lost = size
        elif load[added] < degree:
            _flip(graph, load, free, added)
            return True
        while lost < size and not graph[added, lost]:
            lost += 1
        if lost == size:
            trail[depth, 1], trail[depth, 2] = added + 1, -1
            continue
        trail[depth, 2] = lost
        gain -= weight[added, lost]
        if gain > _TINY or (depth < _LONGEST_TRAIL and budget > 0 and gain > reached[lost] + _TINY):
            _flip(graph, load, free, added)
            _flip(graph, load, added, lost)
            if gain > _TINY:
                return True
            reached[lost], depth, budget = gain, depth + 1, budget - 1
            gains[depth], trail[depth, 0], trail[depth, 1], trail[depth, 2] = gain, lost, 0, -1
    if dropped != start:
        _flip(graph, load, start, dropped)
    return False


@njit(nogil=True, cache=True)
def _honours(graph: Array, tied: Array) -> bool:
    """Whether the graph's groups agree with the links."""
    if not tied.any():
        return True
    parent = np.arange(len(graph))
    for k in range(len(graph)):
        for j in range(k):
            if graph[j, k]:
                _unite(parent, j, k)
    for k in range(len(graph)):
        for j in range(k):
            if tied[j, k] != 0 and (_find(parent, j) == _find(parent, k)) != (tied[j, k] > 0):
                return False
    return True


@njit(nogil=True, cache=True)
def _match_within_links(weight: Array, tied: Array, degree: int, graph: Array, load: Array) -> None:
    """Span those who are together by their heaviest edges, then add what gains and joins no two who are apart."""
    size = len(weight)
    graph[:], load[:] = False, 0
    team, group, clash = np.arange(size), np.arange(size), tied < 0
    for k in range(size):
        for j in range(k):
            if tied[j, k] > 0:
                _unite(team, j, k)
    order = _ranked(weight, -np.inf)
    for phase in range(2):
        for item in order:
            j, k = item // size, item % size
            one, other = _find(group, j), _find(group, k)
            needed = one != other and _find(team, j) == _find(team, k) if phase == 0 else weight[j, k] > 0
            if needed and not graph[j, k] and max(load[j], load[k]) < degree and not clash[one, other]:
                _flip(graph, load, j, k)
                _unite(group, one, other)
                for third in range(size):
                    either = clash[one, third] or clash[other, third]
                    clash[min(one, other), third] = clash[third, min(one, other)] = either

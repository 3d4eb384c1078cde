"""Tiers for the labels of formats in which anything may overlap anything."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from operator import attrgetter

from kinegraph.core.bulk import grouped, paced
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import DEFAULT_TIER, Named, Span
from kinegraph.core.progress import Pulse
from kinegraph.core.project.records import HAIR
from kinegraph.core.project.scheme import Scheme


def untangled(scheme: Scheme, spans: list[Span], notes: list[str], pulse: Pulse) -> list[Span]:
    """Each label goes to the first tier that suits it and has no label that overlaps it.

    Labels that last longest choose first. A tier that already has the label suits best.
    """
    rivals = _rivals(spans, pulse)
    lasting: dict[Named, float] = defaultdict(float)
    for span in spans:
        lasting[span.tier, span.label] += span.end - span.start
    homes = defaultdict(list)
    for label in scheme.labels.values():
        homes[label.name].append(scheme.tiers[label.tier].name)
    chosen: dict[Named, str] = {}
    for name in sorted(lasting, key=lambda name: (name[1] not in homes, -lasting[name])):
        taken = {chosen[rival] for rival in rivals[name] if rival in chosen}
        chosen[name] = next(tier for tier in _candidates(name, homes.get(name[1], [])) if tier not in taken)
        if taken and name[1] not in homes and chosen[name] != (name[0] or DEFAULT_TIER):
            notes.append(f"{name[1]} overlaps other labels, so it is on the tier {chosen[name]}")
    if all(tier == name[0] for name, tier in chosen.items()):
        return spans
    return [Span(chosen[span.tier, span.label], *span[1:]) for span in paced(spans, pulse)]


def _candidates(name: Named, homes: list[str]) -> Iterator[str]:
    wanted = name[0]
    yield from sorted(
        (tier for tier in homes if not wanted or wanted in (tier, tier.rpartition(" ")[0])),
        key=lambda tier: tier != wanted,
    )
    yield wanted or DEFAULT_TIER
    yield from (f"{wanted or DEFAULT_TIER} {number}" for number in count(2))


def _rivals(spans: list[Span], pulse: Pulse) -> dict[Named, set[Named]]:
    rivals: dict[Named, set[Named]] = defaultdict(set)
    lanes = grouped(spans, attrgetter("recording", "person", "rater"))
    for lane in lanes.values():
        going: dict[Named, float] = {}
        for span in paced(sorted((s for s in lane if s.end > s.start), key=attrgetter("start")), pulse):
            name, start = (span.tier, span.label), span.start + HAIR
            going = {other: end for other, end in going.items() if end > start}
            if len(going) > limits.TIERS:
                return rivals  # more tiers than a project can have, which the importer goes on to refuse
            for other in going:
                if other != name:
                    rivals[name].add(other)
                    rivals[other].add(name)
            going[name] = max(span.end, going.get(name, span.end))
    return rivals

"""GraphML: a file for each recording, with a node for each person and an edge for each stretch that two are tied."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from kinegraph.core.formats.boxes.edges import ties
from kinegraph.core.formats.outgoing import Outgoing
from kinegraph.core.formats.syntax.markup import child, serialised
from kinegraph.core.project.recording import RecordingData

_OF_EDGES = {"start": "double", "end": "double", "origin": "string", "weight": "double"}


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    tiers = {name: f"tier{i}" for i, name in enumerate(outgoing.columns(("id", "label")))}
    for data in outgoing:
        if not data.tracked:
            continue
        root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
        keys = [("label", "node", "label", "string")]
        for name, key in tiers.items():
            of_scene = any(tier.name == name for tier in outgoing.scheme.owned_by("scene"))
            keys.append((key, "graph" if of_scene else "node", name, "string"))
        for key, owner, name, kind in [
            *keys,
            *((name, "edge", name, kind) for name, kind in _OF_EDGES.items()),
        ]:
            child(root, "key", **{"id": key, "for": owner, "attr.name": name, "attr.type": kind})
        graph, longest = child(root, "graph", edgedefault="undirected"), _longest(outgoing, data, tiers)
        _describe(graph, longest[None])
        nodes = {person: f"n{place}" for place, person in enumerate(data.tracked)}
        for person, node in nodes.items():
            name = data.people[person].name
            _describe(child(graph, "node", id=node), {"label": name} | longest[name])
        for tie in ties(outgoing, data):
            if not tie.together:
                outgoing.notes.append("Links that say “apart” were left out. The edge table holds them.")
            elif tie.one in nodes and tie.other in nodes:
                values = tie.start, tie.end, tie.source, 1.0 if tie.strength is None else tie.strength
                edge = child(graph, "edge", source=nodes[tie.one], target=nodes[tie.other])
                _describe(edge, dict(zip(_OF_EDGES, values, strict=True)))
        yield data.name, serialised(root, outgoing.notes)


def _longest(
    outgoing: Outgoing, data: RecordingData, tiers: dict[str, str]
) -> dict[str | None, dict[str, str]]:
    """For each person by name, and for the scene as None: by the key of each tier, the label that holds longest."""
    of_scene = {tier.name for tier in outgoing.scheme.owned_by("scene")}
    lengths: dict[tuple[str | None, str], Counter[str]] = defaultdict(Counter)
    for span, _ in outgoing.spans(data, one_rater=True):
        if span.tier in tiers and span.end > span.start:
            owner = None if span.tier in of_scene else span.person
            lengths[owner, tiers[span.tier]][span.label] += round(1e6 * (span.end - span.start))
    found: dict[str | None, dict[str, str]] = defaultdict(dict)
    for (owner, key), labels in lengths.items():
        found[owner][key] = labels.most_common(1)[0][0]
    return found


def _describe(element: Element, values: Mapping[str, object]) -> None:
    for key, value in values.items():
        child(element, "data", value, key=key)

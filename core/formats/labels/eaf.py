"""ELAN's annotation format."""

import mimetypes
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import count
from operator import itemgetter
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from kinegraph.core.bulk import grouped, paced
from kinegraph.core.formats.contents import Contents, Span, TierSpec
from kinegraph.core.formats.labels import scheme as scheme_file
from kinegraph.core.formats.labels.lanes import EVENTS, Title, lanes_of
from kinegraph.core.formats.media import whereabouts
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax.markup import Verbatim, child, escaped, parsed, serialised
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Label
from kinegraph.core.project.scheme import Scheme

_SCHEME = "kinegraph.scheme"
"""A property of the header that holds the scheme file, for what ELAN has no place for."""
_LANGUAGE = "und"
_WITHIN, _ATTACHED = "Included_In", "Symbolic_Association"

_NOTES = "[notes]"
"""The linguistic type, and the start of the name, of a tier that holds its parent's notes. No `Title` starts so."""
Extent = tuple[float, float]
Marks = list[tuple[int, int, Span]]
"""Each segment after its start and end in milliseconds."""


def read(source: Source, options: ImportOptions) -> Contents:
    root = parsed(source, "ANNOTATION_DOCUMENT")
    if (header := root.find("HEADER")) is None or header.get("TIME_UNITS", "milliseconds") != "milliseconds":
        raise source.error("it needs a HEADER, and times in milliseconds")
    embedded = header.findtext(f"PROPERTY[@NAME='{_SCHEME}']")
    contents = scheme_file.parse(source, embedded) if embedded else Contents()
    contents.precision, contents.blank_is_someone = 0.00101, True
    media = header.findall("MEDIA_DESCRIPTOR")
    contents.aliases[""] = [unquote(entry.get("MEDIA_URL", "")) for entry in media]
    shift = source.number(media[0].get("TIME_ORIGIN", 0), "TIME_ORIGIN") if media else 0.0
    tiers = {tier.get("TIER_ID", ""): tier for tier in root.iterfind("TIER")}
    remarks = {
        entry.get("ANNOTATION_REF"): entry.findtext("ANNOTATION_VALUE", "")
        for entry in root.iterfind(f"TIER[@LINGUISTIC_TYPE_REF='{_NOTES}']/ANNOTATION/REF_ANNOTATION")
    }
    tiers = {name: tier for name, tier in tiers.items() if tier.get("LINGUISTIC_TYPE_REF") != _NOTES}
    extents = _extents(source, root, tiers, contents.notes)
    lanes: dict[str, list[Span]] = {}
    for name, tier in tiers.items():
        title, lanes[name] = _title(tier), []
        if title.kind == PREDICTED:
            contents.notes.append("its predicted tiers were left out")
            continue
        for annotation in tier.iterfind("ANNOTATION/*"):
            label, extent = annotation.findtext("ANNOTATION_VALUE", "").strip(), extents.get(annotation)
            if not label or not extent:
                contents.notes.append(f"annotations without {'times' if label else 'text'} were left out")
                continue
            start, end = ((time + shift) / 1000 for time in extent)
            span = title.span(
                label, start, start if title.kind == EVENTS and extent[1] - extent[0] <= 1 else end
            )
            note = remarks.get(annotation.get("ANNOTATION_ID"))
            lanes[name].append(span._replace(note=note) if note else span)
        contents.spans += lanes[name]
    known = {spec.name: spec for spec in contents.tiers}
    for spec in _specs(root, tiers, lanes, contents.notes if not embedded else []):
        old = known.get(spec.name, spec)
        known[spec.name] = old._replace(labels=tuple(dict.fromkeys(old.labels + spec.labels)))
    contents.tiers = list(known.values())
    return contents


def _title(tier: Element) -> Title:
    name, person, rater = (tier.get(key, "").strip() for key in ("TIER_ID", "PARTICIPANT", "ANNOTATOR"))
    title = Title.parse(name)
    if (person and title.person not in ("", person)) or (title.rater and title.rater != rater):
        title = Title(name)
    return title._replace(person=person or title.person, rater=rater)


def _extents(
    source: Source, root: Element, tiers: dict[str, Element], notes: list[str]
) -> dict[Element, Extent]:
    """When each annotation is, in milliseconds. Subdivisions without times share their parent's evenly."""
    slots = {
        slot.get("TIME_SLOT_ID"): source.number(slot.get("TIME_VALUE"), "TIME_VALUE")
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
        if "TIME_VALUE" in slot.attrib
    }
    order = [name for name, tier in tiers.items() if tier.get("PARENT_REF") not in tiers]
    below = defaultdict(list)
    for name, tier in tiers.items():
        below[tier.get("PARENT_REF")].append(name)
    found: dict[Element, Extent] = {}
    by_id: dict[str | None, Extent] = {}
    for name in order:
        order += below[name]
        aligned = tiers[name].findall("ANNOTATION/ALIGNABLE_ANNOTATION")
        pairs = [(entry.get("TIME_SLOT_REF1"), entry.get("TIME_SLOT_REF2")) for entry in aligned]
        shared = _fill_slots(slots, pairs)
        own = {
            entry: (slots[a], slots[b])
            for entry, (a, b) in zip(aligned, pairs, strict=True)
            if a in slots and b in slots
        }
        siblings = defaultdict(list)
        for entry in tiers[name].iterfind("ANNOTATION/REF_ANNOTATION"):
            siblings[entry.get("ANNOTATION_REF")].append(entry)
        for parent, entries in siblings.items():
            if parent in by_id:
                cuts = np.linspace(*by_id[parent], len(entries) + 1).tolist()
                own |= {entry: (cuts[i], cuts[i + 1]) for i, entry in enumerate(_in_turn(entries))}
                shared |= len(entries) > 1
        if shared:
            notes.append("subdivisions that have no times of their own share their parent's span evenly")
        found |= own
        by_id |= {entry.get("ANNOTATION_ID"): extent for entry, extent in own.items()}
    return found


def _fill_slots(slots: dict[str | None, float], pairs: list[tuple[str | None, str | None]]) -> bool:
    """Give times to the slots along each chain between two that have them. Whether there were any."""
    following, before = dict(pairs), len(slots)
    for start, slot in pairs:
        chain = []
        while start in slots and slot not in slots and slot in following:
            chain.append(slot)
            slot = following.pop(slot)
        if chain and slot in slots:
            slots.update(
                zip(chain, np.linspace(slots[start], slots[slot], len(chain) + 2)[1:-1].tolist(), strict=True)
            )
    return len(slots) > before


def _in_turn(entries: list[Element]) -> list[Element]:
    after = {entry.get("PREVIOUS_ANNOTATION"): entry for entry in entries}
    ordered: list[Element] = []
    while (entry := after.pop(ordered[-1].get("ANNOTATION_ID") if ordered else None, None)) is not None:
        ordered.append(entry)
    return ordered if len(ordered) == len(entries) else entries


def _specs(
    root: Element, tiers: dict[str, Element], lanes: dict[str, list[Span]], notes: list[str]
) -> list[TierSpec]:
    """A tier's vocabulary gives its labels. It is a child tier if it occurs under just one of its parent's labels."""
    vocabularies = {
        vocabulary.get("CV_ID"): [
            (entry.findtext("CVE_VALUE") or entry.text or "").strip()
            for entry in vocabulary
            if "ENTRY" in entry.tag
        ]
        for vocabulary in root.iterfind("CONTROLLED_VOCABULARY")
    }
    uses = {
        kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONTROLLED_VOCABULARY_REF", "")
        for kind in root.iterfind("LINGUISTIC_TYPE")
    }
    labels: dict[str, list[str]] = defaultdict(list)
    under: dict[str, set[tuple[str, str] | None]] = defaultdict(set)
    for name, tier in tiers.items():
        own = _title(tier).tier
        labels[own] += filter(None, vocabularies.get(uses.get(tier.get("LINGUISTIC_TYPE_REF"), ""), []))
        labels[own] += (span.label for span in lanes[name])
        above = sorted(lanes.get(tier.get("PARENT_REF", ""), []), key=lambda span: span.start)
        starts = [span.start for span in above]
        for span in lanes[name]:
            holder = above[index] if (index := bisect_right(starts, span.start + 1e-6) - 1) >= 0 else None
            under[own].add((holder.tier, holder.label) if holder and span.start < holder.end else None)
    specs = []
    for own, names in labels.items():
        parent = next(iter(under[own])) if len(under[own]) == 1 else None
        if parent and (parent[0] == own or len(set(labels[parent[0]])) < 2):
            parent = None
        if not parent and under[own] - {None}:
            notes.append(
                "dependent tiers that are not under just one label of their parent became tiers of their own"
            )
        specs.append(TierSpec(own, tuple(dict.fromkeys(names)), parent=parent))
    return specs


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    for data in outgoing:
        yield data.name, serialised(_document(outgoing, data), outgoing.notes)
    outgoing.left_out("boxes", "links", "recipients", "confidences", "marks of acceptance")


def _marks(outgoing: Outgoing, data: RecordingData) -> dict[Title, Marks]:
    """Every lane, and an empty one for each tier that has none, so that coding can go on in ELAN."""
    lanes: dict[Title, Marks] = {}
    for title, spans in lanes_of(outgoing, data, shortest=0.002).items():
        lanes[title] = []
        for span in spans:
            start = round(1000 * span.start)
            end = start + 1 if title.kind == EVENTS else round(1000 * span.end)
            if start < 0 or end <= start:
                outgoing.notes.append(
                    "ELAN has whole milliseconds from 0: what is earlier, or shorter, was left out."
                )
            if end > max(start, 0):
                lanes[title].append((max(start, 0), end, span))
    if any(title.kind == EVENTS for title in lanes):
        outgoing.notes.append(
            "ELAN has no point events, so each lasts a millisecond on a tier marked (events)."
        )
    used = {title.tier for title in lanes}
    people = [person.name for person in data.people.values()]
    lone = people[0] if len(people) == 1 else ""
    unused = (tier for tier in outgoing.scheme.tiers.values() if tier.name not in used)
    return lanes | {Title(tier.name, lone if tier.owner == "person" else ""): [] for tier in unused}


def _inside(inner: Marks, outer: Marks) -> bool:
    starts = [start for start, _, _ in outer]
    return all((i := bisect_right(starts, start) - 1) >= 0 and end <= outer[i][1] for start, end, _ in inner)


def _time_order(order: Element, marks: Marks, outgoing: Outgoing) -> list[list[int]]:
    """Give each start and end a slot, and return the two numbers for each mark. At one time, ends come first."""
    times = np.array([mark[:2] for mark in marks], np.int64).ravel()
    ranked = np.lexsort([np.arange(len(times)) % 2 == 0, times])
    if marks:
        slots = enumerate(paced(times[ranked].tolist(), outgoing.pulse), 1)
        order.append(
            Verbatim(f'    <TIME_SLOT TIME_SLOT_ID="ts{n}" TIME_VALUE="{time}" />\n' for n, time in slots)
        )
    return list((np.argsort(ranked) + 1).reshape(-1, 2).tolist())


def _annotations(
    outgoing: Outgoing, labels: list[tuple[str, str]], slots: list[list[int]], first: int
) -> Iterator[str]:
    """Each of `labels` is its entry in the vocabulary, and its name."""
    texts = {name: escaped(name, outgoing.notes) for _, name in set(labels)}
    marks = paced(zip(labels, slots, strict=True), outgoing.pulse)
    for number, ((entry, name), (start, end)) in enumerate(marks, first):
        yield (
            f'    <ANNOTATION>\n      <ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}" CVE_REF="{entry}" '
            f'TIME_SLOT_REF1="ts{start}" TIME_SLOT_REF2="ts{end}">\n'
            f"        <ANNOTATION_VALUE>{texts[name]}</ANNOTATION_VALUE>\n"
            "      </ALIGNABLE_ANNOTATION>\n    </ANNOTATION>\n"
        )


def _add_notes(root: Element, lanes: dict[Title, Marks]) -> int:
    """A dependent tier for each lane that has notes. Gives the last annotation's number."""
    marks = [(title, span) for title, own in lanes.items() for _, _, span in own]
    noted = [(title, number, span.note) for number, (title, span) in enumerate(marks, 1) if span.note]
    numbers = count(len(marks) + 1)
    for title, own in grouped(noted, itemgetter(0)).items():
        tier = child(root, "TIER", TIER_ID=f"{_NOTES} {title}", LINGUISTIC_TYPE_REF=_NOTES, PARENT_REF=title)
        for _, number, note in own:
            ids = {"ANNOTATION_ID": f"a{next(numbers)}", "ANNOTATION_REF": f"a{number}"}
            child(child(child(tier, "ANNOTATION"), "REF_ANNOTATION", **ids), "ANNOTATION_VALUE", note)
    return len(marks) + len(noted)


def _add_tiers(root: Element, outgoing: Outgoing, lanes: dict[Title, Marks]) -> dict[tuple[str, bool], str]:
    """Gives the linguistic type of each tier, by its name and whether it lies within a parent."""
    scheme, every = outgoing.scheme, [mark for marks in lanes.values() for mark in marks]
    slots = _time_order(child(root, "TIME_ORDER"), every, outgoing)
    tiers = {t.name: t for t in scheme.tiers.values()}
    kinds: dict[tuple[str, bool], str] = {}
    done = 0
    for title, marks in lanes.items():
        parent = tiers[title.tier].parent
        above = title._replace(tier=scheme.tiers[scheme.labels[parent].tier].name) if parent else None
        above = above if above in lanes and not title.kind and _inside(marks, lanes[above]) else None
        kind = kinds.setdefault((title.tier, bool(above)), str(Title(title.tier)) + " [within]" * bool(above))
        who = {"PARTICIPANT": title.person or None, "ANNOTATOR": title.rater or None}
        tier = child(root, "TIER", TIER_ID=title, LINGUISTIC_TYPE_REF=kind, PARENT_REF=above, **who)
        if marks:
            entries = {label.name: _entry(label) for label in scheme.labels_of(tiers[title.tier].id)}
            labels = [(entries[span.label], span.label) for _, _, span in marks]
            tier.append(Verbatim(_annotations(outgoing, labels, slots[done : done + len(marks)], done + 1)))
        done += len(marks)
    return kinds


def _entry(label: Label) -> str:
    return f"cveid{label.id}"


def _add_types(root: Element, scheme: Scheme, kinds: dict[tuple[str, bool], str]) -> None:
    """The linguistic types, with the constraints and vocabularies that they refer to."""
    for (name, within), kind in kinds.items():
        uses = {"CONSTRAINTS": _WITHIN if within else None, "CONTROLLED_VOCABULARY_REF": name}
        child(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=kind, TIME_ALIGNABLE="true", **uses)
    child(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=_NOTES, TIME_ALIGNABLE="false", CONSTRAINTS=_ATTACHED)
    child(root, "LANGUAGE", LANG_ID=_LANGUAGE, LANG_LABEL="undetermined (und)")
    child(root, "CONSTRAINT", STEREOTYPE=_WITHIN, DESCRIPTION="Aligned in time, inside a parent annotation")
    child(root, "CONSTRAINT", STEREOTYPE=_ATTACHED, DESCRIPTION="At most one for each parent annotation")
    for tier in scheme.tiers.values():
        vocabulary = child(root, "CONTROLLED_VOCABULARY", CV_ID=tier.name)
        for label in scheme.labels_of(tier.id):
            child(
                child(vocabulary, "CV_ENTRY_ML", CVE_ID=_entry(label)),
                "CVE_VALUE",
                label.name,
                LANG_REF=_LANGUAGE,
            )


def _document(outgoing: Outgoing, data: RecordingData) -> Element:
    scheme, lanes = outgoing.scheme, _marks(outgoing, data)
    root = Element(
        "ANNOTATION_DOCUMENT",
        AUTHOR="",
        DATE=datetime.now().astimezone().isoformat(timespec="seconds"),
        FORMAT="3.0",
        VERSION="3.0",
    )
    root.set(
        "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation",
        "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
    )
    header = child(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if (video := data.pictures) and video.format == "video":
        if video.offset:
            outgoing.notes.append(
                "A video with an offset is not linked, as the times are on the recording's clock."
            )
        else:
            path = (whereabouts(data.folder, video) or Path(video.path)).absolute()
            child(
                header,
                "MEDIA_DESCRIPTOR",
                MEDIA_URL=path.as_uri(),
                MIME_TYPE=mimetypes.guess_type(path.name)[0] or "video/*",
            )
    kinds = _add_tiers(root, outgoing, lanes)
    child(header, "PROPERTY", _add_notes(root, lanes), NAME="lastUsedAnnotationId")
    child(header, "PROPERTY", scheme_file.text_of(scheme), NAME=_SCHEME)
    _add_types(root, scheme, kinds)
    return root

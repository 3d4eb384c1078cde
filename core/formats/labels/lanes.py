"""For formats that have only named lanes: a title such as `posture@Anna [rater 2] (predicted)`, and what is in each."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from kinegraph.core.bulk import paced
from kinegraph.core.formats.contents import Span
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.project.recording import RecordingData

EVENTS = "events"
_PART = r"((?:\\.|[^\\@\[])+?)"
_TITLE = re.compile(
    rf"{_PART}(?:@{_PART})?(?: \[{_PART}\])?(?: \(({PREDICTED}|{EVENTS})(?: ([0-9]{{1,6}}))?\))?", re.DOTALL
)
_SPECIAL = re.compile(rf"[\\@\[]|\((?={PREDICTED}|{EVENTS})")


class Title(NamedTuple):
    tier: str
    person: str = ""
    rater: str = ""
    kind: str = ""
    """Blank, `PREDICTED` or `EVENTS`."""
    layer: int = 1
    """Point events at one moment need a lane each."""

    def __str__(self) -> str:
        tier, person, rater = (
            _SPECIAL.sub(r"\\\g<0>", part) for part in (self.tier, self.person, self.rater)
        )
        kind = f"{self.kind} {self.layer}" if self.layer > 1 else self.kind
        return tier + (person and f"@{person}") + (rater and f" [{rater}]") + (kind and f" ({kind})")

    @classmethod
    def parse(cls, title: str) -> "Title":
        if len(title) > 500 or not (match := _TITLE.fullmatch(title.strip())):
            return cls(title.strip() or "tier")
        tier, person, rater = (
            re.sub(r"\\([\\@\[(])", r"\1", part or "").strip() for part in match.groups()[:3]
        )
        return cls(tier, person, rater, match[4] or "", int(match[5] or 1))

    def span(self, label: str, start: float, end: float, line: int = 0) -> Span:
        return Span(self.tier, label, start, end, person=self.person, rater=self.rater, line=line)


def lanes_of(outgoing: Outgoing, data: RecordingData, shortest: float = 1e-6) -> dict[Title, list[Span]]:
    """In order of time, and nothing in a lane overlaps. Point events count as `shortest` long."""
    lanes: dict[Title, list[Span]] = defaultdict(list)
    titled = cache(Title)
    for span, confidence in paced(outgoing.spans(data), outgoing.pulse):
        kind = PREDICTED if confidence is not None else EVENTS if span.start == span.end else ""
        title = titled(span.tier, span.person, span.rater, kind)
        while kind == EVENTS and lanes[title] and span.start < lanes[title][-1].start + shortest:
            title = title._replace(layer=title.layer + 1)
        lanes[title].append(span)
    return dict(lanes)

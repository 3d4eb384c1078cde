"""One recording's figures, each with its person and the frames for which it holds."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count, pairwise

import numpy as np

from kinegraph.core.bulk import paced
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Figure
from kinegraph.core.formats.placing.draft import Draft
from kinegraph.core.project.records import NOBODY

SAME_BOX = 0.011
"""Pixels: formats round their boxes to two decimals."""
_NEVER = 2 * limits.FRAMES

Framed = list[tuple[int, Figure]]
"""Figures with their frames, in order."""
Row = tuple[int, int, int, Figure]
"""A frame, the frame before which the figure holds, its person, and the figure."""


class Scene:
    """Making one gives the recording its people, its usual step and, if it has no media, its length."""

    def __init__(self, draft: Draft, recording: int, figures: Framed, relative_boxes: bool) -> None:
        self.draft, self.recording = draft, recording
        self.frames = list(dict.fromkeys(frame for frame, _ in figures))
        self.step = self._set_clock(figures)
        self.data = data = draft.data(recording)
        """The recording without the file's people."""
        self.time = cache(
            lambda frame: data.time_of(min(frame, data.frames)) if data.media else frame * data.step
        )
        if relative_boxes:
            figures = self._in_pixels(figures)
        if any(figure.person is None and figure.box for _, figure in figures):
            figures = self._with_names(figures)
        self._rows = self._held(figures)

    def __iter__(self) -> Iterator[Row]:
        return paced(self._rows, self.draft.pulse)

    def _set_clock(self, figures: Framed) -> int:
        """Returns the usual number of frames between the file's rows."""
        draft, data = self.draft, self.draft.data(self.recording)
        old = data.recording
        frames = data.frames if data.media else limits.FRAMES + 1
        for frame, figure in (figures[0], figures[-1]):
            if not 0 <= frame < frames:
                raise draft.error(
                    f"{data.name} has no frame {frame}. Its frames run from 0 to {frames - 1}", figure.line
                )
        steps = Counter(b - a for a, b in pairwise(self.frames))
        ends = [figure.until for _, figure in figures if figure.until]
        step = 1 if ends else min(steps, key=lambda step: (-steps[step], step), default=old.stride)
        stride = max(old.stride, step) if data.tracked else step
        rate = old.rate if old.frames or data.media else draft.options.rate or old.rate
        draft.change(self.recording, [old], [old._replace(stride=stride, rate=rate)])
        if not data.media:
            draft.lengthen(self.recording, min(max([self.frames[-1] + step, *ends]), _NEVER))
        return step

    def _in_pixels(self, figures: Framed) -> Framed:
        if not (media := self.data.pictures):
            raise self.draft.error(
                "its boxes are shares of a picture's size, so it needs its picture. Import both together"
            )
        size = (media.width, media.height) * 2
        return [
            (frame, f._replace(box=tuple(np.round(np.multiply(f.box, size), 2).tolist())) if f.box else f)
            for frame, f in paced(figures, self.draft.pulse)
        ]

    def _with_names(self, figures: Framed) -> Framed:
        """Someone who is not followed is whoever already has that box, or else gets the next free number."""
        data = self.data
        taken = {person.name for person in data.people.values()} | {figure.person for _, figure in figures}
        numbers = (str(number) for number in count(1) if str(number) not in taken)
        boxed = defaultdict(list)
        for person, track in data.tracks.items():
            for box in paced(track.boxes, self.draft.pulse):
                boxed[data.frame_at(box.time)].append((data.people[person].name, box[5:9]))
        named = []
        for frame, figure in paced(figures, self.draft.pulse):
            if figure.person is None and figure.box:
                same = next((entry for entry in boxed[frame] if _same(entry[1], figure.box)), None)
                if same:
                    boxed[frame].remove(same)
                figure = figure._replace(person=same[0] if same else next(numbers))
            named.append((frame, figure))
        return named

    def _held(self, figures: Framed) -> list[Row]:
        """A figure holds for as long as it says, or else a usual step, but never beyond the person's next."""
        names = [figure.person for _, figure in figures if figure.person is not None]
        people = self.draft.people(self.recording, names, may_name_wearer="" not in names)
        next_row = dict.fromkeys([NOBODY, *people.values()], (_NEVER, _NEVER))
        rows = []
        for frame, figure in paced(reversed(figures), self.draft.pulse):
            person = NOBODY if figure.person is None else people[figure.person]
            following, until = next_row[person]
            if following != frame:
                until = min(figure.until or frame + self.step, following)
                next_row[person] = frame, until
            rows.append((frame, until, person, figure))
        return rows[::-1]


def _same(one: tuple[float, ...], other: tuple[float, ...]) -> bool:
    return all(abs(a - b) < SAME_BOX for a, b in zip(one, other, strict=True))

"""A file's boxes, with the labels and groups that go with them, as changes to the project."""

import os
import re
from collections import Counter, defaultdict
from itertools import combinations, count, pairwise
from pathlib import Path, PurePosixPath

import numpy as np

from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Figure, Named, Shot
from kinegraph.core.formats.media import whereabouts
from kinegraph.core.formats.placing.draft import Draft, folded
from kinegraph.core.formats.placing.overlay import overlaid
from kinegraph.core.formats.placing.place_spans import add_segments, lengthen
from kinegraph.core.formats.registry import IMAGES, stem_of
from kinegraph.core.formats.source import members
from kinegraph.core.project.lane import covering
from kinegraph.core.project.records import HAIR, NOBODY, Box, Label, Link, Segment, new_id

_VIDEO_FRAME = re.compile(r"frame_([0-9]{6,8})")
"""How CVAT names the frames of a video when it exports them as pictures."""
_SAME_BOX = 0.011
"""Pixels: formats round their boxes to two decimals."""


class PictureIndex:
    """The recording and frame of each image file in the project."""

    def __init__(self, draft: Draft) -> None:
        self._by_name: dict[str, list[tuple[Path, int, int]]] = defaultdict(list)
        for media in draft.media.values():
            place = whereabouts(draft.project.path.parent, media) if media.kind == "pictures" else None
            files = {"image": [place or Path(media.path)]}.get(media.format, [])
            for frame, file in enumerate(
                members(place, IMAGES) if place and media.format == "clip" else files
            ):
                self._by_name[folded(stem_of(file))].append((file, media.recording, frame))

    def find(self, draft: Draft, picture: str, line: int) -> tuple[int, int] | None:
        """Among files of one name, the one whose path ends most like `picture`, and then the nearest."""
        wanted = PurePosixPath(picture.replace("\\", "/"))
        found = self._by_name.get(folded(stem_of(wanted)), [])
        if draft.options.recording:
            found = [entry for entry in found if entry[1] == draft.find(draft.options.recording)]
        meant = Path(os.path.normpath(draft.path.parent / wanted))

        def fit(file: Path) -> tuple[int, ...]:
            ending = os.path.commonprefix([file.parent.parts[::-1], meant.parent.parts[::-1]])  # noqa: RUF071
            return len(ending), len(os.path.commonprefix([file.parts, meant.parts])), file.name == wanted.name  # noqa: RUF071

        ranked = sorted(((fit(file), recording, frame) for file, recording, frame in found), reverse=True)
        if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
            raise draft.error(
                f"several pictures are called {wanted.name}. Say which recording with --recording", line
            )
        return ranked[0][1:] if ranked else None


def place_figures(
    draft: Draft, contents: Contents, labels: dict[Named, Label], index: PictureIndex, create: bool
) -> None:
    """With `create`, a scene that the project lacks becomes a recording without pictures."""
    places: dict[Shot, tuple[int, int]] = {}
    named: dict[Shot, Shot] = {}
    for shot, line in {figure.shot: figure.line for figure in contents.figures}.items():
        stem = stem_of(PurePosixPath(shot.picture.replace("\\", "/")))
        known = shot.scene in draft.recordings or (shot.scene and _VIDEO_FRAME.fullmatch(stem))
        if shot.picture and not known and (place := index.find(draft, shot.picture, line)):
            places[shot] = place
        elif shot.picture and not shot.scene:
            numbered = _VIDEO_FRAME.fullmatch(stem)
            named[shot] = Shot(frame=int(numbered[1])) if numbered else Shot(stem or "picture")
        else:
            named[shot] = shot
    recordings = draft.recordings_for((shot.scene for shot in named.values()), contents, create)
    places |= {shot: (recordings[meant.scene], meant.frame) for shot, meant in named.items()}
    scenes: dict[int, list[tuple[int, Figure]]] = defaultdict(list)
    for figure in contents.figures:
        recording, frame = places[figure.shot]
        scenes[recording].append((frame, figure))
    for recording, rows in scenes.items():
        _Scene(draft, recording, sorted(rows, key=lambda row: row[0]), contents).place(labels)


class _Scene:
    def __init__(
        self, draft: Draft, recording: int, rows: list[tuple[int, Figure]], contents: Contents
    ) -> None:
        self.draft, self.recording = draft, recording
        self.frames = list(dict.fromkeys(frame for frame, _ in rows))
        self._set_clock(rows)
        self.data = draft.data(recording)
        self._times: dict[int, float] = {}
        if contents.relative_boxes:
            rows = self._in_pixels(rows)
        rows = self._with_names(rows)
        names = [figure.person for _, figure in rows if figure.person is not None]
        people = draft.people(recording, names, may_name_wearer="" not in names)
        self.rows = [(frame, NOBODY if f.person is None else people[f.person], f) for frame, f in rows]
        self.until = self._holds()

    def _set_clock(self, rows: list[tuple[int, Figure]]) -> None:
        draft, data = self.draft, self.draft.data(self.recording)
        old = data.recording
        last, figure = rows[-1]
        frames = data.frames if data.media else limits.FRAMES + 1
        if rows[0][0] < 0 or last >= frames:
            frame, figure = rows[0] if rows[0][0] < 0 else rows[-1]
            raise draft.error(
                f"{data.name} has no frame {frame}. Its frames run from 0 to {frames - 1}",
                figure.line,
            )
        steps = Counter(b - a for a, b in pairwise(self.frames))
        timed = any(figure.until is not None for _, figure in rows)
        self.step = (
            min(steps, key=lambda step: (-steps[step], step))
            if steps and not timed
            else 1
            if timed
            else old.stride
        )
        stride = max(old.stride, self.step) if data.tracked else self.step
        rate = old.rate if old.frames or data.media else draft.options.rate or old.rate
        draft.change(self.recording, [old], [old._replace(stride=stride, rate=rate)])
        if not data.media:
            lengthen(draft, self.recording, max(figure.until or frame + self.step for frame, figure in rows))

    def time(self, frame: int) -> float:
        if frame not in self._times:
            data = self.data
            self._times[frame] = data.time_of(min(frame, data.frames)) if data.media else frame * data.step
        return self._times[frame]

    def _in_pixels(self, rows: list[tuple[int, Figure]]) -> list[tuple[int, Figure]]:
        if not (media := self.data.pictures):
            raise self.draft.error("its boxes are shares of a picture's size, so it needs its picture")
        size = (media.width, media.height) * 2
        return [
            (frame, f._replace(box=tuple(np.round(np.multiply(f.box, size), 2).tolist())) if f.box else f)
            for frame, f in rows
        ]

    def _with_names(self, rows: list[tuple[int, Figure]]) -> list[tuple[int, Figure]]:
        """Someone who is not followed is whoever already has that box, or else gets the next free number."""
        data = self.data
        taken = {person.name for person in data.people.values()} | {figure.person for _, figure in rows}
        numbers = (str(number) for number in count(1) if str(number) not in taken)
        boxed = defaultdict(list)
        for person, track in data.tracks.items():
            for box in track.boxes:
                boxed[data.frame_at(box.time)].append((data.people[person].name, box[5:9]))
        named = []
        for frame, figure in rows:
            if figure.person is None and figure.box:
                same = next((entry for entry in boxed[frame] if _same(entry[1], figure.box)), None)
                if same:
                    boxed[frame].remove(same)
                figure = figure._replace(person=same[0] if same else next(numbers))
            named.append((frame, figure))
        return named

    def _holds(self) -> dict[tuple[int, int], int]:
        """For each frame and person, the frame before which the row holds: a usual step, or until their next row."""
        until: dict[tuple[int, int], int] = {}
        following: dict[int, int] = {}
        for frame, person, figure in reversed(self.rows):
            if (frame, person) not in until:
                until[frame, person] = min(
                    figure.until or frame + self.step, following.get(person, 2 * limits.FRAMES)
                )
                following[person] = frame
        return until

    def place(self, labels: dict[Named, Label]) -> None:
        self._place_boxes()
        self._place_labels(labels)
        self._place_links()

    def _place_boxes(self) -> None:
        draft, data = self.draft, self.data
        boxes: dict[tuple[int, int], tuple[Box, int]] = {}
        for frame, person, figure in self.rows:
            if not figure.box:
                if person:
                    draft.note(
                        "rows without a box gave their labels, but an export of people will not have them"
                    )
                continue
            if not (min(figure.box[2:]) > 0 and max(map(abs, figure.box)) < 1e9):
                raise draft.error(
                    f"a box in frame {frame} of {data.name} has no width or height, or is beyond any picture",
                    figure.line,
                )
            box = Box(
                new_id(),
                data.id,
                person,
                self.time(frame),
                self.time(self.until[frame, person]),
                *figure.box,
                "imported",
            )
            first, line = boxes.setdefault((frame, person), (box, figure.line))
            if first[5:9] != box[5:9]:
                other = f", the other on line {line}" if line else ""
                raise draft.error(
                    f"person {figure.person!r} has two boxes in frame {frame} of {data.name}{other}",
                    figure.line,
                )
        keyframes = {
            (data.frame_at(box.time), person): box
            for person, track in data.tracks.items()
            for box in track.boxes
        }
        removed, added = [], []
        for key, (box, line) in boxes.items():
            old, track = keyframes.get(key), data.tracks.get(box.person)
            if old and old.source == "suggested":
                removed.append(old)
            elif (
                track
                and not track.suggested
                and _same(track.at(np.array([box.time]))[0].tolist(), box[5:9])
                and (old or self._is_row(box, key[0]))
            ):
                continue
            elif old and not draft.options.replace:
                name = data.people[box.person].name
                raise draft.error(
                    f"person {name!r} has another box in frame {key[0]} of {data.name}. --replace overwrites it",
                    line,
                )
            elif old:
                removed.append(old)
            added.append(box)
        draft.change(data.id, removed, added)

    def _is_row(self, box: Box, frame: int) -> bool:
        """Whether the track, which passes through the box between keyframes, needs none here to give the row back."""
        spans = self.data.tracks[box.person].spans
        keyframe = float(spans["start"][covering(spans, np.array([box.time]))[0]])
        return (frame - self.data.frame_at(keyframe)) % self.data.recording.stride == 0 or self.step == 1

    def _place_labels(self, labels: dict[Named, Label]) -> None:
        of_scene = {tier.id for tier in self.draft.scheme.owned_by("scene")}
        following = dict(pairwise(self.frames))
        lines, segments = {}, []
        for frame, person, figure in self.rows:
            for name in figure.labels:
                label, owner, until = labels[name], person, self.until[frame, person]
                if label.tier in of_scene:
                    owner, until = NOBODY, min(until, following.get(frame, until))
                elif not person:
                    raise self.draft.error(
                        f"{name[0]} is a tier of people, and this row has no person", figure.line
                    )
                segments.append(
                    Segment(
                        new_id(),
                        self.recording,
                        owner,
                        label.tier,
                        label.id,
                        self.time(frame),
                        self.time(until),
                        "imported",
                        self.draft.options.rater,
                    )
                )
                lines[segments[-1].id] = figure.line
        add_segments(self.draft, self.recording, segments, lines, HAIR, join=True)

    def _place_links(self) -> None:
        draft, data = self.draft, self.draft.data(self.recording)
        groups: dict[int, dict[int, Figure]] = defaultdict(dict)
        for frame, person, figure in self.rows:
            if person and figure.group and groups[frame].setdefault(person, figure).group != figure.group:
                raise draft.error(f"person {figure.person!r} is in two groups in frame {frame}", figure.line)
        pairs: dict[tuple[int, int], list[Link]] = defaultdict(list)
        lines = {}
        for frame, grouped in groups.items():
            if len(grouped) > limits.CROWD:
                raise draft.error(f"frame {frame} has more than {limits.CROWD} people with a group")
            start = self.time(frame)
            for pair in combinations(sorted(grouped), 2):
                one, other = pair
                end = self.time(min(self.until[frame, one], self.until[frame, other]))
                together, links = grouped[one].group == grouped[other].group, pairs[pair]
                if links and links[-1].together == together and links[-1].end > start - HAIR:
                    links[-1] = links[-1]._replace(end=end)
                else:
                    links.append(Link(new_id(), data.id, one, other, start, end, together, "imported"))
                    lines[links[-1].id] = grouped[other].line

        def clash(old: Link, new: Link) -> Exception:
            names = " and ".join(repr(data.people[person].name) for person in (old.one, old.other))
            said = "together" if old.together else "apart"
            frame = data.frame_at(max(old.start, new.start))
            return draft.error(
                f"{data.name} already has {names} {said} in frame {frame}. Give --replace to overwrite",
                lines[new.id],
            )

        existing = defaultdict(list)
        for link in data.links:
            existing[link.one, link.other].append(link)
        changes = [
            overlaid(existing[pair], links, draft.options.replace, HAIR, clash)
            for pair, links in pairs.items()
        ]
        draft.change(
            data.id,
            [link for going, _ in changes for link in going],
            [link for _, coming in changes for link in coming],
        )


def _same(one: tuple[float, ...] | list[float], other: tuple[float, ...]) -> bool:
    return all(abs(a - b) < _SAME_BOX for a, b in zip(one, other, strict=True))

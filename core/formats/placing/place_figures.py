"""A file's boxes, with the labels and groups that go with them, as changes to the project."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby, pairwise
from operator import attrgetter, itemgetter

import numpy as np

from kinegraph.core.bulk import grouped, paced
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Named
from kinegraph.core.formats.placing.draft import Draft
from kinegraph.core.formats.placing.overlay import overlaid
from kinegraph.core.formats.placing.place_spans import add_segments
from kinegraph.core.formats.placing.scene import SAME_BOX, Row, Scene
from kinegraph.core.formats.placing.shots import PictureIndex, by_recording
from kinegraph.core.project.lane import covering
from kinegraph.core.project.records import HAIR, NOBODY, Box, Label, Link, Segment, new_id

_FAR = 1e9
"""Pixels beyond any picture."""


@dataclass(slots=True)
class _Run:
    """Frames on end in which one thing is said."""

    frame: int
    until: int
    line: int


def _extend(runs: list[_Run], frame: int, until: int, line: int) -> None:
    """Lengthen the last run if it reaches `frame`, or else start another."""
    if not runs or runs[-1].until < frame:
        runs.append(_Run(frame, until, line))
    elif runs[-1].until < until:
        runs[-1].until = until


def place_figures(
    draft: Draft, contents: Contents, labels: dict[Named, Label], index: PictureIndex, create: bool
) -> None:
    """With `create`, a scene that the project lacks becomes a recording without pictures."""
    for recording, figures in by_recording(draft, contents, index, create).items():
        scene = Scene(draft, recording, figures, contents.relative_boxes)
        _place_boxes(scene)
        _place_labels(scene, labels)
        _place_links(scene)


def _boxed_rows(scene: Scene) -> dict[int, list[Row]]:
    """Each person's rows that have a box, with one for each frame."""
    draft, name = scene.draft, scene.data.name
    rows: dict[int, list[Row]] = defaultdict(list)
    for row in scene:
        frame, _, person, figure = row
        if not figure.box:
            if person:
                draft.note("rows without a box gave their labels, but an export of people will not have them")
            continue
        x, y, width, height = figure.box
        if not (0 < width < _FAR and 0 < height < _FAR and -_FAR < x < _FAR and -_FAR < y < _FAR):
            raise draft.error(
                f"a box in frame {frame} of {name} has no width or height, or is beyond any picture",
                figure.line,
            )
        own = rows[person]
        if not own or own[-1][0] != frame:
            own.append(row)
        elif (first := own[-1][3]).box != figure.box:
            other = f", the other on line {first.line}" if first.line else ""
            raise draft.error(
                f"person {figure.person!r} has two boxes in frame {frame} of {name}{other}", figure.line
            )
    return rows


def _place_boxes(scene: Scene) -> None:
    draft, recording, time = scene.draft, scene.recording, scene.time
    removed: list[Box] = []
    added: list[Box] = []
    for person, rows in _boxed_rows(scene).items():
        draft.pulse()
        if person in scene.data.tracks:
            going, rows = _over_track(scene, person, rows)
            removed += going
        added += [
            Box(new_id(), recording, person, time(frame), time(until), *figure.box, "imported")
            for frame, until, _, figure in paced(rows, draft.pulse)
            if figure.box
        ]
    draft.change(recording, removed, added)


def _over_track(scene: Scene, person: int, rows: list[Row]) -> tuple[list[Box], list[Row]]:
    """For someone who has a track already: the keyframes that go, and the rows that it does not yet give."""
    draft, data, track = scene.draft, scene.data, scene.data.tracks[person]
    keyframes = np.searchsorted(data.frame_times, track.spans["start"] + HAIR, "right").clip(1) - 1
    frames = np.array([row[0] for row in rows])
    times = np.array(list(map(scene.time, frames.tolist())))
    passes = (np.abs(track.at(times) - [row[3].box for row in rows]) < SAME_BOX).all(axis=1)
    # Between keyframes an export has a row at each usual step, so those rows need no keyframe to come back.
    on_step = (frames - keyframes[covering(track.spans, times)]) % data.recording.stride == 0
    given = passes & (on_step | (scene.step == 1)) & (not track.suggested)
    keyframe_in = dict(zip(keyframes.tolist(), track.boxes, strict=True))
    removed, new = [], []
    for row, known in paced(zip(rows, given.tolist(), strict=True), draft.pulse):
        frame, _, _, figure = row
        old = keyframe_in.get(frame)
        suggested = old and old.source == "suggested"
        if known and not suggested:
            continue
        if old and not (suggested or draft.options.replace):
            raise draft.error(
                f"person {data.people[person].name!r} has another box in frame {frame} of {data.name}. "
                "Give --replace to overwrite",
                figure.line,
            )
        removed += [old] if old else []
        new.append(row)
    return removed, new


def _place_labels(scene: Scene, labels: dict[Named, Label]) -> None:
    draft, following = scene.draft, dict(pairwise(scene.frames))
    of_scene = {tier.name for tier in draft.scheme.owned_by("scene")}
    runs: dict[tuple[int, Named], list[_Run]] = defaultdict(list)
    for frame, held_until, person, figure in scene:
        for name in figure.labels:
            owner, until = person, held_until
            if name[0] in of_scene:
                owner = NOBODY
                if not figure.until:  # a table's next frame speaks for the scene, whoever is in it
                    until = min(until, following.get(frame, until))
            elif not person:
                raise draft.error(f"{name[0]} is a tier of people, and this row has no person", figure.line)
            _extend(runs[owner, name], frame, until, figure.line)
    lines, segments = {}, []
    for (owner, name), own in runs.items():
        what = scene.recording, owner, labels[name].tier, labels[name].id
        for run in paced(own, draft.pulse):
            when = scene.time(run.frame), scene.time(run.until)
            segments.append(Segment(new_id(), *what, *when, "imported", draft.options.rater))
            lines[segments[-1].id] = run.line
    add_segments(draft, scene.recording, segments, lines, HAIR, join=True)


def _groupings(scene: Scene) -> Iterator[tuple[int, dict[int, Row]]]:
    """Each frame in which the groups change, with a row for each person in one that holds until the next change.

    A table's groups are its frame's own. Only a figure that says how long it holds is carried into later frames.
    """
    first, held = 0, dict[int, Row]()
    for frame, rows in groupby((row for row in scene if row[2] and row[3].group), itemgetter(0)):
        now = {person: row for person, row in held.items() if row[3].until and row[1] > frame}
        for row in rows:
            figure = row[3]
            if now.setdefault(row[2], row)[3].group != figure.group:
                raise scene.draft.error(
                    f"person {figure.person!r} is in two groups in frame {frame}", figure.line
                )
        if len(now) > limits.CROWD:
            raise scene.draft.error(f"frame {frame} has more than {limits.CROWD} people with a group")
        going_on = {person: row[3].group for person, row in held.items() if row[1] >= frame}
        if len(held) != len(now) or going_on != {person: row[3].group for person, row in now.items()}:
            yield first, held
            first = frame
        held = now
    yield first, held


def _place_links(scene: Scene) -> None:
    draft, data = scene.draft, scene.draft.data(scene.recording)
    runs: dict[tuple[int, int, bool], list[_Run]] = defaultdict(list)
    for frame, rows in _groupings(scene):
        draft.pulse()
        for (one, ours), (other, theirs) in combinations(sorted(rows.items()), 2):
            own = runs[one, other, ours[3].group == theirs[3].group]
            _extend(own, frame, min(ours[1], theirs[1]), theirs[3].line)
    lines, incoming = {}, []
    for (one, other, together), own in paced(runs.items(), draft.pulse):
        for run in own:
            start, end = scene.time(run.frame), scene.time(run.until)
            incoming.append(Link(new_id(), data.id, one, other, start, end, together, "imported"))
            lines[incoming[-1].id] = run.line

    def clash(old: Link, new: Link) -> Exception:
        names = " and ".join(repr(data.people[person].name) for person in (old.one, old.other))
        said = "together" if old.together else "apart"
        frame = data.frame_at(max(old.start, new.start))
        return draft.error(
            f"{data.name} already has {names} {said} in frame {frame}. Give --replace to overwrite",
            lines[new.id],
        )

    pair, removed, added = attrgetter("one", "other"), list[Link](), list[Link]()
    existing = grouped(data.links, pair)
    for key, links in paced(grouped(sorted(incoming, key=attrgetter("start")), pair).items(), draft.pulse):
        going, coming = overlaid(existing[key], links, draft.options.replace, HAIR, clash)
        removed += going
        added += coming
    draft.change(data.id, removed, added)

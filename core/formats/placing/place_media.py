"""A file of pictures or channels, as changes to the project."""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from kinegraph.core.formats.fingerprint import relative_to
from kinegraph.core.formats.media import whereabouts
from kinegraph.core.formats.motion.clock import end_of
from kinegraph.core.formats.options import part_of
from kinegraph.core.formats.parsing import Parsed
from kinegraph.core.formats.placing.draft import Draft, origin_of
from kinegraph.core.formats.registry import stem_of
from kinegraph.core.formats.syntax.cells import epoch_seconds
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY, Box, Link, Media, Segment, new_id


class KnownMedia:
    """The project's media by where they are and by what they hold, to tell a file that is already there."""

    def __init__(self, draft: Draft) -> None:
        self.at: dict[Path, list[Media]] = {}
        self.holding: dict[str, list[Media]] = {}
        for media in draft.media.values():
            self.add(media, whereabouts(draft.project.path.parent, media))

    def add(self, media: Media, place: Path | None) -> None:
        if place:
            self.at.setdefault(place, []).append(media)
        self.holding.setdefault(media.digest, []).append(media)


def place_media(draft: Draft, parsed: Parsed, known: KnownMedia) -> int:
    """Returns the file's recording. A file that the project already has is brought up to date."""
    path, contents, folder = parsed.path, parsed.contents, draft.project.path.parent
    copies = known.holding.get(parsed.digest, [])
    same = known.at.get(path) or [
        m for m in copies if Path(m.path).name == path.name or not whereabouts(folder, m)
    ]
    if chosen := draft.options.recording:
        same = [media for media in (*same, *copies) if media.recording == draft.find(chosen)]
    same = [draft.media[media.id] for media in same if media.recording == same[0].recording]
    recording = same[0].recording if same else _recording_for(draft, parsed)
    before = draft.data(recording)
    elsewhere = same and whereabouts(folder, same[0]) not in (None, path)
    common: dict[str, Any] = {"recording": recording, "format": parsed.format.name, "digest": parsed.digest}
    common |= {"path": str(path), "relative": relative_to(folder, path), "stamp": parsed.stamp}
    if elsewhere:
        common |= {name: getattr(same[0], name) for name in ("path", "relative", "stamp")}
    earlier = {part_of(media.options): media for media in same}
    new = _pictures(parsed, common) if contents.footage else _channels(draft, parsed, common, earlier)
    for place, media in enumerate(new):
        if old := earlier.get(part_of(media.options)):
            new[place] = media._replace(id=old.id, offset=old.offset)
        else:
            known.add(media, path)
    replaced = [media for media in dict.fromkeys(same) if media.id in {media.id for media in new}]
    if same:
        changed = [m._replace(stamp="") for m in replaced] != [m._replace(stamp="") for m in new]
        draft.note(
            "it was read again, in place of the earlier import" if changed else "the project has it already"
        )
    draft.change(recording, replaced, new)
    if draft.options.subject:
        draft.change(
            recording, [before.recording], [before.recording._replace(subject=draft.options.subject)]
        )
    if contents.footage and before.tracks and (before.pictures is None or before.frames == new[0].frames):
        if not before.wearers:
            _retime(draft, before, imported_too=True)
    elif replaced and set(replaced) == set(before.media) and replaced[0].digest == parsed.digest:
        _retime(draft, before, imported_too=bool(contents.spans))
    return recording


def _pictures(parsed: Parsed, common: dict[str, Any]) -> list[Media]:
    assert parsed.contents.footage
    footage = parsed.contents.footage._asdict()
    return [
        Media(new_id(), kind="pictures", start=0.0, options=parsed.options.to_json(), **footage, **common)
    ]


def _channels(draft: Draft, parsed: Parsed, common: dict[str, Any], earlier: dict[str, Media]) -> list[Media]:
    found, data = parsed.contents.channels, draft.data(common["recording"])
    people = draft.people(data.id, (name for name in found if name not in earlier))
    origin = origin_of(data)
    return [
        Media(
            new_id(),
            kind="channels",
            frames=len(channels.time),
            start=float(channels.time[0]),
            end=end_of(channels.time),
            offset=round(epoch_seconds(channels.origin) - origin, 6) if channels.origin and origin else 0.0,
            person=earlier[name].person if name in earlier else people[name],
            channels=len(channels.names),
            origin=channels.origin,
            options=parsed.options.to_json(name),
            **common,
        )
        for name, channels in found.items()
    ]


def _recording_for(draft: Draft, parsed: Parsed) -> int:
    """The recording of the file's name if that lacks this kind of media, or else a new one with a distinct name."""
    path, kind = parsed.path, parsed.format.holds
    name = draft.options.recording or parsed.contents.name or stem_of(path) or path.name
    exact = draft.recordings[name].id if name in draft.recordings else NOBODY
    if draft.options.recording:
        if exact and kind == "pictures" and draft.data(exact).pictures:
            raise draft.error(
                f"{name} already has pictures, and a recording has only one set. Choose another recording"
            )
        return exact or draft.new_recording(name)
    for recording in (draft.homes.get((path.parent, name)), exact):
        if recording and all(media.kind != kind for media in draft.data(recording).media):
            return recording
    if exact:
        numbered = (f"{name} ({number})" for number in count(2))
        name = next(other for other in numbered if other not in draft.recordings)
        draft.note(f"another file has its name, so its recording is called {name}")
    return draft.new_recording(name)


def _retime(draft: Draft, before: RecordingData, imported_too: bool) -> None:
    """When frames get other times, what was placed by frame or drawn on them keeps its frames.

    Imported labels keep their seconds, unless they came with the frames.
    """
    after = draft.data(before.id)
    if (before.span, before.frames, before.pictures) == (after.span, after.frames, after.pictures):
        return
    frames = range(max(before.frames, after.frames) + 1)
    old, new = (np.array([data.time_of(frame) for frame in frames]) for data in (before, after))
    if np.array_equal(old, new):
        return

    def moved(time: float) -> float:
        return float(np.interp(time, old, new) + max(0.0, time - old[-1]) + min(0.0, time - old[0]))

    boxes = [box for track in before.tracks.values() for box in track.boxes]
    spans: list[Segment | Link] = [*before.segments, *before.links]
    spans = [span for span in spans if imported_too or span.source != "imported"]
    changed: list[Box | Segment | Link] = [
        box._replace(time=moved(box.time), until=moved(box.until)) for box in boxes
    ]
    changed += [span._replace(start=moved(span.start), end=moved(span.end)) for span in spans]
    draft.change(before.id, [*boxes, *spans], changed)

"""Edits to people as wholes: drawing, naming and deleting them, a detector's suggestions, and facing."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count

from kinegraph.core.editing import scheme as schemes
from kinegraph.core.editing import segments
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import gaps
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY, Box, Person, Record, Tier, new_id
from kinegraph.core.project.scheme import DIRECTIONS, FACING, Scheme
from kinegraph.core.wording import counted

Rect = tuple[float, float, float, float]
"""x, y, width and height, in pixels from the top left."""


def newcomers(data: RecordingData) -> Iterator[Person]:
    """New people, named by the numbers after the highest in use."""
    numbers = [int(one.name) for one in data.people.values() if one.name.isdecimal() and len(one.name) < 99]
    return (Person(new_id(), data.id, str(number)) for number in count(max(numbers, default=0) + 1))


def named(data: RecordingData, people: Collection[int]) -> str:
    """Such as `person 3`, `3 and 4` or `5 people`, for titles."""
    names = [data.people[person].name or "the wearer" for person in people]
    if len(names) == 1:
        return f"person {names[0]}" if names[0].isdecimal() else names[0]
    return " and ".join(names) if len(names) == 2 else counted(len(names), "person")


def present(data: RecordingData, person: int, start: float, end: float) -> list[tuple[float, float]]:
    """The parts of a span in which someone can be labelled: all of it, unless they are known only by their boxes."""
    if person not in data.tracks or person in data.wearers:
        return [(start, end)]
    return gaps(gaps(data.tracks[person].stays.tolist(), start, end), start, end)


def onwards(
    data: RecordingData, chosen: Iterable[int], start: float, said: list[tuple[float, float]]
) -> tuple[float, float] | None:
    """From `start` until one of `said` begins or ends, or someone leaves. None if someone is out of view.

    On their last frame, where Follow leaves the playhead, a stretch with nothing said is taken from its beginning.
    """
    stays = [data.tracks[person].stay(start) if person in data.tracks else None for person in chosen]
    if None in stays:
        return None
    comings, goings = zip(*filter(None, stays), strict=True)
    marks = [time for span in said for time in span]
    end = min(time for time in (*goings, *marks) if time > start + HAIR)
    last = data.frame_at(min(goings) - 3 * HAIR) == data.frame_at(start)
    if last and not any(first <= start + HAIR < until for first, until in said):
        start = max(time for time in (*comings, *marks) if time <= start + HAIR)
    return start, end


def keyframe(data: RecordingData, person: int, time: float, until: float, rect: Iterable[float]) -> Box:
    x, y, width, height = (round(float(value), 2) for value in rect)
    return Box(new_id(), data.id, person, time, until, x, y, width, height)


def draw(data: RecordingData, frame: int, rect: Rect) -> Edit:
    """A new person, who stays in view until the pictures end. They are the first record added."""
    person = next(newcomers(data))
    box = keyframe(data, person.id, data.time_of(frame), data.time_of(data.frames), rect)
    return Edit.of(f"Draw person {person.name}", added=[person, box])


def rename(data: RecordingData, person: int, name: str) -> Edit:
    old, name = data.people[person], name.strip()
    if not name or any(other.name == name and other.id != person for other in data.people.values()):
        raise KinegraphError("A person needs a name that no one else in the recording has.")
    return Edit.of(f"Rename {named(data, [person])} to {name}", [old], [old._replace(name=name)])


def delete(data: RecordingData, people: Collection[int]) -> Edit:
    """People go with their boxes, labels and links. Whoever has channels loses only their boxes."""
    gone = set(people) - set(data.wearers)
    aimed = [one for one in data.segments if one.recipient in gone and one.person not in gone]
    removed: list[Record] = [data.people[person] for person in gone]
    removed += [box for person in people if person in data.tracks for box in data.tracks[person].boxes]
    removed += [segment for segment in data.segments if segment.person in gone]
    removed += [link for link in data.links if link.one in gone or link.other in gone]
    verb = "Dismiss" if set(people) <= set(suggested(data)) else "Delete"
    return Edit.of(
        f"{verb} {named(data, people)}", [*removed, *aimed], [one._replace(recipient=NOBODY) for one in aimed]
    )


def suggested(data: RecordingData) -> list[int]:
    """The people whom a detector found, and whom the user has not accepted yet."""
    return [person for person in data.people if person in data.tracks and data.tracks[person].suggested]


def accept(data: RecordingData, people: Collection[int]) -> Edit:
    """Make a detector's suggestions the user's own. Other people are left as they are."""
    chosen = [person for person in set(people) if person in data.tracks and data.tracks[person].suggested]
    boxes = [box for person in chosen for box in data.tracks[person].boxes]
    return Edit.of(f"Accept {named(data, chosen)}", boxes, [box._replace(source="accepted") for box in boxes])


def facing_tier(scheme: Scheme) -> Tier | None:
    return next((tier for tier in scheme.owned_by("person") if tier.name.casefold() == FACING), None)


def face(
    scheme: Scheme, data: RecordingData, direction: int, spans: Sequence[tuple[int, float, float]]
) -> Edit:
    """Turn each (person, start, end) to one of `DIRECTIONS`. The scheme gets the tier and labels if it lacks them."""
    edit = Edit(f"Face {DIRECTIONS[direction]}")
    if (tier := facing_tier(scheme)) is None:
        (made,) = schemes.add_tier(scheme, FACING).adds(Tier)
        tier = made._replace(given=data.pictures is None)
        edit = edit.then(Edit.of("", added=[tier]))
    known = {label.name.casefold() for label in scheme.after(edit).labels_of(tier.id)}
    edit = edit.then(
        schemes.add_labels(scheme.after(edit), tier.id, [d for d in DIRECTIONS if d not in known])
    )
    scheme = scheme.after(edit)
    label = next(one for one in scheme.labels_of(tier.id) if one.name.casefold() == DIRECTIONS[direction])
    turns = [segments.new_segment(scheme, data, person, label.id, start, end) for person, start, end in spans]
    return edit.then(segments.write(scheme, data, turns, "")).then(accept(data, [span[0] for span in spans]))

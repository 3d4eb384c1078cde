"""Random edits, against a table of every person's box and label in every frame."""

import contextlib
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinegraph.core.editing import links, people, segments, tracks
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.grouping import groups_of
from kinegraph.core.project.records import Label, Link, Recording, Segment, Tier, new_id
from kinegraph.core.project.store import Project
from kinegraph.core.scene.graph import Graphs

FRAMES = 12
RECORDING, TIER = Recording(1, "scene", frames=FRAMES), Tier(2, "action", 0)
LABELS = [Label(3 + i, TIER.id, name, i, "", "#000000") for i, name in enumerate("ab")]
frames, picks = st.integers(0, FRAMES - 1), st.integers(0, 5)


@contextlib.contextmanager
def crowd(size=4):
    with (
        tempfile.TemporaryDirectory() as folder,
        Project(Path(folder, "p.kinegraph"), create=True) as project,
    ):
        project.database.sql.execute("PRAGMA synchronous = OFF")
        project.apply(Edit.of("", added=[RECORDING, TIER, *LABELS]))
        for i in range(size):
            project.apply(people.draw(project.load(1), 0, (100 * i, 0, 10, 20)))
            data = project.load(1)
            project.apply(
                tracks.set_boxes(data, FRAMES - 2, {list(data.people)[i]: (100 * i + 50, 30, 20, 40)})
            )
        yield project


def table(data):
    """By person, (frames, 5): the box and the label."""
    times = data.frame_times
    return {p: np.c_[data.tracks[p].at(times), data.labels_at(p, TIER.id, times)] for p in data.people}


def step(scheme, data, kind, one, other, frame, last):
    """The edit, and the table that should come of it, or None where it is not simple to say."""
    want, start, end = table(data), data.time_of(frame), data.time_of(max(frame, last) + 1)
    if kind == "label":
        label = LABELS[last % 2].id
        want[one][frame : max(frame, last) + 1, 4] = label
        aimed = segments.new_segment(scheme, data, one, label, start, end)._replace(
            recipient=other * (other != one)
        )
        return segments.write(scheme, data, [aimed], ""), want
    if kind == "leave":
        leaving = want[one][frame : max(frame, last) + 1]
        leaving[~np.isnan(leaving[:, 0])] = [np.nan] * 4 + [0]
        return tracks.leave(scheme, data, one, start, end), want
    if kind == "split":
        edit = tracks.split(data, one, frame)
        other = edit.added[0].id
        want[other] = np.full((FRAMES, 5), [np.nan] * 4 + [0])
    elif kind == "move":
        return tracks.set_boxes(data, frame, {one: (last, 5, 30, 60)}), None
    elif one == other:
        return Edit(""), want
    elif kind == "link":
        return links.link(scheme, data, (one, other), bool(last % 2), start, end), want
    elif kind == "join":
        edit = tracks.join(scheme, data, [one, other])
        kept, gone = (one, other) if one in data.after(edit).people else (other, one)
        later = want.pop(gone)
        want[kept] = np.where(np.nan_to_num(later[:, [2, 2, 2, 2, 4]]) > 0, later, want[kept])
        return edit, want
    else:
        edit = tracks.swap(data, one, other, frame)
    want[one][frame:], want[other][frame:] = want[other][frame:].copy(), want[one][frame:].copy()
    return edit, want


kinds = st.sampled_from(["label", "leave", "split", "move", "link", "join", "swap"])


@settings(max_examples=50, deadline=None)
@given(st.lists(st.tuples(kinds, picks, picks, frames, frames), min_size=4, max_size=9))
def test_each_edit_changes_what_it_should_and_nothing_else(steps):
    with crowd() as project:
        for kind, one, other, frame, last in steps:
            data = project.load(1)
            ids = list(data.people)
            try:
                edit, want = step(
                    project.scheme(), data, kind, ids[one % len(ids)], ids[other % len(ids)], frame, last
                )
            except KinegraphError:
                continue
            project.apply(edit)
            got = table(project.load(1))
            if want is None:
                assert got[ids[one % len(ids)]][frame, :4].tolist() == [last, 5, 30, 60]
                continue
            assert got.keys() == want.keys()
            for person in want:
                np.testing.assert_allclose(got[person], want[person], atol=0.02)


@settings(max_examples=60, deadline=None)
@given(st.lists(st.tuples(picks, picks, st.booleans(), frames, frames), min_size=5, max_size=12))
def test_the_newest_link_holds_and_links_never_contradict_each_other(said):
    with crowd() as project:
        scheme, data = project.scheme(), project.load(1)
    ids = list(data.people)
    for one, other, together, first, last in (row for row in said if row[0] % 4 != row[1] % 4):
        pair, (first, last) = sorted((ids[one % 4], ids[other % 4])), sorted((first, last))
        data = data.after(
            links.link(scheme, data, pair, together, data.time_of(first), data.time_of(last + 1))
        )
        for frame, time in enumerate(data.frame_times):
            now = [(link.one, link.other, link.together) for link in Graphs(data, None).links_at(time)]
            group = groups_of(ids, now, [])
            assert len({link[:2] for link in now}) == len(now)
            assert all((group[a][0] == group[b][0]) == same for a, b, same in now)
            assert (*pair, together) in now or not first <= frame <= last


def test_a_link_runs_until_one_of_the_two_leaves():
    with crowd(2) as project:
        one, other = project.load(1).people
        project.apply(tracks.leave(project.scheme(), project.load(1), other, 8 / 30))
        (link,) = links.link(project.scheme(), project.load(1), (one, other), True, 2 / 30).added
        assert (link.start, link.end) == pytest.approx((2 / 30, 8 / 30))
        with pytest.raises(KinegraphError, match="all in view"):
            links.link(project.scheme(), project.load(1), (one, other), True, 9 / 30)


def test_deleting_a_person_takes_their_links_and_spares_what_was_aimed_at_them():
    with crowd(2) as project:
        one, other = project.load(1).people
        aimed = Segment(new_id(), 1, one, TIER.id, LABELS[0].id, 0, 0.1, recipient=other)
        project.apply(Edit.of("", added=[aimed, Link(new_id(), 1, one, other, 0, 0.1, True)]))
        project.apply(people.delete(project.load(1), [other]))
        assert project.load(1).segments == [aimed._replace(recipient=0)] and not project.load(1).links

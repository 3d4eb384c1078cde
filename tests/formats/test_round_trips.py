"""What a format can hold comes back, and independent readers agree with what was written."""

import csv
import io
import itertools
import tempfile
import unicodedata
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pympi
import pytest
from formats.desk import Desk
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from praatio import textgrid

from kinegraph.core.formats.syntax.cells import guarded, unguarded

AWKWARD = [
    "NA",
    "None",
    "007",
    "=1+1",
    "'=x",
    "-1",
    "@a",
    "a;b",
    "a,b",
    'say "hi"',
    "<b>&amp;",
    "x [y]",
    "é 歩",
    "a\\b",
    "#1",
    "a (events)",
]
TEXT = st.sampled_from(AWKWARD) | st.text(
    st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1, max_size=6
).map(lambda text: unicodedata.normalize("NFC", text).strip()).filter(bool)
EXAMPLES = settings(max_examples=15, deadline=None, derandomize=True, database=None)
FIELDS = ("recording", "person", "tier", "start", "end", "label", "rater", "note", "recipient")


@contextmanager
def desks():
    with (
        tempfile.TemporaryDirectory() as folder,
        Desk(Path(folder, "a")) as one,
        Desk(Path(folder, "b")) as other,
    ):
        yield one, other


def table(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows(
        [header, *([guarded(c) if isinstance(c, str) else c for c in row] for row in rows)]
    )
    return text.getvalue()


@st.composite
def segment_rows(draw, names=TEXT):
    lanes = st.tuples(st.sampled_from(["walk", "run 2"]), names, names, st.just("") | names)
    rows = []
    for recording, person, tier, rater in draw(st.lists(lanes, min_size=1, max_size=3, unique=True)):
        cuts = sorted(draw(st.sets(st.integers(0, 99_999), min_size=2, max_size=5)))
        for start, end in itertools.pairwise(cuts):
            note = draw(st.sampled_from(["", "two\nlines", " =1"]) | TEXT)
            end = draw(st.sampled_from([end, end, start]))
            rows.append(
                (
                    recording,
                    person,
                    tier,
                    start / 1000,
                    end / 1000,
                    draw(TEXT),
                    rater,
                    note,
                    draw(st.just("") | names),
                )
            )
    return rows


@pytest.mark.parametrize(
    ("format", "kept"), [("segments", 9), ("boris", 9), ("eaf", 8), ("textgrid", 7), ("audacity", 7)]
)
@EXAMPLES
@given(data=st.data())
def test_segments_come_back(format, kept, data):
    rows = data.draw(segment_rows(st.sampled_from(["a", "b@c", "é d"]) if format == "audacity" else TEXT))
    with desks() as (one, other):
        one.add("in.csv", table(FIELDS, rows), without_media=True)
        (one.folder / "out").mkdir()
        out = one.export("out", format)
        other.take(out, without_media=True)
        assert other.segments(*FIELDS[:kept]) == sorted(row[:kept] for row in rows)
        if kept == len(FIELDS):
            assert not one.take(out)


@EXAMPLES
@given(segment_rows(st.sampled_from(["a", "b"])))
def test_pympi_and_praatio_read_what_was_written(rows):
    rows = [row for row in rows if row[0] == rows[0][0]]
    assume(not any('"' in row[5] for row in rows if row[3] == row[4]))  # praatio misreads these in points
    with desks() as (one, _):
        one.add("in.csv", table(FIELDS, rows), without_media=True)
        eaf = pympi.Eaf(one.export("out.eaf"), suppress_version_warning=True)
        grid = textgrid.openTextgrid(
            one.export("out.TextGrid"), includeEmptyIntervals=False, reportingMode="error"
        )
    marks = [mark for tier in eaf.get_tier_names() for mark in eaf.get_annotation_data_for_tier(tier)]
    notes = [(mark[0], mark[2], mark[3]) for mark in marks if len(mark) == 4]
    assert sorted(notes) == sorted((round(1000 * r[3]), r[7], r[5]) for r in rows if r[7])
    assert sorted(mark for mark in marks if len(mark) == 3) == sorted(
        (round(1000 * r[3]), max(round(1000 * r[4]), round(1000 * r[3]) + 1), r[5]) for r in rows
    )
    assert dict(eaf.properties)["lastUsedAnnotationId"] == str(len(marks))
    assert sorted(
        (entry[0], entry[-2], entry[-1]) for tier in grid.tiers for entry in tier.entries
    ) == sorted(row[3:6] for row in rows)


@st.composite
def people_rows(draw, names):
    step, rows = draw(st.sampled_from([1, 3])), []
    people = draw(st.lists(names, min_size=1, max_size=3, unique=True))
    for scene in draw(st.sets(st.sampled_from(["s1", "s 2"]), min_size=1)):
        for frame in {0, step, 2 * step, *(step * f for f in draw(st.sets(st.integers(3, 6), max_size=2)))}:
            activity = draw(st.just("") | TEXT)
            for person in draw(st.sets(st.sampled_from(people), min_size=1)):
                box = [draw(st.integers(low, 4000)) / 4 for low in (-40, -40, 1, 1)]
                rows.append(
                    (
                        scene,
                        frame,
                        person,
                        *box,
                        draw(st.just("") | TEXT),
                        activity,
                        draw(st.sampled_from("AB")),
                    )
                )
    return rows


def understood(rows, kept):
    """Each row, with those who share its group in place of the group's value."""
    return {
        row[:3]: (*row[3:9], {other[2] for other in rows if other[:2] == row[:2] and other[9] == row[9]})[
            : kept - 3
        ]
        for row in rows
    }


@pytest.mark.parametrize(("format", "kept"), [("people", 10), ("coco", 10), ("cvat", 10), ("mot", 7)])
@EXAMPLES
@given(data=st.data())
def test_people_come_back(format, kept, data):
    header = ("scene", "frame", "person", "x", "y", "width", "height", "action", "activity", "group")
    rows = data.draw(people_rows(st.integers(1, 99).map(str) if format == "mot" else TEXT))
    with desks() as (one, other):
        one.add("in.csv", table(header, rows))
        (one.folder / "out").mkdir()
        other.take(one.export("out", format), without_media=True)
        assert not one.take(one.folder / "out")
        written = pd.read_csv(other.export("back.csv"), dtype=str, keep_default_na=False).map(unguarded)
    written = written.reindex(columns=header, fill_value="").astype(
        {"frame": int} | dict.fromkeys(header[3:7], float)
    )
    back, sent = understood(list(written.itertuples(index=False, name=None)), kept), understood(rows, kept)
    assert {key: back[key] for key in (sent if format == "cvat" else back)} == sent  # a track has every frame


@given(st.text(st.sampled_from("'=+-@ \t1a"), max_size=5))
def test_no_text_is_a_formula_and_all_of_it_comes_back(text):
    assert unguarded(guarded(text)) == text
    assert not guarded(text).lstrip(" ").startswith(("=", "+", "@", "\t"))
    assert not guarded(text).startswith("-") or text[1:].isdigit()

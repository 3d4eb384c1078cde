"""Channel tables as people save them."""

import gzip
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pytest

from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.preview import preview

TIMES, VALUES = [0, 0.5, 1, 1.5], [[1.5, -2], [2.25, 1200.5], [3, 4], [5, 6.125]]
CELLS = ["1.5,-2", "2.25,1200.5", "3,4", "5,6.125"]


def with_times(header, times):
    return f"{header},acc_x,b\n" + "".join(
        f"{time},{cells}\n" for time, cells in zip(times, CELLS, strict=True)
    )


CLEAN = with_times("time", TIMES)
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": "".join(
        ",".join(f'"{c.replace(".", ",")}"' for c in row.split(",")) + "\n" for row in CLEAN.split()
    ),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned spaces": "".join(
        "".join(cell.rjust(9) for cell in row.split(",")) + "\n" for row in CLEAN.split()
    ),
    "a mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "a title": 'Walk, day "1",,\nRate,2,\n\n' + CLEAN,
    "sep line": "sep=,\n" + CLEAN,
    "comments": "# made today\n" + CLEAN + "# end\n",
    "empty rows": HEADER + "\n" + ROWS[0] + ",,\n" + "".join(ROWS[1:]) + ",,\n\n",
    "an empty last column": CLEAN.replace("\n", ",\n"),
    "a comma after each row": HEADER + "".join(ROWS).replace("\n", ",\n"),
    "other headings": '"Time (s)", Acc X (m/s^2) ,B\n' + "".join(ROWS),
    "a row of units": HEADER + "s,g,g\n" + "".join(ROWS),
    "a second header": HEADER + "".join(ROWS[:2]) + HEADER + "".join(ROWS[2:]),
    "an index": "," + HEADER + "".join(f"{i},{row}" for i, row in enumerate(ROWS)),
    "a text column": "device," + HEADER + "".join(f"phone,{row}" for row in ROWS),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "exponents and a true minus": CLEAN.replace("2.25", "2.25E0").replace("-2", "−2"),
    "unsorted": HEADER + "".join(ROWS[i] for i in (1, 0, 3, 2)),
    "newest first": HEADER + "".join(ROWS[::-1]),
    "a repeated row": CLEAN + ROWS[-1],
    "milliseconds": with_times("time_ms", [0, 500, 1000, 1500]),
    "hh:mm:ss": with_times("time", [f"00:00:0{t:.3f}" for t in TIMES]),
}
DATED = {
    "epoch seconds": with_times("time", [1710410400 + t for t in TIMES]),
    "epoch milliseconds": with_times("timestamp", [int(1000 * (1710410400 + t)) for t in TIMES]),
    "epoch nanoseconds": with_times("time", [1710410400 * 10**9 + int(t * 1e9) for t in TIMES]),
    "ISO with a zone": with_times("when", [f"2024-03-14T11:00:0{t:.3f}+01:00" for t in TIMES]),
    "day first": with_times("date", [f"14/03/2024 10:00:0{t:.3f}" for t in TIMES]),
    "a date and a time": with_times("date,time", [f"2024-03-14,10:00:0{t:.3f}" for t in TIMES]),
    "a date beside an epoch": with_times("date,epoch", [f"03/04/24,{1710410400 + t}" for t in TIMES]),
    "Sensor Logger": with_times(
        "time,seconds_elapsed", [f"{1710410400 * 10**9 + int(t * 1e9)},{t}" for t in TIMES]
    ),
}


def assert_clean(channels):
    assert (channels.names, channels.time.tolist(), channels.values.tolist()) == (
        ("acc_x", "b"),
        TIMES,
        VALUES,
    )


@pytest.mark.parametrize("variant", [*SAME, *DATED])
def test_untidy_tables_read_as_clean_ones(desk, variant):
    desk.add("walk.csv", (SAME | DATED)[variant])
    assert_clean(desk.channels())
    assert desk.channels().origin == ("2024-03-14T10:00:00+00:00" if variant in DATED else "")


def test_gzipped_tables_and_workbooks(desk):
    desk.add("walk.2.csv.gz", gzip.compress(CLEAN.encode()))
    book = openpyxl.Workbook()
    start = datetime(2024, 3, 14, 10)
    for row in [
        ["A title"],
        [],
        ["Time", "acc_x", "b"],
        *([start + timedelta(seconds=t), *v] for t, v in zip(TIMES, VALUES, strict=True)),
    ]:
        book.active.append(row)
    book.save(desk.folder / "book.xlsx")
    assert preview(desk.folder / "book.xlsx").rate == 2
    desk.take(desk.folder / "book.xlsx")
    assert_clean(desk.channels("walk.2"))
    assert_clean(desk.channels("book"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "2,7", "line 6: .*cut short"),
        (CLEAN.replace("3,4", "3,4,5"), "line 4: .*cells"),
        (CLEAN.replace("2.25", "2.2x"), "line 3: in acc_x, '2.2x' is not a number"),
        (CLEAN.replace("\n1,", "\n,"), "line 4: .*no time"),
        (CLEAN.replace("\n0,", "\nabout 0,"), "line 2: in time, 'about 0'"),
        (with_times("time", [45365.5 + i / 86400 for i in range(4)]), "--time-unit days"),
        ("time;a\n0;1.200\n1;1.300\n", "line 2: .*thousands"),
        (CLEAN + "Total,1,2\n", "line 6: .*'Total'"),
        (CLEAN.replace(",", " ").replace("3 4", "3"), "line 4: it has 2 values, not 3"),
        ('time,a\n0,"1,234"\n1,"2,345"\n', "line 2: .*thousands"),
        (with_times("time", [0, 20, 40, 60]), "--time-unit"),
        (with_times("time", [f"03/04/2024 10:00:0{i}" for i in range(4)]), "line 2: .*day cannot be told"),
        ("time,a\n" + "".join(f"{i % 20},{i}\n" for i in range(40)), "line 22: the clock starts again"),
        ("time,né\n0,1\n1,2\n".encode("cp1252"), "line 1: .*UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("recording,start,end,name\na,0,1,x\n", "lacks a column"),
        ("time,a\n", "no rows of numbers"),
        ("", "empty"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused_by_file_line_and_cause(desk, content, message):
    with pytest.raises(KinegraphError, match=rf"walk\.csv.*{message}"):
        desk.add("walk.csv", content)
    assert desk.project.revision == 0


def test_a_gzipped_table_that_is_cut_short_is_refused(desk):
    with pytest.raises(KinegraphError, match="cut short"):
        desk.add("walk.csv.gz", gzip.compress(CLEAN.encode())[:-12])


def test_blanks_are_missing_values(desk):
    desk.add("walk.csv", "time,a,b\n5,,NA\n6,1,\n7,NaN,2\n")
    assert desk.channels().time.tolist() == [5, 6, 7]
    np.testing.assert_array_equal(desk.channels().values, [[np.nan, np.nan], [1, np.nan], [np.nan, 2]])


def test_a_table_without_a_clock_says_so_and_takes_a_rate(desk):
    path = desk.file("walk.txt", "1.5 2\n0.5 4\n5 6\n")
    desk.take(path)
    assert "30 frames a second" in desk.notes
    assert (desk.data().frames, desk.data().span) == (3, (0, 0.1))
    desk.take(path, rate=2)
    assert not desk.take(path)
    assert (desk.channels().time.tolist(), desk.channels().values[0].tolist()) == ([0, 0.5, 1], [1.5, 2])


def test_a_coarse_clock_loses_no_samples(desk):
    desk.add("walk.csv", "time,a\n" + "".join(f"{i // 4},{i}\n" for i in range(12)))
    assert desk.channels().time.tolist() == [i / 4 for i in range(12)]


def test_a_time_of_day_runs_past_midnight(desk):
    desk.add("walk.csv", "time,a\n23:59:59,1\n00:00:00,2\n00:00:01,3\n")
    assert desk.channels().time.tolist() == [86399, 86400, 86401]


def test_a_label_column_becomes_segments_and_stays_as_typed(desk):
    labels = ["NA", "NA", "007", "", "None", "None"]
    desk.add(
        "walk.csv", "time,a,activity,room\n" + "".join(f"{i},1,{x},hall\n" for i, x in enumerate(labels))
    )
    assert desk.segments() == [
        ("activity", "007", 2, 3),
        ("activity", "NA", 0, 2),
        ("activity", "None", 4, 6),
    ]
    assert "room" in desk.notes
    desk.take(desk.folder / "walk.csv", label_columns=("Room",))
    assert desk.segments()[-1] == ("room", "hall", 0, 6)


def test_a_person_column_gives_each_their_channels(desk):
    desk.add("pair.csv", "time,person,a\n0,A,1\n0,B,5\n1,A,2\n1,B,6\n")
    assert [desk.channels(wearer=i).values.ravel().tolist() for i in (0, 1)] == [[1, 2], [5, 6]]


@pytest.mark.parametrize(
    ("parts", "joints"),
    [("head neck hip knee foot", 5), ("head neck", 0), ("acc gyro mag gravity lin_acc", 0)],
)
def test_columns_make_joints_only_if_they_are_a_body(desk, parts, joints):
    names = [f"{part}_{axis}" for part in parts.split() for axis in "zyx"]
    desk.add(
        "walk.csv",
        ",".join(["time", *names]) + "\n" + "".join(str(t) + ",1" * len(names) + "\n" for t in (0, 1)),
    )
    assert len(desk.channels().joints) == joints
    assert desk.channels().joints.get("head") == ((2, 1, 0) if joints else None)


def test_the_preview_shows_the_clock_as_understood_and_takes_corrections(desk):
    path = desk.file("walk.csv", with_times("time", [0, 20, 40, 60]))
    unsure = preview(path)
    assert (unsure.columns, unsure.rows[1]) == (["time", "acc_x", "b"], ["20", "2.25", "1200.5"])
    assert "--time-unit" in unsure.problem
    assert preview(path, ImportOptions(time_unit="ms"))[2:5] == ("time", "ms", 50)
    assert preview(path, ImportOptions(time_column="none", rate=8))[2:5] == (None, "frames", 8)
    assert preview(desk.file("labels.csv", "recording,tier,start,end,label\n")) is None


def test_a_last_comment_without_a_line_end_is_not_a_row_cut_short(desk):
    desk.add("l.csv", "recording,tier,start,end,label\na,t,0,1,x\n# checked", without_media=True)
    assert desk.segments() == [("t", "x", 0, 1)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "p.csv",
            "scene,frame,person,x,y,width,height\ns,0,1,1,1,5,5\nTotal,0,1,1,1,5,5\n",
            "line 3.*totals",
        ),
        ("c.csv", "time,a\n0,1\n#DIV/0!,2\n1,3\n1.5,3\n", "line 3.*#DIV/0!"),
        ("a.txt", "\t1.000000\tsit\n1.000000\t2.000000\trun\n", "line 1.*start and end"),
    ],
)
def test_a_faulty_row_is_not_taken_for_a_scene_a_comment_or_a_title(desk, name, text, message):
    with pytest.raises(KinegraphError, match=message):
        desk.add(name, text, without_media=True)


def test_audacity_times_may_have_been_through_a_spreadsheet(desk):
    desk.add("a.txt", "0.500000\t1,200.500000\tsit\n", without_media=True)
    assert desk.segments("start", "end") == [(0.5, 1200.5)]

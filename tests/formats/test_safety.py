"""Other people's files: damaged ones give a result or a clear error, and swollen ones are refused."""

import gzip
import os
import random
import re
import struct
import zipfile
import zlib

import numpy as np
import openpyxl
import pytest
from formats import synthetic

from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats import limits

ROUNDS = int(os.environ.get("KINEGRAPH_MUTATIONS", 50))
ODD = [
    b"",
    b"-1",
    b"0",
    b"1e999",
    b"nan",
    b"99999999999999999999",
    b"0.5",
    b"x",
    b'"',
    b"\xff",
    b"\0",
    b"[]",
    b"null",
    b"{",
    b"\n",
    b",",
    b"1:2",
    b"\xc2\xb2",
]


def mutated(content, chance):
    lines, words = content.splitlines(keepends=True), list(re.finditer(rb"[\w.]+", content))
    at, line = chance.randrange(len(content)), chance.randrange(len(lines))
    word = chance.choice(words)
    return chance.choice(
        [
            content[:at],
            content[:at] + bytes([chance.randrange(256)]) + content[at + 1 :],
            content[:at] + chance.choice(ODD) + content[at:],
            b"".join(lines[:line] + lines[line + 1 :]),
            b"".join([*lines[:line], chance.choice(lines), *lines[line:]]),
            *(
                content[: word.start()] + new + content[word.end() :]
                for new in (*chance.sample(ODD, 3), chance.choice(words)[0])
            ),
        ]
    )


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", synthetic.MAKERS)
def test_mutated_files_give_a_result_or_an_error_that_names_them(desk, name):
    folder = desk.folder / "files"
    folder.mkdir()
    path = synthetic.MAKERS[name](folder, 6)
    files = {file: file.read_bytes() for file in sorted(folder.rglob("*.*"))}
    chance, refused = random.Random(name), 0
    for _ in range(ROUNDS):
        file = chance.choice(list(files))
        file.write_bytes(mutated(files[file], chance))
        try:
            if desk.take(*([folder] if name == "yolo" else [path]), without_media=True):
                desk.export("out.csv")
                desk.project.undo()
        except KinegraphError as error:
            assert str(folder) in str(error)
            refused += 1
        file.write_bytes(files[file])
    assert refused


@pytest.mark.parametrize(("name", "root"), [("a.eaf", "ANNOTATION_DOCUMENT"), ("a.xml", "annotations")])
def test_xml_entities_and_deep_nesting_are_refused(desk, name, root):
    with pytest.raises(KinegraphError, match="entities"):
        desk.add(name, f'<!DOCTYPE {root} [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><{root}>&b;</{root}>')
    with pytest.raises(KinegraphError, match="nested"):
        desk.add(name, f"<{root}>" + "<a>" * 100_000)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "[" * 100_000, "nested"),
        ("a.toml", "forbid = " + "[" * 100_000, "nested"),
        ("a.bvh", "ROOT a {\n" + "JOINT a {\n" * 5000 + "MOTION\nFrames: 1\nFrame Time: 1\n0\n", "nested"),
        ("a.csv", ",".join(["1"] * (limits.COLUMNS + 1)), "columns"),
        ("a.csv", "time" + ",a" * 9000 + "\n0" + ",1" * 9000 + "\n" * 100_000, "too many cells"),
        ("a.csv", "scene,frame,person,x,y,width,height\na,99999999999,1,1,1,1,1\n", "whole number from 0 to"),
    ],
    ids=lambda value: value[:12],
)
def test_swollen_files_are_refused(desk, name, content, message):
    with pytest.raises(KinegraphError, match=message):
        desk.add(name, content)


def test_packed_files_may_not_swell_without_bound(desk, monkeypatch):
    monkeypatch.setattr(limits, "SMALL", 1000)
    content = b"time,a\n" + b"0,0\n" * 1_000_000
    with zipfile.ZipFile(desk.folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Accelerometer.csv", content)
    for path in (desk.folder / "a.zip", desk.file("a.csv.gz", gzip.compress(content))):
        with pytest.raises(KinegraphError, match="limit"):
            desk.take(path)


def test_a_workbook_with_one_far_cell_is_refused(desk):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(desk.folder / "a.xlsx")
    with pytest.raises(KinegraphError, match="spreads"):
        desk.take(desk.folder / "a.xlsx")


def test_an_image_that_claims_too_many_pixels_is_refused(desk):
    content = synthetic.image(desk.folder, 4).read_bytes()
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + content[24:29]
    with pytest.raises(KinegraphError, match="pixels"):
        desk.add("a.png", content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])


def test_arrays_of_objects_are_never_unpickled(desk):
    np.save(desk.folder / "a.npy", np.array([{}, {}]))
    with pytest.raises(KinegraphError, match="not an array of numbers"):
        desk.take(desk.folder / "a.npy")

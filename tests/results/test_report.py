from html.parser import HTMLParser

import pytest
from studies import study, true_postures, write_segments

from kinegraph.app.cli import main
from kinegraph.core.api import KinegraphError, Project

MARKUP = "<img src=x onerror=alert(1)>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, text):
        self.texts.append(text)


def test_the_report_is_whole_self_contained_and_keeps_names_as_text(tmp_path):
    rows = [
        (n, MARKUP, a, b, label + MARKUP) for n in ("one", "two") for n, _, a, b, label in true_postures(n)
    ]
    path = study(tmp_path, rows)
    with Project(path) as project:
        project.add(write_segments(tmp_path / "second.csv", rows[:3]), rater=MARKUP)
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["report", str(path), str(tmp_path / "report.html"), "--jobs", "1"])
    page = Page(tmp_path / "report.html")
    for heading in ("Scheme", "Data", "Method", "Scores", "Raters", "Learning curve", f"Behaviour: {MARKUP}"):
        assert heading in page.texts
    assert float(page.texts[page.texts.index("joint accuracy") - 1].rstrip("%")) > 90
    assert page.tags.count("svg") >= 8
    assert not {"img", "script", "link"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes


def test_a_project_without_labels_has_a_report_and_is_never_overwritten(tmp_path):
    with Project(path := study(tmp_path)) as project:
        project.report(tmp_path / "report.html")
        with pytest.raises(KinegraphError, match="never takes the place of a project"):
            project.report(path)
    assert "too few labels" in " ".join(Page(tmp_path / "report.html").texts)

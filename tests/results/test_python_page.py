import re
from pathlib import Path

import pytest
from studies import study

from kinegraph.core.api import KinegraphError, Project

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(compile("\n".join(examples), "docs/python.md", "exec"), {})
    assert (tmp_path / "daily.kgmodel").exists()


def test_every_method_is_on_the_page():
    assert [name for name in vars(Project) if name[0] != "_" and f"`{name}(" not in PAGE] == []


def test_a_recording_that_is_not_there_is_named(tmp_path):
    with Project(study(tmp_path)) as project, pytest.raises(KinegraphError, match="nine: there is no such"):
        project.channels("nine")

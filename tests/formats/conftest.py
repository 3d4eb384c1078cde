import pytest
from formats.desk import Desk


@pytest.fixture
def desk(tmp_path):
    with Desk(tmp_path / "desk") as opened:
        yield opened


@pytest.fixture
def other(tmp_path):
    with Desk(tmp_path / "other") as opened:
        yield opened

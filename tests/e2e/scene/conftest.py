import pytest
from scenes import Stage, copied, write_scenes
from studies import imported


@pytest.fixture(scope="session")
def footage(tmp_path_factory):
    return write_scenes(tmp_path_factory.mktemp("scenes") / "media")


@pytest.fixture(scope="session")
def plain_project(footage):
    return imported(footage.parent / "plain.kinegraph", footage)


@pytest.fixture(scope="session")
def trained_project(footage):
    return imported(footage.parent / "trained.kinegraph", footage, trained=True)


@pytest.fixture
def stage(open_window, plain_project, tmp_path):
    """On a video of five people who have boxes and no labels."""
    return Stage(open_window(copied(plain_project, tmp_path)))


@pytest.fixture
def trained(open_window, trained_project, tmp_path):
    """On the same video, with a model that was trained on four others."""
    return Stage(open_window(copied(trained_project, tmp_path)))


@pytest.fixture
def empty(open_window, footage, tmp_path):
    """On the same video, with no one in it yet."""
    return Stage(
        open_window(imported(tmp_path / "new.kinegraph", footage / "scene0.mp4", footage / "scheme.toml"))
    )

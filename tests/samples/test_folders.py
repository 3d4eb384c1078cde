"""What holds for both sample folders."""

import tomllib
from importlib.resources import files

import pytest

from kinegraph.sample_data.generate import daily, street

SAMPLES = files("kinegraph.sample_data")
CONTENTS = {
    "daily_actions": {"scheme.toml", "labels.csv", *(f"{name}.bvh" for name in daily.RECORDINGS)},
    "street": {"scheme.toml", "people.csv", *(f"{name}.mp4" for name in street.SCRIPTS)},
}


@pytest.mark.parametrize("sample", CONTENTS)
def test_a_folder_holds_only_what_is_imported(sample):
    assert {path.name for path in (SAMPLES / sample).iterdir()} == CONTENTS[sample]


def test_the_samples_take_under_five_megabytes():
    assert sum(path.stat().st_size for sample in CONTENTS for path in (SAMPLES / sample).iterdir()) < 5e6


@pytest.mark.parametrize("sample", CONTENTS)
def test_each_label_that_users_draw_has_a_key_of_its_own(sample):
    tiers = tomllib.loads((SAMPLES / sample / "scheme.toml").read_text("utf-8"))["tiers"].values()
    drawn = [tier for tier in tiers if not tier.get("given")]
    keys = [key for tier in drawn for key in tier["keys"]]
    assert all(len(tier["keys"]) == len(tier["labels"]) for tier in drawn)
    assert len(set(keys)) == len(keys)

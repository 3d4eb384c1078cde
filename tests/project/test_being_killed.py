"""A process that edits, imports and trains is killed at 200 random moments."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from studies import study, true_postures


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks, so that each victim starts at once")
def test_every_finished_edit_survives(tmp_path):
    project = study(tmp_path, true_postures("one"))
    single = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(Path(__file__).parents[1])}
    script = Path(__file__).with_name("victim.py")
    done = subprocess.run(
        [sys.executable, script, project], env=single, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.split()[0] == "200"

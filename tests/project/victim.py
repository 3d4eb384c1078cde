"""Forks a worker on the project that is named, kills it, checks the project, and does so again."""

import os
import random
import signal
import sys
import time
from collections import Counter
from pathlib import Path

from studies import write_segments

from kinegraph.core.formats.importing import plan_import
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import Segment, new_id
from kinegraph.core.project.store import Project
from kinegraph.core.training import runs

ROWS = 30


def edit(project, name):
    model = project.records(Segment, rater="")[0]
    made = [model._replace(id=random.getrandbits(52), start=i, end=i, rater=name) for i in range(ROWS)]
    project.apply(Edit.of(name, added=made))


def import_(project, name):
    rows = [("two", "arms", i, i, "waving", name) for i in range(ROWS)]
    table = write_segments(project.path.with_name("rows.csv"), rows, "recording,tier,start,end,label,rater")
    project.apply(plan_import(project, [table]).edit)


def train(project, name):
    runs.train(project)
    runs.predict(project)


def duration(path, task):
    with Project(path) as project:
        task(project, "first")
        began = time.perf_counter()
        task(project, task.__name__)
        return time.perf_counter() - began


def main(path):
    tasks = {task: duration(path, task) for task in (edit, import_, train)}
    finished, torn = set(), 0
    for turn in range(200):
        task = [edit, import_, edit, import_, train][turn % 5]
        reading, writing = os.pipe()
        if not (child := os.fork()):
            with Project(path) as project:
                for step in range(10**6):
                    os.write(writing, b"\n")
                    task(project, name := f"{turn}.{step}")
                    os.write(writing, name.encode() * (task is not train))
        os.close(writing)
        with os.fdopen(reading) as told:
            told.readline()
            time.sleep(random.uniform(0, 2 * tasks[task]))
            os.kill(child, signal.SIGKILL)
            assert os.WIFSIGNALED(os.waitpid(child, 0)[1]), "the worker failed by itself"
            finished |= set(told.read().split())
        torn += Path(f"{path}-journal").exists()
        with Project(path) as project:
            project.database.check()
            counts = Counter(segment.rater for segment in project.records(Segment) if segment.rater)
            assert finished <= set(counts), "a finished edit was lost"
            assert all(count % ROWS == 0 for count in counts.values()), "half an edit was kept"
            for version in project.results.current().values():
                assert project.results.model(version.id).arrays
        for _ in range(10**4):  # each worker inherits this process's ids, and must not repeat the last one's
            new_id()
    assert finished
    print(turn + 1, "kills,", torn, "of them inside a transaction;", len(finished), "finished edits")


main(Path(sys.argv[1]))

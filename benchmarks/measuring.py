"""What every benchmark needs: a scratch folder, clocks, peak memory and Markdown tables."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_WATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
"""A process inherits its parent's peak memory, so this small one stands between."""


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder, which also holds the cache, so that no run profits from an earlier one."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KINEGRAPH_CACHE"] = folder
        yield Path(folder)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time that `work` takes."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def python(*words: object, timeout: float | None = None) -> str:
    """Run a Python process to its end, and give what it printed. Its errors are shown if it fails."""
    done = subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True, timeout=timeout)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def kinegraph(*words: object) -> str:
    return python("-m", "kinegraph.app", *words)


def seconds_and_megabytes(*words: object) -> tuple[float, float]:
    """The time of a Python process, and the peak memory of the largest process in it. Linux and macOS only."""
    elapsed, peak = map(float, python("-c", _WATCH, *words).split())
    return elapsed, peak / (2**20 if sys.platform == "darwin" else 2**10)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as it comes."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()

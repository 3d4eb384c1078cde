"""Gets the models ready while the user looks around, so that the first Train is as quick as the next.

Compiling holds the interpreter for seconds at a time, so each kind of model is compiled by a process of its own.
"""

import contextlib
import gc
import subprocess
import sys
import threading
from importlib.metadata import version

from kinegraph.core import arrays, cache
from kinegraph.core.progress import Progress

_WARM_UP = "import sys; from kinegraph.core.training.learner import learner; learner(sys.argv[1]).warm_up()"
_compilers: list[subprocess.Popen[bytes]] = []
_threads: list[threading.Thread] = []


def prepare(delay: float) -> None:
    _threads.append(thread := threading.Timer(delay, _prepare))
    thread.daemon = True
    thread.start()


def preparing() -> bool:
    return any(thread.is_alive() for thread in _threads)


def wait(progress: Progress) -> None:
    """Every job that runs a model calls this first. Compiling in the job would freeze the window."""
    while preparing():
        progress(0, "Setting up, this once" if _compilers else "Loading the models")
        _threads[-1].join(0.05)


def stop() -> None:
    for compiler in _compilers:
        compiler.kill()


def _prepare() -> None:
    with contextlib.suppress(ChildProcessError):  # it is tried again below, where its error can be told
        cache.cached(("compiled", cache.program(), sys.version, version("numba")), _compile)
    from kinegraph.core.training.runs import warm_up

    warm_up()
    gc.freeze()  # the libraries' many objects would make every later collection slow


def _compile() -> dict[str, arrays.Array]:
    """It raises unless all went well, so that an interrupted run is not remembered as done."""
    from kinegraph.core.training.learner import KINDS

    for kind in KINDS:
        command = [sys.executable, "-P", "-c", _WARM_UP, kind]
        _compilers.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
    if {compiler.wait() for compiler in _compilers} != {0}:
        raise ChildProcessError
    return {}

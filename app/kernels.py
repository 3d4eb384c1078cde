"""Gets the models ready while the user looks around, so that the first Train is as quick as the next.

Compiling holds the interpreter for seconds at a time, so it happens in a process of its own.
"""

import gc
import subprocess
import sys
import threading
import time
from importlib.metadata import version
from pathlib import Path

from kinegraph.core import arrays, cache
from kinegraph.core.progress import Progress

_WARM_UP = "from kinegraph.core.training.runs import warm_up; warm_up()"
_compilers: list[subprocess.Popen[bytes]] = []
_threads: list[threading.Thread] = []


def prepare() -> None:
    _threads.append(threading.Thread(target=_prepare, name="kinegraph: kernels", daemon=True))
    _threads[-1].start()


def preparing() -> bool:
    return any(thread.is_alive() for thread in _threads)


def wait(progress: Progress) -> None:
    """Hold a job until the compiler is done: compiling again beside it would be slower, and could not be cancelled."""
    while any(compiler.poll() is None for compiler in _compilers):
        progress(0, "Setting up, this once")
        time.sleep(0.05)


def stop() -> None:
    for compiler in _compilers:
        compiler.kill()


def _prepare() -> None:
    home = Path(arrays.__file__).parent
    newest = max(file.stat().st_mtime_ns for file in home.rglob("*.py"))
    cache.cached(("compiled", str(home), newest, sys.version, version("numba")), _compile)
    from kinegraph.core.training.runs import warm_up

    warm_up()
    gc.freeze()  # the libraries' many objects would make every later collection slow


def _compile() -> dict[str, arrays.Array]:
    _compilers.append(subprocess.Popen([sys.executable, "-P", "-c", _WARM_UP], stderr=subprocess.DEVNULL))
    _compilers[-1].wait()
    return {}

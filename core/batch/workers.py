"""Where independent tasks run: in this thread, in a process for each core, or on a Dask cluster."""

import asyncio
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from typing import Any, NamedTuple, TypeVar

from kinegraph.core.errors import KinegraphError, how_to_install
from kinegraph.core.progress import Progress, part, silent

PATIENCE = 10.0
"""Seconds to wait for a scheduler."""

T = TypeVar("T")
Task = Callable[[Progress], T]
"""It must be picklable: a function of a module, or a `partial` of one."""


class Workers(NamedTuple):
    jobs: int | None = None
    """The number of processes. By default, one for each core. With 1, tasks run in the caller's thread."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers have Kinegraph and see the same files by the same paths."""

    def run(self, tasks: Sequence[Task[T]], progress: Progress, doing: str) -> Generator[tuple[int, T]]:
        """The index and result of each task, as it ends. Closing the generator stops the rest."""
        if not self.scheduler and (self.jobs == 1 or len(tasks) < 2):
            for index, task in enumerate(tasks):
                share = part(
                    lambda done, _: progress(done, doing), index / len(tasks), (index + 1) / len(tasks)
                )
                share(0, doing)
                yield index, task(share)
            return
        progress(0, doing)
        with closing(
            _on_cluster(tasks, self.scheduler) if self.scheduler else _on_cores(tasks, self.jobs)
        ) as ended:
            for done, outcome in enumerate(ended, 1):
                yield outcome
                progress(done / len(tasks), doing)


EVERY_CORE = Workers()


def _numbered(index: int, task: Task[T]) -> tuple[int, T]:
    return index, task(silent)


def _on_cores(tasks: Sequence[Task[T]], jobs: int | None) -> Generator[tuple[int, T]]:
    import joblib

    # joblib replaces a worker whose memory has grown. No task is lost, so the user need not hear of it.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    pool = joblib.Parallel(
        min(jobs or joblib.cpu_count(), len(tasks)),
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,
    )
    try:
        yield from pool(joblib.delayed(_numbered)(*numbered) for numbered in enumerate(tasks))
    except BrokenProcessPool as error:
        raise KinegraphError(
            "A worker process ended without a result, perhaps for lack of memory. Try again with fewer --jobs."
        ) from error


def _on_cluster(tasks: Sequence[Task[T]], address: str) -> Generator[tuple[int, T]]:
    """Tasks carry their inputs, and nothing is scattered, so the scheduler can redo all that a lost worker had."""
    try:
        import distributed
    except ImportError as error:
        raise KinegraphError(f"A cluster needs Dask. Run: {how_to_install('cluster')}") from error

    async def knock() -> None:
        """A client that fails to connect hangs when it is freed, so none is made until something answers."""
        security = distributed.Security().get_connection_args("client")
        await (await distributed.comm.connect(address, timeout=PATIENCE, **security)).close()

    try:
        with ThreadPoolExecutor(1) as thread:  # the caller's may have an event loop already, as in a notebook
            thread.submit(asyncio.run, knock()).result()
        client: Any = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KinegraphError(
            f"{address}: no Dask scheduler answers there ({error}). Start one, or check the address."
        ) from error
    with client:
        futures = [client.submit(_numbered, *numbered, pure=False) for numbered in enumerate(tasks)]
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise KinegraphError(
                f"{address}: the cluster gave up on a task ({error}). Look at its workers' logs."
            ) from error

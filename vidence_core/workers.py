"""Running tasks side by side: on threads of this process, or over a Ray cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from .errors import BadInput, VidenceError

_CORES_A_TASK = 2
_TRIES_AFTER_A_CRASH = 5


@dataclass(frozen=True)
class Workers:
    """`count` tasks at a time. With `ray`, a cluster's address, the default is as many as its cores allow."""

    count: int | None = None
    ray: str | None = None

    def __post_init__(self) -> None:
        if self.count is not None and self.count < 1:
            raise BadInput(f"{self.count} workers do no work. Give 1 or more.")

    def run[T](self, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
        """Results as they come. A task is taken only when a worker is free, so `tasks` can stop on what has come."""
        left = iter(tasks)
        if not self.ray and (self.count or 1) == 1:  # In this thread, where Ctrl-C reaches the task.
            yield from (task() for task in left)
            return
        with self._cluster() if self.ray else self._threads() as (submit, count):
            running = {submit(task) for task in islice(left, count)}
            while running:
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                for future in finished:
                    yield _result(future)
                running |= {submit(task) for task in islice(left, count - len(running))}

    @contextmanager
    def _threads(self) -> Iterator[tuple[Callable[..., Future[Any]], int]]:
        pool = ThreadPoolExecutor(self.count)
        try:
            yield pool.submit, self.count or 1
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    @contextmanager
    def _cluster(self) -> Iterator[tuple[Callable[..., Future[Any]], int]]:
        ray = _connected(self.ray)
        nodes = [node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]]
        cores = min(_CORES_A_TASK, max(nodes)) or 1
        count = self.count or max(1, sum(int(cpus // cores) for cpus in nodes))
        # More workers than that are for questions that mostly wait on an endpoint, and they share the cores.
        options = {"num_cpus": min(cores, max(1, sum(nodes)) / count), "max_retries": _TRIES_AFTER_A_CRASH}
        options["num_cpus"] = int(options["num_cpus"]) or options["num_cpus"]  # Ray takes fractions only under 1.
        remote = ray.remote(_called).options(**options)
        try:
            yield lambda task: remote.remote(task).future(), count
        except ray.exceptions.NodeDiedError, ray.exceptions.LocalRayletDiedError:
            raise VidenceError("A Ray node died under a task. Check the cluster, and repeat the command.") from None
        except ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError:
            raise VidenceError("A task killed its Ray worker every time. Check the nodes' memory and logs.") from None


ALONE = Workers()


def _called[T](task: Callable[[], T]) -> T:
    return task()


def _result[T](future: Future[T]) -> T:
    try:
        return future.result()
    except VidenceError as error:
        raise getattr(error, "cause", error) from None  # Ray wraps a worker's error in its traceback.


def _connected(address: str | None) -> Any:
    os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"  # Under `uv run`, Ray would upload the working directory.
    try:
        import ray
    except ImportError:
        raise BadInput("Ray is not installed. Install Vidence with the extra `ray`.") from None
    try:
        if not ray.is_initialized():
            ray.init(address, logging_level="error", log_to_driver=False)
    except ray.exceptions.AuthenticationError as error:
        raise BadInput(f"The Ray cluster at {address} turned this machine away: {error}") from error
    except (ConnectionError, ValueError) as error:
        raise BadInput(f"No Ray cluster answers at {address}. Start one with `ray start --head`.") from error
    return ray

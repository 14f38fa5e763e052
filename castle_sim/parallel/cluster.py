"""Tasks on a dask.distributed cluster.

Each thread of a Dask worker hands its task to a process of a `WorkerPool`, so that a crash or a hang is
handled as it is on one machine, and costs the cluster no worker.
"""

import queue
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
from distributed import Client, KilledWorker
from distributed.comm import get_address_host_port

from castle_sim.errors import InputError
from castle_sim.parallel import dask_worker
from castle_sim.parallel.process import TaskFailure, software

CONNECT_WITHIN = 10.0  # s
RECOUNT_EVERY = 2.0  # s: workers come and go.
QUEUED_PER_THREAD = 3

cloudpickle.register_pickle_by_value(dask_worker)


class ClusterExecutor:
    """The client's side."""

    def __init__(
        self,
        address: str,
        setup: bytes,
        timeout: float | None,
        stay_warm: bool,
        jobs: int | None,
        on_note: Callable[[str], object],
    ) -> None:
        self._address, self._jobs, self._on_note = address, jobs, on_note
        self._name = f"castle-sim-{uuid.uuid4().hex}"
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._in_flight: dict[Any, Any] = {}
        self._threads, self._counted_at = -1, -RECOUNT_EVERY
        self._client = _connect(address)
        try:
            self._client.register_plugin(dask_worker.PoolPlugin(setup, timeout, stay_warm), name=self._name)
        except Exception as error:
            self._client.close()
            raise self._unfit(error) from error

    def capacity(self) -> int:
        if time.monotonic() - self._counted_at >= RECOUNT_EVERY:
            with self._connected():
                threads = sum(self._client.nthreads().values())
            if threads == 0 != self._threads:
                self._on_note(f"The scheduler at {self._address} has no workers. Waiting for one.")
            self._threads, self._counted_at = threads, time.monotonic()
        return self._jobs or QUEUED_PER_THREAD * max(1, self._threads)

    def submit(self, task: Any) -> None:
        with self._connected():
            future = self._client.submit(
                dask_worker.call(self._name, task), key=f"castle_sim-{uuid.uuid4().hex}"
            )
        self._in_flight[future] = task
        future.add_done_callback(self._finished.put)

    def collect(self) -> tuple[Any, Any] | None:
        try:
            future = self._finished.get(timeout=0.5)
        except queue.Empty:
            return None
        with self._connected():
            try:
                outcome = future.result(timeout=RECOUNT_EVERY)
            except KilledWorker:
                outcome = TaskFailure("crashed", "every Dask worker that tried it died")
            except TimeoutError:  # Its worker died with the result, so it is being run again.
                future.add_done_callback(self._finished.put)
                return None
        return self._in_flight.pop(future), outcome

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError, CancelledError):
                self._client.cancel(list(self._in_flight))
                self._client.unregister_worker_plugin(self._name)
        self._client.close()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        lost = InputError(f"{self._address}: the connection to the scheduler was lost.")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except (OSError, CancelledError) as error:
            raise lost from error
        except InputError:
            raise
        except Exception as error:  # A task's own faults come back as TaskFailures, so this is the cluster's.
            raise (self._unfit(error) if self._client.status == "running" else lost) from error

    def _unfit(self, error: Exception) -> InputError:
        return InputError(
            f"{self._address}: this cluster cannot run the tasks. The scheduler and every worker need "
            f"{software()}. ({type(error).__name__}: {error})"
        )


def _connect(address: str) -> Any:
    try:
        get_address_host_port(address.strip())  # A Client that fails on this hangs when it is freed.
        return Client(address.strip(), timeout=CONNECT_WITHIN, set_as_default=False)
    except OSError as error:
        raise InputError(f"{address}: no Dask scheduler answered within {CONNECT_WITHIN:g} s.") from error
    except (ValueError, TypeError, NotImplementedError) as error:
        raise InputError(
            f"'{address}' is not a scheduler's address. It looks like tcp://HOST:8786."
        ) from error

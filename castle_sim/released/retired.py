"""Released functions whose successors are called in another way. Only `moves.py` refers to these."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeVar

from castle_sim.cancelling import Cancelled
from castle_sim.cards.crossing import crossings
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.viewer.background import Job

Result = TypeVar("Result")


def cluster_pool(
    address: str, setup: bytes, timeout: float | None, jobs: int | None, on_note: Callable[[str], object]
) -> object:
    from castle_sim.parallel.cluster import ClusterExecutor  # Dask is an extra.

    return ClusterExecutor(address, setup, timeout, False, jobs, on_note)


def crossed_cards(shapes: Sequence[Shape], poses: Poses) -> int:
    """How many cards have their middle plane through that of an earlier card or tab, or through the table."""
    return len({card for card, _ in crossings(shapes, poses)})


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """What the work will return, or raise."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except (Exception, Cancelled) as error:
            future.set_exception(error)

    Job(run)
    return future

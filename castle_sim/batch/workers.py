"""The released names of what is in `castle_sim.parallel`."""

from castle_sim.parallel.process import Failure, heartbeat
from castle_sim.parallel.tasks import run_tasks, usable_cores

__all__ = ["Failure", "heartbeat", "run_tasks", "usable_cores"]

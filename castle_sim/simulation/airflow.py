"""The winds and puffs of a run, and the air as a moving support meets it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.motion.wind import Draught, Puff, SteadyWind, dying_away
from castle_sim.physics.air import Jet, Wind
from castle_sim.simulation.ride import Passage

PEAK_DT = 0.01  # s between the looks for a peak.
MOST_DESCRIBED = 3
_CALM = SteadyWind(0.0, 0.0, 1.0)


class Begun(NamedTuple):
    time: float
    draught: Draught
    jump: Floats  # (3,): how far the air was from this draught's first velocity. It dies away.


@dataclass(frozen=True, eq=False)
class Airflow:
    """Each wind blows until the next wind begins, and each puff until the next puff.

    Cards carry air with them, so a jump in its velocity would kick them. So no wind jumps.
    """

    winds: tuple[Begun, ...] = ()
    puffs: tuple[Begun, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.winds or self.puffs)

    def joined_by(self, draught: Draught, time: float) -> "Airflow":
        if isinstance(draught, Puff):
            return replace(self, puffs=(*self.puffs, Begun(time, draught, np.zeros(3))))
        jump = _velocity(self.winds[-1:], np.array([time])) - draught.velocity(np.zeros(1))
        return replace(self, winds=(*self.winds, Begun(time, draught, jump[0])))

    def calmed(self, time: float) -> "Airflow":
        """With the wind dying away from a time. A puff runs its course."""
        return self.joined_by(_CALM, time) if self.winds else self

    def describe(self) -> str:
        draughts = (begun.draught for begun in (*self.winds, *self.puffs) if begun.draught is not _CALM)
        kinds = list(dict.fromkeys(draught.describe() for draught in draughts))
        return "; ".join(kinds[:MOST_DESCRIBED] + ["and more"] * (len(kinds) > MOST_DESCRIBED))

    def wind(self, times: Floats) -> Floats:
        """(times, 3), at rising times: the room's wind."""
        return _velocity(self.winds, times)

    def puff(self, times: Floats) -> Floats:
        """(times, 6), at rising times: the mouth's place on the support, then the velocity there; or 0."""
        velocity = _velocity(self.puffs, times)
        mouths = np.array([np.zeros(3), *(cast(Puff, begun.draught).origin for begun in self.puffs)])
        latest = np.searchsorted([begun.time for begun in self.puffs], times, side="right")
        return np.hstack([mouths[latest * velocity.any(axis=1)], velocity])

    def peak(self, time: float) -> float:
        """The highest speed until a time."""
        times = np.append(np.arange(0, time, PEAK_DT), time)
        return float(np.linalg.norm([self.wind(times), _velocity(self.puffs, times)], axis=-1).max())

    def met(self, times: Floats, passage: Passage) -> Wind:
        """The wind on the support, in steps about some times. One that moves makes a wind of its own."""
        in_room = _velocity(self.winds[-1:], times) - passage.velocity if self.winds else -passage.velocity
        return Wind((in_room[:, None] @ passage.rotation)[:, 0], self._jet(times) if self.puffs else None)

    def _jet(self, times: Floats) -> Jet | None:
        speeds = np.linalg.norm(_velocity(self.puffs[-1:], times), axis=1)
        if not speeds.any():
            return None
        puff = cast(Puff, self.puffs[-1].draught)
        return Jet(puff.origin, puff.heading, puff.width / 2, speeds)


def _velocity(draughts: tuple[Begun, ...], times: Floats) -> Floats:
    found = np.zeros((len(times), 3))
    firsts = [*np.searchsorted(times, [begun.time for begun in draughts]), len(times)]
    for (start, draught, jump), first, end in zip(draughts, firsts, firsts[1:], strict=False):
        if first < end:
            own = times[first:end] - start
            found[first:end] = draught.velocity(own) + np.outer(dying_away(own), jump)
    return found

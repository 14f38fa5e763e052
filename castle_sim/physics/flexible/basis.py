"""The few shapes in which a card bends, chosen to suit the loads that it has met.

They are a proper orthogonal decomposition, in strain energy, of the whole plate's responses to the loads
that earlier shapes could not answer: the POD-greedy method of Haasdonk and Ohlberger (2008).
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.layout import FIRST_MODE, chunks_for
from castle_sim.physics.flexible.tables import Sheet
from castle_sim.physics.native.lanes import WIDTH


@dataclass(frozen=True, eq=False)
class Basis:
    """Each shape has the card's mass, and vibrates by itself. All are in the sheet's coordinates."""

    sheet: Sheet
    shapes: Floats  # (modes, count)
    springs: Floats  # (count,)

    @property
    def chunks(self) -> int:
        return chunks_for(FIRST_MODE + len(self.springs))

    def amounts_of(self, deflection: Floats) -> Floats:
        """Those that come nearest in strain energy."""
        return deflection @ self.shapes / self.springs

    def holds(self, deflection: Floats) -> bool:
        missed = self.sheet.modes @ (deflection - self.shapes @ self.amounts_of(deflection))
        return bool(np.abs(missed).sum() < tuning.SAME_BEND)

    def rates_of(self, velocity: Floats) -> Floats:
        """Those that keep the most of its momentum, and so add no energy."""
        return velocity * self.sheet.masses @ self.shapes / self.sheet.plate.shape.mass


@lru_cache(maxsize=64)
def slowest_vibrations(sheet: Sheet, count: int) -> Basis:
    return _spanning(sheet, np.eye(len(sheet.masses))[:, :count])


def remembering(history: Floats, response: Floats) -> Floats:
    """Responses (modes, n), each over what may be neglected of it, with a new one."""
    return np.column_stack([history[:, 1 - tuning.REMEMBERED :], response])


def suiting(sheet: Sheet, history: Floats, deflection: Floats) -> Basis:
    """As few chunks of shapes as answer the history. They hold the deflection, so that no point jumps."""
    modes, size = len(sheet.masses), float(np.linalg.norm(deflection))
    most = min(tuning.MOST_SHAPES, modes)
    # Spare room goes to the slowest vibrations, which are what an impact excites.
    spare = np.eye(modes, min(most, _filled(history.shape[1] + 1)))
    spare *= tuning.SPARE * (sheet.masses / sheet.masses[0])[:, None] ** 0.25
    held = deflection[:, None] / size if size else np.empty((modes, 0))
    # Its response to its own inertia (Wilson and others, 1982) lets a bent card vibrate at the right pitch.
    shaken = sheet.masses[:, None] / sheet.masses[0] * held
    shaken -= held @ (held.T @ shaken)
    shaken *= tuning.OWN_INERTIA / max(float(np.linalg.norm(shaken)), 1e-6)
    wanted = np.column_stack([history, shaken, spare])
    wanted -= held @ (held.T @ wanted)
    squares, mixes = np.linalg.eigh(wanted.T @ wanted)
    needed = held.shape[1] + np.count_nonzero(squares > tuning.NEEDED**2)
    count = min(_filled(max(needed, 1)), most) - held.shape[1]
    return _spanning(sheet, np.column_stack([held, wanted @ mixes[:, -count:] / np.sqrt(squares[-count:])]))


def _filled(shapes: int) -> int:
    """As many shapes as there is room for in the chunks that these need."""
    return chunks_for(FIRST_MODE + shapes) * WIDTH - FIRST_MODE


def _spanning(sheet: Sheet, orthonormal: Floats) -> Basis:
    masses, mixes = np.linalg.eigh(orthonormal.T * sheet.masses @ orthonormal)
    springs = sheet.plate.shape.mass / masses
    return Basis(sheet, orthonormal @ mixes * np.sqrt(springs), springs)

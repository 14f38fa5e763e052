"""Giving cards their shapes: the bases of a world's cards, and where their tables are in its pool."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.physics.flexible import layout, state, tuning
from castle_sim.physics.flexible.basis import Basis, remembering, slowest_vibrations, suiting
from castle_sim.physics.flexible.plates import Plate
from castle_sim.physics.flexible.tables import Sheet, Tables
from castle_sim.physics.native.lanes import WIDTH
from castle_sim.physics.native.records import Record, allocate
from castle_sim.physics.native.regrouping import bodies_of

MOVING = ("last_velocity", "recent_velocity", "trend")
Zones = list[Any]  # A world's states. They share the pool, so all change when it grows.


@dataclass
class Bases:
    """By body. With `are_full`, each card has all of its shapes."""

    are_full: bool
    bases: list[Basis] = field(default_factory=list)
    histories: list[Floats] = field(default_factory=list)  # See `basis.remembering`.
    shared: dict[Basis | Sheet, dict[str, int]] = field(default_factory=dict)  # Where their tables are.
    used: int = 0  # Chunks of the pool.

    def copy(self) -> "Bases":
        return replace(self, bases=list(self.bases), histories=list(self.histories), shared=dict(self.shared))

    @property
    def terms(self) -> int:
        """The most that any card's bend has."""
        sheets = (owner for owner in self.shared if isinstance(owner, Sheet))
        return max((sheet.plate.terms for sheet in sheets), default=layout.PLANE_TERMS)

    def add(self, zones: Zones, record: Record, sheet: Sheet, is_lying: bool) -> Zones:
        """A new card starts with its slowest vibrations, whose tables it shares with its like."""
        basis = self._vibrations(sheet, tuning.FEWEST_SHAPES if is_lying else tuning.FIRST_SHAPES)
        for owner in (sheet, basis):
            if owner not in self.shared:
                tables = sheet.whole_tables if owner is sheet else sheet.tables(basis.shapes)
                zones, start = self._with_room(zones, len(tables.numbers) // WIDTH)
                self.shared[owner] = _write(zones[0].tables, start, tables)
        for name, place in self.shared[sheet].items():
            record[name] = place
        self.bases.append(basis)
        self.histories.append(np.empty((len(sheet.masses), 0)))
        return self._give(zones, record, basis)

    def bend(self, zones: Zones, record: Record, terms: Floats) -> Zones:
        """Give a card a deflection, and other shapes if its own cannot hold that."""
        basis, history = self.bases[record["number"] - 1], self.histories[record["number"] - 1]
        deflection = terms @ basis.sheet.plate.stiffness_matrix @ basis.sheet.modes
        if not basis.holds(deflection):
            basis = suiting(basis.sheet, history, deflection)
            zones = self._give(zones, record, basis)
        record["deflection"][modes_of(basis)] = basis.amounts_of(deflection)
        return zones

    def grant_wishes(self, zones: Zones) -> Zones:
        """Give other shapes to the cards whose reviews asked for them."""
        for bodies in map(bodies_of, list(zones)):
            for index in np.flatnonzero(bodies["wish"]):
                zones = self._renew(zones, bodies[index])
        return zones

    def _renew(self, zones: Zones, record: Record) -> Zones:
        body = record["number"] - 1
        old, sheet = self.bases[body], self.bases[body].sheet
        deflection = old.shapes @ record["deflection"][modes_of(old)]
        motions = np.array([record[name][modes_of(old)] for name in MOVING]) @ old.shapes.T
        relief = old.shapes @ (record["relief"][modes_of(old)] / old.springs)
        if record["wish"] == state.RENEW:
            response = record["response"][modes_of(sheet.plate)] / math.sqrt(record["allowance"])
            self.histories[body] = remembering(self.histories[body], response)
            relief += record["neglected"][modes_of(sheet.plate)]
            new = suiting(sheet, self.histories[body], deflection)
        elif not (new := self._vibrations(sheet, tuning.FEWEST_SHAPES)).holds(deflection):
            new = suiting(sheet, self.histories[body][:, :0], deflection)
        zones = self._give(zones, record, new)
        record["relief"][modes_of(new)] = relief @ new.shapes
        record["deflection"][modes_of(new)] = new.amounts_of(deflection)
        for name, rates in zip(MOVING, new.rates_of(motions), strict=True):
            record[name][modes_of(new)] = rates
        return zones

    def _vibrations(self, sheet: Sheet, count: int) -> Basis:
        return slowest_vibrations(sheet, len(sheet.masses) if self.are_full else count)

    def _give(self, zones: Zones, record: Record, basis: Basis) -> Zones:
        """The card is left flat and still in its new shapes."""
        if (places := self.shared.get(basis)) is None:
            tables, (start, room) = basis.sheet.tables(basis.shapes), record["own_tables"].tolist()
            if (size := len(tables.numbers) // WIDTH) > room:
                zones, start = self._with_room(zones, size)
                record["own_tables"] = start, size
            places = _write(zones[0].tables, start, tables)
        for name, place in places.items():
            record[name] = place
        for name in (*MOVING, "deflection", "unbalanced", "relief", "neglected"):
            record[name][layout.FIRST_MODE :] = 0.0
        record["springs"][modes_of(basis)], record["chunks"] = basis.springs, basis.chunks
        record["wish"], record["rated_step"], record["unreviewed"] = state.KEEP, 0.0, math.inf
        self.bases[record["number"] - 1] = basis
        return [state.with_room_for_factors(zone) for zone in zones]

    def _with_room(self, zones: Zones, chunks: int) -> tuple[Zones, int]:
        start, pool = self.used, zones[0].tables
        self.used += chunks
        if self.used * WIDTH > len(pool):
            pool = allocate(pool.dtype, self.used * WIDTH * 3 // 2, pool)
            zones = [zone._replace(tables=pool) for zone in zones]
        return zones, start


def modes_of(owner: Basis | Plate) -> slice:
    """The slots of its shapes."""
    return slice(layout.FIRST_MODE, owner.chunks * WIDTH)


def _write(pool: Floats, start: int, tables: Tables) -> dict[str, int]:
    """From a chunk on. Returns where each is."""
    pool[start * WIDTH :][: len(tables.numbers)] = tables.numbers
    return {name: start + offset for name, offset in tables.starts.items()}

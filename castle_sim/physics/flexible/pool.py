"""The pool that holds the tables of a world's cards, and grows as they get new shapes."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.physics.flexible import slots, state
from castle_sim.physics.flexible.renewal import renew, workspace
from castle_sim.physics.flexible.tables import Sheet
from castle_sim.physics.solver.lanes import WIDTH
from castle_sim.physics.solver.records import Array, Record, allocate
from castle_sim.physics.solver.regrouping import bodies_of

Zones = list[Any]  # A world's states. They share the pool, so all change when it grows.
OF_SHAPES = ("springs", "spline_at", "samples_at", "forms_at", "nodes_at", "terms_at", "shapes_at")


@dataclass
class Pool:
    sheets: list[Sheet] = field(default_factory=list)  # By body.
    # The fields that cards have in common: those of a sheet, and of so many chunks of its slowest vibrations.
    shared: dict[Sheet | tuple[Sheet, int], dict[str, Any]] = field(default_factory=dict)
    used: Ints = field(default_factory=lambda: np.zeros(1, np.int64))  # Chunks.
    work: tuple[Array, Array, Array] = field(default_factory=workspace)

    def copy(self) -> "Pool":
        return replace(
            self, sheets=list(self.sheets), shared=dict(self.shared), used=self.used.copy(), work=workspace()
        )

    @property
    def terms(self) -> int:
        """The most that any card's bend has."""
        sheets = (owner for owner in self.shared if isinstance(owner, Sheet))
        return max((sheet.plate.terms for sheet in sheets), default=slots.PLANE_TERMS)

    def add(self, whole: Any, sheet: Sheet, shapes: int) -> Any:
        """Give the newest card so many of its slowest vibrations. It shares their tables with its like."""
        body, record = len(self.sheets), bodies_of(whole)[-1]
        self.sheets.append(sheet)
        if sheet not in self.shared:
            (numbers, starts), start = sheet.tables, int(self.used[0])
            self.used += len(numbers) // WIDTH
            (whole,) = self._enlarged([whole])
            whole.tables[start * WIDTH :][: len(numbers)] = numbers
            self.shared[sheet] = {name: start + offset for name, offset in starts.items()}
        record["chunks"] = chunks = min(slots.chunks_for(slots.FIRST_MODE + shapes), sheet.plate.chunks)
        for name, value in (self.shared[sheet] | self.shared.get((sheet, chunks), {})).items():
            record[name] = value
        if (sheet, chunks) not in self.shared:
            whole = self.bend(whole, body, np.zeros(len(sheet.masses)))
            self.shared[sheet, chunks] = {name: record[name].copy() for name in OF_SHAPES}
        record["own_room"], record["unreviewed"] = 0, np.inf
        return state.with_room_for_factors(whole)

    def bend(self, whole: Any, body: int, terms: Floats) -> Any:
        """Give a card a deflection, and shapes that hold it."""
        sheet, records = self.sheets[body], bodies_of(whole)[body : body + 1]
        deflection = terms @ sheet.plate.stiffness_matrix @ sheet.modes
        records["response"][0, slots.FIRST_MODE :][: len(deflection)] = deflection
        records["wish"] = state.REFIT
        return self.renew([whole], records)[0]

    def grant_wishes(self, zones: Zones) -> Zones:
        """Give other shapes to the cards whose reviews asked for them."""
        for bodies in map(bodies_of, list(zones)):
            if bodies["wish"].any():
                zones = self.renew(zones, bodies)
        return zones

    def renew(self, zones: Zones, bodies: Array) -> Zones:
        while not renew(bodies, zones[0].tables, self.used, self.work):
            zones = self._enlarged(zones)
        return [state.with_room_for_factors(zone) for zone in zones]

    def _enlarged(self, zones: Zones) -> Zones:
        old = zones[0].tables
        new = allocate(old.dtype, max(len(old), int(self.used[0]) * WIDTH) // WIDTH * 3 // 2 * WIDTH, old)
        return [zone._replace(tables=new) for zone in zones]


def terms_of(record: Record, tables: Array, amounts: Floats) -> Floats:
    """Amounts of a card's shapes, by slot, as the terms of its plate."""
    table = tables[record["terms_at"] * WIDTH :][: record["plate_chunks"] * len(amounts) * WIDTH]
    return (amounts @ table.reshape(-1, len(amounts), WIDTH)).ravel()[slots.FLAT_TERMS : -slots.FLAT_TERMS]

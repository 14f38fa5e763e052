"""The card solver as a `World` in which the first rectangle of every body bends."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.material import Material
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.physics.flexible import layout, state, tuning
from castle_sim.physics.flexible.basis import Basis, remembering, slowest_vibrations, suiting
from castle_sim.physics.flexible.plates import Plate, plate_of
from castle_sim.physics.flexible.stepping import advance
from castle_sim.physics.flexible.tables import Sheet, Tables, sheet_of
from castle_sim.physics.native.lanes import WIDTH
from castle_sim.physics.native.records import Record, allocate
from castle_sim.physics.native.regrouping import bodies_of
from castle_sim.physics.native.stepping import Span
from castle_sim.physics.native.tuning import STEP
from castle_sim.physics.native.world import NativeWorld
from castle_sim.physics.world import Load

MOVING = ("last_velocity", "recent_velocity", "trend")


class Card(NamedTuple):
    basis: Basis
    history: Floats  # See `basis.remembering`.


class FlexibleWorld(NativeWorld):
    """See `World`. Poses come with bends.

    Two arguments are for checking it: `refinement` raises the degree of every card's polynomials and adds
    nodes, and with `full_basis` a card bends in all of its shapes at all times.
    """

    bends = True

    def __init__(
        self,
        friction: float,
        table_friction: float,
        step_s: float | None = None,
        refinement: int = 0,
        full_basis: bool = False,
    ) -> None:
        super().__init__(friction, table_friction, step_s)
        self._refinement, self._full_basis = refinement, full_basis
        self._cards: list[Card] = []
        self._shared: dict[Basis | Sheet, dict[str, int]] = {}  # Where the tables are that cards share.
        self._tables_used = 0  # In chunks.

    @property
    def creased(self) -> Bools:
        return self._column("creased").copy()

    def move(self, body: int, pose: Poses, velocity: Floats | None = None) -> None:
        super().move(body, pose, velocity)
        record, (basis, history) = self._state.bodies[body + 1], self._cards[body]
        record["recent_velocity"] = record["unbalanced"] = record["deflection"] = record["last_step"] = 0.0
        record["terms"] = record["forms"] = record["relief"] = 0.0
        if pose.bend is None or not pose.bend.any():
            return
        plate = basis.sheet.plate
        terms = pose.bend_in(plate.terms)[2, layout.FLAT_TERMS :]
        deflection = terms @ plate.stiffness_matrix @ basis.sheet.modes
        if not basis.holds(deflection):
            basis = suiting(basis.sheet, history, deflection)
            self._zones.states = self._with_basis([self._state], record, basis, history)
        record["deflection"][_modes(basis)] = basis.amounts_of(deflection)
        record["terms"][layout.FLAT_TERMS : plate.terms] = terms
        record["forms"][: 2 * layout.SHIFTS] = (
            (plate.shortening @ terms @ terms / 2).reshape(2, -1)[:, 1:].ravel()
        )

    def push(self, loads: Sequence[Load]) -> None:
        """A load with no point is spread like the body's weight, and so bends nothing."""
        bodies = bodies_of(self._state)
        bodies["has_new_loads"] |= bodies["pushed"]
        super().push([load if load.point is None else replace(load, force=np.zeros(3)) for load in loads])
        bodies["has_new_loads"] |= bodies["pushed"]
        at_points = [
            (self._own_frames[load.body].apply(load.point), load.force, load.body + 1)
            for load in loads
            if load.point is not None
        ]
        self._state = self._state._replace(point_loads=np.array(at_points, state.POINT_LOAD))

    def poses(self) -> Poses:
        bend = np.zeros((len(self._cards), 3, self._terms()))
        bend[:, :2, 1 : layout.PLANE_TERMS] = self._column("forms")[:, : 2 * layout.SHIFTS].reshape(
            -1, 2, layout.SHIFTS
        )
        bend[:, 2] = self._column("terms")[:, : bend.shape[2]]
        return super().poses().bent_by(bend)

    def velocities(self) -> Floats:
        """Those of the middle of the last whole step, however long a stride that was part of."""
        ahead = np.maximum(self._column("last_step") - self.step_s, 0.0) / 2
        return super().velocities() + ahead[:, None] * self._column("trend")[:, :6]

    def internal_energy(self) -> float:
        total = super().internal_energy()
        for record, (basis, _) in zip(self._bodies(), self._cards, strict=True):
            deflection, speed = record["deflection"][_modes(basis)], record["last_velocity"][_modes(basis)]
            # Velocities belong to the middle of the last step.
            middle = deflection - record["last_step"] / 2 * speed
            terms = basis.sheet.modes @ (basis.shapes @ middle)
            total += basis.springs @ middle**2 / 2 + record["mass"] * speed @ speed / 2
            total += ((basis.sheet.plate.stretching @ terms @ terms) ** 2).sum() / 8
        return total

    def save(self) -> object:
        return super().save(), list(self._cards), dict(self._shared), self._tables_used

    def restore(self, state: object) -> None:
        saved, cards, shared, self._tables_used = cast(Any, state)
        super().restore(saved)
        self._cards, self._shared = list(cards), dict(shared)

    def _terms(self) -> int:
        sheets = (sheet for sheet in self._shared if isinstance(sheet, Sheet))
        return max((sheet.plate.terms for sheet in sheets), default=layout.PLANE_TERMS)

    def _empty_state(self) -> Any:
        return state.empty_state()

    def _advance(
        self, state: Any, support: tuple[Floats, ...], span: Span, seen: Poses, forces: Floats
    ) -> tuple[int, int]:
        return advance(state, support, span, (seen.position, seen.rotation, seen.bend), forces)

    def _blank_frames(self, frames: int) -> Poses:
        return replace(
            super()._blank_frames(frames), bend=np.zeros((frames, len(self._cards), 3, self._terms()))
        )

    _fit = staticmethod(state.with_room_for_factors)

    def _prepared(self, states: list[Any]) -> list[Any]:
        """Give other shapes to the cards that wish for them."""
        for zone in list(states):
            for index in np.flatnonzero(bodies_of(zone)["wish"]):
                states = self._granted(states, zone.bodies[index + 1])
        return states

    def _granted(self, states: list[Any], record: Record) -> list[Any]:
        old, history = self._cards[record["number"] - 1]
        deflection = old.shapes @ record["deflection"][_modes(old)]
        motions = np.array([record[name][_modes(old)] for name in MOVING]) @ old.shapes.T
        relief = old.shapes @ (record["relief"][_modes(old)] / old.springs)
        if record["wish"] == state.RENEW:
            response, neglected = (
                record[name][_modes(old.sheet.plate)] for name in ("response", "neglected")
            )
            history, relief = (
                remembering(history, response / math.sqrt(record["allowance"])),
                relief + neglected,
            )
            new = suiting(old.sheet, history, deflection)
        elif not (new := self._first_basis(old.sheet)).holds(deflection):
            new = suiting(old.sheet, history[:, :0], deflection)
        states = self._with_basis(states, record, new, history)
        record["relief"][_modes(new)] = relief @ new.shapes
        record["deflection"][_modes(new)] = new.amounts_of(deflection)
        for name, rates in zip(MOVING, new.rates_of(motions), strict=True):
            record[name][_modes(new)] = rates
        return states

    def _with_basis(self, states: list[Any], record: Record, basis: Basis, history: Floats) -> list[Any]:
        """The zones, with a card that has these shapes, and is flat and still in them."""
        if (places := self._shared.get(basis)) is None:
            tables, (start, room) = basis.sheet.tables(basis.shapes), record["own_tables"].tolist()
            if (size := len(tables.numbers) // WIDTH) > room:
                states, start = self._with_room(states, size)
                record["own_tables"] = start, size
            places = _write(states[0].tables, start, tables)
        _set_shapes(record, basis, places)
        self._cards[record["number"] - 1] = Card(basis, history)
        return [self._fit(zone) for zone in states]

    def _with_room(self, states: list[Any], chunks: int) -> tuple[list[Any], int]:
        start, tables = self._tables_used, states[0].tables
        self._tables_used += chunks
        if self._tables_used * WIDTH > len(tables):
            tables = allocate(tables.dtype, self._tables_used * WIDTH * 3 // 2, tables)
            states = [zone._replace(tables=tables) for zone in states]
        return states, start

    def _first_basis(self, sheet: Sheet) -> Basis:
        return slowest_vibrations(sheet, len(sheet.masses) if self._full_basis else WIDTH - layout.FIRST_MODE)

    def _share(self, owner: Basis | Sheet) -> dict[str, int]:
        if owner not in self._shared:
            tables = owner.whole_tables if isinstance(owner, Sheet) else owner.sheet.tables(owner.shapes)
            self._zones.states, start = self._with_room([self._state], len(tables.numbers) // WIDTH)
            self._shared[owner] = _write(self._state.tables, start, tables)
        return self._shared[owner]

    def _finish_adding(self, shape: Shape, pose: Poses, material: Material) -> None:
        sheet = sheet_of(plate_of(shape, material.stiffness, self._refinement), self._refinement)
        basis, record = self._first_basis(sheet), self._bodies()[-1]
        wanted = tuning.CONTACT_RATIO * math.sqrt(math.prod(material.stiffness)) / shape.radius**2
        rigid = record["stiffness"] * (min(self.step_s, STEP) / STEP) ** 2
        record["stiffness"] = np.clip(
            wanted, tuning.LEAST_SHARE * rigid, tuning.MOST_SHARE * record["stiffness"]
        )
        record["hard_stiffness"] *= tuning.MOST_SHARE
        _describe(record, self._state.rectangles[record["first_rectangle"] : record["end_rectangle"]], sheet)
        _set_shapes(record, basis, self._share(sheet) | self._share(basis))
        self._cards.append(Card(basis, np.empty((len(sheet.masses), 0))))
        self._state = self._fit(self._state)


def _modes(owner: Basis | Plate) -> slice:
    return slice(layout.FIRST_MODE, owner.chunks * WIDTH)


def _write(pool: Floats, start: int, tables: Tables) -> dict[str, int]:
    """From a chunk on. Returns where each is."""
    pool[start * WIDTH :][: len(tables.numbers)] = tables.numbers
    return {name: start + offset for name, offset in tables.starts.items()}


def _set_shapes(record: Record, basis: Basis, places: dict[str, int]) -> None:
    for name, place in places.items():
        record[name] = place
    for name in (*MOVING, "deflection", "unbalanced", "relief", "neglected"):
        record[name][layout.FIRST_MODE :] = 0.0
    record["springs"][_modes(basis)], record["chunks"] = basis.springs, basis.chunks
    record["wish"], record["rated_step"], record["unreviewed"] = state.KEEP, 0.0, math.inf


def _describe(record: Record, rectangles: Record, sheet: Sheet) -> None:
    """What the kernels need of a card besides its tables."""
    shape, (places, kinds, are_few) = sheet.plate.shape, sheet.nodes
    record["inverse_half"], record["cells"] = 1 / shape.half_sizes[0], sheet.cells
    record["flat_box_centre"], record["flat_box_half"] = record["box_centre"], record["box_half"]
    record["plate_chunks"], record["tab_height"] = (
        sheet.plate.chunks,
        2 * shape.half_sizes[1:, 1].max(initial=0.0),
    )
    record["table_rows"] = sheet.table_rows
    record["buckling_load"] = tuning.BUCKLING_SHARE * shape.mass * shape.radius / sheet.masses[0]
    record["node_count"], record["rim_count"] = len(kinds), np.count_nonzero(kinds != layout.INSIDE)
    record["places"][:, : len(kinds)], record["node_kinds"][: len(kinds)] = places.T, kinds
    record["few_nodes"][: layout.chunks_for(len(kinds))] = np.packbits(are_few, bitorder="little")
    # A tab is placed from the surface at its root, and not from the body's frame.
    rectangles["root"], rectangles["root_height"] = (
        shape.rectangles.position[:, :2],
        shape.rectangles.position[:, 2],
    )
    rectangles["local_axes"][1:] = shape.rectangles.rotation[1:].swapaxes(1, 2)

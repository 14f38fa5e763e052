"""The card solver with bodies whose first rectangle bends, and with hinges between them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.material import Material
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.physics.flexible import slots, state, tuning
from castle_sim.physics.flexible.panels import panel_of
from castle_sim.physics.flexible.plates import plate_of
from castle_sim.physics.flexible.pool import Pool, terms_of
from castle_sim.physics.flexible.stepping import advance
from castle_sim.physics.flexible.tables import Sheet, sheet_of
from castle_sim.physics.solver.lanes import WIDTH
from castle_sim.physics.solver.records import Record
from castle_sim.physics.solver.regrouping import bodies_of
from castle_sim.physics.solver.state import MOMENTS, live_contacts
from castle_sim.physics.solver.stepping import Span
from castle_sim.physics.solver.tuning import CONTACT_FREQUENCY, STEP
from castle_sim.physics.solver.world import RigidWorld
from castle_sim.physics.world import Load


class PlateWorld(RigidWorld):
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
        self._refinement, self._full_basis, self._pool = refinement, full_basis, Pool()

    @classmethod
    def load_kernels(cls) -> None:
        super().load_kernels()
        empty: Any = state.empty_state()
        Pool().renew([empty], bodies_of(empty))

    @property
    def creased(self) -> Bools:
        return self._column("creased").copy()

    def move(self, body: int, pose: Poses, velocity: Floats | None = None) -> None:
        super().move(body, pose, velocity)
        self._set_scene(wanted_step=0.0)  # A new contact has no friction in its first step, so that is short.
        record, plate = self._state.bodies[body + 1], self._pool.sheets[body].plate
        for name in ("recent_velocity", "unbalanced", "relief", "deflection", "terms", "forms", "last_step"):
            record[name] = 0.0
        if pose.bend is not None and pose.bend.any():
            terms = pose.bend_in(plate.terms)[2, slots.FLAT_TERMS :]
            self._state = self._pool.bend(self._state, body, terms)
            shifts = (plate.shortening @ terms @ terms / 2).reshape(2, -1)
            record["terms"][slots.FLAT_TERMS : plate.terms] = terms
            record["forms"][: 2 * slots.SHIFTS] = shifts[:, 1:].ravel()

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
        bend, shifts = np.zeros((len(self._shapes), 3, self._pool.terms)), self._column("forms")
        bend[:, :2, 1 : slots.PLANE_TERMS] = shifts[:, : 2 * slots.SHIFTS].reshape(-1, 2, slots.SHIFTS)
        bend[:, 2] = self._column("terms")[:, : bend.shape[2]]
        return super().poses().bent_by(bend)

    def velocities(self) -> Floats:
        """Those of the middle of the last whole step, however long a stride that was part of."""
        ahead = np.maximum(self._column("last_step") - self.step_s, 0.0) / 2
        return super().velocities() + ahead[:, None] * self._column("trend")[:, :6]

    def internal_energy(self) -> float:
        total, tables = super().internal_energy(), cast(Any, self._zones.states[0]).tables
        for record, sheet in zip(self._bodies(), self._pool.sheets, strict=True):
            modes = np.arange(record["chunks"] * WIDTH) >= slots.FIRST_MODE
            springs, deflection, speed = (
                record[name][: len(modes)] * modes for name in ("springs", "deflection", "last_velocity")
            )
            # Velocities belong to the middle of the last step.
            middle = deflection - record["last_step"] / 2 * speed
            terms = terms_of(record, tables, middle)
            total += springs @ middle**2 / 2 + record["mass"] * speed @ speed / 2
            total += ((sheet.plate.stretching @ terms @ terms) ** 2).sum() / 8
        return total + self._energy_of_creases()

    def save(self) -> object:
        return super().save(), self._pool.copy()

    def restore(self, state: object) -> None:
        saved, pool = cast(tuple[object, Pool], state)
        super().restore(saved)
        self._pool = pool.copy()

    def _energy_of_creases(self) -> float:
        """Their springs are of unit stiffness."""
        whole = self._zones.for_reading()
        contacts = whole.contacts[live_contacts(whole)[0]]
        return float((contacts["shear"][contacts["feature"] == MOMENTS] ** 2).sum()) / 2

    def _empty_state(self) -> Any:
        return state.empty_state()

    def _advance(
        self, state: Any, support: tuple[Floats, ...], span: Span, seen: Poses, forces: tuple[Floats, Floats]
    ) -> tuple[int, int]:
        return advance(state, support, span, (seen.position, seen.rotation, seen.bend), forces)

    def _blank_frames(self, frames: int) -> Poses:
        return replace(
            super()._blank_frames(frames), bend=np.zeros((frames, len(self._shapes), 3, self._pool.terms))
        )

    _fit = staticmethod(state.with_room_for_factors)

    def _prepared(self, states: list[Any]) -> list[Any]:
        return self._pool.grant_wishes(states)

    def _finish_adding(self, shape: Shape, pose: Poses, material: Material) -> None:
        stiffness, record = material.stiffness, self._bodies()[-1]
        plate = panel_of(shape, stiffness) if shape.is_panel else plate_of(shape, stiffness, self._refinement)
        sheet = sheet_of(plate, self._refinement)
        wanted = tuning.CONTACT_RATIO * math.sqrt(math.prod(stiffness)) / shape.radius**2
        # A shorter step makes a rigid card's contacts stiffer, but need not do so to these.
        rigid = record["stiffness"] * (min(self.step_s, STEP) / STEP) ** 2
        record["stiffness"] = np.clip(
            wanted, tuning.LEAST_SHARE * rigid, tuning.MOST_SHARE * record["stiffness"]
        )
        # A folded card does not give way as it lands on its end, so it needs a rigid card's contacts.
        record["hard_stiffness"] *= 1.0 if shape.is_panel else tuning.MOST_SHARE
        _describe(record, self._state.rectangles[record["first_rectangle"] : record["end_rectangle"]], sheet)
        shapes = tuning.FEWEST_SHAPES if pose.position[2] < shape.thickness else tuning.FIRST_SHAPES
        has_all = self._full_basis or shape.is_panel
        self._state = self._pool.add(self._state, sheet, slots.MOST_SLOTS if has_all else shapes)

    def _hinge(self, body: int, angle: float, crease_length: float) -> None:
        """Join a panel's -x edge to the +x edge of the body before it."""
        plate, (before, record) = self._pool.sheets[body].plate, self._state.bodies[body : body + 2]
        record["hinged_to"], record["rest_angle"] = before["number"], angle
        record["crease_stiffness"] = plate.rigidity[0, 0] / crease_length * 2 * plate.shape.half_sizes[0, 1]
        record["joint_stiffness"] = min(before["mass"], record["mass"]) * (CONTACT_FREQUENCY / STEP) ** 2


def _describe(record: Record, rectangles: Record, sheet: Sheet) -> None:
    """What the kernels need of a card besides its tables."""
    shape, (places, kinds, are_few) = sheet.plate.shape, sheet.nodes
    record["inverse_half"], record["cells"] = 1 / shape.half_sizes[0], sheet.cells
    record["flat_box_centre"], record["flat_box_half"] = record["box_centre"], record["box_half"]
    record["plate_chunks"], record["table_rows"] = sheet.plate.chunks, sheet.table_rows
    record["is_panel"] = shape.is_panel
    record["tab_height"] = 2 * shape.half_sizes[1:, 1].max(initial=0.0)
    record["buckling_load"] = tuning.BUCKLING_SHARE * shape.mass * shape.radius / sheet.masses[0]
    record["node_count"], record["rim_count"] = len(kinds), np.count_nonzero(kinds != slots.INSIDE)
    record["places"][:, : len(kinds)], record["node_kinds"][: len(kinds)] = places.T, kinds
    record["few_nodes"][: slots.chunks_for(len(kinds))] = np.packbits(are_few, bitorder="little")
    # A tab is placed from the surface at its root, and not from the body's frame.
    centres = shape.rectangles.position
    rectangles["root"], rectangles["root_height"] = centres[:, :2], centres[:, 2]
    rectangles["local_axes"][1:] = shape.rectangles.rotation[1:].swapaxes(1, 2)

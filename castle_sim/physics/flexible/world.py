"""The card solver as a `World` in which the first rectangle of every body bends."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.bends import term_degrees, term_values
from castle_sim.cards.material import Material
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.castle.structure import is_upright
from castle_sim.physics.flexible import layout, state, tuning
from castle_sim.physics.flexible.plates import Plate, plate_of
from castle_sim.physics.flexible.stepping import advance
from castle_sim.physics.native import state as arrays
from castle_sim.physics.native.lanes import WIDTH
from castle_sim.physics.native.records import Record
from castle_sim.physics.native.regrouping import bodies_of
from castle_sim.physics.native.stepping import Span
from castle_sim.physics.native.tuning import MAX_PARTS, WINDOW
from castle_sim.physics.native.world import NativeWorld
from castle_sim.physics.world import Load


class FlexibleWorld(NativeWorld):
    """See `World`. Poses come with bends. `refinement` raises the degree of every card's polynomials."""

    bends = True

    def __init__(
        self, friction: float, table_friction: float, step_s: float | None = None, refinement: int = 0
    ) -> None:
        super().__init__(friction, table_friction, step_s)
        self._refinement = refinement
        self._plates: list[Plate] = []

    @property
    def creased(self) -> Bools:
        return self._bodies()["creased"].copy()

    def move(self, body: int, pose: Poses, velocity: Floats | None = None) -> None:
        super().move(body, pose, velocity)
        plate = self._plates[body]
        modes = pose.bend_in(plate.terms)[2, layout.FIRST_MODE - layout.FIRST_TERM :]
        record = self._state.bodies[body + 1]
        record["deflection"][layout.FIRST_MODE : plate.chunks * WIDTH] = modes
        shifts = (plate.shortening @ modes @ modes / 2).reshape(2, -1)
        for name, terms in zip(("shift_x", "shift_y"), shifts, strict=True):
            record[name][layout.FIRST_TERM :][: layout.PLANE_TERMS] = terms

    def push(self, loads: Sequence[Load]) -> None:
        """A load with no point is spread like the body's weight, and so bends nothing."""
        super().push([load if load.point is None else replace(load, force=np.zeros(3)) for load in loads])
        at_points = [
            (self._own_frames[load.body].apply(load.point), load.force, load.body + 1)
            for load in loads
            if load.point is not None
        ]
        self._state = self._state._replace(point_loads=np.array(at_points, state.POINT_LOAD))

    def poses(self) -> Poses:
        bodies, bend = self._bodies(), np.zeros((len(self._plates), 3, self._terms()))
        for axis, name in enumerate(("shift_x", "shift_y", "deflection")):
            terms = bodies[name][:, layout.FIRST_TERM :][:, : bend.shape[2]]
            bend[:, axis, : terms.shape[1]] = terms
        return super().poses().bent_by(bend)

    def internal_energy(self) -> float:
        total = super().internal_energy()
        steps = {n: zone.scene["step"][0] for zone in self._zones.states for n in bodies_of(zone)["number"]}
        for record, plate in zip(self._bodies(), self._plates, strict=True):
            modes = slice(layout.FIRST_MODE, plate.chunks * WIDTH)
            deflection, speed = record["deflection"][modes], record["last_velocity"][modes]
            # Velocities belong to the middle of the last step.
            before = deflection - steps[record["number"]] * speed
            total += (deflection + before) @ plate.stiffness_matrix @ (deflection + before) / 8
            total += ((plate.stretching @ before @ before) ** 2).sum() / 8
            total += plate.masses @ speed**2 / 2
        return total

    def save(self) -> object:
        return super().save(), list(self._plates)

    def restore(self, state: object) -> None:
        saved, plates = cast(tuple[object, list[Plate]], state)
        super().restore(saved)
        self._plates = list(plates)

    def _terms(self) -> int:
        return max((plate.terms for plate in self._plates), default=layout.PLANE_TERMS)

    def _empty_state(self) -> Any:
        return state.empty_state()

    def _advance(
        self, state: Any, support: tuple[Floats, ...], span: Span, seen: Poses, forces: Floats
    ) -> tuple[int, int]:
        return advance(state, support, span, (seen.position, seen.rotation, seen.bend), forces)

    def _blank_frames(self, frames: int) -> Poses:
        return replace(
            super()._blank_frames(frames), bend=np.zeros((frames, len(self._plates), 3, self._terms()))
        )

    _fit = staticmethod(state.with_room_for_factors)

    def _recovered(self, diverged: Any) -> Any:
        """Rounding may have cost a single-precision factor a pivot. No card has moved by that step yet."""
        if diverged.scratch.dtype == state.DOUBLE_SCRATCH:
            return super()._recovered(diverged)
        return state.in_double_precision(diverged)

    def _finish_adding(self, shape: Shape, pose: Poses, material: Material) -> None:
        spans = bool(not is_upright(pose) and pose.position[2] > tuning.SPAN_HEIGHT * shape.radius)
        plate, record = plate_of(shape, material.stiffness, self._refinement, spans), self._bodies()[-1]
        places, kinds = plate.nodes
        wanted = tuning.CONTACT_RATIO * math.sqrt(math.prod(material.stiffness)) / shape.radius**2
        record["stiffness"] *= np.clip(wanted / record["stiffness"], tuning.LEAST_SHARE, tuning.MOST_SHARE)
        record["hard_stiffness"] *= tuning.MOST_SHARE
        record["half_size"], record["chunks"] = shape.half_sizes[0], plate.chunks
        record["degree"] = np.add(*term_degrees(plate.terms)).max()
        record["node_count"], record["rim_count"] = len(kinds), np.count_nonzero(kinds != layout.INSIDE)
        record["places"][:, : len(kinds)], record["node_kinds"][: len(kinds)] = places.T, kinds
        rectangles = self._state.rectangles[record["first_rectangle"] : record["end_rectangle"]]
        rectangles["root"] = shape.rectangles.position[:, :2]
        self._share_matrices(record, plate)
        self._plates.append(plate)
        self._state = self._fit(self._state)

    def _share_matrices(self, record: Record, plate: Plate) -> None:
        names = "stiffness_at", "shortening_at", "node_terms_at"
        if plate in self._plates:
            twin = self._state.bodies[self._plates.index(plate) + 1]
            for name in names:
                record[name] = twin[name]
            return
        for name, numbers in zip(names, _matrices(plate, self.step_s), strict=True):
            start = len(self._state.matrices)
            self._state = arrays.resized(self._state, matrices=start + numbers.size)
            self._state.matrices[start:], record[name] = numbers.ravel(), start // WIDTH


def _matrices(plate: Plate, step: float) -> tuple[Floats, Floats, Floats]:
    """In whole chunks, with a row for each slot: K, A and B; the quadratic forms; terms at the nodes."""
    rigid = (layout.FIRST_MODE, 0)
    lengths = [step / parts for parts in range(1, MAX_PARTS + 1)] + [step * n for n in range(2, WINDOW + 1)]
    steps = [matrix for length in lengths for matrix in plate.step_matrices(length)]
    at_nodes = term_values(plate.nodes[0], plate.shape.half_sizes[0], plate.terms).T
    return (
        np.pad([plate.stiffness_matrix, *steps], ((0, 0), rigid, rigid)),
        np.pad(np.concatenate([plate.shortening, plate.stretching]), ((0, 0), rigid, rigid)).swapaxes(0, 1),
        np.pad(at_nodes, ((layout.FIRST_TERM, 0), (0, -at_nodes.shape[1] % WIDTH))),
    )

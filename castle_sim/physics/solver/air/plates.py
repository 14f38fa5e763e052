"""What the air needs to know of each body: its first rectangle or its outline, as a thin plate."""

import math

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.physics.air import Air, Jet
from castle_sim.physics.solver.records import Array, Record

SQUARE_DRAG, STRIP_DRAG = 1.17, 1.98  # Face on: of a square plate, and of an endless strip.
STRIP_ASPECT = 50.0  # The aspect ratio over which the one gives way to the other.
# A strip that turns about its length has a lift of 1.1 (Li and others, 2022). Its added mass gives π/4 of it.
ROTATIONAL_LIFT, LIFT_OF_ADDED_MASS = 1.1, math.pi / 4


def describe_plate(plate: Record, shape: Shape, has_added_mass: bool = True) -> None:
    half, plate["fold_depth"] = shape.half_box[:2], 2 * shape.half_box[2]
    plate["half"], plate["thickness"], plate["mass"] = half, shape.thickness, shape.mass
    plate["drag"] = face_on_drag(half.max() / half.min())
    lift = ROTATIONAL_LIFT - LIFT_OF_ADDED_MASS * has_added_mass
    plate["swirl"] = lift * 2 * half[::-1] * _end_loss(half[::-1], half)
    plate["exposure"], plate["air_speed"], plate["present"] = 1.0, math.nan, True


def plate_frame(shape: Shape) -> Poses:
    return Poses.at((0, 0, 0)) if shape.folds else shape.rectangles[0]


def describe_room(room: Array, air: Air | None) -> None:
    room["density"], room["sheltering"] = (air.density, air.sheltering) if air else (0.0, False)
    room["until_survey"] = 0.0


def aim_jet(room: Array, jet: Jet | None) -> None:
    if jet is None and not room["jet_radius"][0]:
        return
    aim = (jet.origin, jet.direction, jet.radius) if jet else (0.0, 0.0, 0.0)
    for name, value in zip(("jet_origin", "jet_direction", "jet_radius"), aim, strict=True):
        if (room[name] != value).any():
            room[name], room["until_survey"] = value, 0.0


def face_on_drag(aspect: float) -> float:
    return STRIP_DRAG - (STRIP_DRAG - SQUARE_DRAG) * math.exp((1 - aspect) / STRIP_ASPECT)


def _end_loss(chord: Floats, span: Floats) -> Floats:
    """The share of an endless strip's flow that is left: 0.58, 0.69 and 0.76 at spans of 1, 1.5, 2."""
    return 1 / (1 + 0.72 * (chord / span) ** 1.2)


def added_mass(shape: Shape, density: float) -> float:
    """The air that a plate takes with it along its normal."""
    width, length = np.sort(2 * shape.half_box[:2])
    return float(_end_loss(width, length) * density * math.pi * width**2 * length / 4)


def added_inertia(shape: Shape, density: float) -> Floats:
    """(3,): the same for turning, about the body's principal axes. Each half moves air as a plate does."""
    spans = 2 * shape.half_box[:2]
    chords = spans[::-1]
    moments = _end_loss(chords / 2, spans) * density * math.pi * chords**4 * spans / 128
    return (shape.principal_frame.rotation.T @ plate_frame(shape).rotation)[:, :2] ** 2 @ moments

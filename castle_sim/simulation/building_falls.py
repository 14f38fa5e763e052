"""Why cards fell while they were being put up, judged as any other fall is."""

import math
from dataclasses import replace

import numpy as np

from castle_sim.arrays import Bools
from castle_sim.building.builder import Builder
from castle_sim.building.trail import Course
from castle_sim.cards.poses import Poses
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.simulation.deformation import leans
from castle_sim.simulation.diagnosis import Diagnosis, Origin
from castle_sim.simulation.lookback import Lookback

CALM = math.radians(0.5)  # Cards that tip by less in a course have not begun to fall in it.
FRAME = 0.01  # s. A builder looks every 10 to 30 ms, which matters only to the speed of a blow.


def origin_in_building(
    builder: Builder, among: Bools | None = None, drawn: Castle | None = None
) -> Origin | None:
    """Of the first of some cards to fall or be crushed, or else of any. None if none has.

    `drawn` is the finished plan, which says what cards belong together. Without it, they are one castle.
    Ask before the builder is restored. The origin's time is 0, since no event had begun.
    """
    count, courses = len(builder.cards), builder.trail.courses
    fallen = builder.settle(0.0) & (True if among is None else among[:count])
    if not fallen.any() or not courses:
        return None
    last, frame, card = _first_fall(builder, fallen)
    first = last
    while first and _has_stirred(courses[first - 1], fallen):
        first -= 1
    start = courses[first].start
    frames = Poses.concatenate([_frames(course)[:, : len(start)] for course in courses[first : last + 1]])
    frames = frames[: len(frames) - len(_frames(courses[last])) + frame + 1]
    if card >= len(start):  # It was put on cards that were already going.
        card = int((leans(start, frames[-1:])[0] * fallen[: len(start)]).argmax())
    castle = _as_it_stood(builder, start, drawn)
    times = np.arange(1, len(frames) + 1, dtype=float) * FRAME
    standing = castle.structure.castle_of == castle.structure.castle_of[card]
    lookback, held = Lookback().with_frames(times, frames), np.zeros(len(start), bool)
    found = Diagnosis(castle, card, times[-1], lookback, standing, held, bool(builder.crushed()[card]))
    return found.origin._replace(origin_time_s=0.0)


def _first_fall(builder: Builder, fallen: Bools) -> tuple[int, int, int]:
    """The course, the frame in it, and the card. One that was crushed in place is dated to the end."""
    for index, course in enumerate(builder.trail.courses):
        down = builder.has_moved(_frames(course)) & fallen[: len(course.start)]
        if down.any():
            frame, card = np.argwhere(down)[0].tolist()
            return index, frame, card
    return index, len(down) - 1, int(fallen.argmax())


def _frames(course: Course) -> Poses:
    return Poses.concatenate([course.start[None], *course.stretches])


def _has_stirred(course: Course, fallen: Bools) -> bool:
    return bool((leans(course.start, course.end[None])[0] * fallen[: len(course.start)] > CALM).any())


def _as_it_stood(builder: Builder, poses: Poses, drawn: Castle | None) -> Castle:
    """Tents that no floor has joined yet are not separate castles, and do not strike one another."""
    drawing = Builder(builder.stock)
    drawing.adopt(builder.cards[: len(poses)], poses)
    castle = drawing.castle()
    numbers = drawn.structure.castle_of[: len(poses)] if drawn else 0
    castle_of = np.where(castle.structure.castle_of == NONE, NONE, numbers)
    structure = replace(castle.structure, castle_of=castle_of)
    return replace(castle, structure=structure, names=drawn.names if drawn else {})

"""How much of the wind reaches each plate: the jet's spread, and the shelter of the plates upwind."""

import math

from castle_sim.physics.solver.air.forces import feel_air, smooth_step
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.vectors import (
    Vec,
    add,
    add_scaled,
    along,
    combine,
    dot,
    norm,
    row,
    rows,
    scale,
    sub,
    vec,
)

SURVEY_EVERY = 0.02  # s. A survey tries every pair of plates, so it costs as much as a step or two.
CALM = 0.005  # m/s: so slow a flow presses with under a hundred-thousandth of a card's weight.
# A wake leaves half of the force at this distance, in sizes of the plate that sheds it. An assumption.
WAKE_LENGTH = 4.0
EDGE_ON = 0.2  # The sine of the incidence under which a plate's wake fades away.
JET_SPREAD = 0.114  # A round turbulent jet's radius, at 1/e of its speed, over the distance.
JET_REACH = 2.5  # radii: beyond this it presses with a few millionths of what it does on its axis.
MOST_JET_SAMPLES = 24  # along each side of a plate


@inline
def _point_on(plate: Record, x: float, y: float) -> Vec:
    return add(vec(plate.centre), combine(rows(plate.axes), (x, y, 0.0)))


@inline
def _radius(plate: Record) -> float:
    return math.sqrt(plate.half[0] ** 2 + plate.half[1] ** 2)


@inline
def _in_jet(room: Record, point: Vec) -> tuple[float, float, float]:
    """The distances along the jet and from its axis, and its radius there. It keeps its momentum."""
    offset = sub(point, vec(room.jet_origin))
    distance = dot(offset, vec(room.jet_direction))
    aside = norm(add_scaled(offset, -distance, vec(room.jet_direction)))
    return distance, aside, max(math.sqrt(2.0) * room.jet_radius, JET_SPREAD * distance)


@kernel
def _sample_jet(plate: Record, room: Record) -> None:
    """The even wind that would press on the plate as hard as the jet does, and where the jet presses."""
    plate.jet_share = plate.jet_place[0] = plate.jet_place[1] = 0.0
    _, aside, width = _in_jet(room, vec(plate.centre))
    if room.jet_radius == 0.0 or aside > JET_REACH * width + 1.5 * _radius(plate):
        return
    count = min(2 + int(3.0 * _radius(plate) / width), MOST_JET_SAMPLES)
    total = moment_x = moment_y = 0.0
    for sample in range(count * count):
        x = plate.half[0] * ((2 * (sample % count) + 1) / count - 1.0)
        y = plate.half[1] * ((2 * (sample // count) + 1) / count - 1.0)
        distance, aside, width = _in_jet(room, _point_on(plate, x, y))
        if distance > 0.0:
            square = 2.0 * (room.jet_radius / width) ** 2 * math.exp(-2.0 * (aside / width) ** 2)
            total, moment_x, moment_y = total + square, moment_x + x * square, moment_y + y * square
    if total > 0.0:
        mean, facing = total / (count * count), abs(dot(row(plate.axes, 2), vec(room.jet_direction)))
        caught = 4.0 * plate.half[0] * plate.half[1] * facing * mean / (math.pi * room.jet_radius**2)
        # A plate that catches the whole jet takes all its momentum, which is a drag coefficient of 2.
        plate.jet_share = math.sqrt(mean * (1.0 + (2.0 / plate.drag - 1.0) * min(caught, 1.0)))
        plate.jet_place[0], plate.jet_place[1] = moment_x / total, moment_y / total


@inline
def _overlap(centre: float, reach: float, half: float) -> float:
    return max(min(centre + reach, half) - max(centre - reach, -half), 0.0) / (2.0 * reach)


@inline
def _shelter(start: Vec, way: Vec, reach: float, farthest: float, other: Record) -> float:
    """The share of the force that another plate takes from the patch within `reach` of a point.

    The point, and the way upwind from it, are in the other plate's frame.
    """
    distance = -start[2] / way[2]
    x, y, _ = add_scaled(start, distance, way)
    is_covered = (abs(x) < other.half[0] + reach) & (abs(y) < other.half[1] + reach)
    if not is_covered & (distance > 0.0) & (distance < farthest):
        return 0.0
    cover = _overlap(x, reach, other.half[0]) * _overlap(y, reach, other.half[1])
    wake_squared = WAKE_LENGTH**2 * 4.0 * other.half[0] * other.half[1] * abs(way[2])
    return cover * smooth_step(abs(way[2]) / EDGE_ON) * wake_squared / (wake_squared + distance * distance)


@kernel
def _exposure(index: int, plates: Array, count: int, wakes: Array, room: Record, jet_speed: float) -> float:
    """The mean over a plate's four quarters of what the wakes that reach each one leave."""
    plate = plates[index]
    flow = sub(vec(plate.velocity), vec(plate.air_velocity))
    if norm(flow) < CALM:
        return plate.exposure
    upwind, radius = scale(1.0 / norm(flow), flow), _radius(plate)
    # Nothing behind a jet's origin is in its way.
    is_blown = 2.0 * jet_speed * plate.jet_share > norm(flow)
    farthest = _in_jet(room, vec(plate.centre))[0] if is_blown else math.inf
    x, y = plate.half[0] / 2, plate.half[1] / 2
    diagonal, other_diagonal = combine(rows(plate.axes), (x, y, 0.0)), combine(rows(plate.axes), (x, -y, 0.0))
    a = b = c = d = 1.0
    for number in range(count + (len(wakes) if room.zone else 0)):
        other = plates[number] if number < count else wakes[number - count]
        offset, reach = sub(vec(other.centre), vec(plate.centre)), radius + other.half[0] + other.half[1]
        ahead = dot(offset, upwind)
        is_in_line = ahead > -reach and dot(offset, offset) - ahead * ahead < reach * reach
        if is_in_line and other.present and number != index and (number < count or other.zone != room.zone):
            axes = rows(other.axes)
            centre, way = along(axes, scale(-1.0, offset)), along(axes, upwind)
            rising, falling = along(axes, diagonal), along(axes, other_diagonal)
            a *= 1.0 - _shelter(add(centre, rising), way, min(x, y), farthest, other)
            b *= 1.0 - _shelter(sub(centre, rising), way, min(x, y), farthest, other)
            c *= 1.0 - _shelter(add(centre, falling), way, min(x, y), farthest, other)
            d *= 1.0 - _shelter(sub(centre, falling), way, min(x, y), farthest, other)
    return (a + b + c + d) / 4.0


@kernel
def survey(
    plates: Array, count: int, wakes: Array, room: Record, wind: Vec, air_spin: Vec, jet_speed: float
) -> None:
    """Renew what reaches each of the first `count` plates. `wakes` has those of other zones."""
    for index in range(count):
        plate = plates[index]
        if plate.present:
            _sample_jet(plate, room)
            feel_air(plate, room, wind, air_spin, jet_speed)
            plate.exposure = (
                _exposure(index, plates, count, wakes, room, jet_speed) if room.sheltering else 1.0
            )


@inline
def note_time(room: Record, step: float) -> None:
    """A survey is due whenever `until_survey` is not over 0."""
    room.until_survey = (room.until_survey if room.until_survey > 0.0 else SURVEY_EVERY) - step

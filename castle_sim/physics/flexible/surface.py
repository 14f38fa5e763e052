"""Points of a bent card: where they are, which is closest to another point, and how they move."""

from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.dense import product, store_rounded
from castle_sim.physics.flexible.layout import FIRST_MODE, FIRST_TERM, PLANE_CHUNKS, PLANE_TERMS
from castle_sim.physics.native.compiling import inline, kernel
from castle_sim.physics.native.lanes import Vec6, load, number_at, plus, scaled, vec6, with_lane, zeros
from castle_sim.physics.native.records import Array, Record
from castle_sim.physics.native.vectors import (
    Vec,
    add,
    add_scaled,
    along,
    clamp,
    combine,
    cross,
    dot,
    norm,
    rows,
    scale,
    sub,
    vec,
)

Patch = tuple[Vec, Vec, Vec]  # A point of the middle surface, and its rates of change with x and with y.


@inline
def _legendre(values: Array, slopes: Array, place: float, half: float, degree: int) -> None:
    rate = 1.0 / half
    before, now, slope_before, slope = 1.0, place * rate, 0.0, rate
    values[0], values[1], slopes[0], slopes[1] = before, now, slope_before, slope
    for n in range(1, degree):
        slope_before, slope = slope, slope_before + (2 * n + 1) * rate * now
        share = n / (n + 1.0)
        before, now = now, (1.0 + share) * place * rate * now - share * before
        values[n + 1], slopes[n + 1] = now, slope


@inline
def _displacement(body: Record, terms: Array) -> Vec:
    return (
        product(terms, body.shift_x, 0, PLANE_CHUNKS),
        product(terms, body.shift_y, 0, PLANE_CHUNKS),
        product(terms, body.deflection, 0, body.chunks),
    )


@kernel
def patch_at(body: Record, plate: Record, x: float, y: float, basis: Record) -> Patch:
    """The surface at a place on the flat card. Leaves the terms there in `basis`."""
    _legendre(basis.x, basis.x_slope, x, body.half_size[0], body.degree)
    _legendre(basis.y, basis.y_slope, y, body.half_size[1], body.degree)
    slot = FIRST_TERM
    for degree in range(body.degree + 1):
        for in_y in range(degree + 1):
            along_x, along_y = number_at(basis.x, 0, degree - in_y), number_at(basis.y, 0, in_y)
            basis.value[slot] = along_x * along_y
            basis.by_x[slot] = number_at(basis.x_slope, 0, degree - in_y) * along_y
            basis.by_y[slot] = along_x * number_at(basis.y_slope, 0, in_y)
            slot += 1
    axes = rows(plate.axes)
    return (
        add(vec(plate.centre), combine(axes, add((x, y, 0.0), _displacement(body, basis.value)))),
        add(axes[0], combine(axes, _displacement(body, basis.by_x))),
        add(axes[1], combine(axes, _displacement(body, basis.by_y))),
    )


@inline
def unit(vector: Vec) -> Vec:
    return scale(1.0 / norm(vector), vector)


@inline
def normal_of(patch: Patch) -> Vec:
    return unit(cross(patch[1], patch[2]))


@kernel
def closest_point(body: Record, plate: Record, point: Vec, place: Array, basis: Record) -> tuple[Patch, int]:
    """Move `place` to the closest point of the card's core. Also returns its ends: 1 for x, 2 for y."""
    half_x, half_y = plate.half[0], plate.half[1]
    for _ in range(tuning.MOST_PROJECTIONS):
        x, y = place[0], place[1]
        surface, by_x, by_y = patch_at(body, plate, x, y, basis)
        offset = sub(point, surface)
        place[0] = clamp(x + dot(offset, by_x) / dot(by_x, by_x), -half_x, half_x)
        place[1] = clamp(y + dot(offset, by_y) / dot(by_y, by_y), -half_y, half_y)
        surface = add_scaled(add_scaled(surface, place[0] - x, by_x), place[1] - y, by_y)
        if abs(place[0] - x) + abs(place[1] - y) < tuning.CLOSE_ENOUGH:
            break
    return (surface, by_x, by_y), (abs(place[0]) == half_x) + 2 * (abs(place[1]) == half_y)


@inline
def _without_rigid(chunk: Vec6) -> Vec6:
    for slot in range(FIRST_MODE):
        chunk = with_lane(chunk, slot, 0.0)
    return chunk


@inline
def _modal_motion(body: Record, basis: Record, lever: Vec, chunk: int) -> tuple[Vec6, Vec6, Vec6]:
    """Along the card's own axes: the surface shortens and deflects, and its slope swings the lever."""
    by_x, by_y = load(basis.by_x, chunk), load(basis.by_y, chunk)
    x, y = scaled(-lever[2], by_x), scaled(-lever[2], by_y)
    for term in range(1, PLANE_TERMS):
        value = number_at(basis.value, 0, FIRST_TERM + term)
        x = plus(x, value, load(body.shortening, term * body.chunks + chunk))
        y = plus(y, value, load(body.shortening, (PLANE_TERMS + term) * body.chunks + chunk))
    return x, y, plus(plus(load(basis.value, chunk), lever[0], by_x), lever[1], by_y)


@kernel
def write_rows(
    body: Record,
    plate: Record,
    basis: Record,
    root: Vec,
    point: Vec,
    sign: float,
    pool: Array,
    at: tuple[int, int],
) -> None:
    """A point's velocity along each axis, as rows over the body's coordinates, from a start at a stride.

    The point is carried by the surface at `root`, whose terms are in `basis`.
    """
    axes = rows(plate.axes)
    lever, (x, y, z) = along(axes, sub(point, root)), scale(sign, sub(point, vec(body.position)))
    rigid = (
        vec6((sign, 0.0, 0.0), (0.0, z, -y)),
        vec6((0.0, sign, 0.0), (-z, 0.0, x)),
        vec6((0.0, 0.0, sign), (y, -x, 0.0)),
    )
    for chunk in range(body.chunks):
        motion = _modal_motion(body, basis, lever, chunk)
        for k in range(3):
            total = zeros()
            for axis in range(3):
                total = plus(total, sign * axes[axis][k], motion[axis])
            store_rounded(
                pool,
                at[0] + k * at[1] + chunk,
                total if chunk else plus(rigid[k], 1.0, _without_rigid(total)),
            )

"""Points of a bent card: where they are, which is closest to another point, and how they move."""

from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.dense import copy
from castle_sim.physics.flexible.slots import BEAM_POWERS, FORMS, SHIFTS
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.lanes import (
    Vec6,
    fused,
    lane_sums,
    like,
    load,
    plus,
    plus_product,
    scaled,
    single_zeros,
    store,
    vec6,
)
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.vectors import (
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
Four = tuple[float, float, float, float]


@inline
def spline_weights(body: Record, axis: int, place: float) -> tuple[int, Four, Four]:
    """The first of the four cubic B-splines that reach a place, their values, and their slopes."""
    rate = 0.5 * body.cells[axis] * body.inverse_half[axis]
    position = fused(place, rate, 0.5 * body.cells[axis])
    cell = int(clamp(position, 0.0, body.cells[axis] - 0.5))
    after = position - cell
    before = 1.0 - after
    inner_after, inner_before = after * after * (0.5 * after - 1.0), before * before * (0.5 * before - 1.0)
    values = before**3 * (1 / 6), inner_after + 2 / 3, inner_before + 2 / 3, after**3 * (1 / 6)
    slopes = (
        -0.5 * rate * before * before,
        rate * after * (1.5 * after - 2.0),
        rate * before * (2.0 - 1.5 * before),
        0.5 * rate * after * after,
    )
    return cell, values, slopes


@inline
def _weighted(weights: Four, tables: Array, at: int) -> Vec6:
    first = plus(scaled(weights[0], load(tables, at)), weights[1], load(tables, at + 1))
    return plus(plus(first, weights[2], load(tables, at + 2)), weights[3], load(tables, at + 3))


@kernel
def sample_beam(body: Record, tables: Array, sample: Record) -> None:
    """A panel's motion within its plane, by Horner's rule. Its series follow the samples of its nodes."""
    y, swing = sample.y * body.inverse_half[1], -sample.x * body.inverse_half[1]
    for chunk in range(body.chunks):
        at = body.samples_at + chunk * body.table_rows + 3 * body.node_count
        sideways = slope = lengthways = single_zeros()
        for power in range(BEAM_POWERS - 1, -1, -1):
            slope, sideways = plus(sideways, y, slope), plus(load(tables, at + power), y, sideways)
            lengthways = plus(load(tables, at + BEAM_POWERS + power), y, lengthways)
        store(sample.beam, 2 * chunk, sideways)
        store(sample.beam, 2 * chunk + 1, plus(lengthways, swing, slope))


@kernel
def beam_shift(body: Record, plate: Record, sample: Record) -> Vec:
    """How far that motion has taken the place of a sample."""
    x = y = single_zeros()
    for chunk in range(body.chunks):
        amounts = load(body.amounts, chunk)
        x = plus_product(x, amounts, load(sample.beam, 2 * chunk))
        y = plus_product(y, amounts, load(sample.beam, 2 * chunk + 1))
    return combine(rows(plate.axes), lane_sums(x, y, single_zeros()))


@inline
def sample_at(body: Record, tables: Array, x: float, y: float, sample: Record) -> None:
    column, values_x, slopes_x = spline_weights(body, 0, x)
    line, values_y, slopes_y = spline_weights(body, 1, y)
    columns = body.cells[0] + 3
    sample.x, sample.y = x, y
    for chunk in range(body.chunks):
        value = by_x = by_y = single_zeros()
        for k in range(4):
            at = body.spline_at + chunk * body.table_rows + (line + k) * columns + column
            across = _weighted(values_x, tables, at)
            value, by_y = plus(value, values_y[k], across), plus(by_y, slopes_y[k], across)
            by_x = plus(by_x, values_y[k], _weighted(slopes_x, tables, at))
        store(sample.shapes, 3 * chunk, value)
        store(sample.shapes, 3 * chunk + 1, by_x)
        store(sample.shapes, 3 * chunk + 2, by_y)
    if body.is_panel:
        sample_beam(body, tables, sample)


@inline
def _look_up(body: Record, tables: Array, number: int, sample: Record) -> None:
    for chunk in range(body.chunks):
        copy(sample.shapes, 3 * chunk, tables, body.samples_at + chunk * body.table_rows + 3 * number, 3)


@inline
def sample_node(body: Record, tables: Array, index: int, sample: Record) -> None:
    sample.x, sample.y = body.places[0, index], body.places[1, index]
    _look_up(body, tables, index, sample)
    if body.is_panel:
        sample_beam(body, tables, sample)


@inline
def sample_root(body: Record, tables: Array, rectangles: Array, index: int, sample: Record) -> None:
    """Where a tab stands. The tabs' samples follow the nodes'."""
    sample.x, sample.y = rectangles[index].root[0], rectangles[index].root[1]
    _look_up(body, tables, body.node_count + int(index) - int(body.first_rectangle) - 1, sample)


@inline
def plane_terms(body: Record, x: float, y: float) -> tuple[float, ...]:
    """The Legendre terms of the motion within the plane, but for the constant."""
    x, y = x * body.inverse_half[0], y * body.inverse_half[1]
    xx, yy = fused(1.5 * x, x, -0.5), fused(1.5 * y, y, -0.5)
    return x, y, xx, x * y, yy, x * fused(2.5 * x, x, -1.5), xx * y, x * yy, y * fused(2.5 * y, y, -1.5)


@inline
def _shift(body: Record, first: int, terms: tuple[float, ...]) -> Vec:
    """The motion along one axis of the plane, and its rates of change with x and with y."""
    x, y, xx, xy, yy = terms[0], terms[1], terms[2], terms[3], terms[4]
    forms, value = body.forms, 0.0
    for k in range(SHIFTS):
        value = fused(forms[first + k], terms[k], value)
    by_x = dot((forms[first + 2], forms[first + 3], forms[first + 6]), (3 * x, y, 3 * xy))
    by_y = dot((forms[first + 4], forms[first + 3], forms[first + 7]), (3 * y, x, 3 * xy))
    by_x += dot((forms[first], forms[first + 5], forms[first + 7]), (1.0, fused(5.0, xx, 1.0), yy))
    by_y += dot((forms[first + 1], forms[first + 8], forms[first + 6]), (1.0, fused(5.0, yy, 1.0), xx))
    return value, by_x * body.inverse_half[0], by_y * body.inverse_half[1]


@inline
def patch_of(body: Record, plate: Record, sample: Record) -> Patch:
    value = by_x = by_y = single_zeros()
    for chunk in range(body.chunks):
        amounts = load(body.amounts, chunk)
        value = plus_product(value, amounts, load(sample.shapes, 3 * chunk))
        by_x = plus_product(by_x, amounts, load(sample.shapes, 3 * chunk + 1))
        by_y = plus_product(by_y, amounts, load(sample.shapes, 3 * chunk + 2))
    terms, axes = plane_terms(body, sample.x, sample.y), rows(plate.axes)
    x, y, z = _shift(body, 0, terms), _shift(body, SHIFTS, terms), lane_sums(value, by_x, by_y)
    centre = add(vec(plate.centre), beam_shift(body, plate, sample)) if body.is_panel else vec(plate.centre)
    return (
        add(centre, combine(axes, (sample.x + x[0], sample.y + y[0], z[0]))),
        combine(axes, (1.0 + x[1], y[1], z[1])),
        combine(axes, (x[2], 1.0 + y[2], z[2])),
    )


@kernel
def patch_at(body: Record, plate: Record, tables: Array, x: float, y: float, sample: Record) -> Patch:
    """The surface at a place on the flat card. Leaves the shapes there in `sample`."""
    sample_at(body, tables, x, y, sample)
    return patch_of(body, plate, sample)


@inline
def unit(vector: Vec) -> Vec:
    return scale(1.0 / norm(vector), vector)


@inline
def normal_of(patch: Patch) -> Vec:
    return unit(cross(patch[1], patch[2]))


@inline
def closest_point(
    body: Record, plate: Record, tables: Array, point: Vec, place: Array, sample: Record
) -> tuple[Vec, Patch, int]:
    """Move `place` to the closest point of the card's core.

    Returns that point, the patch just beside it that `sample` is for, and its ends: 1 for x, 2 for y.
    """
    half_x, half_y = plate.half[0], plate.half[1]
    for _ in range(tuning.MOST_PROJECTIONS):
        x, y = place[0], place[1]
        surface, by_x, by_y = patch = patch_at(body, plate, tables, x, y, sample)
        offset = sub(point, surface)
        # Paper hardly stretches, so the tangents are of unit length.
        place[0] = clamp(x + dot(offset, by_x), -half_x, half_x)
        place[1] = clamp(y + dot(offset, by_y), -half_y, half_y)
        if abs(place[0] - x) + abs(place[1] - y) < tuning.CLOSE_ENOUGH:
            break
    closest = add_scaled(add_scaled(surface, place[0] - x, by_x), place[1] - y, by_y)
    return closest, patch, (abs(place[0]) == half_x) + 2 * (abs(place[1]) == half_y)


@kernel
def write_rows(
    body: Record,
    plate: Record,
    sample: Record,
    root: Vec,
    point: Vec,
    sign: float,
    pool: Array,
    at: tuple[int, int],
) -> Vec:
    """A point's velocity along each axis, as rows over the body's coordinates, from a start at a stride.

    The point is carried by the surface at `root`, whose shapes are in `sample`. Returns where it would be on
    the flat card.
    """
    axes, terms, nothing = rows(plate.axes), plane_terms(body, sample.x, sample.y), single_zeros()
    lever, (x, y, z) = along(axes, sub(point, root)), scale(sign, sub(point, vec(body.position)))
    totals = (
        like(nothing, vec6((sign, 0.0, 0.0), (0.0, z, -y))),
        like(nothing, vec6((0.0, sign, 0.0), (-z, 0.0, x))),
        like(nothing, vec6((0.0, 0.0, sign), (y, -x, 0.0))),
    )
    for chunk in range(body.chunks):
        # Along the card's own axes: the surface shortens and deflects, and its slope swings the lever.
        by_x, by_y = load(sample.shapes, 3 * chunk + 1), load(sample.shapes, 3 * chunk + 2)
        along_x, along_y = scaled(-lever[2], by_x), scaled(-lever[2], by_y)
        if body.is_panel:
            along_x = plus(along_x, 1.0, load(sample.beam, 2 * chunk))
            along_y = plus(along_y, 1.0, load(sample.beam, 2 * chunk + 1))
        for term in range(SHIFTS):
            along_x = plus(along_x, terms[term], load(body.form_rates, chunk * FORMS + term))
            along_y = plus(along_y, terms[term], load(body.form_rates, chunk * FORMS + SHIFTS + term))
        across = plus(plus(load(sample.shapes, 3 * chunk), lever[0], by_x), lever[1], by_y)
        for k in range(3):
            total = plus(plus(totals[k], sign * axes[2][k], across), sign * axes[0][k], along_x)
            store(pool, at[0] + k * at[1] + chunk, plus(total, sign * axes[1][k], along_y))
        totals = nothing, nothing, nothing
    return sample.x + lever[0], sample.y + lever[1], lever[2]

"""How long the next step is: a part of a whole step where cards pass fast, or several where all are calm."""

from castle_sim.physics.native import tuning
from castle_sim.physics.native.compiling import inline, kernel
from castle_sim.physics.native.records import Array, Record
from castle_sim.physics.native.vectors import add_scaled, clamp, norm, row, sub


@inline
def _straying(rows: Array, first: int, last: int) -> float:
    """How far any of the rows is from the straight line between the first and the last."""
    start, run = row(rows, first), sub(row(rows, last), row(rows, first))
    farthest = 0.0
    for index in range(first + 1, last):
        off = norm(sub(row(rows, index), add_scaled(start, (index - first) / (last - first), run)))
        farthest = off if off > farthest else farthest
    return farthest


@inline
def _is_smooth(support: Array, first: int, last: int) -> bool:
    """Whether the last row speaks for them all. Cards that bear two loads bear any that lies between."""
    gravity, spin, spin_rate, wind, jet = support
    turning = _straying(spin_rate, first, last) + _straying(spin, first, last) * norm(row(spin, last))
    if _straying(gravity, first, last) + turning * tuning.TABLE_REACH > tuning.SMOOTH_ACCELERATION:
        return False
    if len(wind) == 0:
        return True
    gust = _straying(wind, first, last)
    for index in range(first, last):
        gust = max(gust, abs(jet[index] - jet[last]))
    return gust < tuning.SMOOTH_WIND


@kernel
def choose_step(scene: Record, bodies: Array, support: Array, step: int, most: int) -> None:
    """Set the length of what comes next, which may span up to `most` whole steps."""
    parts = scene.passing_speed * scene.whole_step / tuning.MAX_PASSING
    scene.parts_left = 1 + int(clamp(parts, 0.0, tuning.MAX_PARTS - 1.0))
    scene.stride = min(most, scene.longest_stride, scene.calm_steps)
    if scene.stride < 2 or scene.parts_left > 1 or not _is_smooth(support, step, step + scene.stride - 1):
        scene.stride = 1
    length = scene.whole_step * scene.stride / scene.parts_left
    if length != scene.step:
        scene.step = length
        for index in range(1, scene.bodies):
            bodies[index].factor_expiry = 0


@inline
def is_calm(scene: Record, travel: float) -> bool:
    return travel < tuning.CALM_SPEED * scene.step


@inline
def give_up_stride(scene: Record) -> None:
    scene.parts_left, scene.calm_steps = 0, -tuning.WAIT_AFTER_STRIDE

"""How long the next step is: a part of a whole step where cards pass fast, or several where all are calm."""

from castle_sim.physics.solver import rigid, tuning
from castle_sim.physics.solver.compiling import inline
from castle_sim.physics.solver.dispatch import replaceable
from castle_sim.physics.solver.newton import has_converged
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import State
from castle_sim.physics.solver.vectors import Vec, add_scaled, clamp, norm, row, sub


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
def is_smooth(support: Array, first: int, last: int, leeway: float) -> bool:
    """Whether the last row speaks for them all. Cards that bear two loads bear any that lies between."""
    gravity, spin, spin_rate, wind, jet = support
    turning = _straying(spin_rate, first, last) + _straying(spin, first, last) * norm(row(spin, last))
    if _straying(gravity, first, last) + turning * tuning.TABLE_REACH > leeway * tuning.SMOOTH_ACCELERATION:
        return False
    if len(wind) == 0:
        return True
    gust = _straying(wind, first, last)
    for index in range(first, last):
        gust = max(gust, abs(jet[index] - jet[last]))
    return gust < leeway * tuning.SMOOTH_WIND


@inline
def parts_for_passing(scene: Record, farthest: float) -> int:
    parts = scene.passing_speed * scene.whole_step / farthest
    return 1 + int(clamp(parts, 0.0, tuning.MAX_PARTS - 1.0))


@replaceable
def choose_step(state: State, support: Array, step: int, most: int) -> None:
    """Set the length of what comes next, which may span up to `most` whole steps."""
    scene = state.scene[0]
    scene.parts_left = parts_for_passing(scene, tuning.MAX_PASSING)
    scene.stride = min(most, scene.longest_stride, scene.calm_steps)
    if scene.stride < 2 or scene.parts_left > 1 or not is_smooth(support, step, step + scene.stride - 1, 1.0):
        scene.stride = 1
    length = scene.whole_step * scene.stride / scene.parts_left
    if length != scene.step:
        scene.step = length
        for index in range(1, scene.bodies):
            state.bodies[index].factor_expiry = 0


@replaceable
def support_during(state: State, rows: Array, step: int) -> Vec:
    """What stands for the rows of the step or stride that begins at `step`."""
    return row(rows, step + state.scene[0].stride - 1)


@inline
def is_calm(scene: Record, travel: float) -> bool:
    return travel < tuning.CALM_SPEED * scene.step


@replaceable
def keeps_stride(state: State) -> bool:
    """Whether a solved step may stand. If not, a shorter one is chosen next."""
    scene = state.scene[0]
    if scene.stride == 1:
        return True
    stands = has_converged(state)
    for index in range(1, scene.bodies):
        stands &= is_calm(scene, rigid.body_travel(state, state.bodies[index]))
    if not stands:
        scene.calm_steps = -tuning.WAIT_AFTER_STRIDE
    return stands


@replaceable
def waits_for_python(state: State) -> bool:
    """Whether Python has work to do before the next window."""
    return False

"""How long the next step of cards that bend is: as long as its error allows."""

import math

from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.integration import step_error
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.pacing import is_smooth, parts_for_passing
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.tuning import STEP, WINDOW
from castle_sim.physics.solver.vectors import ZERO, Vec, add, dot, norm, row, scale, sub, vec


@inline
def _fineness(scene: Record) -> float:
    return min(1.0, scene.whole_step / STEP)


@inline
def _note_jerk(scene: Record, gravity: Array, step: int, most: int) -> float:
    change = norm(sub(row(gravity, step + most - 1), row(gravity, step)))
    fading = max(0.0, 1.0 - scene.step / tuning.JERK_MEMORY)
    scene.jerk = max(change / (max(most - 1, 1) * scene.whole_step), fading * scene.jerk)
    return scene.jerk + 1e-9


@kernel
def choose_step(scene: Record, support: Array, step: int, most: int) -> None:
    """Set the length of what comes next, so that equal strides fill the next `most` whole steps."""
    gravity, _, _, _, _ = support
    scene.parts_left = parts_for_passing(scene, tuning.MAX_PASSING)
    wanted = min(scene.wanted_step, tuning.MAX_PASSING / (scene.passing_speed + 1e-9))
    wanted = min(wanted, tuning.MOST_JOLT * _fineness(scene) / _note_jerk(scene, gravity, step, most))
    # A stride is rounded up from a little below, since the errors are not that exact.
    stride = max(1, min(most, scene.longest_stride, int(wanted / scene.whole_step + 0.3)))
    while stride > 1 and not is_smooth(support, step, step + stride - 1, tuning.SMOOTH_LEEWAY):
        stride //= 2
    scene.stride = math.ceil(most / math.ceil(most / stride))
    scene.step = scene.whole_step * scene.stride / scene.parts_left


@inline
def mean_row(rows: Array, first: int, count: int) -> Vec:
    total = ZERO
    for index in range(first, first + count):
        total = add(total, row(rows, index))
    return scale(1.0 / count, total)


@kernel
def judge_step(scene: Record, bodies: Array) -> bool:
    """Whether a solved step may stand. Either way, its error sets the length of the next."""
    worst = 1e-12
    for index in range(1, scene.bodies):
        if bodies[index].present:
            velocity = vec(bodies[index].last_velocity)
            leeway = min(1.0 + dot(velocity, velocity) / tuning.TUMBLING_SPEED**2, tuning.MOST_LEEWAY)
            worst = max(worst, step_error(bodies[index], scene.step) / leeway)
    fineness = _fineness(scene)
    excess = worst / (tuning.STEP_ERROR * fineness**3)
    if excess > tuning.REJECTED_ERROR and scene.stride > 1:
        scene.wanted_step = min(scene.step / math.sqrt(excess), scene.step / 2)
        return False
    longest = max(scene.wanted_step, scene.whole_step) * (1.0 + scene.step / tuning.GROWTH_TIME)
    scene.wanted_step = min(scene.step * excess ** (-1 / 3), longest, WINDOW * scene.whole_step)
    if worst > tuning.CALM_ERROR * (fineness * scene.stride / WINDOW) ** 3:
        scene.wanted_step = min(scene.wanted_step, tuning.LONGEST_LIVELY_STRIDE * scene.whole_step)
    return True

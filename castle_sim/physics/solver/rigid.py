"""What a step does to one rigid body or one pair. The solver for cards that bend replaces each of these."""

from castle_sim.physics.solver import bodies
from castle_sim.physics.solver.dispatch import replaceable
from castle_sim.physics.solver.forces import relative_twist, update_forces
from castle_sim.physics.solver.geometry import measure_contacts
from castle_sim.physics.solver.lanes import load, store, zeros
from castle_sim.physics.solver.narrow_phase import find_features
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import DONE, State
from castle_sim.physics.solver.vectors import Vec


@replaceable
def place_body(state: State, body: Record) -> None:
    bodies.place(body, state.rectangles)


@replaceable
def record_body(state: State, body: Record, seen: Array, frame: int, index: int) -> None:
    positions, rotations = seen
    bodies.record_pose(body, positions, rotations, frame, index)


@replaceable
def start_body(state: State, index: int, gravity: Vec, spin: Vec, spin_rate: Vec) -> None:
    bodies.start_step(state.bodies[index], gravity, spin, spin_rate, state.scene[0].step)


@replaceable
def guess_velocity(state: State, body: Record) -> None:
    bodies.follow_trend(body, state.scene[0].step)


@replaceable
def review_step(state: State) -> None:
    """Once a step's forces are final, and before any body moves."""


@replaceable
def finish_body(state: State, body: Record) -> None:
    bodies.note_trend(body, state.scene[0].step)
    bodies.finish_step(body, state.scene[0].step)


@replaceable
def body_travel(state: State, body: Record) -> float:
    return bodies.travel(load(body.velocity, 0), body.radius, state.scene[0].step)


@replaceable
def pair_travel(state: State, pair: Record, a: Record, b: Record) -> float:
    return bodies.travel(relative_twist(pair, a.velocity, b.velocity), a.radius, state.scene[0].step)


@replaceable
def misses_contacts(state: State, pair: Record) -> bool:
    """Whether a pair must be measured again after a solve, though its list still serves."""
    return False


@replaceable
def list_contacts(state: State, pair: Record) -> bool:
    return find_features(state.scene[0], pair, state.bodies, state.rectangles, state.hands, state.contacts)


@replaceable
def forget_impulse(state: State, pair: Record) -> None:
    store(pair.wrench, 0, zeros())


@replaceable
def apply_contacts(state: State, pair: Record) -> int:
    """Measure a pair's contacts, and put their forces into the residuals. Returns a status."""
    scene = state.scene[0]
    measure_contacts(scene, pair, state.bodies, state.rectangles, state.hands, state.contacts)
    update_forces(pair, state.bodies, state.contacts, scene.step, 0.0)
    return DONE

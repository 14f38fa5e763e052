"""A simulation that a program steps, pushes and reads as it goes."""

import copy
import math
from dataclasses import dataclass
from itertools import count
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.bends import placed_points
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.castle.model import Card
from castle_sim.errors import InputError
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion.base import Motion
from castle_sim.motion.steered import Accelerating, Leg, Sloping, Steered
from castle_sim.motion.wind import Draught, Puff, SteadyWind
from castle_sim.physics.world import Contacts, DivergedError, Grip, Load
from castle_sim.scenario import load
from castle_sim.scenario.air import MOST_WIND_M_S, SPEEDS_M_S
from castle_sim.simulation.blow import blow_script
from castle_sim.simulation.events import Source, shake_script
from castle_sim.simulation.loop import FRAME, Run, SavedRun, Script
from castle_sim.simulation.results import Result, Verdict
from castle_sim.simulation.stage import set_up
from castle_sim.units import DEG, MM, G

FRAMES_AT_ONCE = 50  # Longer stretches take more memory, and are no faster.
# A card weighs about 0.02 N. These only keep out what is surely a mistake of units.
MOST_FORCE_N, MOST_TORQUE_NM, MOST_STIFFNESS_N_M = 100.0, 10.0, 1e5
MOST_G, MOST_REACH_M, MOST_SPEED_M_S = 20.0, 100.0, 100.0
OFF_THE_CARD = 1 * MM  # How far outside a card's outline a point of it may be.


@dataclass(frozen=True, eq=False)
class SimulationState:
    """One moment of a `Simulation`, for its `restore`."""

    run: SavedRun
    legs: tuple[Leg, ...]
    pushes: dict[int, Load]
    hands: dict[tuple[int, tuple[float, ...]], int]
    asked_s: float


class Simulation:
    """A scenario's castle, built and settled, that moves on only when it is stepped.

    Units are SI, unless a name ends in another. Vectors are along the table's axes, with z up, and cards
    are numbered in building order from 0. With `record=False` no frames are kept, so there is no history.
    """

    def __init__(self, scenario: Source, *, record: bool = True) -> None:
        self.scenario = load(scenario)
        self._table, self._asked_s = Steered(), 0.0
        self._run = Run(set_up(self.scenario), Script("simulation", self._table), record=record)
        self._world, self._castle = self._run.world, self._run.stage.castle
        self._bodies = self._run.stage.bodies
        self._pushes: dict[int, Load] = {}  # By card.
        self._hands: dict[tuple[int, tuple[float, ...]], int] = {}  # Each grip's number, by card and point.

    def __repr__(self) -> str:
        return f"<Simulation of {self.scenario.name} at {self.time:g} s: {self.verdict}>"

    @property
    def time(self) -> float:
        return round(self._run.time, 9)

    @property
    def cards(self) -> tuple[Card, ...]:
        return self._castle.cards

    @property
    def masses(self) -> Floats:
        """(cards,), in kg."""
        return np.array([shape.mass for shape in self._castle.shapes])

    @property
    def poses(self) -> Poses:
        """`position` (cards, 3) is the middle of each card, and `rotation` (cards, 3, 3) its axes.

        With bending, `bend` holds each card's shape.
        """
        return copy.deepcopy(self._run.poses)

    @property
    def velocities(self) -> Floats:
        """(cards, 6): the velocity of each centre of mass, then the angular velocity."""
        return self._world.velocities()[self._bodies.rows]

    @property
    def fallen(self) -> Bools:
        """(cards,): which have fallen so far."""
        return self._run.detector.fallen

    @property
    def verdict(self) -> Verdict:
        """The verdict so far."""
        return self._run.verdict

    def contacts(self) -> Contacts:
        """The contacts that carried force in the last step. `force` acts on `first`; the table is -1."""
        return self._bodies.between_cards(self._world.contacts())

    def step(self, seconds: float = FRAME) -> None:
        """Go on, to the nearest time step. Raises `DivergedError` if the solver has failed."""
        seconds = _number("seconds", seconds, 0, MAX_SECONDS)
        if self._asked_s + seconds > MAX_SECONDS * (1 + 1e-9):
            raise InputError(f"seconds is {seconds:g}, which passes the limit of {MAX_SECONDS:,g} s in all.")
        run, step_s = self._run, self._world.step_s
        # Rounding is not carried from call to call, so many short steps make one long one.
        steps = round((self._asked_s + seconds) / step_s) - round(run.time / step_s)
        self._asked_s += seconds
        run.applied = self._applied_forces()
        stretch = FRAMES_AT_ONCE * round(run.frame_s / step_s)
        for done in range(0, steps, stretch):
            if not run.has_diverged:
                run.take_steps(min(stretch, steps - done))
        if run.has_diverged:
            raise DivergedError(" ".join(run.notes))

    def push(
        self,
        card: int | Card,
        force_n: ArrayLike = (0, 0, 0),
        point_m: ArrayLike | None = None,
        torque_nm: ArrayLike | None = None,
    ) -> None:
        """Push a card steadily, in place of any earlier push on it, until it is released.

        The force acts at `point_m`, along the card's own axes from its middle; or at its centre of mass.
        """
        card = self._card(card)
        point = None if point_m is None else self._point(card, point_m)
        torque = None if torque_nm is None else _vector("torque_nm", torque_nm, MOST_TORQUE_NM)
        force = _vector("force_n", force_n, MOST_FORCE_N)
        self._pushes[card] = Load(self._bodies[card], force, point, torque)
        self._world.push(list(self._pushes.values()))

    def hold(
        self,
        card: int | Card,
        point_m: ArrayLike = (0, 0, 0),
        *,
        target_m: ArrayLike | None = None,
        velocity_m_s: ArrayLike = (0, 0, 0),
        stiffness_n_m: float = Grip.stiffness,
        max_force_n: float = Grip.max_force,
    ) -> None:
        """Grip a point of a card by a spring to a target, which starts where the point is by default.

        The card may turn about the point. Grips on other points are kept, and one on this point is replaced.
        """
        card = self._card(card)
        point = self._point(card, point_m)
        here = placed_points(self._castle.shapes[card], self._run.poses[card], point)
        grip = Grip(
            self._bodies[card],
            point,
            here if target_m is None else _vector("target_m", target_m, MOST_REACH_M),
            _vector("velocity_m_s", velocity_m_s, MOST_SPEED_M_S),
            _number("stiffness_n_m", stiffness_n_m, 1e-3, MOST_STIFFNESS_N_M),
            _number("max_force_n", max_force_n, 1e-6, MOST_FORCE_N),
        )
        free = next(number for number in count() if number not in self._hands.values())
        self._world.hold(grip, self._hands.setdefault((card, tuple(point)), free))
        self._run.detector.note_held([card])

    def release(self, card: int | Card | None = None) -> None:
        """Stop pushing and holding one card, or all of them."""
        released = range(len(self.cards)) if card is None else [self._card(card)]
        self._pushes = {pushed: push for pushed, push in self._pushes.items() if pushed not in released}
        self._world.push(list(self._pushes.values()))
        for held in [held for held in self._hands if held[0] in released]:
            self._world.hold(None, self._hands.pop(held))

    def accelerate(self, acceleration_g: ArrayLike) -> None:
        """Give a level table a steady acceleration, in place of any other motion."""
        self._table.accelerate(_vector("acceleration_g", acceleration_g, MOST_G) * G, self._run.time)

    def tilt(self, angle_deg: float, direction_deg: float | str = 90.0) -> None:
        """Hold the table with its side towards the direction raised, in place of any other motion."""
        angle = _number("angle_deg", angle_deg, -90, 90) * DEG
        self.move_table(Sloping(angle, self._direction(direction_deg, "tilt")))

    def shake(self) -> None:
        """Start the motion in the scenario's `shake` section, in place of any other."""
        self.move_table(shake_script(self.scenario, self._run.stage).motion)

    def move_table(self, motion: Motion | None) -> None:
        """Play a motion from its start, in place of any other. None leaves the table level and still."""
        if motion is not None and not isinstance(motion, Motion):
            raise InputError(f"motion is {motion!r:.40}; give a Motion or None, or use accelerate or tilt.")
        followed = (motion or Accelerating(np.zeros(3))).at_step(self._world.step_s)
        self._table.follow(followed, self._run.time)
        self._run.notes += [note for note in followed.notes if note not in self._run.notes]

    def wind(self, speed_m_s: float, direction_deg: float | str = 90.0) -> None:
        """Bring the room's wind to a speed within a second, in place of any other wind. 0 is calm."""
        speed = _number("speed_m_s", speed_m_s, 0, MOST_WIND_M_S)
        direction = self._direction(direction_deg, "wind")
        self.blow(SteadyWind(speed, direction, MAX_SECONDS, onset=0.0))

    def puff(
        self,
        from_m: ArrayLike,
        towards_m: ArrayLike,
        speed_m_s: float = SPEEDS_M_S["puff"],
        seconds: float = Puff.seconds,
        width_m: float = Puff.width,
    ) -> None:
        """Start one puff from a mouth at one point towards another, on top of any wind."""
        mouth, aim = _vector("from_m", from_m, MOST_REACH_M), _vector("towards_m", towards_m, MOST_REACH_M)
        if np.array_equal(mouth, aim):
            raise InputError(f"from_m and towards_m are both {_shown(mouth)}, so the puff has no direction.")
        speed = _number("speed_m_s", speed_m_s, 0, MOST_WIND_M_S)
        seconds, width = _number("seconds", seconds, 0.01, MAX_SECONDS), _number("width_m", width_m, MM, 1)
        self.blow(Puff.aimed(speed, mouth, aim, seconds, width))

    def blow(self, draught: Draught | None = None) -> None:
        """Start a wind or a puff; by default that of the scenario's `blow` section. It turns the air on."""
        if draught is not None and not isinstance(draught, Draught):
            raise InputError(f"draught is {draught!r:.40}; give a Draught or None, or use wind or puff.")
        self._run.blow(draught or blow_script(self.scenario, self._run.stage).draught)

    def save(self) -> SimulationState:
        """Everything as it is: the cards, the time, the hands, the table, the air and the history."""
        legs, pushes, hands = tuple(self._table.legs), dict(self._pushes), dict(self._hands)
        return SimulationState(self._run.save(), legs, pushes, hands, self._asked_s)

    def restore(self, state: SimulationState) -> None:
        """Go to a saved state, any number of times. What follows repeats bit for bit on the card solver."""
        if not isinstance(state, SimulationState) or state.run.run.world is not self._world:
            raise InputError("This is not a state that this simulation's save() returned.")
        self._run.restore(state.run)
        self._table.legs, self._asked_s = list(state.legs), state.asked_s
        self._pushes, self._hands = dict(state.pushes), dict(state.hands)

    def result(self) -> Result:
        """The result so far, with no wait for the cards to be still. The simulation can go on afterwards."""
        return self._run.result()

    def _applied_forces(self) -> Floats | None:
        """(cards, 3): the push on each card, and NaN for one that is held. None if no hand is on any."""
        if not self._pushes and not self._hands:
            return None
        forces = np.zeros((len(self.cards), 3))
        for card, push in self._pushes.items():
            forces[card] = push.force
        forces[[card for card, _ in self._hands]] = np.nan
        return forces

    def _card(self, card: int | Card) -> int:
        card = card.id if isinstance(card, Card) else card
        if isinstance(card, bool) or not isinstance(card, Integral) or not 0 <= card < len(self.cards):
            raise InputError(f"There is no card {card!r:.40}: the ids run from 0 to {len(self.cards) - 1}.")
        return int(card)

    def _direction(self, degrees: float | str, of: str) -> float:
        """In radians. The weakest is that for a tilt or a wind that rises."""
        if not isinstance(degrees, str) or degrees != "weakest":
            return _number("direction_deg", degrees, -360, 360) * DEG
        rising, stage = self.scenario.changed({"shake": {"motion": "tilt"}, "blow": None}), self._run.stage
        if of == "wind":
            return blow_script(rising, stage).draught.direction
        return shake_script(rising, stage).motion.aim or 0.0

    def _point(self, card: int, point_m: ArrayLike) -> Floats:
        point = _vector("point_m", point_m, math.inf)
        outline = Boxes.of([self._castle.shapes[card]], Poses.at((0, 0, 0))[None])
        reach = np.abs(outline.corners).max(axis=(0, 1))
        if (np.abs(point) > reach + OFF_THE_CARD).any():
            raise InputError(
                f"point_m is {_shown(point)}, which is off {self.cards[card].name}. It is in metres from "
                f"the card's middle, along the card's own axes, and may reach {_shown(reach)}."
            )
        return point


def _number(name: str, value: object, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{name} is {value!r:.40}; it must be a number from {least:g} to {most:,g}.")
    return float(value)


def _vector(name: str, value: ArrayLike, most: float) -> Floats:
    try:
        vector = np.array(value, float)
    except (TypeError, ValueError):
        vector = np.empty(0)
    if vector.shape != (3,) or not np.isfinite(vector).all():
        raise InputError(f"{name} is {value!r:.40}; it must be three finite numbers: x, y and z.")
    if np.abs(vector).max() > most:
        raise InputError(f"{name} is {_shown(vector)}; each number may be at most {most:g} either way.")
    return vector


def _shown(vector: Floats) -> str:
    return f"({', '.join(f'{value:.3g}' for value in vector)})"

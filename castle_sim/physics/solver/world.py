"""The card solver as a `World`."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, cast

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.material import Material
from castle_sim.cards.poses import Poses, quaternions
from castle_sim.cards.shapes import Shape
from castle_sim.physics.air import Air, Wind
from castle_sim.physics.solver import state as arrays
from castle_sim.physics.solver import tuning
from castle_sim.physics.solver.air import plates
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.regrouping import bodies_of
from castle_sim.physics.solver.stepping import Span, advance
from castle_sim.physics.solver.zones import Zones, linked
from castle_sim.physics.world import Contacts, DivergedError, Frames, Grip, Load, SupportMotion, TableTop

_NO_WIND = np.zeros((0, 3)), np.zeros(0)


class RigidWorld:
    """See `World`. Body n is record n + 1 of the state, whose record 0 is the table."""

    own_step_s = tuning.STEP
    bends = False

    def __init__(self, friction: float, table_friction: float, step_s: float | None = None) -> None:
        self.step_s = step_s or tuning.STEP
        self._zones = Zones([self._empty_state()], self._fit)
        self._own_frames = Poses.stack([])  # Each body's own frame, seen from its principal frame.
        self._material = Material(friction, table_friction)
        self._hands: dict[int, int] = {}  # The record of each hand that has been used.
        self._shapes: list[Shape] = []
        self._air: Air | None = None
        self._top: TableTop | None = None
        # The table has no rectangle that counts as its own, so nothing takes its top for a plate that bends.
        ground = {"first_rectangle": arrays.FIRST_OF_BODIES, "end_rectangle": arrays.FIRST_OF_BODIES}
        _fill(self._state.bodies[arrays.GROUND], ground | {"thickness": tuning.TABLE_THICKNESS})
        longest = min(tuning.WINDOW, int(tuning.LONGEST_STRIDE / self.step_s + 1e-9))
        self._set_scene(whole_step=self.step_s, step=self.step_s, stride=1, longest_stride=longest)

    @classmethod
    def load_kernels(cls) -> None:
        """Call each compiled entry point once, on an empty table."""
        cls(0.0, 0.0).step(SupportMotion.at_rest(1))
        linked(np.zeros((1, 3)), np.zeros((1, 3)), np.zeros(1, np.int64))

    @property
    def _state(self) -> Any:
        """The whole state, to be changed."""
        return self._zones.for_changing()

    @_state.setter
    def _state(self, state: Any) -> None:
        self._zones.states = [state]

    @property
    def air(self) -> Air | None:
        return self._air

    @air.setter
    def air(self, air: Air | None) -> None:
        if air != self._air:
            self._air = air
            plates.describe_room(self._state.room, air)
            for body in range(len(self._shapes)):
                self._surround_with_air(body)

    @property
    def top(self) -> TableTop | None:
        return self._top

    @top.setter
    def top(self, top: TableTop | None) -> None:
        if top != self._top:
            self._top, rectangles = top, self._state.rectangles
            rectangles["centre"][arrays.FLOOR, 2] = -top.drop if top else 0.0
            _fill(rectangles[arrays.TOP], _top_fields(top) if top else {})
            self._state.pairs["slack"] = -1.0

    @property
    def unconverged_steps(self) -> int:
        return self._zones.total("unconverged")

    @property
    def creased(self) -> Bools:
        return np.zeros(len(self._own_frames), bool)

    def add(self, shape: Shape, pose: Poses, material: Material | None = None) -> int:
        self.move(body := self._add_body(shape, pose, material or self._material), pose)
        return body

    def _add_body(self, shape: Shape, pose: Poses, material: Material) -> int:
        body = len(self._own_frames)
        first = int(self._state.bodies["end_rectangle"][body])
        end = first + len(shape.masses)
        self._state = arrays.with_room_for_body(self._state, end)
        own_frame, of_rectangles, of_body = _description(shape)
        self._own_frames = Poses.concatenate([self._own_frames, own_frame[None]])
        record = self._state.bodies[body + 1]
        _fill(self._state.rectangles[first:end], of_rectangles)
        _fill(record, of_body | {"friction": material.friction, "table_friction": material.table_friction})
        record["stiffness"] = shape.mass * (tuning.CONTACT_FREQUENCY / min(self.step_s, tuning.STEP)) ** 2
        record["hard_stiffness"] = tuning.HARD_STIFFNESS * record["stiffness"]
        record["first_rectangle"], record["end_rectangle"], record["number"] = first, end, body + 1
        self._shapes.append(shape)
        if self._air:
            self._surround_with_air(body)
        self._state.sweep_order[body + 1] = body + 1
        self._set_scene(bodies=body + 2)
        self._finish_adding(shape, pose, material)
        return body

    def remove(self, body: int) -> None:
        record = self._state.bodies[body + 1]
        record["present"] = self._state.plates["present"][body + 1] = False
        record["velocity"] = record["last_velocity"] = record["trend"] = 0.0
        record["tethered"] = record["pushed"] = False
        self._state.hands["body"][self._state.hands["body"] == body + 1] = arrays.GROUND
        self._forget_surroundings(body + 1)

    def move(self, body: int, pose: Poses, velocity: Floats | None = None) -> None:
        principal = pose @ self._own_frames[body].inverse()
        record = self._state.bodies[body + 1]
        record["position"], record["axes"] = principal.position, principal.rotation.T
        record["quaternion"] = quaternions(principal.rotation)
        record["velocity"] = record["last_velocity"] = record["trend"] = 0.0
        if velocity is not None:
            record["velocity"][:6] = record["last_velocity"][:6] = velocity
        self._state.plates["air_speed"][body + 1], self._state.room["until_survey"] = np.nan, 0.0
        self._forget_surroundings(body + 1)

    def hold(self, grip: Grip | None, hand: int = 0) -> None:
        if hand not in self._hands:
            self._hands[hand], self._state = len(self._hands), arrays.with_another_hand(self._state)
        record = self._zones.states[0].hands[self._hands[hand]]  # A grip that only moves leaves the zones be.
        before, after = int(record["body"]), arrays.GROUND if grip is None else grip.body + 1
        record["body"] = after
        if after != before:
            for body in {before, after} - {arrays.GROUND}:
                self._state.bodies["tethered"][body] = body in self._state.hands["body"]
                self._forget_surroundings(body)
        if grip is not None:
            record["point"] = self._own_frames[grip.body].apply(grip.point)
            record["target"], record["velocity"] = grip.target, grip.velocity
            record["stiffness"], record["cap"] = grip.stiffness, grip.max_force

    def push(self, loads: Sequence[Load]) -> None:
        bodies = bodies_of(self._state)
        for name in ("load_force", "load_torque", "load_levers", "pushed"):
            bodies[name] = 0
        for load in loads:
            record = bodies[load.body]
            record["pushed"] = True
            record["load_force"] += load.force
            if load.torque is not None:
                record["load_torque"] += load.torque
            if load.point is not None:
                record["load_levers"] += np.outer(self._own_frames[load.body].apply(load.point), load.force)

    def step(self, support: SupportMotion, frames: int = 1, wind: Wind | None = None) -> Frames:
        if len(support.gravity) % frames:
            raise ValueError(f"{frames} frames do not divide {len(support.gravity)} steps")
        seen = self._blank_frames(frames)
        grips, air = forces = np.zeros((frames, len(self._hands))), np.zeros_like(seen.position)
        motion = tuple(np.array(rows, float, order="C") for rows in (*support, *self._blow(support, wind)))
        phase = self._zones.age % tuning.WINDOW

        def take(start: int, stop: int, state: arrays.State) -> arrays.State:
            while True:
                status, start = self._advance(state, motion, (start, stop, phase), seen, forces)
                if status == arrays.DONE:
                    return state
                if status == arrays.DIVERGED:
                    raise DivergedError("a card's velocity is no longer a finite number")
                is_full = status != arrays.PAUSED
                state = self._fit(arrays.grow(state, status)) if is_full else self._prepared([state])[0]

        *_, winds, jet = motion
        is_quiet = np.linalg.norm(winds, axis=1) + jet < tuning.QUIET_AIR if self._air else None
        self._zones.run(take, self._prepared, np.ones(len(motion[0]), bool) if is_quiet is None else is_quiet)
        return Frames(seen, grips.max(axis=1, initial=0.0), air if self._air else None)

    def poses(self) -> Poses:
        return Poses(self._column("position"), self._column("axes").swapaxes(1, 2)) @ self._own_frames

    def velocities(self) -> Floats:
        return self._column("last_velocity")[:, :6].copy()

    def contacts(self) -> Contacts:
        listed = self._listed_contacts()
        return listed.where(np.einsum("ij,ij->i", listed.force, listed.normal) > 0)

    def internal_energy(self) -> float:
        if not self._air:
            return 0.0
        bodies = self._bodies()
        velocity, spin = bodies["last_velocity"][:, :3], bodies["last_velocity"][:, 3:6]
        added_inertia = bodies["principal"] - [shape.principal_inertia for shape in self._shapes]
        carried = bodies["added_mass"] @ np.einsum("ni,ni->n", bodies["facing"], velocity) ** 2
        return float(carried + (added_inertia * np.einsum("nij,nj->ni", bodies["axes"], spin) ** 2).sum()) / 2

    def save(self) -> object:
        return (
            self._zones.copy(),
            self._own_frames,
            dict(self._hands),
            list(self._shapes),
            self._air,
            self._top,
        )

    def restore(self, state: object) -> None:
        saved, self._own_frames, hands, shapes, self._air, self._top = cast(Any, state)
        self._zones, self._hands, self._shapes = saved.copy(), dict(hands), list(shapes)

    def survey(self, within: float) -> Contacts:
        """Every pair of features with a gap under `within`, at the present poses."""
        self._set_scene(least_reach=within)
        self._state.bodies["slack"] = self._state.pairs["slack"] = -1.0
        self.step(SupportMotion.at_rest(0))
        self._set_scene(least_reach=0.0)
        listed = self._listed_contacts()
        return listed.where(listed.gap < within)

    def effort(self) -> dict[str, int]:
        """Running totals: steps, islands solved, factorisations, and unconverged steps."""
        return {name: self._zones.total(name) for name in ("steps", "islands", "factors", "unconverged")}

    def _bodies(self) -> Array:
        """To be read."""
        return self._zones.bodies()

    def _column(self, name: str) -> Array:
        """To be read."""
        return self._zones.column(name)

    def _surround_with_air(self, body: int) -> None:
        shape, record, plate = self._shapes[body], self._state.bodies[body + 1], self._state.plates[body + 1]
        density = self._air.density if self._air else 0.0
        plates.describe_plate(plate, shape)
        plate["present"], record["factor_expiry"] = record["present"], 0
        record["added_mass"] = plates.added_mass(shape, density)
        record["principal"] = shape.principal_inertia + plates.added_inertia(shape, density)

    def _blow(self, support: SupportMotion, wind: Wind | None) -> tuple[Floats, Floats]:
        """Aim the jet, and return the wind and the jet's speed at each step."""
        if not self._air:
            return _NO_WIND
        wind = Wind.during(len(support.gravity), wind)
        for state in self._zones.states:
            plates.aim_jet(state.room, wind.jet)
        return wind.velocity, wind.jet.speed if wind.jet else np.zeros(len(wind.velocity))

    def _empty_state(self) -> Any:
        return arrays.empty_state()

    def _advance(
        self, state: Any, support: tuple[Floats, ...], span: Span, seen: Poses, forces: tuple[Floats, Floats]
    ) -> tuple[int, int]:
        return advance(state, support, span, (seen.position, seen.rotation), forces)

    def _blank_frames(self, frames: int) -> Poses:
        count = len(self._own_frames)
        return Poses(np.zeros((frames, count, 3)), np.zeros((frames, count, 3, 3)))

    @staticmethod
    def _fit(state: arrays.State) -> arrays.State:
        """The state, with any room that its kind of body needs beyond what `grow` gives."""
        return state

    def _prepared(self, states: list[Any]) -> list[Any]:
        """All the zones, ready for their next window."""
        return states

    def _finish_adding(self, shape: Shape, pose: Poses, material: Material) -> None:
        """Choose the precision of the factors."""
        bodies = self._bodies()
        hardest = (bodies["stiffness"] + bodies["hard_stiffness"]).max()
        turning_stiffness = hardest * (self.step_s * bodies["radius"].max()) ** 2
        is_ill_conditioned = turning_stiffness > tuning.MAX_SINGLE_CONDITION * bodies["principal"].min()
        if is_ill_conditioned and self._state.blocks.dtype == arrays.SINGLE_BLOCK:
            self._state = arrays.in_double_precision(self._state)

    def _set_scene(self, **values: object) -> None:
        for name, value in values.items():
            self._state.scene[name] = value

    def _forget_surroundings(self, record: int) -> None:
        """Have the pairs and contacts of a body found afresh."""
        pairs = self._state.pairs
        pairs["slack"][(pairs["a"] == record) | (pairs["b"] == record)] = -1.0
        self._state.bodies["slack"][record] = -1.0

    def _listed_contacts(self) -> Contacts:
        state = self._zones.for_reading()
        indices, owners = arrays.live_contacts(state)
        contacts, bodies = state.contacts[indices], state.bodies
        a, b = (state.pairs[side][owners].astype(np.int64) for side in "ab")
        listed = Contacts(
            first=a - 1,
            second=b - 1,
            point=bodies["position"][a] + contacts["arm"],
            normal=contacts["normal"],
            gap=contacts["gap"],
            force=contacts["push"][:, None] * contacts["normal"] + contacts["shear"],
        )
        are_present = bodies["present"][a] & (bodies["present"][b] | (b == arrays.GROUND))
        return listed.where(are_present & (contacts["feature"] < arrays.CRUSH))


@lru_cache(maxsize=256)
def _description(shape: Shape) -> tuple[Poses, dict[str, object], dict[str, object]]:
    """A shape's own frame, seen from its principal one, and the fields of its rectangles and of its body."""
    own_frame = shape.principal_frame.inverse()
    local = own_frame @ shape.rectangles
    own = {"own_origin": own_frame.position, "own_axes": own_frame.rotation.T}
    return own_frame, _rectangle_fields(shape, local), _body_fields(shape, local) | own


def _rectangle_fields(shape: Shape, local: Poses) -> dict[str, object]:
    # The sphere sweeps a core that is smaller by its radius, so the card keeps its true size.
    cores = shape.half_extents - shape.thickness / 2
    cores[:, :2] = np.maximum(cores[:, :2], tuning.SMALLEST_CORE)
    return {
        "local_centre": local.position,
        "local_axes": local.rotation.swapaxes(1, 2),
        "half": cores,
        "radius": np.linalg.norm(cores, axis=1),
        "rounding": shape.thickness / 2,
        "rooted": shape.rooted,
    }


def _body_fields(shape: Shape, local: Poses) -> dict[str, object]:
    reach = np.einsum("nij,nj->ni", np.abs(local.rotation), shape.half_extents)
    low, high = (local.position - reach).min(axis=0), (local.position + reach).max(axis=0)
    return {
        "box_centre": (low + high) / 2,
        "box_half": (high - low) / 2,
        "mass": shape.mass,
        "principal": shape.principal_inertia,
        "radius": shape.radius,
        "thickness": shape.thickness,
        "present": True,
    }


def _top_fields(top: TableTop) -> dict[str, object]:
    rounding = tuning.TABLE_THICKNESS / 2
    centre = np.append(np.add(top.high, top.low) / 2, -rounding)
    half = np.append(np.subtract(top.high, top.low) / 2 - rounding, 0.0)
    corners = centre + half * [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    placed = {"centre": centre, "axes": np.eye(3), "corners": corners}
    return placed | {"half": half, "radius": np.linalg.norm(half), "rounding": rounding}


def _fill(records: Array | Record, fields: Mapping[str, object]) -> None:
    for name, value in fields.items():
        records[name] = value

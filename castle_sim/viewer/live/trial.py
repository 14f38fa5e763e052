"""A castle under live physics, from one reset to the next: with one of its scenario's events, or a coin."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.builder import Builder
from castle_sim.building.lowering import lowered
from castle_sim.building.settling import STILL_WITHIN, movement
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Card
from castle_sim.errors import InputError
from castle_sim.limits import MAX_CARDS
from castle_sim.motion.base import Motion
from castle_sim.motion.wind import Puff
from castle_sim.scenario import Scenario
from castle_sim.simulation.blow import blow_script
from castle_sim.simulation.events import shake_script
from castle_sim.simulation.load_test import load_script
from castle_sim.simulation.loop import Run, Script, earliest_falls
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import Cause, Fall
from castle_sim.simulation.stage import Stage, Stream
from castle_sim.units import MM
from castle_sim.viewer.live.handling import HandsOn, LiveTable
from castle_sim.viewer.scene import SceneCards
from castle_sim.viewer.scene.camera import Ray
from castle_sim.viewer.scene.picking import Hit

STILL_FOR = 0.5  # s
PUFF_FROM = 200 * MM


class LiveTrial:
    """A recorded run that a person can interfere with.

    `event` is a motion to play from its start, or the script of an event that does more than move the table.
    """

    def __init__(self, stage: Stage, name: str = "live", event: Motion | Script | None = None) -> None:
        guest, motion = (event, event.motion) if isinstance(event, Script) else (None, event)
        self.table = LiveTable(None if motion is None else motion.at_step(stage.world.step_s))
        self.script = HandsOn(name, self.table, guest)
        self.run = Run(stage, self.script, record=True)
        self._blown_until = 0.0
        self.speed = 0.0  # Of the fastest card, over the last advance.
        self._still_since, self._still_poses = -STILL_FOR, self.run.poses

    @property
    def is_playing_event(self) -> bool:
        return self.run.time < self.table.event_ends and not self.run.is_done

    @property
    def is_at_rest(self) -> bool:
        """Nothing moves and nothing is about to, so the clock may stop."""
        return self.run.is_done or (not self._is_driven and self.run.time - self._still_since >= STILL_FOR)

    @property
    def has_slid_away(self) -> bool:
        _, collapse = self.falls()
        return collapse is not None and collapse.cause is Cause.SLID

    @property
    def table_pose(self) -> Poses:
        return self.run.table_poses(np.array([self.run.time]))[0]

    @cached_property
    def route(self) -> Poses:
        """The poses through which the set motion takes the table."""
        return self.table.event.track(np.linspace(0, self.table.event.duration, 16))

    def advance(self, frames: int) -> None:
        was_driven, before, guest = self._is_driven, self.run.poses.position, self.script.guest
        most = guest.frames_per_act if guest is not None and self.script.has_guest else frames
        for done in range(0, frames, most):
            self.script.frames_per_act = min(most, frames - done)
            self.run.advance(self.script.frames_per_act)
        farthest = np.linalg.norm(self.run.poses.position - before, axis=1).max(initial=0.0)
        self.speed = float(farthest) / (frames * self.run.frame_s)
        if was_driven or movement(Poses.stack([self._still_poses, self.run.poses])) > STILL_WITHIN:
            self._still_since, self._still_poses = self.run.time, self.run.poses

    def puff(self, ray: Ray, hit: Hit, speed: float) -> None:
        """Blow once at a point, along the ray that points at it."""
        puff = Puff.aimed(speed, hit.point - PUFF_FROM * ray.direction, hit.point, Puff.seconds)
        self.run.blow(puff)
        self._blown_until = self.run.time + puff.duration

    def held_coin(self, hit: Hit, mass: float, height: float) -> SceneCards:
        """A coin held level over a point, at a height above the first thing that it would meet."""
        castle, kind = self.run.stage.castle, Kind.weighing(mass)
        over, below = Poses.at((*hit.point[:2], 0.0))[None], Boxes.of(castle.shapes, self.run.poses)
        pose = lowered(card_shape(kind, castle.stock), over, below)[0].shifted((0.0, 0.0, height))
        coin = Card(len(castle.cards), kind, 0, "coin", castle.cards[-1].piece + 1)
        return SceneCards(castle.stock, [coin], pose)

    def drop_refusal(self) -> str | None:
        """A run records a fixed set of bodies, so each coin begins a new one, from a castle that is whole."""
        if self.run.is_done or self.run.detector.fallen.any():
            return "Cards have fallen. Reset stands them up for another coin."
        if self.is_playing_event or self.table.is_handled:
            return "Let the table come to rest before you drop a coin."
        return f"The limit is {MAX_CARDS:,} cards and coins." if len(self.run.poses) >= MAX_CARDS else None

    def dropped(self, coin: SceneCards) -> "LiveTrial":
        """The trial that goes on in the same world, from the moment at which the coin is let go."""
        if reason := self.drop_refusal():
            raise InputError(reason)
        stage, (card,) = self.run.stage, coin.cards
        stock, drawing = stage.castle.stock, Builder(stage.castle.stock)
        drawing.adopt(stage.castle.cards, self.run.poses)
        drawing.adopt(coin.cards, coin.poses)
        body = stage.world.add(card_shape(card.kind, stock), coin.poses[0], stock.spec(card.kind).material)
        fallen, bodies = np.append(stage.fallen, False), stage.bodies.with_card(body)
        after = LiveTrial(replace(stage, castle=drawing.castle(), fallen=fallen, bodies=bodies))
        after.table.remark = f"a {card.kind.label} dropped on it"
        after._still_since = 0.0  # Which starts its clock.
        return after

    def stop_event(self) -> None:
        self.table.event_ends = min(self.table.event_ends, self.run.time)

    def air(self) -> tuple[Floats | None, Floats | None]:
        """The wind and the puff now, as a replay keeps them."""
        if not (airflow := self.run.airflow):
            return None, None
        now = np.array([self.run.time])
        return airflow.wind(now)[0], airflow.puff(now)[0]

    def falls(self) -> tuple[Fall | None, Fall | None]:
        """The first fall and the first collapse, of any castle."""
        return earliest_falls(self.run.detector.results(self.run.readings))

    def replay(self) -> Replay:
        replay = self.run.result().replay
        assert replay is not None
        return replay

    @property
    def _is_driven(self) -> bool:
        is_handled = self.table.is_handled or self.script.fingers is not None
        return self.is_playing_event or is_handled or self.run.time < self._blown_until


class EventButton(NamedTuple):
    """How an event is offered."""

    label: str
    key: str
    tip: str


EVENTS = {
    "shake": EventButton("Namatsu", "n", "Reset, and run the scenario's shake"),
    "bump": EventButton("Bump", "u", "Reset, and knock the table once"),
    "carry": EventButton("Carry", "c", "Reset, and carry the castle"),
    "blow": EventButton("Blow", "w", "Reset, and run the scenario's wind"),
    "load": EventButton("Load", "k", "Reset, and grow a weight on top"),
}


def as_run(name: str, scenario: Scenario) -> tuple[str, Scenario]:
    """The command and the scenario that a button stands for. A bump is a shake."""
    if name == "bump" and scenario.shake.motion != "bump":
        direction = scenario.shake.direction_deg
        kept = {} if direction is None else {"direction_deg": direction}
        scenario = scenario.changed({"shake": {"motion": "bump", **kept}})
    return "shake" if name == "bump" else name, scenario


def event_of(event: str, scenario: Scenario, stage: Stage) -> Motion | Script:
    """The stage must be that of `scenario.for_event(event)`."""
    if event == "blow":
        return blow_script(scenario, stage)
    if event == "load":
        return load_script(stage, scenario)
    if event == "carry":
        return scenario.carry_motion(Stream.MOTION.of(scenario.seed))
    return shake_script(scenario, stage).motion

"""Trying pulls in the mind: the cards that show, in a world of the bot's own."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from castle_sim.building.builder import drawn
from castle_sim.building.lowering import lowered
from castle_sim.building.settling import movement, settle, steady
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.games.moves import Pull, Stand
from castle_sim.games.sites.heap import heap_stage, with_karigoya_numbered
from castle_sim.games.spots import karigoya_parts
from castle_sim.games.state import GameState
from castle_sim.physics.engines import DEFAULT_ENGINE
from castle_sim.simulation import pull
from castle_sim.simulation.loop import Run
from castle_sim.units import MM

SETTLE = 0.3  # s at most, for the cards that rested on unseen ones.
AFTERMATH = 0.3  # s at most that the Karigoya are watched after a pull.
FRAMES = 3  # Between looks at the Karigoya.
FELLING = 3 * MM  # A Karigoya that moves this far is taken to fall one time in two.
LOST = 15 * MM  # And this far, always: the rest of a fall is the dearest part to simulate.


class Forecast(NamedTuple):
    is_freed: bool
    fall: float  # The chance that a Karigoya falls.


class Rehearsal:
    """A heap of rigid cards, put back as it was for each pull. Raises `DivergedError` if it cannot settle."""

    def __init__(self, state: GameState) -> None:
        stage = heap_stage(_flattened(state), state.absent, DEFAULT_ENGINE, bending=False)
        structure, bodies = stage.castle.structure, stage.bodies
        self._karigoya = np.flatnonzero(structure.castle_of != NONE)
        floors = {bodies[card]: bodies[structure.base[card]] for card in self._karigoya.tolist()}
        steady(stage.world, {wall: floor for wall, floor in floors.items() if wall != floor}, SETTLE)
        settle(stage.world, SETTLE)
        self._stage = replace(stage, castle=replace(stage.castle, poses=stage.poses()))
        self._start = stage.world.save()

    def forecast(self, move: Pull) -> Forecast:
        """Rocking is chaotic, so the farther a Karigoya moves, the less its standing here proves."""
        stage, moved = self._stage, 0.0
        stage.world.restore(self._start)
        script = pull.PullScript(stage, move.card, move.direction, move.speed)
        run = Run(stage, script)
        while not run.is_done and (run.ended_at is None or run.time < run.ended_at + AFTERMATH):
            run.advance(FRAMES)
            moved = max(moved, movement(Poses.stack([stage.castle.poses, run.poses])[:, self._karigoya]))
            if moved > LOST or run.detector.collapsed or run.has_diverged:
                return Forecast(is_freed=False, fall=1.0)
        return Forecast(script.is_freed, moved / (moved + FELLING))


def _flattened(state: GameState) -> Castle:
    """Cards that drape over each other would cross if they were only made flat, so each is laid again.

    Nor would a tent's walls meet, so each tent is stood squarely on its floor.
    """
    if state.castle.poses.bend is None:
        return state.castle
    castle = with_karigoya_numbered(state.castle, state.absent)
    poses, base = Poses(castle.poses.position.copy(), castle.poses.rotation.copy()), castle.structure.base
    in_play = [card.id for card in castle.cards if card.id not in state.absent]
    lying = [card for card in in_play if base[card] in (NONE, card)]
    for count, card in enumerate(lying):
        below = Boxes.of([castle.shapes[one] for one in lying[:count]], poses[lying[:count]])
        poses.position[card] = lowered(castle.shapes[card], poses[[card]], below)[0].position[0]
    square = drawn(karigoya_parts(Stand((0.0, 0.0), 0.0), 1), castle.stock).poses()
    for floor in (card for card in lying if base[card] == card):
        walls = [card for card in in_play if base[card] == floor != card]
        tent = poses[floor] @ square[0].inverse() @ square[1:]
        poses.position[walls], poses.rotation[walls] = tent.position, tent.rotation
    return replace(castle, poses=poses)

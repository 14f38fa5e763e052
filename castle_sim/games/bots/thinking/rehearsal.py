"""Trying pulls in the mind: the cards that show, in a world of the bot's own."""

from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from castle_sim.building.lowering import lowered
from castle_sim.building.settling import movement, settle, steady
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.games.moves import Pull
from castle_sim.games.sites.heap import HeapSite
from castle_sim.games.state import State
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

    def __init__(self, state: State) -> None:
        stage = HeapSite.of(_flattened(state), state.absent, "native", bending=False).stage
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
        script = pull.Pull(stage, move.card, move.direction, move.speed)
        run = Run(stage, script)
        while not run.is_done and (run.ended_at is None or run.time < run.ended_at + AFTERMATH):
            run.advance(FRAMES)
            moved = max(moved, movement(Poses.stack([stage.castle.poses, run.poses])[:, self._karigoya]))
            if moved > LOST or run.detector.collapsed or run.has_diverged:
                return Forecast(is_freed=False, fall=1.0)
        return Forecast(script.is_freed, moved / (moved + FELLING))


def _flattened(state: State) -> Castle:
    """Cards that drape over each other would cross if they were only made flat, so each is laid again."""
    castle = state.castle
    if castle.poses.bend is None:
        return castle
    poses = Poses(castle.poses.position.copy(), castle.poses.rotation)
    laid: list[int] = []
    in_play = (card for card in castle.cards if card.id not in state.absent)
    # The two walls of a tent go down together.
    for _, together in groupby(in_play, lambda card: (card.piece, card.id if card.loose else NONE)):
        ids = [card.id for card in together]
        below = Boxes.of([castle.shapes[card] for card in laid], poses[laid])
        poses.position[ids] = lowered(castle.shapes[ids[0]], poses[ids], below)[0].position
        laid += ids
    return replace(castle, poses=poses)

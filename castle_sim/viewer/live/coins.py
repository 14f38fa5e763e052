"""Dropping a coin on a live castle."""

from dataclasses import replace

import numpy as np

from castle_sim.building.builder import Builder
from castle_sim.building.lowering import lowered
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Card
from castle_sim.errors import InputError
from castle_sim.limits import MAX_CARDS
from castle_sim.viewer.live.trial import LiveTrial
from castle_sim.viewer.scene import SceneCards
from castle_sim.viewer.scene.picking import Hit


def held_coin(trial: LiveTrial, hit: Hit, mass: float, height: float) -> SceneCards:
    """A coin held level over a point, at a height above the first thing that it would meet."""
    castle, kind = trial.run.stage.castle, Kind.weighing(mass)
    over, below = Poses.at((*hit.point[:2], 0.0))[None], Boxes.of(castle.shapes, trial.run.poses)
    pose = lowered(card_shape(kind, castle.stock), over, below)[0].shifted((0.0, 0.0, height))
    return SceneCards(
        castle.stock, [Card(len(castle.cards), kind, 0, "coin", castle.cards[-1].piece + 1)], pose
    )


def drop_refusal(trial: LiveTrial) -> str | None:
    """A run records a fixed set of bodies, so each coin begins a new one, from a castle that is whole."""
    if trial.run.is_done or trial.run.detector.fallen.any():
        return "Cards have fallen. Reset stands them up for another coin."
    if trial.is_playing_event or trial.table.is_handled:
        return "Let the table come to rest before you drop a coin."
    return f"The limit is {MAX_CARDS:,} cards and coins." if len(trial.run.poses) >= MAX_CARDS else None


def dropped(trial: LiveTrial, coin: SceneCards) -> LiveTrial:
    """The trial that goes on in the same world, from the moment at which the coin is let go."""
    if reason := drop_refusal(trial):
        raise InputError(reason)
    stage, (card,) = trial.run.stage, coin.cards
    stock, drawing = stage.castle.stock, Builder(stage.castle.stock)
    drawing.adopt(stage.castle.cards, trial.run.poses)
    drawing.adopt(coin.cards, coin.poses)
    body = stage.world.add(card_shape(card.kind, stock), coin.poses[0], stock.spec(card.kind).material)
    fallen, bodies = np.append(stage.fallen, False), stage.bodies.with_card(body)
    after = LiveTrial(replace(stage, castle=drawing.castle(), fallen=fallen, bodies=bodies))
    after.table.remark = f"a {card.kind.label} dropped on it"
    after.wake()
    return after

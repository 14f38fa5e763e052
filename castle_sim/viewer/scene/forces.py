"""Showing what cannot be seen: moving air as streaks, and a growing load as a stack of weights."""

import math
from dataclasses import replace

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Card
from castle_sim.units import GRAM, MM, G
from castle_sim.viewer.scene.model import Pin, Scene, SceneCards
from castle_sim.viewer.ui import theme

CALM = 0.02  # m/s
STREAK_SECONDS, LONGEST_STREAK = 0.03, 0.14  # A streak is as long as the air goes in this time, up to metres.
CROSSINGS = 0.9  # Each second. At the air's own speed the streaks would only flicker.
AROUND = 0.09  # m of air that is shown on each side of the castle.
PUFF_REACH, PUFF_SPREAD = 0.24, 0.11  # m, and the half width that it gains for each metre.
STACKED_GRAMS, MOST_STACKED = (1, 5, 25, 125, 625), 20
TALLEST_STACK = 0.08  # m, up to 500 grams.
_LANES = np.random.default_rng(0).uniform(size=(28, 3))  # Each streak's start, side and height, as shares.


def with_air(
    scene: Scene, standing: SceneCards, time: float, wind: Floats | None, puff: Floats | None
) -> Scene:
    """With streaks for a wind round the cards at rest, and for a puff: its mouth, then its velocity."""
    draughts = [*([] if wind is None else [(wind, None)]), *([] if puff is None else [(puff[3:], puff[:3])])]
    streaks = [
        _streaks(standing, time, *draught) for draught in draughts if np.linalg.norm(draught[0]) > CALM
    ]
    return replace(scene, streaks=np.concatenate(streaks)) if streaks else scene


def _streaks(standing: SceneCards, time: float, velocity: Floats, mouth: Floats | None) -> Floats:
    speed = float(np.linalg.norm(velocity))
    ahead = velocity / speed
    aside = np.cross((0.0, 0.0, 1.0), ahead) if abs(ahead[2]) < 0.999 else np.array([0.0, 1.0, 0.0])
    aside /= np.linalg.norm(aside)
    along, across, up = (np.add(_LANES, (CROSSINGS * time, 0, 0)) % 1).T[..., None]
    if mouth is None:
        corners = standing.corners()
        low, high = corners.min(axis=0), corners.max(axis=0)
        middle, half = np.append((low + high)[:2] / 2, 0.0), math.dist(low[:2], high[:2]) / 2 + AROUND
        heads = (
            middle + half * ((2 * along - 1) * 1.5 * ahead + (2 * across - 1) * aside) + up * (0, 0, high[2])
        )
        tails = heads - min(speed * STREAK_SECONDS, LONGEST_STREAK) * ahead
    else:
        ways = ahead + 2 * PUFF_SPREAD * ((across - 0.5) * aside + (up - 0.5) * np.cross(ahead, aside))
        heads = mouth + along * PUFF_REACH * ways
        tails = mouth + np.maximum(along * PUFF_REACH - speed * STREAK_SECONDS / 3, 0) * ways
    return np.stack([tails, heads], axis=1)


def with_load(scene: Scene, start: Poses, applied: Floats, at: Floats) -> Scene:
    """With the weight that presses on the cards with the forces `applied`, having been set on over `at`."""
    loaded = np.flatnonzero(applied[:, 2] < 0)
    if not len(loaded):
        return scene
    grams, cards = float(-applied[loaded, 2].sum()) / G / GRAM, scene.solid
    moved = (cards.poses.position - start.position)[loaded].mean(axis=0)
    top = cards.corners().reshape(-1, 4, 3)[loaded, :, 2].max(axis=1).mean()
    each = next((each for each in STACKED_GRAMS if grams <= each * MOST_STACKED), STACKED_GRAMS[-1])
    kind, count = Kind.weighing(each * GRAM), min(max(round(grams / each), 1), MOST_STACKED)
    thickness = cards.stock.spec(kind).thickness
    foot = np.array([*(at + moved[:2]), top + 0.5 * MM])
    places = foot + np.outer(np.arange(count) + 0.5, (0, 0, 1.08 * thickness))
    stack = SceneCards(
        cards.stock, [Card(0, kind, 0, "load", 0)] * count, Poses.stack(list(map(Poses.at, places)))
    )
    return replace(scene, ghost=stack, pins=[*scene.pins, Pin(places[-1], f"{grams:.0f} grams", theme.GOLD)])

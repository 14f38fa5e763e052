"""What is added to a scene: tints and pins for falls, names and loads; streaks of air; a stack of weights."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.building.bodies import NOT_A_CARD
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Card, Castle
from castle_sim.physics.world import Contacts
from castle_sim.simulation.results import Cause, Verdict
from castle_sim.units import GRAM, MM, G
from castle_sim.viewer.scene import Pin, Scene, SceneCards, tint_of
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.rows import Legend, load_colours
from castle_sim.viewer.ui.theme import Colour

if TYPE_CHECKING:  # A picture need not wait for the statics to load.
    from castle_sim.simulation.strength import Strength

ALARM = (255, 56, 36)
LOAD_COVER = 0.9
NAME_GAP = 30 * MM
MOST_PINS = 4  # For one weak point.

CALM = 0.02  # m/s
STREAK_SECONDS, LONGEST_STREAK = 0.03, 0.14  # A streak is as long as the air goes in this time, up to metres.
CROSSINGS = 0.9  # Each second. At the air's own speed the streaks would only flicker.
AROUND = 0.09  # m of air that is shown on each side of the castle.
PUFF_REACH, PUFF_SPREAD = 0.24, 0.11  # m, and the half width that it gains for each metre.
STACKED_GRAMS, MOST_STACKED = (1, 5, 25, 125, 625), 20
_LANES = np.random.default_rng(0).uniform(size=(28, 3))  # Each streak's start, side and height, as shares.


class Marks:
    """Collects the tints and pins of one scene."""

    def __init__(self, poses: Poses) -> None:
        self.poses = poses
        self.tints = np.zeros((len(poses), 4))
        self.pins: list[Pin] = []

    def tint(self, cards: Iterable[int], colour: Colour, strength: float = 0.6) -> None:
        self.tints[list(cards)] = tint_of(colour, strength)

    def label(self, card: int, text: str, colour: Colour) -> None:
        self.pins.append(Pin(self.poses.position[card], text, colour))

    def fall(self, fall: Mapping[str, Any]) -> None:
        """Where it began; or in an older replay, which does not say, the first card to drop."""
        if not fall.get("origin_cards") or is_slide(fall):
            self.tint([fall["card"]], ALARM, 0.68)
            self.label(fall["card"], "Slid past the limit" if is_slide(fall) else "First to fall", ALARM)
            return
        self.tint(fall["origin_cards"], ALARM, 0.68)
        self.pins.append(
            Pin(np.multiply(fall["origin_mm"], MM), f"{fall['mechanism'].capitalize()} here", ALARM)
        )

    def names(self, names: Mapping[int, str], castle_of: Ints | None, standing: SceneCards) -> None:
        """Each on the table, in front of its castle."""
        for number, name in names.items() if castle_of is not None else ():
            if len(own := standing.corners()[np.repeat(castle_of == number, 4)]):
                front = np.array([(own[:, 0].min() + own[:, 0].max()) / 2, own[:, 1].min() - NAME_GAP, 0.0])
                self.pins.append(Pin(front, name, theme.side_colour(number), is_tag=True))

    def fell_in_building(self, fallen: Bools) -> None:
        if cards := np.flatnonzero(fallen).tolist():
            self.tint(cards, theme.GOLD)
            self.label(cards[0], "This falls", theme.GOLD)

    def loads(self, loads: Floats, heaviest: float) -> None:
        self.tints[:, :3] = load_colours(loads / max(heaviest, 1e-9)) / 255
        self.tints[:, 3] = LOAD_COVER

    def weak_point(self, strength: "Strength", table_friction: float) -> None:
        """Where the castle gives way, and the first card to move if that is another."""
        if not strength.stands:
            self._point_out(strength.gives_way, "Nothing holds this up", theme.VERMILION)
        elif strength.knife_edge:
            self._point_out(strength.knife_edge, "On a knife edge", theme.VERMILION)
        elif not strength.is_tilted:
            self._point_out(strength.gives_way, f"Moves first, at {strength.min_g:.3f} g or less", theme.GOLD)
        else:
            weak, limit = strength.castle_gives_way, strength.castle_min_g
            fate = "Slides whole" if limit >= table_friction else "Weak point: gives way"
            self._point_out(weak, f"{fate} at {limit:.3f} g", theme.VERMILION)
            if strength.min_g < limit and not set(weak) & set(strength.gives_way):
                self._point_out(strength.gives_way, f"Moves first, at {strength.min_g:.3f} g", theme.GOLD)

    def _point_out(self, cards: Sequence[int], text: str, colour: Colour) -> None:
        """The first card gets the text, and the next few a dot."""
        for index, card in enumerate(cards[:MOST_PINS]):
            self.label(card, "" if index else text, colour)


def live_loads(contacts: Contacts, count: int) -> Floats:
    """The newtons with which other cards press down on each card, as `Strength.loads` gives them at rest."""
    contacts = contacts.where((contacts.first != NOT_A_CARD) & (contacts.second != NOT_A_CARD))
    size = count + 1  # The last row and column are the table's.
    pairs, which = np.unique(contacts.first % size * size + contacts.second % size, return_inverse=True)
    lifts = np.bincount(which, contacts.force[:, 2], len(pairs))
    pressed = np.where(lifts > 0, pairs % size, pairs // size)
    return np.bincount(pressed, np.abs(lifts), size)[:count].astype(float)


def load_legend(heaviest: float) -> Legend:
    return Legend("Carries nothing", f"{heaviest / G / GRAM:.1f} grams")


def short_name(castle: Castle, number: int) -> str:
    card, level = castle.cards[number], castle.structure.level[number]
    return f"{card.kind.label} #{card.id}" + ("" if card.loose or card.kind.is_weight else f", level {level}")


def is_slide(fall: Mapping[str, Any] | None) -> bool:
    """Of a fall as a result's dict gives it. A replay of version 1 names no cause, and has only falls."""
    return fall is not None and fall.get("cause") == Cause.SLID


def verdict_name(verdict: str, collapse: Mapping[str, Any] | None) -> str:
    return "Slid away" if verdict == Verdict.COLLAPSED and is_slide(collapse) else verdict.capitalize()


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

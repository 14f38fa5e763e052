"""Tints and pins: the first card to fall, the loads, and the weak point."""

from collections.abc import Iterable

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.castle.model import Castle
from castle_sim.physics.world import Contacts
from castle_sim.simulation.strength import Strength
from castle_sim.units import GRAM, G
from castle_sim.viewer.scene.model import Pin
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.rows import Legend, load_colours
from castle_sim.viewer.ui.theme import Colour

ALARM = (255, 56, 36)
LOAD_COVER = 0.9


class Marks:
    """Collects the tints and pins of one scene."""

    def __init__(self, poses: Poses) -> None:
        self.poses = poses
        self.tints = np.zeros((len(poses), 4))
        self.pins: list[Pin] = []

    def tint(self, cards: Iterable[int], colour: Colour, strength: float = 0.6) -> None:
        self.tints[list(cards)] = (*np.divide(colour, 255), strength)

    def label(self, card: int, text: str, colour: Colour) -> None:
        self.pins.append(Pin(self.poses.position[card], text, colour))

    def first_fall(self, card: int) -> None:
        self.tint([card], ALARM, 0.68)
        self.label(card, "First to fall", ALARM)

    def loads(self, loads: Floats, heaviest: float) -> None:
        self.tints[:, :3] = load_colours(loads / max(heaviest, 1e-9)) / 255
        self.tints[:, 3] = LOAD_COVER

    def weak_point(self, strength: Strength) -> None:
        if strength.gives_way:
            text = (
                f"Weak point: gives way at {strength.min_g:.2f} g"
                if strength.stands
                else "Nothing holds this up"
            )
            self.label(strength.gives_way[0], text, theme.VERMILION)
            self.pins += [
                Pin(self.poses.position[card], "", theme.VERMILION) for card in strength.gives_way[1:4]
            ]


def live_loads(contacts: Contacts, count: int) -> Floats:
    """The newtons with which other cards press down on each card, as `Strength.loads` gives them at rest."""
    size = count + 1  # The last row and column are the table's.
    pairs, which = np.unique(contacts.first % size * size + contacts.second % size, return_inverse=True)
    lifts = np.bincount(which, contacts.force[:, 2], len(pairs))
    pressed = np.where(lifts > 0, pairs % size, pairs // size)
    return np.bincount(pressed, np.abs(lifts), size)[:count].astype(float)


def load_legend(heaviest: float) -> Legend:
    return Legend("Carries nothing", f"{heaviest / G / GRAM:.1f} grams")


def short_name(castle: Castle, number: int) -> str:
    card, level = castle.cards[number], castle.structure.level[number]
    return f"{card.kind.label} #{card.id}" + ("" if card.loose else f", level {level}")

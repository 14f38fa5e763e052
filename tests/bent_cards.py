"""Bent cards for tests of what shows them."""

from dataclasses import replace
from functools import cache

import numpy as np

import castle_sim
from castle_sim.building.builder import Builder
from castle_sim.cards.bends import term_count, term_degrees
from castle_sim.cards.material import Material
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.stock import CardSpec, Kind, Stock
from castle_sim.castle.model import Card

UNTURNED = {
    "castle": {"storeys": 2, "cap": "roof", "quarter_turn": False},
    "hand": "perfect",
    "bending": True,
}


@cache
def bent_fall():
    """The replay of two unturned storeys, shaken down."""
    return castle_sim.shake({**UNTURNED, "shake": {"rate_g_per_s": 2.0}}, record=True).replay


def warped_floor():
    """A castle of one large Yanegae in the air, bent by several millimetres with every term."""
    terms = term_count(8)
    bend = (
        np.random.default_rng(3).normal(size=(1, 3, terms)) / np.maximum(np.add(*term_degrees(terms)), 2) ** 5
    )
    bend *= np.array([[0.002], [0.002], [0.1]])
    pose = Poses.at((0.01, -0.02, 0.05), turned(0.4) @ turned(0.2, axis=0))[None]
    return replace(_castle_of(Stock.of(), Kind.LARGE_YANEGAE, pose), poses=pose.bent_by(bend))


def beer_mat():
    """A castle of one thick card that is none of the game's."""
    spec = CardSpec("beer_mat", (0.1, 0.05), 0.002, 0.6, Material(0.4, 0.4, (0.1, 0.1)))
    return _castle_of(Stock.of().with_cards(spec), spec.kind, Poses.at((0, 0, 0.001))[None])


def _castle_of(stock, kind, poses):
    builder = Builder(stock)
    builder.adopt([Card(0, kind, 0, "card", 0)], poses)
    return builder.castle()

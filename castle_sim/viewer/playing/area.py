"""Every side's castle on the one table that is drawn, each at a place of its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.games.moves import Carry, Pull
from castle_sim.games.state import State
from castle_sim.games.table import GAP, offsets
from castle_sim.units import MM
from castle_sim.viewer.playing.playback import Playback
from castle_sim.viewer.scene import Pin, Scene, SceneCards, framing_points, radius_under, table_radius
from castle_sim.viewer.scene.marks import ALARM
from castle_sim.viewer.scene.model import HEADROOM, circle, swept, tint_of
from castle_sim.viewer.ui import theme

CASTLE_SPACING = 190 * MM  # Between castles that are never shaken together.
TAG_GAP = 45 * MM  # From a castle to its owner's name.
LEAST_HALF = np.array([70 * MM, 50 * MM])  # Of an empty place.
TALLEST_FRAMED = 0.45  # m. A goal up to this height is in view from the first move.
SLIDE_SECONDS = 0.15
HELD = (0.1, 1.0, 0.5, 0.6)  # The tint of the card that is to be pulled.


class PlayArea:
    """The places slide apart as the castles widen."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.places = self._goal = _places(state)
        self._anchor: int | None = None
        self._measured: tuple[State, bytes, float] | None = None

    @property
    def radius(self) -> float:
        """Of the table, which has room for every place."""
        if self._measured is None or self._measured[:2] != (self.state, self.places.tobytes()):
            standing = joined([self.cards(place) for place in range(len(self.places))])
            least = max(table_radius(standing), float(np.abs(self.places).max()) + CASTLE_SPACING)
            self._measured = self.state, self.places.tobytes(), radius_under(standing.poses, least)
        return self._measured[2]

    def tick(self, state: State, seconds: float, anchor: int | None = None) -> None:
        """The place `anchor`, where a person is building, stays put while the others make room."""
        is_shaken = state.variant.end == "shake" and state.ended_by is not None  # Ruins stay where they fell.
        if (state.castles is not self.state.castles or anchor != self._anchor) and not is_shaken:
            spaced = _places(state)
            self._goal = spaced if anchor is None else spaced + (self._goal[anchor] - spaced[anchor])
        self._anchor = anchor
        self.state, gap = state, self._goal - self.places
        is_there = np.abs(gap).max() < 0.5 * MM
        self.places = self._goal if is_there else self._goal - gap * np.exp(-seconds / SLIDE_SECONDS)

    def cards(self, place: int) -> SceneCards:
        """The cards in play at one place."""
        return SceneCards.of(self.state.castles[place]).without(self.state.absent).shifted(self.places[place])

    def extent(self, place: int) -> tuple[Floats, Floats]:
        """The low and the high x and y of a place, with all that is on it."""
        corners, middle = self.cards(place).corners()[:, :2], self.places[place, :2]
        points = np.vstack([corners, middle - LEAST_HALF, middle + LEAST_HALF])
        return points.min(axis=0), points.max(axis=0)

    def neighbour_under(self, cards: SceneCards, own: int) -> int | None:
        """The other place, if any, that some cards reach into or beyond."""
        x = cards.corners()[:, 0]
        if own > 0 and x.min(initial=np.inf) < self.extent(own - 1)[1][0]:
            return own - 1
        if own + 1 < len(self.places) and x.max(initial=-np.inf) > self.extent(own + 1)[0][0]:
            return own + 1
        return None

    def scene(self, playback: Playback | None) -> Scene:
        groups = [self.cards(place) for place in range(len(self.places))]
        standing, radius = joined(groups), self.radius
        moving = playback.scene() if playback else None
        if playback is None or moving is None:
            return Scene(standing, radius, pins=self._tags())
        move, place = playback.played.move, playback.played.site
        if isinstance(move, Carry):
            return moving
        if place is None:
            return replace(moving, radius=max(radius, moving.radius), pins=self._tags())
        centre = self.places[place]
        groups[place] = _marked(moving.solid, playback).without(self.state.absent).shifted(centre)
        pins = (
            [] if isinstance(move, Pull) else [pin._replace(point=pin.point + centre) for pin in moving.pins]
        )
        solid = joined(groups)
        return Scene(
            solid, radius_under(solid.poses, radius), pins=[*self._tags(), *pins], speed=moving.speed
        )

    def framing_points(self, place: int | None, playback: Playback | None) -> Floats:
        """Of one place, or with None of them all."""
        if playback is not None and isinstance(playback.played.move, Carry):
            site, replay = self.state.site, playback.played.replay
            points = self._bounds_of(site) - self.places[site]
            return points if replay is None else swept(points, replay.table)
        if self.state.variant.mechanism == "pulling":
            return _bounds_of_heap(self.state)
        places = range(len(self.places)) if place is None else [place]
        return np.vstack([self._bounds_of(place) for place in places])

    def _bounds_of(self, place: int) -> Floats:
        castle = self.state.castles[place]
        headroom = HEADROOM if self.state.ended_by is None else 10 * MM
        if (antei := self.state.goal(place).antei) and self.state.ended_by is None:
            tallest = (antei + 1) * castle.stock.wall_size(Kind.HEKI)[0]
            top = min(tallest, max(castle.height + HEADROOM, TALLEST_FRAMED))
            headroom = max(top - castle.height, 10 * MM)
        points = framing_points(SceneCards.of(castle), headroom)
        return np.vstack([points + self.places[place], self._tag_point(place) - (0.0, TAG_GAP, 0.0)])

    def _tag_point(self, place: int) -> Floats:
        return np.array([self.places[place, 0], self.extent(place)[0][1] - TAG_GAP, 0.0])

    def _tags(self) -> list[Pin]:
        state = self.state
        return [
            Pin(self._tag_point(side), state.side_name(side), theme.side_colour(side), is_tag=True)
            for side in range(len(self.places) if len(self.places) > 1 else 0)
        ]


def joined(groups: Sequence[SceneCards]) -> SceneCards:
    tints = [np.zeros((len(one.cards), 4)) if one.tints is None else one.tints for one in groups]
    cards = [card for one in groups for card in one.cards]
    return SceneCards(
        groups[0].stock, cards, Poses.concatenate([one.poses for one in groups]), np.vstack(tints)
    )


def _marked(cards: SceneCards, playback: Playback) -> SceneCards:
    """In a pull, the card in the hand is green, and those that have toppled are red."""
    move, replay = playback.played.move, playback.played.replay
    if not isinstance(move, Pull) or replay is None:
        return cards
    tints = np.zeros((len(cards.cards), 4))
    tints[replay.fall_times <= playback.time] = tint_of(ALARM)
    tints[move.card] = HELD
    return replace(cards, tints=tints)


def _bounds_of_heap(state: State) -> Floats:
    """It is steady, so that a card which is dragged out does not move the view."""
    half = np.array([*state.variant.house_rules.heap_mm, 0.0]) * MM / 2
    ring = circle(16) * (half + TAG_GAP)
    return np.vstack([ring, 0.7 * ring + (0.0, 0.0, HEADROOM)])


def _places(state: State) -> Floats:
    if len(state.castles) == 1:
        return np.zeros((1, 3))
    return offsets(state.castles, GAP if state.variant.end == "shake" else CASTLE_SPACING)

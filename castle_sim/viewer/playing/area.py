"""Every side's castle on the one table that is drawn, each at a place of its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.games import table
from castle_sim.games.hand import CarryByHand, SlideScript
from castle_sim.games.moves import Carry, Pull
from castle_sim.games.state import GameState
from castle_sim.physics.world import TableTop
from castle_sim.units import MM
from castle_sim.viewer.live.steering import Steering
from castle_sim.viewer.playing.playback import Playback
from castle_sim.viewer.scene import (
    HEADROOM,
    Pin,
    Scene,
    SceneCards,
    circle,
    framing_points,
    is_over,
    radius_under,
    square_top,
    swept,
    tint_of,
)
from castle_sim.viewer.scene.marks import ALARM
from castle_sim.viewer.ui import theme

TAG_GAP = 45 * MM  # From a castle to its owner's name.
TALLEST_FRAMED = 0.45  # m. A goal up to this height is in view from the first move.
SLIDE_SECONDS = 0.15
LONGEST_SLIDE = 0.4  # m. A castle that was carried farther is simply at its new seat.
HELD = (0.1, 1.0, 0.5, 0.6)  # The tint of the card that is pulled.


class PlayArea:
    """The places slide apart as the castles widen."""

    def __init__(self, state: GameState) -> None:
        self.state = state
        self.places = self._spaced = self._goal = table.places(state)
        self._top = table.table_top(state)
        self._anchor: int | None = None

    @property
    def top(self) -> TableTop:
        """The table, which has room for every place."""
        return table.shifted_top(self._top, self._goal[0] - self._spaced[0])

    def tick(self, state: GameState, seconds: float, anchor: int | None = None) -> None:
        """The place `anchor`, where a person is building, stays put while the others make room."""
        is_shaken = state.variant.end == "shake" and state.ended_by is not None  # Ruins stay where they fell.
        if (state.castles is not self.state.castles or anchor != self._anchor) and not is_shaken:
            self._spaced, self._top = table.places(state), table.table_top(state)
            is_free = anchor is None or state.variant.end == "carry"
            self._goal = self._spaced + (0.0 if is_free else self._goal[anchor] - self._spaced[anchor])
        self._anchor = anchor
        self.state, gap = state, self._goal - self.places
        is_there = not 0.5 * MM < np.abs(gap).max() < LONGEST_SLIDE
        self.places = self._goal if is_there else self._goal - gap * np.exp(-seconds / SLIDE_SECONDS)

    def set_down(self, place: int, offset: Floats) -> None:
        """A castle was carried so far by hand. It slides the rest of the way to its seat."""
        self.places = self.places + np.outer(np.arange(len(self.places)) == place, offset * (1, 1, 0))

    def cards(self, place: int) -> SceneCards:
        """The cards in play at one place."""
        return SceneCards.of(self.state.castles[place]).without(self.state.absent).shifted(self.places[place])

    def extent(self, place: int) -> tuple[Floats, Floats]:
        """The low and the high x and y of a place, with all that is on it."""
        corners, middle = self.cards(place).corners()[:, :2], self.places[place, :2]
        points = np.vstack([corners, middle - table.LEAST_HALF, middle + table.LEAST_HALF])
        return points.min(axis=0), points.max(axis=0)

    def neighbour_under(self, cards: SceneCards, own: int) -> int | None:
        """The other place, if any, that some cards reach into; or in a row, beyond."""
        if self.state.variant.end == "carry":
            nearest = np.linalg.norm(self.places - cards.poses.position[:1], axis=1).argmin()
            return None if nearest == own else int(nearest)
        x = cards.corners()[:, 0]
        if own > 0 and x.min(initial=np.inf) < self.extent(own - 1)[1][0]:
            return own - 1
        if own + 1 < len(self.places) and x.max(initial=-np.inf) > self.extent(own + 1)[0][0]:
            return own + 1
        return None

    def scene(self, playbacks: Sequence[Playback], hand: Steering | None, site: int) -> Scene:
        """With the moves that are being watched, and one that is being made by hand at a site."""
        groups, pins, speed = [self.cards(place) for place in range(len(self.places))], self._tags(), 0.0
        is_carried = hand is not None and isinstance(hand.live.script, CarryByHand)
        if hand is not None:
            groups[site] = _in_the_hand(hand).shifted(self.places[site])
        for playback in () if is_carried else playbacks:
            move, place, moving = playback.played.move, playback.played.site, playback.scene()
            if moving is None:
                continue
            if isinstance(move, Carry):
                return moving
            if place is None:
                return replace(moving, radius=self._under(moving.solid), pins=[*pins, *moving.pins])
            centre, speed = self.places[place], moving.speed
            groups[place] = _marked(moving.solid, playback).without(self.state.absent).shifted(centre)
            pins += [pin._replace(point=pin.point + centre) for pin in moving.pins]
        solid = joined(groups)
        return Scene(solid, self._under(solid), pins=pins, speed=speed)

    def framing_points(self, place: int | None, playback: Playback | None) -> Floats:
        """Of one place, or with None of them all."""
        if playback is not None and isinstance(playback.played.move, Carry):
            site, replay = playback.before.site, playback.played.replay
            points = self._bounds_of(site) - self.places[site]
            return points if replay is None else swept(points, replay.table)
        if self.state.variant.mechanism == "pulling":
            return _bounds_of_heap(self.state)
        places = range(len(self.places)) if place is None else [place]
        return np.vstack([self._bounds_of(place) for place in places])

    def route_points(self, place: int) -> Floats:
        """What a carry passes: the castle at its place, and at the next seat."""
        points = framing_points(self.cards(place), 10 * MM)
        return np.vstack([points, points + table.next_seat(replace(self.state, seat=place))])

    def _under(self, cards: SceneCards) -> TableTop:
        """In a game from before tables had an edge, the drawn one grows to stay under the cards."""
        if self.state.variant.house_rules.table_edge or is_over(self.top, cards.poses.position):
            return self.top
        return square_top(radius_under(cards.poses, self.top.high[0]))

    def _bounds_of(self, place: int) -> Floats:
        castle = self.state.castles[place]
        headroom = HEADROOM if self.state.ended_by is None else 10 * MM
        if (antei := self.state.goal(place).antei) and self.state.ended_by is None:
            tallest = (antei + 1) * castle.stock.wall_size(Kind.HEKI)[0] + HEADROOM / 3
            top = min(tallest, max(castle.height + HEADROOM, TALLEST_FRAMED))
            headroom = max(top - castle.height, 10 * MM)
        points = framing_points(SceneCards.of(castle), headroom)
        return np.vstack([points + self.places[place], self._tag_point(place, 2 * TAG_GAP)])

    def _tag_point(self, place: int, gap: float = TAG_GAP) -> Floats:
        """On the owner's side of a place."""
        if self.state.variant.end == "carry":
            return self.places[place] * (1 + (table.LEAST_HALF[0] + gap) / np.linalg.norm(self.places[place]))
        return np.array([self.places[place, 0], max(self.extent(place)[0][1], self.top.low[1]) - gap, 0.0])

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


def _in_the_hand(hand: Steering) -> SceneCards:
    cards, run, move = hand.cards, hand.live.run, hand.live.run.script
    if isinstance(move, CarryByHand):
        return cards.shifted(move.place)
    if isinstance(move, SlideScript):
        cards = _pulled(cards, move.card, run.detector.fallen)
    return cards.without(run.out_of_play)


def _marked(cards: SceneCards, playback: Playback) -> SceneCards:
    move, replay = playback.played.move, playback.played.replay
    if not isinstance(move, Pull) or replay is None:
        return cards
    pulled = _pulled(cards, move.card, replay.fall_times <= playback.time)
    return pulled.without([move.card] if playback.shows_outcome and replay.result["freed"] else [])


def _pulled(cards: SceneCards, card: int, fallen: Bools) -> SceneCards:
    """The card in the hand is green, and those that have toppled are red."""
    tints = np.outer(fallen, tint_of(ALARM))
    tints[card] = HELD
    return replace(cards, tints=tints)


def _bounds_of_heap(state: GameState) -> Floats:
    """It is steady, so that a card which is dragged out does not move the view."""
    half = np.array([*state.variant.house_rules.heap_mm, 0.0]) * MM / 2
    ring = circle(16) * (half + 2 * TAG_GAP)
    return np.vstack([ring, 0.7 * ring + (0.0, 0.0, HEADROOM)])

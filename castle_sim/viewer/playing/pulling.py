"""Kitzune: standing the Karigoya on the heap, and pulling Heki out of it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import cast

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.placements import tidy_turn
from castle_sim.cards.poses import Poses
from castle_sim.castle.plan import QUARTER_TURN
from castle_sim.castle.structure import NONE
from castle_sim.games.game import IllegalMoveError
from castle_sim.games.hand import SlideScript, at_most
from castle_sim.games.moves import Gesture, Move, Pull, Stand
from castle_sim.games.referee.building import ARMS_REACH
from castle_sim.games.sight import look
from castle_sim.games.spots import karigoya_parts
from castle_sim.units import MM
from castle_sim.viewer.editing.placing import FITS, MISFITS
from castle_sim.viewer.editing.snapping import free_place
from castle_sim.viewer.live.steering import Steering
from castle_sim.viewer.modes.base import Pointer
from castle_sim.viewer.modes.placer_panel import FINE_TURN
from castle_sim.viewer.playing.area import HELD
from castle_sim.viewer.playing.controls import ADVISED, Controls, Prompt
from castle_sim.viewer.playing.session import GamePosition
from castle_sim.viewer.scene import Line, Pin, Scene, SceneCards, arrow
from castle_sim.viewer.scene.picking import Hit, pick
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.rows import Button, Readout, Row, slider

WOBBLE = 0.5 * MM  # A Karigoya whose wall has moved this far is pointed out.
GHOST_AHEAD = 160 * MM
DEAD_ZONE = 12 * MM  # Round a card's middle, where the pointer gives no direction.


class StandControls(Controls):
    """Before the pulling, the players take turns to stand the Karigoya on the heap."""

    gestures = (("Click", "Stand the Karigoya"),)
    turn = 0.0
    aimed: Stand | None = None
    _is_fresh = False  # Until the pointer finds another place, no red ghost covers the last Karigoya.

    def begin_turn(self) -> None:
        super().begin_turn()
        self.aimed = None

    def aim(self, pointer: Pointer | None) -> None:
        hit = pointer and pick(pointer.ray, self.area.cards(0), self.area.top)
        castle = self.state.castle
        self.aimed = Stand(free_place(hit, castle, self.turn, snaps=False).at, self.turn) if hit else None
        if self._is_fresh and self.aimed is not None:
            self._is_fresh = self.session.position.refusal(self.aimed) is not None
            self.aimed = None if self._is_fresh else self.aimed

    def click(self, pointer: Pointer) -> None:
        self._is_fresh = False
        self.aim(pointer)
        if self.advice is not None:
            self.drop_advice()
        elif self.aimed is not None:
            if reason := self.session.position.refusal(self.aimed):
                raise IllegalMoveError(f"Not placed. {reason}")
            self.session.play(self.aimed)
            self._is_fresh = True

    def prompt(self) -> Prompt:
        position = self.session.position
        if advice := self.advice_prompt():
            return advice
        if self.aimed is None:
            text = "Click on the heap to stand a Karigoya. Keep them apart, or one will fell the next."
            return Prompt(text)
        if reason := position.refusal(self.aimed):
            return Prompt(reason, theme.VERMILION)
        return Prompt("Click to stand it here; R turns it.", theme.JADE)

    def marked(self, scene: Scene, pending: Move | None) -> Scene:
        move = pending or self.advice or self.aimed
        if not isinstance(move, Stand):
            return scene
        cards = _ghost(self.session.position, move)
        return replace(scene, ghost=cards.tinted(ADVISED) if move is self.advice else cards)

    def tools(self) -> Sequence[tuple[Button, ...]]:
        turn = Button("Turn", lambda: self._turn(QUARTER_TURN), "turn", "r", "Turn it by a quarter")
        return [(turn, self.hint_button())]

    def keys(self) -> tuple[Button, ...]:
        return (
            Button("Nudge", lambda: self._turn(FINE_TURN), key="shift+r", tip="Turn it by 15°"),
            Button("Never mind", self.drop_advice, key="escape"),
        )

    def rows(self) -> list[Row]:
        state = self.state
        return [
            Readout("Heki in the heap", str(len(state.heap))),
            Readout("Karigoya to stand", f"{state.to_stand} of {state.variant.karigoya}"),
        ]

    def _turn(self, angle: float) -> None:
        self.turn = tidy_turn(self.turn + angle)


@lru_cache(maxsize=4)
def _ghost(position: GamePosition, move: Stand) -> SceneCards:
    """It is asked for in every frame."""
    site = position.site
    cards, poses, _ = site.tried(karigoya_parts(move, 1))
    return SceneCards(site.castle.stock, cards, poses).tinted(MISFITS if position.refusal(move) else FITS)


class PullControls(Controls):
    """A Heki is slid out by hand, or one click chooses it and a second says which way it goes."""

    gestures = (
        ("Drag a card", "Slide it out by hand"),
        ("Click", "Choose a Heki"),
        ("Click again", "Pull it towards the pointer"),
    )
    speed_mm_s = 100.0
    hovered: int | None = None
    chosen: int | None = None
    direction = 0.0
    _pointed: bytes | None = None
    _pressed: tuple[Pointer, int, Hit] | None = None  # And the card that it was on, and where.
    _is_dragged = _has_direction = False

    def begin_turn(self) -> None:
        super().begin_turn()
        self.hovered = self.chosen = self._pressed = None

    def choose(self, card: int | None, direction: float | None = None) -> None:
        """By default it will go straight out from the middle of the heap."""
        self.session.require_legal(None if card is None else Pull(card, hand=Gesture()))
        if card is not None:
            x, y, _ = self._poses.position[card]
            self.direction = math.atan2(y, x) if direction is None else direction
        self.chosen = card
        self.drop_advice()

    def show_advice(self, move: Move) -> None:
        if isinstance(move, Pull):
            self.choose(move.card, move.direction)
        super().show_advice(move)

    def press(self, pointer: Pointer) -> bool:
        cards = self.area.cards(0)
        if (hit := pick(pointer.ray, cards)) is None or hit.card is None:
            return False
        self._pressed = pointer, cards.cards[hit.card].id, hit
        self._is_dragged = self._has_direction = False
        return True

    def drag(self, pointer: Pointer) -> None:
        if self._pressed is None or not pointer.has_travelled:
            return
        _, card, hit = self._pressed
        if self.hand.is_on:
            self._slide(pointer, card, hit)
            return
        if not self._is_dragged:
            self._is_dragged, self.chosen = True, None
            self.choose(card)
        self._has_direction = self._point(pointer, hit.point)

    def release(self) -> None:
        """With the hand off, a drag that ends where it began pulls nothing."""
        pressed, self._pressed = self._pressed, None
        if (hand := self.session.hand) is not None:
            hand.is_let_go = True
        if pressed is None or not self.is_on_turn or (self.hand.is_on and self._is_dragged):
            return
        if not self._is_dragged:
            self.click(pressed[0])
        elif self._has_direction and self.chosen is not None:
            self.pull()
        else:
            self.choose(None)

    def hand_prompt(self, hand: Steering) -> Prompt:
        if not hand.is_holding:
            return Prompt("")
        if _wobbling(hand):
            return Prompt("A Karigoya is moving. Ease off, stop, or go another way.", theme.GOLD)
        return Prompt("Slide it clear of every other card. It is yours as soon as it is.", theme.JADE)

    def pull(self) -> None:
        self.session.require_legal()
        if self.chosen is None:
            raise IllegalMoveError("Click a Heki of the heap first.")
        self.session.play(Pull(self.chosen, self.direction, self.speed_mm_s * MM))

    def aim(self, pointer: Pointer | None) -> None:
        cards = self.area.cards(0)
        hit = pointer and pick(pointer.ray, cards)
        self.hovered = cards.cards[hit.card].id if hit and hit.card is not None else None
        # A pointer at rest must not undo what the keys have set.
        pointed, self._pointed = self._pointed, pointer and pointer.ray.direction.tobytes()
        if pointer and pointed != self._pointed and self.advice is None:
            self._point(pointer)

    def click(self, pointer: Pointer) -> None:
        self.aim(pointer)
        if self._rules.hand_only and self.hovered is not None:
            self.session.require_legal(Pull(self.hovered))  # Which says that it must be dragged.
        elif self.chosen is None:
            self.choose(self.hovered)
        elif self.hovered == self.chosen:
            self.choose(None)
        else:
            self._point(pointer)
            self.pull()

    def prompt(self) -> Prompt:
        cards = self.state.castle.cards
        if advice := self.advice_prompt():
            return advice
        if self.chosen is not None and self._pressed and self._is_dragged:
            return Prompt("Release the button to pull it this way, or drag back to leave it.", theme.JADE)
        if self.chosen is not None:
            text = f"Point the way out for this {cards[self.chosen].value}, and click to pull. Esc lets go."
            return Prompt(text, theme.JADE)
        if self.hovered is None:
            return Prompt("Press on a Heki, and drag it out of the heap. Right-drag to look around.")
        if not cards[self.hovered].loose:
            return Prompt("That is part of a Karigoya: choose a Heki of the heap.", theme.VERMILION)
        how = "Drag it out" if self._rules.hand_only else "Drag it out, or click to choose it"
        return Prompt(f"A Heki worth {cards[self.hovered].value}. {how}.", theme.JADE)

    def marked(self, scene: Scene, pending: Move | None) -> Scene:
        if (hand := self.session.hand) is not None:
            return _with_the_finger(scene, hand) if hand.is_holding else scene
        card, direction = self.chosen, self.direction
        if isinstance(pending, Pull):
            card, direction = pending.card, pending.direction or 0.0
        solid, lit = scene.solid, self.hovered if card is None else card
        is_lit = np.array([one.id == lit and one.loose for one in solid.cards])
        scene = replace(scene, solid=replace(solid, tints=np.outer(is_lit, HELD)))
        if card is None:
            return scene
        pose, ahead = self._poses[[card]], np.array([math.cos(direction), math.sin(direction), 0.0])
        top = max(one[2] for one, shown in zip(solid.poses.position, solid.cards, strict=True) if shown.loose)
        out = pose.shifted(GHOST_AHEAD * ahead + (0.0, 0.0, top - pose.position[0, 2] + 2 * MM))
        ghost = SceneCards(solid.stock, [solid.cards[int(is_lit.argmax())]], out, np.array([HELD]))
        return replace(scene, ghost=ghost, lines=arrow(pose.position[0], direction, theme.JADE))

    def tools(self) -> Sequence[tuple[Button, ...]]:
        has_card = self.is_on_turn and self.chosen is not None
        let_go = partial(self.choose, None)
        if self._rules.hand_only:
            return [(self.hint_button(),)]
        return [
            (
                Button("Next card", self._next_card, "card", "n", "Choose the next Heki that shows"),
                Button("Turn", partial(self._turn, FINE_TURN), "turn", "r", "Turn the way out by 15°"),
                Button("Let go", let_go, "undo", "escape", "Choose another Heki", is_enabled=has_card),
            ),
            (
                *self.hand_buttons(),
                self.hint_button(),
                Button("Pull", self.pull, "pull", "enter", "Pull the chosen Heki", is_on=has_card),
            ),
        ]

    def keys(self) -> tuple[Button, ...]:
        return (Button("Turn back", partial(self._turn, -FINE_TURN), key="shift+r", tip="Turn it back"),)

    def rows(self) -> list[Row]:
        state = self.state
        rows: list[Row] = [
            Readout("Heki in the heap", str(len(state.heap))),
            Readout("Karigoya standing", f"{len(state.karigoya)} of {state.variant.karigoya}"),
        ]
        if state.players[self.seat].is_bot:
            return rows
        speed = slider(self, "speed_mm_s", "Speed", "{:g} mm/s", 20, 600, 10, "How fast a click pulls")
        return [*rows, *self.hand_rows(), *([] if self._rules.hand_only else [speed])]

    @property
    def _poses(self) -> Poses:
        return self.state.castle.poses

    def _slide(self, pointer: Pointer, card: int, hit: Hit) -> None:
        if not self._is_dragged and hit.place is not None:
            self._is_dragged, self.chosen, (x, y, _) = True, None, hit.place.tolist()
            self.drop_advice()
            self.session.take_hold(Pull(card, hand=Gesture(help=self.hand.help), grip=(x, y)))
        distance = pointer.ray.to_height(hit.point[2])
        if (hand := self.session.hand) is not None and math.isfinite(distance):
            hand.move_to(at_most(pointer.ray.at(distance) - hit.point, ARMS_REACH))

    def _point(self, pointer: Pointer, start: Floats | None = None) -> bool:
        """Aim from a point, by default the card's middle. Returns whether that gave a direction."""
        if self.chosen is None:
            return False
        start = self._poses.position[self.chosen] if start is None else start
        if math.isinf(distance := pointer.ray.to_height(start[2])):
            return False
        x, y, _ = pointer.ray.at(distance) - start
        is_far = math.hypot(x, y) > DEAD_ZONE
        self.direction = math.atan2(y, x) if is_far else self.direction
        return is_far

    def _turn(self, angle: float) -> None:
        self.direction += angle
        self.drop_advice()

    def _next_card(self) -> None:
        self.session.require_legal()
        state = self.state
        heap = look(state).cards.tolist()[::-1] or [card.id for card in state.heap]
        self.choose(heap[(heap.index(self.chosen) + 1) % len(heap) if self.chosen in heap else 0])


def _wobbling(hand: Steering) -> list[int]:
    """The walls of the Karigoya that have moved since the pull began."""
    castle = hand.live.run.stage.castle
    moved = np.linalg.norm(hand.live.poses.position - castle.poses.position, axis=1)
    numbers = np.where((moved > WOBBLE) & castle.structure.upright, castle.structure.castle_of, NONE)
    return [int((numbers == number).argmax()) for number in set(numbers.tolist()) - {NONE}]


def _with_the_finger(scene: Scene, hand: Steering) -> Scene:
    script = cast(SlideScript, hand.live.script)
    pins = [Pin(hand.live.poses.position[wall], "Moving", theme.GOLD) for wall in _wobbling(hand)]
    lead = Line(np.array([script.finger, script.start + hand.goal]), theme.SKY)
    return replace(scene, pins=[*pins, Pin(script.finger, "", theme.SKY)], lines=[lead])

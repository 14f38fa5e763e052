"""The trials of the games of survival: Hakkobu's carry, and Namatsu's shake."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, cast

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.castle.plan import Point
from castle_sim.games.hand import AT_THE_SEAT, BELOW, CARRY_HEIGHT, CarryByHand
from castle_sim.games.moves import STROKE_S, Carry, Gesture, Move, Shake
from castle_sim.games.referee import longest_gesture
from castle_sim.games.sites.shaking import LiveShake
from castle_sim.games.table import next_seat
from castle_sim.units import DEG, MM, G
from castle_sim.viewer.live.steering import HandSettings, Steering
from castle_sim.viewer.modes.base import Pointer
from castle_sim.viewer.modes.dragging import TableDrag
from castle_sim.viewer.playing.area import PlayArea
from castle_sim.viewer.playing.controls import Controls, Prompt, move_buttons, ready_prompt
from castle_sim.viewer.playing.session import Session
from castle_sim.viewer.scene import Line, Pin, Scene, SceneCards, arrow_beside, circle
from castle_sim.viewer.scene.picking import closest_approach, pick
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.rows import Button, Readout, Row, toggle

GEAR = 0.8 * MM  # Up or down, for each point that the pointer moves.
NEAR_THE_CASTLE = 110 * MM  # A press this near its axis takes hold of it.
STOPPED = 15 * MM  # Between the castle and the pointer's goal.
FARTHEST = 3.0  # m from the start. Near the horizon, a pixel is a long way.

_CARRY_PROMPTS = {
    "lift": "Keep dragging up, until the castle is high enough to carry.",
    "walk": "Walk the blue ring into the white one. Start, turn and stop gently.",
    "lower": "Now drag down slowly, to set it on the table.",
}

MOST_STROKES = 8  # Between two pictures. If the physics cannot keep up, time slows.


class CarryControls(Controls):
    """One drag lifts the castle, walks it to the seat on the left, and sets it down.

    The castle stays in the hand if the button is let go, so the drag may be made in several parts.
    """

    gestures = (("Drag the castle", "Up, across to the ring, and down"),)
    phase: Literal["lift", "walk", "lower"] = "lift"
    _last: Pointer | None = None

    def begin_turn(self) -> None:
        super().begin_turn()
        self.phase, self._last = "lift", None

    def press(self, pointer: Pointer) -> bool:
        hand, height = self.session.hand, self.state.castle.height
        axis = self._place + self._carried + np.linspace((0, 0, 0), (0, 0, height), 6)
        if closest_approach(pointer.ray, axis)[1].min() > NEAR_THE_CASTLE and hand is None:
            return False
        self._last = pointer if self.hand.is_on or hand else None
        return self._last is not None

    def drag(self, pointer: Pointer) -> None:
        if self._last is None or not pointer.has_travelled:
            return
        hand = self.session.hand or self.session.take_hold(Carry(Gesture(help=self.hand.help)))
        last, self._last = self._last, pointer
        goal = hand.goal + self._travel(last.pixel, pointer.pixel)
        goal[2] = min(max(goal[2], -BELOW), CARRY_HEIGHT)
        hand.move_to(goal if math.hypot(*goal) < FARTHEST else hand.goal)
        self.phase = "walk" if self.phase == "lift" and goal[2] == CARRY_HEIGHT else self.phase

    def release(self) -> None:
        self._last = None

    def steer(self, seconds: float) -> None:
        if (hand := self.session.hand) is None:
            return
        script = _script(hand)
        if self.phase == "walk" and script.is_over_the_seat and math.dist(hand.goal, script.place) < STOPPED:
            self.phase = "lower"
        if not hand.live.is_holding and script.is_holding:  # Its time is up.
            self.session.hand_over()

    def prompt(self) -> Prompt:
        if self.hand.is_on:
            return Prompt("The castle is ready. Press on it, and drag up to lift it.", theme.GOLD)
        return Prompt("The castle is ready. Press Carry to take it to the next seat.", theme.GOLD)

    def hand_prompt(self, hand: Steering) -> Prompt:
        return Prompt(_CARRY_PROMPTS[self.phase] if hand.is_holding else "", theme.JADE)

    def marked(self, scene: Scene, pending: Move | None) -> Scene:
        seat = self._place + next_seat(self.state)
        ring = circle(32)[[*range(32), 0]] * AT_THE_SEAT
        colour = theme.JADE if self.phase == "lower" else theme.PAPER
        lines, pins = [Line(seat + ring, colour)], [Pin(seat, "The seat on your left", colour)]
        if (hand := self.session.hand) and hand.is_holding:
            over = self._place + self._carried
            under, goal = over * (1, 1, 0), self._place + hand.goal
            lines += [Line(under + ring / 3, theme.SKY), Line(np.array([under, over, goal]), theme.SKY)]
            pins = []  # Its label would hide the castle as that arrives.
        return replace(scene, lines=lines, pins=[*scene.pins, *pins])

    def tools(self) -> Sequence[tuple[Button, ...]]:
        if self.session.hand is not None:
            return [(Button("Carry", self.session.hand_over, "carry", "enter", "Let the usual walk do it"),)]
        return [self.hand_buttons(), move_buttons(self.session, self.is_on_turn and not self.hand.is_on)]

    def rows(self) -> list[Row]:
        hand, longest = self.session.hand, longest_gesture(self.state, Carry())
        felt, time = (math.hypot(*hand.live.run.acceleration[:2]) / G, hand.live.time) if hand else (0.0, 0.0)
        return [
            Readout("Acceleration", f"{felt:.2f} g"),
            Readout("Time", f"{time:.0f} of {longest:.0f} s"),
            *self.hand_rows(),
        ]

    @property
    def _carried(self) -> Floats:
        return _script(hand).place if (hand := self.session.hand) else np.zeros(3)

    def _travel(self, start: Point, end: Point) -> Floats:
        """The castle follows the pointer sideways while it is lifted, or it would be left behind."""
        if self.phase == "walk":
            return self._across(start, end)
        up = np.array([0.0, 0.0, GEAR * (start[1] - end[1])])
        return up + self._across(start, (end[0], start[1])) if self.phase == "lift" else up

    def _across(self, *ends: Point) -> Floats:
        rays = [self.viewer.camera.ray(*np.multiply(end, self.viewer.scale)) for end in ends]
        height = CARRY_HEIGHT + self.state.castle.height / 2
        distances = [ray.to_height(height) for ray in rays]
        if max(distances) == math.inf:
            return np.zeros(3)
        return (rays[1].at(distances[1]) - rays[0].at(distances[0])) * (1, 1, 0)


def _script(hand: Steering) -> CarryByHand:
    return cast(CarryByHand, hand.live.script)


class ShakeControls(Controls):
    """Once every castle is ready, the machine shakes the table, or a person drags it.

    The shake by hand begins when the table is first pressed. It cannot be taken back after that.
    """

    gestures = (("Drag the table", "Shake it, with Drag table on"),)

    def __init__(self, session: Session, area: PlayArea, seat: int, hand: HandSettings) -> None:
        super().__init__(session, area, seat, hand)
        self.begin_turn()

    def begin_turn(self) -> None:
        super().begin_turn()
        self.is_by_hand = False
        self.live: LiveShake | None = None
        self.drag_goal = self.dragged_to = self._hand = np.zeros(2)
        self.dragging = None
        self._owed = 0.0
        self._last_seen: tuple[Poses, Floats] | None = None  # Once the rest is being simulated.

    def tick(self, seconds: float) -> None:
        if (live := self.live) is None or self.session.is_paused:
            return
        strokes, self._owed = divmod(self._owed + seconds + 1e-9, STROKE_S)
        # The pointer is read once for each picture. Taken as one jump, a smooth drag would jolt the table.
        for left in range(min(int(strokes), MOST_STROKES), 0, -1):
            self._hand = self._hand + (self.drag_goal - self._hand) / left
            x, y = self._hand.tolist()
            live.stroke((x, y))
            if live.is_over:
                self.finish()
                return
        self.dragged_to = live.table[:2]

    def finish(self) -> None:
        if self.live is not None:
            live, self._last_seen = self.live, (self.live.poses, self.live.table)
            self.session.play(live if live.time else Shake(), live.time)

    def press(self, pointer: Pointer) -> bool:
        table = Poses.at((*self.dragged_to, 0.0))
        hit = pick(pointer.ray.seen_from(table), self.area.cards(0), self.area.top)
        if not self.is_by_hand or hit is None:
            return False
        self.live = self.live or self.session.position.game.begin_shake()
        self.dragging = TableDrag(self, table, hit)
        return True

    def prompt(self) -> Prompt:
        if self.live is not None:
            return Prompt("Drag the table to and fro. Stop leaves the rest to the machine.", theme.JADE)
        if self.is_by_hand:
            text = "Take hold of the table and drag it to and fro. The clock starts as you press."
            return Prompt(text, theme.JADE)
        return Prompt(ready_prompt(self.session.position) or "", theme.GOLD)

    def marked(self, scene: Scene, pending: Move | None) -> Scene:
        if (live := self.live) is None:
            direction = self._rules.shake_direction_deg * DEG
            return replace(scene, lines=[] if self.is_by_hand else arrow_beside(scene.solid, direction))
        poses, table = self._last_seen or (live.poses, live.table)
        return replace(scene, solid=replace(SceneCards.of(live.row), poses=poses), table=Poses.at(table))

    def tools(self) -> Sequence[tuple[Button, ...]]:
        if self.live is not None:
            return [(Button("Stop", self.finish, "flag", "enter", "Leave the rest to the machine"),)]
        by_hand = toggle(self, "is_by_hand", "Drag table", "table", "d", "Shake the table with the mouse")
        return [(by_hand, *move_buttons(self.session, self.is_on_turn and not self.is_by_hand))]

    def rows(self) -> list[Row]:
        rules, live = self._rules, self.live
        felt, time = (live.felt_g, live.time) if live else (0.0, 0.0)
        return [
            Readout("Acceleration", f"{felt:.2f} of {rules.hand_shake_g:g} g"),
            Readout("Reach", f"{np.hypot(*self.dragged_to) / MM:.0f} of {rules.hand_shake_mm:g} mm"),
            Readout("Time", f"{time:.1f} of {rules.hand_shake_s:g} s"),
        ]

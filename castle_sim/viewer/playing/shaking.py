"""Namatsu's shake, once every castle is ready: by the machine, or by a person who drags the table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.games.moves import STROKE_S, Move, Shake
from castle_sim.games.sites.shaking import LiveShake
from castle_sim.units import DEG, MM
from castle_sim.viewer.live.steering import HandSettings
from castle_sim.viewer.modes.base import Pointer
from castle_sim.viewer.modes.dragging import TableDrag
from castle_sim.viewer.playing.area import PlayArea
from castle_sim.viewer.playing.controls import Controls, Prompt, move_buttons, ready_prompt
from castle_sim.viewer.playing.session import Session
from castle_sim.viewer.scene import Scene, SceneCards, arrow_beside
from castle_sim.viewer.scene.picking import pick
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.rows import Button, Readout, Row, toggle

MOST_STROKES = 8  # Between two pictures. If the physics cannot keep up, time slows.


class ShakeControls(Controls):
    """The shake by hand begins when the table is first pressed. It cannot be taken back after that."""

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
            return Prompt(
                "Take hold of the table and drag it to and fro. The clock starts as you press.", theme.JADE
            )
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
        rules, live = self.session.position.state.variant.house_rules, self.live
        felt, time = (live.felt_g, live.time) if live else (0.0, 0.0)
        return [
            Readout("Acceleration", f"{felt:.2f} of {rules.hand_shake_g:g} g"),
            Readout("Reach", f"{np.hypot(*self.dragged_to) / MM:.0f} of {rules.hand_shake_mm:g} mm"),
            Readout("Time", f"{time:.1f} of {rules.hand_shake_s:g} s"),
        ]

"""Testing a castle under live physics: running its events, and pulling, blowing and dropping by hand."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, replace
from enum import StrEnum
from functools import partial

from castle_sim.arrays import Floats
from castle_sim.games.table import TABLE_HEIGHT, tray_under
from castle_sim.motion.gait import LIFT_HEIGHT
from castle_sim.simulation.load_test import LoadScript
from castle_sim.units import DEG, GRAM, MM, G
from castle_sim.viewer.editing.document import CastleDocument
from castle_sim.viewer.editing.study import Studies, Study
from castle_sim.viewer.live.pacing import Pacer
from castle_sim.viewer.live.trial import EVENTS, LiveTrial, as_run, event_of
from castle_sim.viewer.modes import common
from castle_sim.viewer.modes.base import Hud, Pointer
from castle_sim.viewer.modes.dragging import CardDrag, TableDrag
from castle_sim.viewer.scene import (
    TALLEST_STACK,
    Scene,
    SceneCards,
    arrow_beside,
    framing_of_run,
    square_top,
    table_radius,
)
from castle_sim.viewer.scene.marks import Marks, live_loads, load_legend, short_name, with_air, with_load
from castle_sim.viewer.scene.picking import Hit, pick
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.rows import Button, ButtonGrid, Heading, Row, slider, toggle

STRONGEST_G, STRENGTH_STEP_G = 1.0, 0.05


class PointerTool(StrEnum):
    """What the main button does on the scene."""

    PULL = "pull"
    TABLE = "table"
    PUFF = "puff"
    COIN = "coin"


_TOOL_HINTS = {
    PointerTool.PULL: "Shake the table, or drag a card to pull it. Drag anywhere else to look around.",
    PointerTool.TABLE: "Drag the table to move it. Drag with the right button to look around.",
    PointerTool.PUFF: "Click to blow at that spot, from where you are looking. Drag to look around.",
    PointerTool.COIN: "Click to drop the coin. Drag to look around.",
}


class LiveMode(common.CastleMode):
    title = "Test"
    tip = "Shake, carry, blow on and load the castle, once there is one"

    def __init__(self, document: CastleDocument, studies: Studies) -> None:
        super().__init__(document, studies)
        self.strength_g, self.frequency = 0.15, 2.0
        given = document.draft.base.shake.direction_deg
        self._chosen_deg = given % 180 if isinstance(given, float) else None
        self._weakest_deg = 90.0
        self.is_shaking = False
        self.touch = PointerTool.PULL
        self.puff_m_s, self.coin_grams, self.drop_mm = 4.5, 7.5, 20.0
        self.pacer = Pacer()
        self.trial: LiveTrial | None = None
        self._earlier: LiveTrial | None = None
        self._tried: Study | None = None
        self._coin: SceneCards | None = None  # Held over the pointer.
        self._event: str | None = None  # Chosen last, for the draft `_event_draft`.
        self._event_draft = document.draft

    @property
    def study(self) -> Study:
        """Of the castle as the chosen event needs it: with air for a wind."""
        draft = self.document.draft
        event = self._event if draft is self._event_draft else None
        return self._studies.of(draft.for_event(event) if event else draft)

    @property
    def direction_deg(self) -> float:
        """Of shaking by hand: the weakest of the castle's strength, until another is chosen."""
        return self._weakest_deg if self._chosen_deg is None else self._chosen_deg

    @direction_deg.setter
    def direction_deg(self, degrees: float) -> None:
        self._chosen_deg = degrees

    @property
    def worksite(self) -> object:
        is_aiming = self.touch in (PointerTool.PUFF, PointerTool.COIN) and self._event is None
        return self._tried if is_aiming else None

    @property
    def is_available(self) -> bool:
        return bool(self.document.draft.plan)

    def last_run(self) -> LiveTrial | None:
        """The latest trial with something in it to replay, which outlasts a reset or an edit."""
        return self.trial if self.trial is not None and self.trial.run.time > 0 else self._earlier

    def enter(self) -> None:
        self.hovered = None
        self._drop_outdated_trial()
        if self.trial is None:
            self._event = None

    def reset(self, event: str | None = None) -> None:
        """Stand the castle up again, and perhaps play one of `EVENTS` on it, once it has been built."""
        self._event, self._event_draft = event, self.document.draft
        self._end_trial()
        self.pacer.is_paused = False
        self._begin()

    def play(self, event: str) -> None:
        """Start an event, or stop it if it is under way."""
        if not self._is_playing(event):
            self.reset(event)
        elif self.trial is not None and self.trial.script.guest is None:
            self.trial.stop_event()
        else:
            self.reset()

    def choose(self, touch: PointerTool) -> None:
        """Take up a tool, or put it down if it is in hand."""
        self.touch = PointerTool.PULL if touch is self.touch else touch

    def step(self) -> None:
        self.pacer.is_paused = True
        if self.trial is not None:
            self.trial.advance(1)

    def strengthen(self, by_g: float) -> None:
        self.strength_g = min(max(round(self.strength_g + by_g, 2), 0.0), STRONGEST_G)

    def tick(self, seconds: float, pointer: Pointer | None) -> None:
        if self.study.strength is not None and not self.is_shaking:
            self._weakest_deg = self.study.strength.castle_direction_deg % 180
        if self.trial is not None:
            self._drop_outdated_trial()
        if self.trial is None:
            self._begin()
            return
        table = self.trial.table
        table.strength = self.strength_g * G * self.is_shaking
        table.frequency, table.direction = self.frequency, self.direction_deg * DEG
        if not self.trial.is_at_rest:
            self.pacer.tick(self.trial.run, seconds, self.trial.advance)
        is_pointing = self.dragging is None and self.touch is not PointerTool.TABLE
        hit = self._hit(pointer) if pointer and is_pointing else None
        self.hovered = hit.card if hit and self.touch is not PointerTool.COIN else None
        can_drop = self.touch is PointerTool.COIN and self.trial.drop_refusal() is None
        self._coin = self._held_coin(self.trial, hit) if hit and can_drop else None

    def while_drawn(self) -> AbstractContextManager[None]:
        return self.pacer.catching_up(self.trial.run, self.trial.advance) if self.trial else nullcontext()

    def click(self, pointer: Pointer) -> None:
        if self.trial is None or (hit := self._hit(pointer)) is None:
            return
        if self.touch is PointerTool.PUFF:
            self.trial.puff(pointer.ray.seen_from(self.scene().seen_table), hit, self.puff_m_s)
        elif self.touch is PointerTool.COIN:
            self.trial, self._coin = self.trial.dropped(self._held_coin(self.trial, hit)), None

    def press(self, pointer: Pointer) -> bool:
        if self.trial is None or self.trial.run.is_done or (hit := self._hit(pointer)) is None:
            return False
        table = self.scene().seen_table
        if self.touch is PointerTool.TABLE:
            self.dragging = TableDrag(self.trial.table, table, hit)
        elif hit.card is not None and self.touch is PointerTool.PULL:
            self.dragging = CardDrag(self.trial, hit, pointer.ray.seen_from(table), self.scene)
        return self.dragging is not None

    def framing_points(self) -> Floats:
        trial, is_loaded = self.trial, self.touch is PointerTool.COIN or self._event == "load"
        route = trial.route if trial and trial.script.event == "carry" else None
        slid = self.scene() if trial and trial.has_slid_away else None
        return framing_of_run(self._standing(), True, is_loaded, route, slid)

    def scene(self) -> Scene:
        standing = self._standing()
        if self.trial is None:
            return Scene(standing, table_radius(standing))
        run, strength = self.trial.run, self.study.strength
        marks, (first_fall, collapse) = Marks(run.poses), self.trial.falls()
        if self.shows_loads:
            contacts = run.stage.bodies.between_cards(run.world.contacts())
            marks.loads(live_loads(contacts, len(run.poses)), self._heaviest())
            if strength is not None and first_fall is None:
                marks.weak_point(strength, run.stage.castle.table_friction)
        if first_fall is not None:
            marks.fall(asdict(collapse or first_fall))
        marks.names(run.stage.castle.names, run.stage.castle.structure.castle_of, standing)
        if isinstance(self.dragging, CardDrag):
            self.dragging.mark(marks)
        elif self.hovered is not None:
            marks.tint([self.hovered], theme.SKY, 0.35)
        cards = replace(standing, poses=run.poses, tints=marks.tints)
        is_carried = run.script.event == "carry"
        top = run.world.top or table_radius(standing)
        scene = Scene(cards, top, self.trial.table_pose, is_carried, self._coin, marks.pins, self.trial.speed)
        if (direction := self._arrow_direction(self.trial)) is not None:
            scene = replace(scene, lines=arrow_beside(standing, direction))
        if isinstance(guest := self.trial.script.guest, LoadScript) and run.applied is not None:
            scene = with_load(scene, standing.poses, run.applied, guest.at)
        return with_air(scene, standing, run.time, *self.trial.air())

    def hud(self) -> Hud:
        def tool(touch: PointerTool, label: str, icon: str, key: str, tip: str) -> Button:
            return Button(label, partial(self.choose, touch), icon, key, tip, touch is self.touch)

        events = tuple(
            Button(label, partial(self.play, name), "", key, tip, self._is_playing(name))
            for name, (label, key, tip) in EVENTS.items()
        )
        has_air = bool(self.document.draft.base.air)
        switch_air = partial(self.document.set_air, not has_air)
        tools = (
            (
                toggle(self, "is_shaking", "Shake", "shake", "s", "Start or stop shaking the table"),
                tool(PointerTool.TABLE, "Drag table", "table", "d", "Move the table with the mouse"),
                tool(PointerTool.PUFF, "Puff", "wind", "p", "Blow where you click"),
                tool(PointerTool.COIN, "Coin", "coin", "o", "Drop a coin where you click"),
            ),
            (
                common.pause_button(self.pacer.is_paused, self.pacer.toggle_pause),
                Button("Step", self.step, "step", ".", "One step of 10 ms"),
                common.slow_button(self.pacer.speed, self.pacer.next_speed),
                Button("Reset", self.reset, "reset", "r", "Stand the castle up again"),
            ),
            (
                self.loads_button(),
                Button("Air", switch_air, "air", "a", "Let the cards feel the air", has_air),
                self.bending_button(),
                common.exaggeration_button(self.viewer.exaggerator, self.study.draft.base.bending),
            ),
        )
        keys = (
            *events,
            Button("Harder", partial(self.strengthen, STRENGTH_STEP_G), key="]", tip="Shake harder"),
            Button("Softer", partial(self.strengthen, -STRENGTH_STEP_G), key="[", tip="Shake more gently"),
        )
        gestures = (("Drag a card", "Pull it"),)
        rows = (
            *common.status_rows(self.trial, self.study, self.pacer),
            Heading("Events"),
            ButtonGrid(events, columns=3),
            *self._controls(),
        )
        return Hud(rows, tools, self._hint(), keys=keys, gestures=gestures)

    def _begin(self) -> None:
        """Start a trial, if the castle has been built."""
        if self.document.draft is not self._event_draft:
            self._event = None
        study, name = self.study, self._event
        if study.stage is None:
            return
        self._event = None  # An event that is refused is not tried again.
        command, scenario = as_run(name or "live", study.draft.scenario)
        if not study.is_ready_for(command, scenario):
            self._event = name
            return
        stage = study.fresh_stage()
        event = event_of(command, scenario, stage) if name else None
        if command == "carry":
            stage.world.top = tray_under(stage.castle, TABLE_HEIGHT + LIFT_HEIGHT)
        else:
            stage.world.top = square_top(table_radius(SceneCards.of(stage.castle)))
        self.trial = LiveTrial(stage, command, event)
        self._event, self._tried = name, study

    def _arrow_direction(self, trial: LiveTrial) -> float | None:
        """That of the shake under way, or else of the one that S would start."""
        if self._event is not None:
            return trial.table.aim if trial.script.event == "shake" else None
        return self.direction_deg * DEG if self.touch is PointerTool.PULL else None

    def _held_coin(self, trial: LiveTrial, hit: Hit) -> SceneCards:
        return trial.held_coin(hit, self.coin_grams * GRAM, self.drop_mm * MM)

    def _drop_outdated_trial(self) -> None:
        if self._tried is not self.study:
            self._end_trial()

    def _end_trial(self) -> None:
        self._earlier, self.is_shaking = self.last_run(), False
        self.trial = self.hovered = self.dragging = self._coin = None

    def _standing(self) -> SceneCards:
        castle = self.document.draft.castle if self.trial is None else self.trial.run.stage.castle
        return SceneCards.of(castle)

    def _hit(self, pointer: Pointer) -> Hit | None:
        assert self.trial is not None
        scene = self.viewer.exaggerator.shown(self.scene())
        return pick(pointer.ray.seen_from(scene.seen_table), scene.solid, scene.top)

    def _is_playing(self, event: str) -> bool:
        return event == self._event and (self.trial is None or self.trial.is_playing_event)

    def _heaviest(self) -> float:
        """The top of the load scale. It is the castle's at rest, so that colours compare over time."""
        if self.study.strength is not None and self.study.strength.loads.any():
            return float(self.study.strength.loads.max())
        return G * sum(shape.mass for shape in self.document.draft.castle.shapes)

    def _controls(self) -> list[Row]:
        rows: list[Row]
        if self.touch is PointerTool.PUFF:
            rows = [Heading("Puff"), slider(self, "puff_m_s", "At the lips", "{:.1f} m/s", 0.5, 15.0, 0.5)]
        elif self.touch is PointerTool.COIN:
            rows = [
                Heading("Coin"),
                slider(self, "coin_grams", "Mass", "{:g} grams", 0.5, 50.0, 0.5),
                slider(self, "drop_mm", "Drop", "{:g} mm", 0.0, TALLEST_STACK / MM, 1.0),
            ]
        else:
            rows = [
                Heading("Shaking"),
                slider(self, "strength_g", "How hard", "{:.2f} g", 0.0, STRONGEST_G, 0.01),
                slider(self, "frequency", "How fast", "{:.1f} Hz", 1.0, 8.0, 0.1),
                slider(self, "direction_deg", "Which way", "{:.0f}°", 0.0, 180.0, 5.0),
            ]
        return [*rows, Heading("Load"), load_legend(self._heaviest())] if self.shows_loads else rows

    def _hint(self) -> str:
        if self.trial is None:
            return ""
        run = self.trial.run
        if run.verdict == "unbuildable":
            return "It fell while it was being built. Go back to Build, and mend it."
        if self.pacer.is_paused:
            return "Paused. Space goes on, and Step moves by 10 ms."
        if self.trial.is_playing_event:
            return common.event_hint(self.trial)
        if isinstance(self.dragging, CardDrag):
            return "Drag up to lift it, or down and sideways to slide it out."
        if self.hovered is not None and self.touch is PointerTool.PULL:
            return f"Drag to pull {short_name(run.stage.castle, self.hovered)}."
        return common.aftermath_hint(self.trial) or _TOOL_HINTS[self.touch]

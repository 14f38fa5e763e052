"""Testing a castle under live physics: shaking it, carrying it, dragging its table and pulling its cards."""

import math
from dataclasses import asdict, replace
from functools import partial

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.simulation.stage import Stream
from castle_sim.units import DEG, MM, G
from castle_sim.viewer.editing.document import CastleDocument
from castle_sim.viewer.editing.study import Studies, Study
from castle_sim.viewer.live.dragging import CardDrag, TableDrag
from castle_sim.viewer.live.pacing import Pacer
from castle_sim.viewer.live.trial import LiveTrial
from castle_sim.viewer.modes import common
from castle_sim.viewer.modes.base import Hud, Mode, Pointer
from castle_sim.viewer.modes.build import castle_file
from castle_sim.viewer.scene import TRAY, Cards, Scene, framing_points, radius_under, table_radius
from castle_sim.viewer.scene.marks import Marks, live_loads, load_legend, short_name
from castle_sim.viewer.scene.picking import Hit, pick
from castle_sim.viewer.scene.timeline import SPILL
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.controls import Button, Slider
from castle_sim.viewer.ui.rows import Figure, Heading, Note, Row, Title
from castle_sim.viewer.ui.saving import Saveable

STRONGEST_G, STRENGTH_STEP_G = 1.0, 0.05


class LiveMode(Mode):
    title = "Test"
    tip = "Shake, carry and pull the castle, once there is one"

    def __init__(self, document: CastleDocument, studies: Studies) -> None:
        self.document, self._studies = document, studies
        shake = document.draft.base.shake
        self.strength_g, self.frequency, self.direction_deg = 0.15, 2.0, shake.direction_deg % 180
        self.is_shaking = self.drags_table = self.shows_loads = False
        self.pacer = Pacer()
        self.trial: LiveTrial | None = None
        self.hovered: int | None = None
        self._dragging: CardDrag | TableDrag | None = None
        self._tried: Study | None = None

    @property
    def study(self) -> Study:
        return self._studies.of(self.document.draft)

    @property
    def is_available(self) -> bool:
        return bool(self.document.draft.plan)

    def saveable(self) -> Saveable | None:
        return castle_file(self.document)

    def last_run(self) -> LiveTrial | None:
        """The trial, once there is something in it to replay."""
        return self.trial if self.trial is not None and self.trial.run.time > 0 else None

    def enter(self) -> None:
        self.hovered = None
        self._drop_outdated_trial()

    def reset(self, event: str | None = None) -> None:
        """Stand the castle up again, and perhaps play the scenario's "shake" or "carry" on it."""
        if self.study.stage is None:
            return
        scenario, motion = self.document.draft.base, None
        if event is not None:
            make = scenario.shake_motion if event == "shake" else scenario.carry_motion
            motion = make(Stream.MOTION.of(scenario.seed))
        self.trial, self._tried = LiveTrial(self.study.fresh_stage(), event or "live", motion), self.study
        self.is_shaking = self.pacer.is_paused = False
        self._dragging = None

    def play(self, event: str) -> None:
        """Start an event, or stop it if it is under way."""
        if self._is_playing(event) and self.trial is not None:
            self.trial.stop_event()
        else:
            self.reset(event)

    def step(self) -> None:
        self.pacer.is_paused = True
        if self.trial is not None:
            self.trial.advance(1)

    def strengthen(self, by_g: float) -> None:
        self.strength_g = min(max(round(self.strength_g + by_g, 2), 0.0), STRONGEST_G)

    def tick(self, seconds: float, pointer: Pointer | None) -> None:
        if self.trial is not None:
            self._drop_outdated_trial()
        if self.trial is None:
            was_shaking = self.is_shaking
            self.reset()
            self.is_shaking = was_shaking
            return
        table = self.trial.table
        table.strength = self.strength_g * G * self.is_shaking
        table.frequency, table.direction = self.frequency, self.direction_deg * DEG
        if not self.trial.is_at_rest:
            self.pacer.tick(self.trial.run, seconds, self.trial.advance)
        hit = self._hit(pointer) if pointer and not self._dragging and not self.drags_table else None
        self.hovered = hit.card if hit else None

    def press(self, pointer: Pointer) -> bool:
        if self.trial is None or self.trial.run.is_done or (hit := self._hit(pointer)) is None:
            return False
        if self.drags_table:
            self._dragging = TableDrag(self.trial.table, self.scene().seen_table, hit)
        elif hit.card is not None:
            self._dragging = CardDrag(self.trial, hit, pointer.ray.seen_from(self.scene().seen_table))
        return self._dragging is not None

    def drag(self, pointer: Pointer) -> None:
        if self._dragging is not None:
            self._dragging.follow(pointer.ray, self.scene().seen_table)

    def release(self) -> None:
        if self._dragging is not None:
            self._dragging.let_go()
        self._dragging = None

    def framing_points(self) -> Floats:
        points = framing_points(self._standing(), spill=SPILL)
        if self.trial is None or not self.trial.has_slid_away:
            return points
        scene = self.scene()
        return np.vstack([points, scene.seen_table.apply(scene.solid.corners())])

    def scene(self) -> Scene:
        standing = self._standing()
        if self.trial is None:
            return Scene(standing, table_radius(standing))
        run, strength = self.trial.run, self.study.strength
        marks, (first_fall, _) = Marks(run.poses), self.trial.falls()
        if self.shows_loads:
            marks.loads(live_loads(run.world.contacts(), len(run.poses)), self._heaviest())
            if strength is not None and first_fall is None:
                marks.weak_point(strength, standing.stock.table_friction)
        if first_fall is not None:
            marks.first_fall(asdict(first_fall))
        if isinstance(self._dragging, CardDrag):
            self._dragging.mark(marks)
        elif self.hovered is not None:
            marks.tint([self.hovered], theme.SKY, 0.35)
        cards = replace(standing, poses=run.poses, tints=marks.tints)
        is_carried = run.script.event == "carry"
        radius = radius_under(run.poses, TRAY if is_carried else table_radius(standing))
        return Scene(
            cards, radius, self.trial.table_pose, is_carried, pins=marks.pins, speed=self.trial.speed
        )

    def hud(self) -> Hud:
        def event(name: str, label: str, icon: str, key: str, tip: str) -> Button:
            return Button(
                label, partial(self.play, name), icon, key, tip, self._is_playing(name), bool(self.trial)
            )

        tools = (
            (
                common.toggle(self, "is_shaking", "Shake", "shake", "s", "Start or stop shaking the table"),
                common.toggle(
                    self, "drags_table", "Drag table", "table", "t", "Move the table with the mouse"
                ),
                event("shake", "Namatsu", "quake", "n", "Reset, and run the scenario's shake"),
                event("carry", "Carry", "carry", "c", "Reset, and carry the castle"),
            ),
            (
                common.pause_button(self.pacer.is_paused, self.pacer.toggle_pause),
                Button("Step", self.step, "step", ".", "One step of 10 ms"),
                common.slow_button(self.pacer.speed, self.pacer.next_speed),
                Button("Reset", self.reset, "reset", "r", "Stand the castle up again"),
            ),
            (
                common.loads_button(self),
                common.bending_button(self.document),
                common.exaggeration_button(self.viewer.exaggerator, self.document.draft.base.bending),
            ),
        )
        keys = (
            Button("Harder", partial(self.strengthen, STRENGTH_STEP_G), key="]", tip="Shake harder"),
            Button("Softer", partial(self.strengthen, -STRENGTH_STEP_G), key="[", tip="Shake more gently"),
        )
        gestures = (("Drag a card", "Pull it"),)
        return Hud((*self._status(), *self._controls()), tools, self._hint(), keys=keys, gestures=gestures)

    def _drop_outdated_trial(self) -> None:
        if self._tried is not self.study:
            self.trial, self.is_shaking = None, False
            self.hovered = self._dragging = None

    def _standing(self) -> Cards:
        castle = self.document.draft.castle if self.trial is None else self.trial.run.stage.castle
        return Cards(castle.stock, castle.cards, castle.poses)

    def _hit(self, pointer: Pointer) -> Hit | None:
        assert self.trial is not None
        scene = self.viewer.exaggerator.shown(self.scene())
        return pick(pointer.ray.seen_from(scene.seen_table), scene.solid, scene.radius)

    def _is_playing(self, event: str) -> bool:
        return self.trial is not None and self.trial.is_playing_event and self.trial.script.event == event

    def _heaviest(self) -> float:
        """The top of the load scale. It is the castle's at rest, so that colours compare over time."""
        if self.study.strength is not None and self.study.strength.loads.any():
            return float(self.study.strength.loads.max())
        return G * sum(shape.mass for shape in self.document.draft.castle.shapes)

    def _status(self) -> list[Row]:
        if self.trial is None:
            if self.study.awaits_the_compiler:
                return [Title("Compiling…"), Note(common.COMPILING)]
            return [Title("Building…"), Note(self.study.problem or "The cards are being placed, one by one.")]
        run, pacer = self.trial.run, self.pacer
        speed = "paused" if pacer.is_paused else "at rest" if self.trial.is_at_rest else ""
        is_behind = not speed and pacer.achieved < 0.85 * pacer.speed
        first_fall, collapse = (asdict(fall) if fall else None for fall in self.trial.falls())
        rows: list[Row] = [
            common.verdict_title(run.verdict, collapse),
            Figure("Time", f"{run.time:.2f} s"),
            Figure("Acceleration", f"{math.hypot(*run.acceleration[:2]) / G:.2f} g"),
            Figure("Peak", f"{run.peak / G:.2f} g"),
            Figure(
                "Speed",
                speed or f"{pacer.achieved:.2g} × real time",
                theme.GOLD if is_behind else theme.PAPER,
            ),
            *common.strength_rows(self.study),
        ]
        return rows + (
            [Note(run.notes[-1])] if run.is_done and run.notes else common.fall_rows(first_fall, collapse)
        )

    def _controls(self) -> list[Row]:
        def slider(name: str, label: str, text: str, low: float, high: float, step: float) -> Slider:
            value = getattr(self, name)
            return Slider(label, text.format(value), value, low, high, step, partial(setattr, self, name))

        rows: list[Row] = [
            Heading("Shaking"),
            slider("strength_g", "How hard", "{:.2f} g", 0.0, STRONGEST_G, 0.01),
            slider("frequency", "How fast", "{:.1f} Hz", 1.0, 8.0, 0.1),
            slider("direction_deg", "Which way", "{:.0f}°", 0.0, 180.0, 5.0),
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
            phase = self.trial.table.phase(run.time)
            text = self.trial.table.event.describe() + (f": {phase.replace('_', ' ')}" if phase else "")
            return text[0].upper() + text[1:]
        if isinstance(self._dragging, CardDrag):
            return "Drag up to lift it, or down and sideways to slide it out."
        if self.hovered is not None:
            return f"{short_name(run.stage.castle, self.hovered)}. Drag to pull it."
        if self.trial.has_slid_away:
            limit = run.stage.slide_limit / MM
            return f"It slid over {limit:g} mm, which counts as leaving the table. Reset puts it back."
        if run.detector.fallen.any():
            return "Reset stands it up again. Replay shows how it fell."
        if self.drags_table:
            return "Drag the table to move it. Drag with the right button to look around."
        return "Shake the table, or drag a card to pull it. Drag anywhere else to look around."

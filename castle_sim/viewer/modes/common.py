"""What the modes share: their buttons, and what they say of a castle and its run."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from castle_sim.simulation.blow import BlowScript
from castle_sim.simulation.results import Verdict
from castle_sim.units import GRAM, MM, G
from castle_sim.viewer.editing.document import CastleDocument
from castle_sim.viewer.editing.study import Studies, Study
from castle_sim.viewer.live.pacing import Pacer, speed_name
from castle_sim.viewer.live.trial import LiveTrial
from castle_sim.viewer.modes.base import Mode, Shareable
from castle_sim.viewer.scene.exaggerating import Exaggerator
from castle_sim.viewer.scene.marks import is_slide, verdict_name
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.dialogs import Saveable
from castle_sim.viewer.ui.rows import Button, Note, Readout, Row, Title, toggle

MOST_NAMED = 6
COMPILING = "Compiling the solver. This takes a minute or so, and only the first time."


class CastleMode(Mode):
    """A mode that works on the castle of a document."""

    def __init__(self, document: CastleDocument, studies: Studies) -> None:
        self.document, self._studies = document, studies
        self.shows_loads = False
        self.hovered: int | None = None

    def last_run(self) -> LiveTrial | None:
        return None

    def saveable(self) -> Saveable | None:
        document = self.document
        if not document.draft.plan:
            return None
        return Saveable("castle", document.path or Path("castle.yaml"), document.save, document.is_unsaved)

    def shareable(self) -> Shareable | None:
        draft, run, name = self.document.draft, self.last_run(), (self.document.path or Path("castle")).stem
        return Shareable(draft.scenario, run.replay() if run else None, name) if draft.plan else None

    def loads_button(self) -> Button:
        return toggle(self, "shows_loads", "Loads", "loads", "l", "Show loads and the weak point")

    def bending_button(self) -> Button:
        is_on = self.document.draft.base.bending
        switch = partial(self.document.set_bending, not is_on)
        return Button("Bend", switch, "bend", "b", "Let the cards bend", is_on)


def strength_rows(study: Study) -> list[Row]:
    if study.problem:
        return [Note(study.problem, theme.VERMILION)]
    if study.awaits_the_compiler:
        return [Note(COMPILING, theme.GOLD)]
    if study.stage is not None and study.stage.fallen.any():
        return [Readout("Strength", "It falls", theme.VERMILION)]
    if (strength := study.strength) is None:
        # As many rows as will follow, or the buttons below would move from under the pointer.
        waiting = "working…" if study.draft.plan else "–"
        return [Readout("Strength", waiting, theme.MUTED), Readout("First card", "–", theme.MUTED)]
    if not strength.stands:
        return [Readout("Strength", "None", theme.VERMILION)]
    if strength.knife_edge:
        return [
            Readout("Strength", "A knife edge", theme.VERMILION),
            Note("It stands only in exact balance, and tips at the least error or draught."),
        ]
    if not strength.is_tilted:
        return [
            Readout("Strength", "tilting…" if study.is_busy else "run check", theme.MUTED),
            Readout("First card", f"at most {strength.min_g:.3f} g", theme.MUTED),
        ]
    return [
        Readout("Strength", _limit(strength.castle_min_g, strength.castle_direction_deg), theme.JADE),
        Readout("First card", _limit(strength.min_g, strength.direction_deg)),
    ]


def _limit(g: float, direction_deg: float) -> str:
    return f"{g:.3f} g towards {direction_deg:g}°"


def verdict_title(verdict: str, collapse: Mapping[str, Any] | None) -> Title:
    return Title(verdict_name(verdict, collapse), theme.VERDICT_COLOURS[verdict])


def levels_row(result: Mapping[str, Any]) -> Row:
    """A result's own levels are the most of any castle, which says little once there are several."""
    if len(castles := result["castles"]) > 1:
        left = sum(castle["verdict"] not in (Verdict.COLLAPSED, Verdict.UNBUILDABLE) for castle in castles)
        return Readout("Castles left", f"{left} of {len(castles)}")
    if is_slide(result["collapse"]):
        return Readout("Levels left", "slid off the table")
    return Readout("Levels left", f"{result['levels_standing']} of {result['levels']}")


def castle_rows(castles: Sequence[Mapping[str, Any]]) -> list[Row]:
    """The fate of each that has a name."""
    named = [castle for castle in castles if castle.get("name")][:MOST_NAMED]
    return [Readout(one["name"], one["verdict"], theme.VERDICT_COLOURS[one["verdict"]]) for one in named]


def fall_rows(first_fall: Mapping[str, Any] | None, collapse: Mapping[str, Any] | None) -> list[Row]:
    """From falls as a result's dict gives them."""
    rows: list[Row] = []
    for name, fall, colour in (
        ("First fall", first_fall, theme.GOLD),
        ("Collapse", collapse, theme.VERMILION),
    ):
        if fall is not None and not is_slide(fall):
            # A coin or a pull fells a castle on a still table, and then there is only the time to tell.
            has_borne = any(fall.get(key) for key in ("peak_g", "speed_m_s", "load_grams"))
            rows.append(Readout(name, f"{fall['time_s']:.2f} s" + f", {_borne(fall)}" * has_borne, colour))
    if collapse is not None and is_slide(collapse):
        rows.append(Readout("Slid from", _borne(collapse), theme.GOLD))
        rows.append(Readout("Past the slide limit", f"{collapse['time_s']:.2f} s", theme.VERMILION))
    if why := (collapse or first_fall or {}).get("why"):
        rows.append(Note(why, theme.PAPER))
    elif first_fall is not None and not is_slide(first_fall):
        card = first_fall["card_name"].partition(" (")[0]
        rows.append(Note(f"{card[:1].upper()}{card[1:]}, on level {first_fall['level']}, fell first."))
    return rows


def _borne(fall: Mapping[str, Any]) -> str:
    if fall.get("load_grams") is not None:
        return f"{fall['load_grams']:.0f} grams"
    if fall.get("speed_m_s") is not None and not fall["peak_g"]:
        return f"{fall['speed_m_s']:.2f} m/s"
    return f"{fall['peak_g']:.2f} g"


def slow_button(speed: float, next_speed: Callable[[], object]) -> Button:
    return Button(speed_name(speed), next_speed, "slow", "m", "Slow motion: 1/4, 1/10, off", is_on=speed != 1)


def pause_button(is_paused: bool, toggle: Callable[[], object]) -> Button:
    label = "Play" if is_paused else "Pause"
    return Button(label, toggle, label.lower(), "space", "Pause or play")


def exaggeration_button(exaggerator: Exaggerator, is_enabled: bool = True) -> Button:
    factor, tip = exaggerator.factor, "Enlarge the bends: 3, 10, 30, off"
    is_on = is_enabled and factor not in (0, 1)
    label = f"× {factor:g}" if is_on else "Enlarge"
    return Button(label, exaggerator.step, "exaggerate", "x", tip, is_on, is_enabled)


def status_rows(trial: LiveTrial | None, study: Study, pacer: Pacer) -> list[Row]:
    if trial is None:
        if study.awaits_the_compiler:
            return [Title("Compiling…"), Note(COMPILING)]
        if study.stage is not None:
            return [Title("Aiming…"), Note("The castle's weakest direction is being found.")]
        return [Title("Building…"), Note(study.problem or "The cards are being placed, one by one.")]
    run = trial.run
    speed = "paused" if pacer.is_paused else "at rest" if trial.is_at_rest else ""
    colour = theme.GOLD if not speed and pacer.achieved < 0.85 * pacer.speed else theme.PAPER
    first_fall, collapse = (asdict(fall) if fall else None for fall in trial.falls())
    rows: list[Row] = [
        verdict_title(run.verdict, collapse),
        Readout("Time", f"{run.time:.2f} s"),
        *_gauge_rows(trial),
        Readout("Speed", speed or f"{pacer.achieved:.2g} × real time", colour),
        *strength_rows(study),
    ]
    if run.stage.castle.names:
        rows += castle_rows([asdict(castle) for castle in run.detector.results()])
    if run.is_done and run.notes:
        return [*rows, Note(run.notes[-1])]
    return rows + fall_rows(first_fall, collapse)


def event_hint(trial: LiveTrial) -> str:
    """What is under way."""
    if isinstance(guest := trial.script.guest, BlowScript):
        text = guest.draught.describe()
    elif guest is not None:
        text = "a weight grows on top, and waits whenever the cards move"
    else:
        phase = trial.table.phase(trial.run.time)
        text = trial.table.event.describe() + (f": {phase.replace('_', ' ')}" if phase else "")
    return text[0].upper() + text[1:]


def aftermath_hint(trial: LiveTrial) -> str | None:
    if trial.has_slid_away:
        limit = trial.run.stage.slide_limit / MM
        return f"It slid over {limit:g} mm, which counts as leaving the table. Reset puts it back."
    return "Reset stands it up again. Replay shows how it fell." if trial.run.detector.fallen.any() else None


def _gauge_rows(trial: LiveTrial) -> list[Row]:
    run = trial.run
    if trial.script.event == "load":
        grams = 0.0 if run.applied is None else -run.applied[:, 2].sum() / G / GRAM
        peak = run.readings(run.time)["load_grams"]
        return [Readout("Load", f"{grams:z.0f} grams"), Readout("Peak", f"{peak:.0f} grams")]
    rows: list[Row] = []
    if speeds := [np.linalg.norm(air[-3:]) for air in trial.air() if air is not None]:
        rows.append(Readout("Wind", f"{max(speeds):.2f} m/s"))
    if run.peak or not rows:
        felt = math.hypot(*run.acceleration[:2]) / G
        rows += [Readout("Acceleration", f"{felt:.2f} g"), Readout("Peak", f"{run.peak / G:.2f} g")]
    return rows

"""What the Test mode says of a trial: its figures, and what to do next."""

import math
from dataclasses import asdict

import numpy as np

from castle_sim.simulation.blow import BlowScript
from castle_sim.units import GRAM, MM, G
from castle_sim.viewer.editing.study import Study
from castle_sim.viewer.live.pacing import Pacer
from castle_sim.viewer.live.trial import LiveTrial
from castle_sim.viewer.modes import common
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.rows import Note, Readout, Row, Title


def status_rows(trial: LiveTrial | None, study: Study, pacer: Pacer) -> list[Row]:
    if trial is None:
        if study.awaits_the_compiler:
            return [Title("Compiling…"), Note(common.COMPILING)]
        if study.stage is not None:
            return [Title("Aiming…"), Note("The castle's weakest direction is being found.")]
        return [Title("Building…"), Note(study.problem or "The cards are being placed, one by one.")]
    run = trial.run
    speed = "paused" if pacer.is_paused else "at rest" if trial.is_at_rest else ""
    is_behind = not speed and pacer.achieved < 0.85 * pacer.speed
    first_fall, collapse = (asdict(fall) if fall else None for fall in trial.falls())
    rows: list[Row] = [
        common.verdict_title(run.verdict, collapse),
        Readout("Time", f"{run.time:.2f} s"),
        *_gauge_rows(trial),
        Readout(
            "Speed", speed or f"{pacer.achieved:.2g} × real time", theme.GOLD if is_behind else theme.PAPER
        ),
        *common.strength_rows(study),
    ]
    if run.stage.castle.names:
        rows += common.castle_rows([asdict(castle) for castle in run.detector.results()])
    return rows + (
        [Note(run.notes[-1])] if run.is_done and run.notes else common.fall_rows(first_fall, collapse)
    )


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

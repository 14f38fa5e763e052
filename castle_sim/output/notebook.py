"""A scenario and a result as HTML, for a notebook to show. The pictures are inside it, and need no OpenGL."""

import base64
import html
import io
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from PIL import Image

from castle_sim.building.builder import drawn
from castle_sim.cards.stock import kit_text
from castle_sim.castle.model import Castle, card_total
from castle_sim.errors import InputError, counted
from castle_sim.output.sketch import sketches
from castle_sim.scenario import Scenario
from castle_sim.simulation.everyday import beside_speeds, beside_weights
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import (
    BlowResult,
    CarryResult,
    Cause,
    Fall,
    LoadResult,
    PullResult,
    Result,
    Verdict,
    cards_in_words,
    in_grams,
)
from castle_sim.simulation.stage import Stream
from castle_sim.units import MM

Fact: TypeAlias = tuple[str, str]  # A label and its text.

_CELL = "text-align:left;vertical-align:top;padding:2px 10px 2px 0;overflow-wrap:break-word"
# Notebooks typeset whatever lies between dollar signs, unless it is inside one of these classes.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"
_WITHOUT_EVENT = {
    Verdict.UNBUILDABLE: "It fell before the event began.",
    Verdict.DIVERGED: "The solver failed, which says nothing about the castle.",
}


def scenario_html(scenario: Scenario) -> str:
    """The castle as drawn, with no physics, and its key facts. One that cannot be drawn gives the reason."""
    try:
        builder = drawn(scenario.to_plan(), scenario.to_stock())
    except InputError as error:
        return _block(scenario.name, [("Problem", str(error)), *_setting_facts(scenario)], [])
    castle = builder.castle()
    facts = [*_castle_facts(castle), *_setting_facts(scenario)]
    facts += [("Fault", fault.text) for fault in builder.faults]
    (picture,) = sketches(castle.stock, castle.cards, [castle.poses], {one.card for one in builder.faults})
    return _block(scenario.name, facts, [_figure(picture, "As drawn")])


def result_html(result: Result) -> str:
    """A result's facts, and pictures of its run if that was recorded."""
    figures = [] if result.replay is None else _run_figures(result, result.replay)
    return _block(f"{result.event.capitalize()}: {result.verdict}", _result_facts(result), figures)


def _castle_facts(castle: Castle) -> Iterator[Fact]:
    size = counted(card_total(castle.cards), "card"), counted(castle.levels, "level")
    yield "Size", f"{', '.join(size)}, {castle.height / MM:.0f} mm high"
    yield "Kit", kit_text(castle.kit)
    if castle.weights:
        yield "Weights", ", ".join(weight.kind.label.removesuffix(" weight") for weight in castle.weights)


def _setting_facts(scenario: Scenario) -> Iterator[Fact]:
    stock = scenario.to_stock()
    yield "Friction", f"{stock.friction:g} between cards, {stock.table_friction:g} on the table"
    yield "Hand", scenario.hand if isinstance(scenario.hand, str) else "custom"
    try:
        yield "Shake", scenario.shake_motion(Stream.MOTION.of(scenario.seed)).describe()
    except InputError as error:
        yield "Shake", str(error)
    yield "Run", f"{cards_in_words(scenario.bending)}, engine {scenario.engine}, seed {scenario.seed}"


def _result_facts(result: Result) -> Iterator[Fact]:
    yield "Size", f"{counted(result.cards, 'card')}, {counted(result.levels, 'level')}"
    yield "Motion", result.motion
    if result.verdict in _WITHOUT_EVENT:
        yield "Outcome", _WITHOUT_EVENT[result.verdict]
    else:
        yield from _fate_facts(result)
        yield from _event_facts(result)
    cards = cards_in_words(result.bending)
    yield "Run", f"{result.simulated_s:.1f} s simulated; {cards}, engine {result.engine}, seed {result.seed}"
    yield from (("Note", note) for note in result.notes)


def _fate_facts(result: Result) -> Iterator[Fact]:
    if result.first_fall is not None and result.first_fall != result.collapse:
        yield "First fall", _fall(result.first_fall)
    if result.collapse is not None:
        yield "Collapse", _fall(result.collapse)
    elif result.peak_g > 0:
        yield "Peak", f"{result.peak_g:.2f} g sideways"
    if len(result.castles) > 1:
        yield from ((f"Castle {castle.number}", castle.verdict) for castle in result.castles)
    elif result.collapse is None or result.collapse.cause is Cause.FELL:
        yield "Standing", f"{result.levels_standing} of {counted(result.levels, 'level')}"


def _event_facts(result: Result) -> Iterator[Fact]:
    if isinstance(result, CarryResult) and result.phase:
        yield "Phase", result.phase.replace("_", " ")
    if isinstance(result, BlowResult):
        yield "Wind", f"up to {result.peak_speed_m_s:.2f} m/s, {beside_speeds(result.peak_speed_m_s)}"
    if isinstance(result, LoadResult):
        yield "Weight", f"up to {in_grams(result.peak_load_grams)}: {beside_weights(result.peak_load_grams)}"
        for label, grams in (("Buckled", result.buckled_at_grams), ("Creased", result.creased_at_grams)):
            if grams is not None:
                yield label, f"under {in_grams(grams)}"
    if isinstance(result, PullResult):
        fate = "came free" if result.freed else "did not come free"
        yield "Pull", f"card {result.card} {fate}, with at most {result.peak_force_n:.3f} N"


def _fall(fall: Fall) -> str:
    load = fall.intensity() + ("" if fall.tilt_deg is None else f", a tilt of {fall.tilt_deg:.1f}°")
    if fall.cause is Cause.SLID:
        return f"slid off the table at {fall.time_s:.2f} s; it began to slide at {load}"
    return f"{fall.time_s:.2f} s, {load}: level {fall.level}, {fall.card_name}"


def _run_figures(result: Result, replay: Replay) -> list[str]:
    """The start, the fall and the end."""
    frames = {0: "At the start"}
    fall, marked = result.collapse or result.first_fall, []
    if result.verdict is Verdict.UNBUILDABLE:
        frames = {0: "After it fell"}
    elif fall is not None and fall.cause is Cause.FELL:
        frames[replay.frame_at(fall.time_s)] = f"At {fall.time_s:.2f} s, as the red card falls"
        marked = [fall.card]
    away = f", {result.max_drift_mm:.0f} mm away" if fall is not None and fall.cause is Cause.SLID else ""
    frames.setdefault(len(replay.times) - 1, f"At the end, {replay.times[-1]:.2f} s{away}")
    pictures = sketches(replay.stock, replay.cards, [replay.poses[frame] for frame in frames], marked)
    return [_figure(picture, caption) for picture, caption in zip(pictures, frames.values(), strict=True)]


def _figure(picture: Image.Image, caption: str) -> str:
    png = io.BytesIO()
    picture.save(png, "PNG")
    data, text = base64.b64encode(png.getvalue()).decode(), html.escape(caption)
    return (
        f'<figure style="margin:0;width:min-content"><img src="data:image/png;base64,{data}" alt="{text}" '
        f'style="max-width:none"><figcaption style="font-size:smaller">{text}</figcaption></figure>'
    )


def _block(title: str, facts: Iterable[Fact], figures: Iterable[str]) -> str:
    rows = "".join(
        f'<tr><th style="{_CELL}">{html.escape(label)}</th><td style="{_CELL}">{html.escape(text)}</td></tr>'
        for label, text in facts
    )
    return (
        f'<div class="{_NO_MATHS}"><p><strong>{html.escape(title)}</strong></p>'
        '<div style="display:flex;flex-wrap:wrap;gap:12px;align-items:flex-start">'
        f'{"".join(figures)}<table style="max-width:36em;margin:0">{rows}</table></div></div>'
    )

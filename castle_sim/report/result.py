"""The words for the result of an event."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.errors import counted
from castle_sim.report.document import Block, Fact, Facts, Headline, Report, Tone, capitalised, one_line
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
from castle_sim.units import MM

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_LABEL = 24  # Letters of a name in a picture.
_TONES: dict[Verdict, Tone] = {Verdict.STANDS: "good", Verdict.DAMAGED: "caution", Verdict.COLLAPSED: "bad"}
_PHASES = {
    "lift": "while being lifted",
    "walk": "on the walk",
    "turn": "in the turn",
    "set_down": "on being set down",
}


def result_report(result: Result, name: str = "") -> Report:
    """Under the castle's `name`, or else the event's."""
    headline = Headline(result.verdict.upper(), _TONES.get(result.verdict, "unknown"), _headline(result))
    blocks: list[Block] = [headline, Facts.of(_facts(result))]
    size = size_in_words(result.cards, result.levels)
    return Report(name or result.event.capitalize(), blocks, capitalised(result.motion), size)


def size_in_words(cards: int, levels: int, height_mm: float | None = None) -> str:
    height = "" if height_mm is None else f", {height_mm:,.0f} mm high"
    return f"{counted(cards, 'card')}, {counted(levels, 'level')}{height}"


def marked_picture(subject: Castle | Replay, falls: Iterable[Fall | None]) -> "Image":
    """The castles as they stood, with their names. Where each fall began is red and ringed.

    The replay of a castle that fell in building has only its ruins, and gets no ring.
    """
    from castle_sim.report import raster, sketch  # A command does not wait for what draws.

    known = [fall for fall in falls if fall is not None]
    places = [fall.origin_mm for fall in known if fall.origin_mm is not None]
    if isinstance(subject, Castle):
        poses, castle_of = subject.poses, subject.structure.castle_of
    else:
        poses, places = subject.poses[0], places * (subject.result["verdict"] != Verdict.UNBUILDABLE)
        castle_of = np.full(len(poses), NONE) if subject.castle_of is None else subject.castle_of
    marked = [card for fall in known for card in fall.origin_cards or [fall.card]]
    picture = sketch.sketch(subject.stock, subject.cards, poses, marked)
    corners = raster.corners(subject.stock, subject.cards, poses)
    scale = sketch.SIDE / max(raster.span(corners).max(), sketch.SMALLEST_SPAN)
    projection = raster.Projection.on(corners, scale, picture.size)
    labels = []
    for number, name in subject.names.items():
        if len(seen := projection.see(corners[castle_of == number]).reshape(-1, 3)):
            labels.append((np.array([seen[:, 0].mean(), seen[:, 1].min()]), one_line(name, LONGEST_LABEL)))
    return raster.annotated(picture, projection.see(np.reshape(places, (-1, 3)) * MM)[:, :2], labels)


def _headline(result: Result) -> str:
    if result.verdict is Verdict.DIVERGED:
        return "The solver failed, which says nothing about the castle."
    if result.verdict is Verdict.UNBUILDABLE:
        if result.collapse is not None and result.collapse.card in result.creased:
            return f"{'It' if len(result.castles) == 1 else 'A castle'} was crushed before the event began."
        is_down = result.collapse is not None and len(result.castles) == 1
        return f"{'It' if is_down else 'Cards'} fell before the event began."
    if isinstance(result, PullResult):
        return f"The card {'came free' if result.freed else 'did not come free'}, and {_pull_fate(result)}."
    if not result.castles:
        return "There was no castle to fall."
    fall = result.collapse or result.first_fall
    if fall is None:
        return _survival(result)
    name = next((one.name for one in result.castles if fall in (one.collapse, one.first_fall)), None)
    subject = name or ("It" if len(result.castles) == 1 else "A castle")
    if isinstance(result, BlowResult | LoadResult):
        return _gave_way(result, fall, subject)
    if isinstance(result, CarryResult) or not result.peak_g:
        fate = "slid off" if fall.cause is Cause.SLID else "fell" if result.collapse else "lost cards"
        when = _PHASES.get(result.phase or "", "") if isinstance(result, CarryResult) else "by itself"
        return f"{subject} {fate} {when}, after {fall.time_s:.1f} s."
    if result.collapse is None:
        if result.slid_at_g is None and f"{result.peak_g:.2f}" == f"{fall.peak_g:.2f}":
            return f"{subject} lost cards at {_strength(fall)}, but did not collapse."
        borne = (
            f"took {result.peak_g:.2f} g, but"
            if result.slid_at_g is None
            else f"slid from {result.slid_at_g:.2f} g, and"
        )
        return f"{subject} {borne} lost cards at {_strength(fall)}."
    if len(result.castles) > 1:
        subject = f"The first to go, {name}," if name else "The first castle to go"
    if fall.cause is Cause.SLID:
        return f"{subject} took {_strength(fall)}, then slid, and left the table after {fall.time_s:.1f} s."
    slid_at_g = next(castle.slid_at_g for castle in result.castles if castle.collapse == fall)
    if slid_at_g is not None:
        fate = f"fell at {_strength(fall)}, after {fall.time_s:.1f} s"
        return f"{subject} slid from {slid_at_g:.2f} g, and {fate}."
    return f"{subject} took {_strength(fall)}, and fell after {fall.time_s:.1f} s."


def _gave_way(result: BlowResult | LoadResult, fall: Fall, subject: str) -> str:
    if isinstance(result, LoadResult):
        if result.collapse is None:
            return (
                f"{subject} carried {in_grams(result.peak_load_grams)}, but lost cards at {_strength(fall)}."
            )
        if result.buckled_at_grams is not None and result.buckled_at_grams < 0.95 * result.peak_load_grams:
            buckled = in_grams(result.buckled_at_grams)
            return f"A wall buckled under {buckled}, and the castle fell under {_strength(fall)}."
        return f"{subject} gave way under {_strength(fall)}."
    fate = (
        "was blown off the table" if fall.cause is Cause.SLID else "fell" if result.collapse else "lost cards"
    )
    if result.wind == "puff":
        return f"{subject} {fate} at a puff of {_strength(fall)}, after {fall.time_s:.1f} s."
    when = "; it slid from" if fall.cause is Cause.SLID else ", once the wind had reached"
    return f"{subject} {fate} after {fall.time_s:.1f} s{when} {_strength(fall)}."


def _survival(result: Result) -> str:
    if isinstance(result, LoadResult):
        if result.buckled_at_grams is not None:
            return f"A wall buckled, but no card fell under {in_grams(result.peak_load_grams)}."
        return f"Nothing gave way under {in_grams(result.peak_load_grams)}."
    if isinstance(result, BlowResult):
        slid = "" if result.slid_at_g is None else " It slid, but not off the table."
        blown = "a puff of " * (result.wind == "puff")
        return f"It took {blown}{result.peak_speed_m_s:.2f} m/s, and no card fell.{slid}"
    if result.slid_at_g is not None:
        subject = "It" if len(result.castles) == 1 else "A castle"
        return f"{subject} slid from {result.slid_at_g:.2f} g, but not off its support, and no card fell."
    return {
        "stand": f"No card fell in {result.simulated_s:.1f} s.",
        "carry": "It arrived with every card in place.",
    }.get(result.event, f"It took {result.peak_g:.2f} g sideways{_tilt(result.tilt_deg)}, and no card fell.")


def _pull_fate(result: PullResult) -> str:
    if not result.toppled:
        return "nothing fell" if result.first_fall is None else "no castle collapsed"
    if len(result.castles) > 1:
        return f"{len(result.toppled)} of {len(result.castles)} castles fell"
    has_slid = result.collapse is not None and result.collapse.cause is Cause.SLID
    return "the castle was dragged off the table" if has_slid else "the castle fell"


def _falls(result: Result) -> Iterator[Fact]:
    """The card that dropped goes unnamed, since a tower's top drops first whatever gave way."""
    first, collapse = result.first_fall, result.collapse
    fall = collapse or first
    if fall is not None and fall.why and len(result.castles) == 1:
        yield "Why", fall.why
    if result.verdict is Verdict.UNBUILDABLE:  # Its falls have no time.
        return
    if first is not None and first.cause is Cause.FELL and first != collapse:
        is_its_own = fall is not None and first.why != fall.why
        yield "First fall", _fall(first, result) + f". {first.why}" * is_its_own
    if collapse is not None and collapse.cause is Cause.FELL:
        yield "Collapse", _fall(collapse, result)


def _castles(result: Result) -> Iterator[Fact]:
    if len(result.castles) == 1 and result.levels:
        yield "Standing", f"{result.levels_standing} of {counted(result.levels, 'level')}"
    for castle in result.castles if len(result.castles) > 1 else ():
        fall, fate = castle.collapse or castle.first_fall, str(castle.verdict)
        if result.verdict is Verdict.UNBUILDABLE:
            fate += ", untested" if castle.verdict is Verdict.STANDS else ""
        elif fall is not None and fall.cause is Cause.SLID:
            fate = f"slid from {_strength(fall)}, and left the table at {fall.time_s:.2f} s"
        elif fall is not None:
            fate += f" at {fall.time_s:.2f} s" + (f", {_strength(fall)}" if _is_tried(result) else "")
        elif castle.slid_at_g:
            fate += f", but slid from {castle.slid_at_g:.2f} g"
        left = f"; {castle.levels_standing} of {castle.levels} levels left" if castle.levels > 1 else ""
        yield castle.title, fate + left + (f". {fall.why}" if fall and fall.why else "")


def _facts(result: Result) -> Iterator[Fact]:
    if result.verdict is not Verdict.DIVERGED:
        yield from _falls(result)
        yield from _castles(result)
    if result.simulated_s and result.verdict is not Verdict.DIVERGED:
        yield from _comparisons(result)
    if isinstance(result, PullResult) and result.simulated_s:
        yield "Peak force", f"{result.peak_force_n:.3f} N"
    if isinstance(result, CarryResult) and result.simulated_s:
        yield "Peak", f"{result.peak_g:.2f} g sideways in all"
    if result.verdict is Verdict.STANDS and result.castles:
        yield "Drift", f"{result.max_drift_mm:.3f} mm at most"
    speed = f"{result.simulated_s:.1f} s simulated in {result.wall_s:.2f} s"
    cards = cards_in_words(result.bending)
    yield "Run", f"{speed}; {cards}{' in air' * result.air}, engine {result.engine}, seed {result.seed}"
    yield from (("Notes", note) for note in result.notes)


def _comparisons(result: Result) -> Iterator[Fact]:
    fall = result.collapse
    if fall is not None and fall.amplitude_mm is not None:
        yield "Amplitude", f"{fall.peak_g:.2f} g moves the table {fall.amplitude_mm:.1f} mm each way"
    if isinstance(result, BlowResult):
        speed = result.peak_speed_m_s if fall is None or fall.speed_m_s is None else fall.speed_m_s
        yield "Wind", f"{speed:.2f} m/s{' at the mouth' * (result.wind == 'puff')} is {beside_speeds(speed)}"
    if isinstance(result, LoadResult):
        if result.buckled_at_grams is not None:
            yield "Buckled", f"a wall first bowed under {in_grams(result.buckled_at_grams)}"
        if result.creased_at_grams is not None:
            yield "Crushed", f"a card creased under {in_grams(result.creased_at_grams)}"
        yield "Weight", f"{in_grams(result.peak_load_grams)} is {beside_weights(result.peak_load_grams)}"


def _is_tried(result: Result) -> bool:
    return result.peak_g > 0 or isinstance(result, BlowResult | LoadResult)


def _fall(fall: Fall, result: Result) -> str:
    borne = f", {fall.intensity()}" * _is_tried(result)
    if fall.card in result.creased:
        return f"{fall.time_s:.2f} s{borne}: level {fall.level}, {fall.card_name}, crushed"
    return f"{fall.time_s:.2f} s{borne}" + f": level {fall.level}, {fall.card_name}" * (not fall.why)


def _strength(fall: Fall) -> str:
    return fall.intensity() + _tilt(fall.tilt_deg)


def _tilt(degrees: float | None) -> str:
    return "" if degrees is None else f" (a tilt of {degrees:.1f}°)"

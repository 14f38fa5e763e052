"""A castle or a run as a report with a 3D player: for a web page to pass on, and for a notebook."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from pydantic import ValidationError, create_model

from castle_sim.building.builder import drawn
from castle_sim.cards.stock import kit_text
from castle_sim.castle.model import card_total
from castle_sim.errors import InputError, counted
from castle_sim.output.export.player import player
from castle_sim.output.subjects import PlacedCards
from castle_sim.report.document import (
    CREDIT,
    Block,
    Chapter,
    Fact,
    Facts,
    Gallery,
    Paragraph,
    Report,
    aside,
    one_line,
    warnings,
)
from castle_sim.report.result import result_report, size_in_words
from castle_sim.scenario import Scenario
from castle_sim.scenario.saving import to_yaml
from castle_sim.simulation import results
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import Result, cards_in_words
from castle_sim.simulation.stage import Stream
from castle_sim.units import MM

_RESULT_TYPES = (results.CarryResult, results.PullResult, results.BlowResult, results.LoadResult, Result)


def notebook_result(result: Result) -> Report:
    report = result_report(result)
    return report if result.replay is None else _with_player(report, result.replay)


def notebook_replay(replay: Replay) -> Report:
    return _with_player(result_report(result_of(replay)), replay)


def notebook_scenario(scenario: Scenario) -> Report:
    """The castle as drawn, with no physics, and its key facts. One that cannot be drawn gives the reason."""
    try:
        builder = drawn(scenario.to_plan(), scenario.to_stock())
    except InputError as error:
        return Report(scenario.name, [Facts.of([("Problem", str(error)), *_settings(scenario)])])
    castle = builder.castle()
    facts = [
        *(("Castles", name) for name in castle.names.values()),
        ("Kit", kit_text(castle.kit)),
        *(("Weights", weight.name) for weight in castle.weights),
        *_settings(scenario),
        *(("Fault", fault.text) for fault in builder.faults),
    ]
    model = player(castle, caption="As drawn", marked=sorted({fault.card for fault in builder.faults}))
    size = size_in_words(card_total(castle.cards), castle.levels, castle.height / MM)
    return Report(scenario.name, [Gallery([model]), Facts.of(facts)], size=size)


def _settings(scenario: Scenario) -> Iterator[Fact]:
    stock = scenario.to_stock()
    yield "Friction", f"{stock.friction:g} between cards, {stock.table_friction:g} on the table"
    yield "Hand", scenario.hand if isinstance(scenario.hand, str) else "custom"
    try:
        yield "Shake", scenario.shake_motion(Stream.MOTION.of(scenario.seed)).describe()
    except InputError as error:
        yield "Shake", str(error)
    yield "Run", f"{cards_in_words(scenario.bending)}, engine {scenario.engine}, seed {scenario.seed}"


def page_report(
    shown: Replay | PlacedCards,
    result: Result | None,
    scenario: Scenario | None,
    title: str | None = None,
    remarks: Sequence[str] = (),
) -> Report:
    """`remarks` say how what is shown differs from the truth."""
    if title is None:
        names = [castle.name for castle in (result.castles if result else ()) if castle.name]
        is_filed = scenario is not None and scenario.name != "scenario"
        title = ", ".join(names) or (
            Path(scenario.name).stem if scenario and is_filed else "A castle of cards"
        )
    if result is not None:
        report = result_report(result)
    else:
        kit = kit_text(Counter(card.kind for card in shown.cards if not card.kind.is_weight))
        report = Report("", [Paragraph(kit)], size=counted(card_total(shown.cards), "card"))
    report = _with_player(report, shown, remarks)._replace(title=one_line(title), footer=CREDIT)
    if scenario is None:
        return report
    text = to_yaml(scenario, None)
    return report._replace(blocks=[*report.blocks, _reopening(scenario, text)], scenario=text)


def result_of(replay: Replay) -> Result:
    """The result that a replay keeps as plain data."""
    kind = next(kind for kind in _RESULT_TYPES if _own_fields(kind) <= replay.result.keys())
    wanted: dict[str, Any] = {
        one.name: (one.type, ... if one.default is MISSING else one.default)
        for one in fields(kind)
        if one.name != "replay"
    }
    try:
        return kind(**dict(create_model("Kept", **wanted).model_validate(replay.result)))
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"This replay is damaged: its result's '{key}' is not valid.") from error


def records_named(scenario: Scenario) -> list[str]:
    """A page names these files and does not hold them: they may be another's, or tell where a phone was."""
    return [Path(file).name for section in (scenario.shake, scenario.carry) for file in section.record or ()]


def _own_fields(kind: type[Result]) -> set[str]:
    required = {one.name for one in fields(kind) if one.default is MISSING}
    return required - {one.name for one in fields(Result)}


def _with_player(report: Report, shown: Replay | PlacedCards, remarks: Sequence[str] = ()) -> Report:
    """It goes under the headline."""
    graphic, blocks = player(shown), list(report.blocks)
    if graphic.model and graphic.model.marked:
        graphic = graphic._replace(caption="The cards turn red where the fall begins.")
    return report._replace(blocks=[*blocks[:1], *warnings(remarks), Gallery([graphic], 1), *blocks[1:]])


def _reopening(scenario: Scenario, text: str) -> Chapter:
    blocks: list[Block] = [
        Paragraph("This page holds its scenario, so castle-sim's commands take it as they take a YAML file:"),
        Paragraph("castle-sim view PAGE.html\ncastle-sim shake PAGE.html", "code"),
        Paragraph(text, "code"),
    ]
    if records := records_named(scenario):
        blocks.insert(2, aside(f"To play its record again, put {', '.join(records)} beside the page."))
    return Chapter("Open it in castle-sim", blocks, is_open=False)

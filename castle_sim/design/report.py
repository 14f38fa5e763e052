"""A search's report as a web page: the words of `wording`, with pictures of the castles."""

from collections.abc import Iterator, Sequence

from matplotlib.figure import Figure

from castle_sim.batch.quoting import command_line
from castle_sim.building.builder import drawn
from castle_sim.cards.stock import kit_text
from castle_sim.castle.model import Castle
from castle_sim.design import wording
from castle_sim.design.findings import Contender, Findings
from castle_sim.design.goals import MostLoad, Tallest
from castle_sim.output.export.player import player
from castle_sim.output.plotting import COLOURS, as_svg, tidy_axes
from castle_sim.report.document import (
    Block,
    Facts,
    Gallery,
    Graphic,
    Paragraph,
    Report,
    aside,
    chapters,
    warnings,
)
from castle_sim.report.html import web_page
from castle_sim.report.sketch import sketch, squared


def report_html(findings: Findings, file_name: str) -> str:
    """`file_name` is that of the scenario which holds the best castle."""
    leaders = [_portrait(findings, "Best found", findings.best)]
    if findings.baseline and not findings.best.is_plain:
        leaders.append(_portrait(findings, "The best plain tower", findings.baseline))
    parts = {
        "Look at it": [Gallery([player(_as_drawn(findings.best), caption="Drag it to turn it.")], columns=1)],
        "How they did": _results(findings),
        "Runners-up": _others(findings, findings.runners_up, "Each is the best of another shape."),
        "Height against strength": _trade(findings),
        "Use it": _use(findings, file_name),
    }
    blocks: list[Block] = [Paragraph(wording.verdict(findings)), *warnings(wording.notes(findings))]
    blocks += [Gallery(leaders, columns=3), *chapters(parts)]
    return web_page(Report(wording.headline(findings), blocks, f"From {kit_text(findings.kit)}"))


def _results(findings: Findings) -> Iterator[Block]:
    yield wording.results_table(findings)
    yield aside(
        findings.goal.method(findings.scenario),
        wording.stock(findings),
        "Each figure is a mean over seeds that the search never saw, and small figures are 95% intervals."
        * bool(findings.best.fresh),
        "Nothing here has been compared with a real castle.",
    )
    if checks := [("Other physics", line) for line in wording.checks(findings)]:
        yield Facts.of(checks)
    if by_direction := wording.directions_table(findings):
        yield by_direction


def _others(findings: Findings, castles: Sequence[Contender], remark: str) -> Iterator[Block]:
    if castles:
        yield Gallery([_portrait(findings, f"{one.height_mm:,.0f} mm high", one) for one in castles], 3)
        yield aside(remark, "They had no final test, so their figures may flatter them.")


def _trade(findings: Findings) -> Iterator[Block]:
    yield Gallery([Graphic(_trade_chart(findings), "Each simulated castle's strength against its height")], 1)
    yield aside(
        "Each mark is a castle as the search measured it, often with one seed.",
        "The search asks only whether a castle bears a set acceleration, so it may bear more."
        * isinstance(findings.goal, Tallest),
        "The line joins those that none beat in both ways. Most of the search went to the goal itself.",
    )
    yield from _others(
        findings, findings.other_heights, "These are the best that it found for other heights."
    )


def _use(findings: Findings, file_name: str) -> Iterator[Block]:
    event = {Tallest: "check", MostLoad: "load"}.get(type(findings.goal), "shake")
    name = command_line([file_name])
    commands = (f"view {name}", f"{event} {name}", f"instructions {name} -o booklet.pdf")
    yield Paragraph("\n".join(f"castle-sim {command}" for command in commands), "code")
    yield aside(wording.effort(findings), f"Its seed was {findings.scenario.seed}.")


def _as_drawn(castle: Contender) -> Castle:
    return drawn(castle.scenario.to_plan(), castle.scenario.to_stock()).castle()


def _portrait(findings: Findings, title: str, castle: Contender) -> Graphic:
    built = _as_drawn(castle)
    picture = squared(sketch(built.stock, built.cards, built.poses))
    figure = wording.amount(findings.goal, castle.fresh.mean if castle.fresh else castle.in_search)
    made_of = wording.tower_keys(castle) if castle.is_plain else wording.cards(castle)
    caption = f"{figure}{'' if castle.fresh else ' in the search'}; {wording.size(castle)}.\n{made_of}"
    return Graphic(picture, title, title, caption)


def _trade_chart(findings: Findings) -> bytes:
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes, best = figure.add_subplot(), findings.best
    front = findings.front
    axes.plot([one.height_mm for one in front], [one.figure for one in front], color=COLOURS[0], linewidth=1)
    for is_plain, label, mark in ((False, "Castles of the search", "o"), (True, "Plain towers", "s")):
        if points := [point[:2] for point in findings.points if point.is_plain == is_plain]:
            heights, figures = zip(*points, strict=True)
            axes.plot(heights, figures, mark, color=COLOURS[is_plain], markersize=4, alpha=0.6, label=label)
    if best.fresh:
        axes.plot(best.height_mm, best.fresh.mean, "k*", markersize=12, label="Best found, on fresh seeds")
    quantity = "Load" if isinstance(findings.goal, MostLoad) else "Strength"
    axes.set(xlabel="Height (mm)", ylabel=f"{quantity} ({findings.goal.unit})")
    axes.set_ylim(0.0, 1.08 * axes.get_ylim()[1])
    axes.legend(frameon=False, fontsize="small")
    axes.ticklabel_format(useOffset=False)
    tidy_axes(figure)
    return as_svg(figure)

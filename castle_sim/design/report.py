"""A search's report: one page that needs no other file, no network and no script."""

import base64
import io
from collections.abc import Iterator, Sequence

from matplotlib.figure import Figure

from castle_sim.batch.report.charts import COLOURS
from castle_sim.batch.report.markup import Html, aside, document, joined, section, table, tag
from castle_sim.building.builder import drawn
from castle_sim.cards.stock import kit_text
from castle_sim.design import wording
from castle_sim.design.findings import Contender, Findings
from castle_sim.design.goals import MostLoad, Tallest
from castle_sim.output.plotting import tidy_axes
from castle_sim.output.sketch import sketches

_GALLERY = "grid-template-columns: repeat(auto-fill, minmax(min(100%, 18rem), 1fr))"


def report_html(findings: Findings, file_name: str) -> str:
    title, best, plain = wording.headline(findings), findings.best, findings.baseline
    leaders = [("Best found", best)] + (
        [("The best plain tower", plain)] if plain and not best.is_plain else []
    )
    body = joined(
        tag("header", tag("h1", title), tag("p", f"From {kit_text(findings.kit)}")),
        tag("p", wording.verdict(findings)),
        (tag("p", note, class_="note") for note in wording.notes(findings)),
        _gallery(findings, leaders),
        section("How they did", _results(findings)),
        section("Runners-up", _others(findings, findings.runners_up, "Each is the best of another shape.")),
        section("Height against strength", _trade(findings)),
        section("Use it", _use(findings, file_name)),
    )
    return document(title, body)


def _results(findings: Findings) -> Iterator[Html]:
    yield table(wording.results_table(findings))
    yield aside(
        findings.goal.method(findings.scenario),
        "Each figure is a mean over seeds that the search never saw, and small figures are 95% intervals."
        * bool(findings.best.fresh),
        "Nothing here has been compared with a real castle.",
    )
    if checks := list(wording.checks(findings)):
        yield joined(tag("h3", "Under other physics"), tag("ul", (tag("li", line) for line in checks)))
    if by_direction := wording.directions_table(findings):
        yield joined(tag("h3", "By the direction of the table's acceleration, in g"), table(by_direction))


def _others(findings: Findings, castles: Sequence[Contender], remark: str) -> Iterator[Html]:
    if castles:
        yield _gallery(findings, [(f"{castle.height_mm:,.0f} mm high", castle) for castle in castles])
        yield aside(remark, "They had no final test, so their figures may flatter them.")


def _trade(findings: Findings) -> Iterator[Html]:
    alt = "Each simulated castle's strength against its height"
    yield _image(_trade_png(findings), alt, "width: 100%; max-width: 44rem")
    yield aside(
        "Each mark is a castle as the search measured it, often with one seed.",
        "The search asks only whether a castle bears a set acceleration, so it may bear more."
        * isinstance(findings.goal, Tallest),
        "The line joins those that none beat in both ways. Most of the search went to the goal itself.",
    )
    yield from _others(
        findings, findings.other_heights, "These are the best that it found for other heights."
    )


def _use(findings: Findings, file_name: str) -> Iterator[Html]:
    event = {Tallest: "check", MostLoad: "load"}.get(type(findings.goal), "shake")
    name = file_name if file_name.replace(".", "").replace("-", "").isalnum() else f'"{file_name}"'
    commands = (f"view {name}", f"{event} {name}", f"instructions {name} -o booklet.pdf")
    yield tag("pre", "\n".join(f"castle-sim {command}" for command in commands))
    yield aside(wording.effort(findings), f"Its seed was {findings.scenario.seed}.")


def _gallery(findings: Findings, castles: Sequence[tuple[str, Contender]]) -> Html:
    return tag("div", (_figure(findings, *each) for each in castles), class_="charts", style=_GALLERY)


def _figure(findings: Findings, title: str, castle: Contender) -> Html:
    built = drawn(castle.scenario.to_plan(), castle.scenario.to_stock()).castle()
    stream = io.BytesIO()
    sketches(built.stock, built.cards, [built.poses])[0].save(stream, "PNG")
    figure = wording.amount(findings.goal, castle.fresh.mean if castle.fresh else castle.in_search)
    facts = f"{figure}{'' if castle.fresh else ' in the search'}; {wording.size(castle)}."
    made_of = wording.tower_keys(castle) if castle.is_plain else kit_text(castle.kit)
    picture = _image(
        stream.getvalue(), title, "height: 21rem; object-fit: contain; background: rgb(232 216 190)"
    )
    return tag(
        "figure", tag("figcaption", title), picture, tag("p", facts, Html("<br>"), made_of, class_="aside")
    )


def _image(png: bytes, alt: str, style: str) -> Html:
    return tag("img", src=f"data:image/png;base64,{base64.b64encode(png).decode()}", alt=alt, style=style)


def _trade_png(findings: Findings) -> bytes:
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes, best = figure.add_subplot(), findings.best
    front = findings.front
    axes.plot([one.height_mm for one in front], [one.figure for one in front], color=COLOURS[0], linewidth=1)
    for is_plain, label, mark in ((False, "Castles of the search", "o"), (True, "Plain towers", "s")):
        if points := [point[:2] for point in findings.points if point.is_plain == is_plain]:
            axes.plot(
                *zip(*points, strict=True),
                mark,
                color=COLOURS[is_plain],
                markersize=4,
                alpha=0.6,
                label=label,
            )
    if best.fresh:
        axes.plot(best.height_mm, best.fresh.mean, "k*", markersize=12, label="Best found, on fresh seeds")
    quantity = "Load" if isinstance(findings.goal, MostLoad) else "Strength"
    axes.set(xlabel="Height (mm)", ylabel=f"{quantity} ({findings.goal.unit})")
    axes.set_ylim(0.0, 1.08 * axes.get_ylim()[1])
    axes.legend(frameon=False, fontsize="small")
    tidy_axes(figure)
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=150, metadata={"Software": None})
    return stream.getvalue()

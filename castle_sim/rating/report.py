"""A rating as a report: words alone for a terminal, and with pictures for a page or a notebook."""

from collections.abc import Iterator

from castle_sim.rating import wording
from castle_sim.rating.evidence import Evidence
from castle_sim.rating.results import Rating
from castle_sim.rating.wording import label, middle, pace, span
from castle_sim.report.document import (
    Block,
    Chapter,
    DataTable,
    Facts,
    Gallery,
    Report,
    Statistic,
    TableCell,
    aside,
    warnings,
)
from castle_sim.stats.intervals import Range

RANKED_BY = (
    "Each attempt builds every castle from the same cards. One that does not go up loses that attempt."
)


def summary_report(rating: Rating) -> Report:
    castles = [castle.evidence for castle in rating.castles]
    blocks: list[Block] = [
        Chapter(label(one.name), [Facts.of(wording.card(one))], wording.size(one)) for one in castles
    ]
    if castles[1:]:
        blocks.append(Chapter("Which is best?", [Facts.of(wording.rankings(rating.standings))]))
    return Report(rating.title, [*blocks, aside(wording.assumptions(castles)), *warnings(rating.notes)])


def rating_report(rating: Rating) -> Report:
    castles = [castle.evidence for castle in rating.castles]
    blocks: list[Block] = [*warnings(rating.notes)]
    if castles[1:]:
        blocks.append(Chapter("Which is best?", list(_comparison(rating))))
    blocks += [Chapter(label(one.name), list(_report_card(one)), wording.size(one)) for one in castles]
    blocks.append(Chapter("How far to trust it", [aside(wording.assumptions(castles))]))
    return Report(rating.title, blocks, footer=f"Simulated by castle-sim, with the seed {rating.seed}.")


def figures(rating: Rating) -> dict[str, dict[str, Range]]:
    """Under a heading for each test, the range of each castle that was put to it."""
    hertz = rating.castles[0].evidence.protocols.shake.hertz
    keys = {
        "Tilt, in degrees": "tilt_deg",
        f"Shake {pace(hertz)}, in mm each way": "shake_mm",
        "Wind, in m/s": "wind_m_s",
        "Load, in grams": "load_grams",
    }
    return {
        heading: {castle.name: found for castle in rating.castles if (found := getattr(castle, key))}
        for heading, key in keys.items()
    }


def _comparison(rating: Rating) -> Iterator[Block]:
    from castle_sim.rating.pictures import range_chart  # A terminal does not wait for what draws.

    yield Facts.of(wording.rankings(rating.standings))
    yield Gallery([range_chart(title, ranges) for title, ranges in figures(rating).items() if ranges])
    yield aside("A bar holds eight attempts in ten, and its mark is the middle one.", RANKED_BY)


def _report_card(found: Evidence) -> Iterator[Block]:
    from castle_sim.output.export.player import player
    from castle_sim.rating.pictures import portrait, weak_point, weak_sides

    yield Facts.of(wording.card(found))
    if found.example and found.example.replay and found.example.simulated_s:
        replay, fall = found.example.replay, found.example.collapse or found.example.first_fall
        yield Gallery([weak_point(replay, fall), player(replay, "A typical shake")], columns=2)
    else:
        yield Gallery([portrait(found)._replace(title="")], columns=3)
    if found.tests:
        details: list[Block] = [Gallery(weak_sides(found)), aside("Its lowest level, seen from above.")]
        yield Chapter("Its weakest directions", details, is_open=False)
        yield Chapter("All its figures", [_table(found)], is_open=False)


def _table(found: Evidence) -> DataTable:
    tests = found.protocols
    shakes = (tests.slow_shake, tests.shake, tests.fast_shake)
    units = {"tilt_deg": ("Tilt", "°")} | {one.key: (f"Shake {pace(one.hertz)}", " g") for one in shakes}
    units |= {"wind_m_s": ("Wind", " m/s"), "load_grams": ("Load", " grams")}
    rows: list[list[TableCell]] = []
    for key, (name, unit) in units.items():
        if test := found.tests.get(key):
            amounts = [
                Statistic(f"{'over ' * (one.median == test.top)}{middle(one)}{unit}", span(one, test.top))
                for one in (test.first_fall, test.collapse)
            ]
            way = Statistic("–" if key == "load_grams" else f"{test.direction_deg:g}°")
            rows.append([name, wording.how_it_fails(test), *amounts, way, test.attempts])
    return DataTable(["Test", "Most often", "First card falls", "Collapses", "Direction", "Attempts"], rows)

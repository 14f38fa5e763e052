"""The words for what `check` found."""

from collections.abc import Iterator, Sequence

from castle_sim.cards.stock import kit_text
from castle_sim.castle.model import card_total
from castle_sim.errors import counted
from castle_sim.report.document import Bar, DataTable, Fact, Facts, Headline, Report, Statistic, TableCell
from castle_sim.report.result import size_in_words
from castle_sim.simulation.check import Check
from castle_sim.simulation.results import cards_in_words
from castle_sim.simulation.strength import Strength

MOST_NAMED = 4  # Of the cards that give way.
AMPLE_MARGIN = 50  # Against buckling: a wall with more is not listed.


def check_report(found: Check, name: str = "") -> Report:
    """What was found of the castle that has this `name`."""
    word = "OK" if found.ok else counted(len(found.problems), "problem").upper()
    rules = f", and held to the rules of {found.variant}" if found.variant else ""
    return Report(
        name,
        [Headline(word, "good" if found.ok else "bad", check_headline(found)), Facts.of(_facts(found))],
        subtitle=f"As built by a {found.hand} hand, with {cards_in_words(found.bending)}{rules}",
        size=size_in_words(card_total(found.castle.cards), found.levels, found.height_mm),
    )


def check_headline(found: Check) -> str:
    strength = found.strength
    if not found.stands:
        return "It does not stand."
    if strength.knife_edge:
        return "It stands only in exact balance."
    if found.flexing and found.flexing.overloaded:
        return "Its walls are past their buckling load."
    subject = "It stands, and" if len(strength.castles) < 2 else "They stand, and the weakest"
    tried = len(strength.by_direction)
    which = "the only direction tried" if tried == 1 else f"the lowest of {tried} directions tried"
    limit = f"{strength.castle_min_g:.3f} g towards {strength.castle_direction_deg:.4g}°, {which}"
    return f"{subject} {'bears a steady' if strength.is_tilted else 'keeps still under at most'} {limit}."


def _facts(found: Check) -> Iterator[Fact]:
    strength = found.strength
    yield from (("Problem", text) for text in found.problems)
    yield from (("Advice", text) for text in found.advice)
    yield "Kit", kit_text(found.castle.kit)
    yield from (("Weights", weight.name) for weight in found.castle.weights)
    yield from _castles(found)
    if found.stands and strength.gives_way and not strength.knife_edge:
        yield from _limits(strength, found.bending)
        if strength.is_tilted:
            yield from _giving_way("Gives way", found, strength.castle_min_g, strength.castle_gives_way)
        yield from _giving_way("Moves first", found, strength.min_g, strength.gives_way)
        yield from _busiest_wall(found)
    yield from _flexing(found)
    yield from (("Note", text) for text in found.notes)


def _castles(found: Check) -> Iterator[Fact]:
    separate = found.to_dict()["castles"]
    for number, castle in enumerate(separate):
        is_tower = castle["antei"] > 1 or castle["capped"]
        tower = f"{castle['antei']} Antei{' and a cap' * castle['capped']}"
        if separate[1:]:
            size = size_in_words(castle["cards"], castle["levels"]) + f", {tower}" * is_tower
            yield castle["name"] or f"Castle {number}", f"{size}; {_fate(found.strength.castles[number])}"
        elif is_tower:
            yield "Tower", tower


def _fate(strength: Strength) -> str:
    if not strength.stands:
        return "does not stand"
    if strength.knife_edge:
        return "stands on a knife edge"
    if strength.is_tilted:
        return f"bears {strength.castle_min_g:.3f} g, and keeps still under {strength.min_g:.3f} g"
    return f"keeps still under at most {strength.min_g:.3f} g"


def _limits(strength: Strength, bending: bool) -> Iterator[Fact]:
    columns = {"Statics": strength.static_by_direction}
    if strength.is_tilted:
        columns = {"Castle": strength.castle_by_direction, "First card": strength.by_direction, **columns}
    leading = next(iter(columns.values()))
    rows: list[list[TableCell]] = []
    for direction, limit in leading.items():
        figures = (Statistic(f"{limits[direction]:.3f}") for limits in columns.values())
        is_lowest = direction == strength.castle_direction_deg and len(leading) > 1
        bar = Bar(limit / (max(leading.values()) or 1.0), "lowest" * is_lowest)
        rows.append([Statistic(f"{direction:.4g}°"), *figures, bar])
    yield "Limit", "in g, by the direction in which the table accelerates"
    yield "Limit", DataTable(["", *columns, ""], rows)
    if strength.is_tilted:
        yield "Limit", "Castle: a slow tilt makes it collapse."
        yield "Limit", "First card: one moves, though it may be only a loose tent."
    yield "Limit", f"Statics: an upper bound for the first card to move{', if cards were rigid' * bending}."


def _giving_way(label: str, found: Check, limit: float, cards: Sequence[int]) -> Iterator[Fact]:
    castle = found.castle
    if limit >= castle.table_friction:
        yield label, f"at {limit:.3f} g, where it slides whole"
        return
    yield label, f"at {limit:.3f} g"
    for card in cards[:MOST_NAMED]:
        yield label, f"level {castle.structure.level[card]}, {castle.cards[card].name}"
    if others := len(cards[MOST_NAMED:]):
        yield label, f"and {counted(others, 'more card')}"


def _busiest_wall(found: Check) -> Iterator[Fact]:
    structure, loads = found.castle.structure, found.strength.loads
    walls = [card for card in found.castle.cards if structure.upright[card.id] and structure.loads[card.id]]
    if wall := max(walls, key=lambda card: loads[card.id], default=None):
        yield "Busiest wall", f"{wall.name}, under {loads[wall.id]:.3f} N"


def _flexing(found: Check) -> Iterator[Fact]:
    if found.flexing is None:
        return
    cards, sags, margins = found.castle.cards, found.flexing.sags, found.flexing.buckling_margins
    if sags:
        worst = max(sags, key=sags.__getitem__)
        yield "Sag", f"{found.sag_mm:.2f} mm out of level at worst: {cards[worst].name}"
    weakest = {  # By level.
        int(found.castle.structure.level[wall]): wall
        for wall in sorted(margins, key=margins.__getitem__, reverse=True)
        if margins[wall] < AMPLE_MARGIN
    }
    if weakest:
        yield "Buckling", "how many times its load the weakest wall could take"
    elif margins:
        yield "Buckling", f"every wall could take over {AMPLE_MARGIN} times its load"
    for level, wall in sorted(weakest.items()):
        yield "Buckling", f"level {level}: {margins[wall]:.1f} times, {cards[wall].name}"

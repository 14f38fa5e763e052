"""What `check` found, as a person reads it."""

from collections.abc import Iterator, Sequence

from rich.table import Table
from rich.text import Text

from castle_sim.cards.stock import kit_text
from castle_sim.castle.model import card_total
from castle_sim.cli.terminal import console, printable
from castle_sim.errors import counted
from castle_sim.simulation.check import Check
from castle_sim.simulation.results import cards_in_words
from castle_sim.simulation.strength import Strength

MOST_NAMED = 4  # Of the cards that give way.
BAR_WIDTH = 16
AMPLE_MARGIN = 50  # Against buckling: a wall with more is not listed.


def show(found: Check, name: str) -> None:
    out = console()
    size = f"{counted(card_total(found.castle.cards), 'card')}, {counted(found.levels, 'level')}"
    out.print(Text.assemble((printable(name), "bold"), (f"  {size}, {found.height_mm:.0f} mm high", "dim")))
    rules = f", and held to the rules of {printable(found.variant)}" if found.variant else ""
    cards = cards_in_words(found.bending)
    out.print(f"As built by a {found.hand} hand, with {cards}{rules}", style="dim", end="\n\n")
    status = (
        ("OK", "bold green") if found.ok else (counted(len(found.problems), "problem").upper(), "bold red")
    )
    out.print(Text.assemble(status, "  ", (_headline(found), "bold")), end="\n\n")
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for label, lines in _sections(found, "#" if out.options.ascii_only else "█"):
        for index, line in enumerate(lines):
            table.add_row("" if index else label, printable(line))
    out.print(table)


def _headline(found: Check) -> str:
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
    if strength.is_tilted:
        return f"{subject} bears a steady {limit}."
    return f"{subject} keeps still under at most {limit}."


def _sections(found: Check, block: str) -> Iterator[tuple[str, Sequence[str]]]:
    yield from (("Problem", [text]) for text in found.problems)
    yield from (("Advice", [text]) for text in found.advice)
    yield "Kit", [kit_text(found.castle.kit)]
    yield "Weights", [weight.name for weight in found.castle.weights]
    yield from _castles(found)
    strength = found.strength
    if found.stands and strength.gives_way and not strength.knife_edge:
        yield "Limit", list(_bars(strength, block, found.bending))
        if strength.is_tilted:
            yield "Gives way", list(_giving_way(found, strength.castle_min_g, strength.castle_gives_way))
        yield "Moves first", list(_giving_way(found, strength.min_g, strength.gives_way))
        yield "Busiest wall", _most_loaded_wall(found)
    yield from _flexing(found)
    yield from (("Note", [text]) for text in found.notes)


def _flexing(found: Check) -> Iterator[tuple[str, Sequence[str]]]:
    if found.flexing is None:
        return
    cards, sags, margins = found.castle.cards, found.flexing.sags, found.flexing.buckling_margins
    if sags:
        worst = max(sags, key=sags.__getitem__)
        yield "Sag", [f"{found.sag_mm:.2f} mm out of level at worst: {cards[worst].name}"]
    weakest = {}  # By level.
    for wall in sorted(margins, key=margins.__getitem__, reverse=True):
        weakest[int(found.castle.structure.level[wall])] = wall
    lines = [
        f"level {level}: {margins[wall]:.1f} times, {cards[wall].name}"
        for level, wall in sorted(weakest.items())
        if margins[wall] < AMPLE_MARGIN
    ]
    if lines:
        yield "Buckling", ["how many times its load the weakest wall could take", *lines]
    elif margins:
        yield "Buckling", [f"every wall could take over {AMPLE_MARGIN} times its load"]


def _castles(found: Check) -> Iterator[tuple[str, Sequence[str]]]:
    separate = found.to_dict()["castles"]
    for number, castle in enumerate(separate):
        is_tower = castle["antei"] > 1 or castle["capped"]
        tower = [f"{castle['antei']} Antei{' and a cap' * castle['capped']}"] if is_tower else []
        if len(separate) == 1:
            yield "Tower", tower
            continue
        size = ", ".join([counted(castle["cards"], "card"), counted(castle["levels"], "level"), *tower])
        yield f"Castle {number}", [f"{size}; {_fate(found.strength.castles[number])}"]


def _fate(strength: Strength) -> str:
    if not strength.stands:
        return "does not stand"
    if strength.knife_edge:
        return "stands on a knife edge"
    if strength.is_tilted:
        return f"bears {strength.castle_min_g:.3f} g, and keeps still under {strength.min_g:.3f} g"
    return f"keeps still under at most {strength.min_g:.3f} g"


def _bars(strength: Strength, block: str, bending: bool) -> Iterator[str]:
    columns = {"Statics": strength.static_by_direction}
    if strength.is_tilted:
        columns = {"Castle": strength.castle_by_direction, "First card": strength.by_direction, **columns}
    leading = next(iter(columns.values()))
    longest = max(leading.values()) or 1.0
    yield "in g, by the direction in which the table accelerates"
    yield " " * 6 + "".join(f"  {name}" for name in columns)
    for heading, limit in leading.items():
        figures = "".join(f"  {limits[heading]:{len(name)}.3f}" for name, limits in columns.items())
        mark = "  lowest" if heading == strength.castle_direction_deg and len(leading) > 1 else ""
        yield f"{heading:5.4g}°{figures}  {block * round(BAR_WIDTH * limit / longest)}{mark}"
    if strength.is_tilted:
        yield "Castle: a slow tilt makes it collapse."
        yield "First card: one moves, though it may be only a loose tent."
    yield f"Statics: an upper bound for the first card to move{', if cards were rigid' * bending}."


def _giving_way(found: Check, limit: float, cards: Sequence[int]) -> Iterator[str]:
    castle = found.castle
    if limit >= castle.table_friction:
        yield f"at {limit:.3f} g, where it slides whole"
        return
    yield f"at {limit:.3f} g"
    for card in cards[:MOST_NAMED]:
        yield f"level {castle.structure.level[card]}, {castle.cards[card].name}"
    if others := len(cards[MOST_NAMED:]):
        yield f"and {counted(others, 'more card')}"


def _most_loaded_wall(found: Check) -> list[str]:
    structure, loads = found.castle.structure, found.strength.loads
    walls = [card for card in found.castle.cards if structure.upright[card.id] and structure.loads[card.id]]
    wall = max(walls, key=lambda card: loads[card.id], default=None)
    return [] if wall is None else [f"{wall.name}, under {loads[wall.id]:.3f} N"]

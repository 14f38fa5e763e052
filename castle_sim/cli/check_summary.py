"""What `check` found, as a person reads it."""

from collections.abc import Iterator, Sequence

from rich.table import Table
from rich.text import Text

from castle_sim.cli.terminal import console, printable
from castle_sim.errors import counted
from castle_sim.simulation.check import Check

MOST_NAMED = 4  # Of the cards that give way.
BAR_WIDTH = 24


def show(found: Check, name: str) -> None:
    out = console()
    size = f"{counted(len(found.castle.cards), 'card')}, {counted(found.levels, 'level')}"
    out.print(Text.assemble((printable(name), "bold"), (f"  {size}, {found.height_mm:.0f} mm high", "dim")))
    rules = f", and held to the rules of {printable(found.variant)}" if found.variant else ""
    out.print(f"As built by a {found.hand} hand{rules}", style="dim", end="\n\n")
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
    if not found.stands:
        return "It does not stand."
    subject = (
        "It stands, and bears" if len(found.strength.castles) < 2 else "They stand, and the weakest bears"
    )
    return f"{subject} a steady {found.strength.min_g:.3f} g in its weakest direction."


def _sections(found: Check, block: str) -> Iterator[tuple[str, Sequence[str]]]:
    yield from (("Problem", [text]) for text in found.problems)
    yield from (("Advice", [text]) for text in found.advice)
    yield "Kit", [", ".join(f"{count} {kind.label}" for kind, count in found.castle.kit.items() if count)]
    yield from _castles(found)
    if found.stands and found.strength.gives_way:
        yield "Limit", list(_bars(found, block))
        yield "Gives way", list(_giving_way(found))
        yield "Busiest wall", _most_loaded_wall(found)


def _castles(found: Check) -> Iterator[tuple[str, Sequence[str]]]:
    separate = found.to_dict()["castles"]
    for number, castle in enumerate(separate):
        is_tower = castle["antei"] > 1 or castle["capped"]
        tower = [f"{castle['antei']} Antei{' and a cap' * castle['capped']}"] if is_tower else []
        if len(separate) == 1:
            yield "Tower", tower
            continue
        size = ", ".join([counted(castle["cards"], "card"), counted(castle["levels"], "level"), *tower])
        fate = f"bears {castle['limit_g']['min']:.3f} g" if castle["stands"] else "does not stand"
        yield f"Castle {number}", [f"{size}; {fate}"]


def _bars(found: Check, block: str) -> Iterator[str]:
    limits = found.strength.by_direction
    longest = max(limits.values()) or 1.0
    yield "by the direction in which the table accelerates"
    for heading, limit in limits.items():
        bar = block * round(BAR_WIDTH * limit / longest)
        mark = "  weakest" if heading == found.strength.direction_deg else ""
        yield f"{heading:5.4g}°  {limit:.3f} g  {bar}{mark}"


def _giving_way(found: Check) -> Iterator[str]:
    cards, strength = found.castle.cards, found.strength
    for card in strength.gives_way[:MOST_NAMED]:
        yield f"level {found.castle.structure.level[card]}, {cards[card].name}"
    if others := len(strength.moves) - len(strength.gives_way[:MOST_NAMED]):
        yield f"and {counted(others, 'more card')} with {'it' if len(strength.gives_way) == 1 else 'them'}"


def _most_loaded_wall(found: Check) -> list[str]:
    structure, loads = found.castle.structure, found.strength.loads
    walls = [card for card in found.castle.cards if structure.upright[card.id] and structure.loads[card.id]]
    wall = max(walls, key=lambda card: loads[card.id], default=None)
    return [] if wall is None else [f"{wall.name}, under {loads[wall.id]:.3f} N"]

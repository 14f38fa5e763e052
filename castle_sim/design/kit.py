"""The cards that a search may use."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, TypeAlias

from castle_sim.cards.stock import Kind, Stock
from castle_sim.errors import InputError, choices_hint
from castle_sim.limits import MAX_CARDS
from castle_sim.scenario.document import printable

KitSource: TypeAlias = str | Mapping[Any, int]


def checked_kit(kit: KitSource, stock: Stock) -> dict[Kind, int]:
    """From counts by kind, or text such as "heki=40,gamen=4". Kinds with no cards are left out."""
    if not isinstance(kit, str | Mapping):
        raise InputError(f"kit is {printable(repr(kit))}; give counts by kind, as in heki=40,gamen=4.")
    counts: dict[str, int] = {}
    for given, count in _pairs(kit) if isinstance(kit, str) else kit.items():
        name = str(given).strip().lower().replace(" ", "_").replace("-", "_")
        if name not in stock.names:
            raise InputError(f"kit: there is no card '{printable(name)}'. {choices_hint(name, stock.names)}")
        if name in counts:
            raise InputError(f"kit: {name} is listed twice.")
        if isinstance(count, bool) or not isinstance(count, Integral) or int(count) < 0:
            raise InputError(f"kit: {name} is {printable(repr(count))}. Allowed: a whole number from 0.")
        counts[name] = int(count)
    if sum(counts.values()) > MAX_CARDS:
        raise InputError(f"kit: the limit is {MAX_CARDS:,} cards, and this has {sum(counts.values()):,}.")
    return {Kind.named(name): counts[name] for name in stock.names if counts.get(name)}


def _pairs(text: str) -> list[tuple[str, int | str]]:
    pairs: list[tuple[str, int | str]] = []
    for item in filter(str.strip, text.split(",")):
        name, equals, count = (part.strip() for part in item.partition("="))
        if not equals:
            raise InputError(f"kit: '{printable(name)}' has no count. Write it as in heki=40,gamen=4.")
        pairs.append((name, int(count) if count.isdecimal() and len(count) < 20 else count))
    return pairs

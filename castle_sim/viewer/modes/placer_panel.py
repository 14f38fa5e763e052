"""The buttons, keys and rows of the part in hand, in Build and in a game."""

from collections.abc import Callable, Iterable
from functools import partial

from castle_sim.cards.stock import Kind
from castle_sim.units import DEG
from castle_sim.viewer.editing.placing import Placer, Tool
from castle_sim.viewer.live.steering import HandSettings
from castle_sim.viewer.ui.rows import (
    Button,
    ButtonGrid,
    ButtonRow,
    Heading,
    Note,
    Readout,
    Row,
    option,
    slider,
    toggle,
)

GESTURES = (
    ("Drag the ghost", "Lower it by hand, and let go"),
    ("Scroll meanwhile", "Move it nearer or farther"),
    ("Click", "Have it placed for you"),
    ("Hold Alt", "Aim with no snapping"),
)
FINE_TURN = 15 * DEG
TOOL_KEYS = dict(zip(Tool, "12346789", strict=True))  # The same wherever parts are placed. 5 removes.
MOST_KINDS_SHOWN = 12
_TOOL_TIPS = {
    Tool.ANTEI: "A whole storey: a floor and two tents",
    Tool.TENT: "Two walls that lean together",
    Tool.FLOOR: "A card laid flat",
    Tool.CARD: "One card, tipped until it touches",
    Tool.PYRAMID: "The classic house of cards",
    Tool.GRID: "Pinwheel cells under flat cards",
    Tool.WEIGHT: "A brass plate, lowered on",
    Tool.COLUMN: "A folded card, stood on its edge",
}
KIND_NAMES = {
    Kind.LARGE_YANEGAE: "Large",
    Kind.SMALL_YANEGAE: "Small",
    Kind.GAMEN: "Gamen",
    Kind.HEKI: "Heki",
}


def tool_buttons(
    chosen: Tool | None, choose: Callable[[Tool], object], tools: Iterable[Tool] = Tool
) -> tuple[Button, ...]:
    def button(tool: Tool) -> Button:
        key, tip = TOOL_KEYS[tool], _TOOL_TIPS[tool]
        return Button(tool.capitalize(), partial(choose, tool), tool, key, tip, is_on=tool is chosen)

    return tuple(map(button, tools))


def aiming_buttons(placer: Placer) -> tuple[Button, ...]:
    turn = Button("Turn", placer.rotate, "turn", "r", "Turn the part by a quarter")
    return turn, toggle(placer, "snaps", "Snap", "snap", "g", "Snap to Simegu and ridges")


def placer_keys(placer: Placer) -> tuple[Button, ...]:
    return (
        Button("Nudge", partial(placer.rotate, FINE_TURN), key="shift+r", tip="Turn it by 15°"),
        Button("Kind", placer.next_kind, key="c", tip="The next kind of card"),
    )


def placer_rows(placer: Placer) -> list[Row]:
    """Which card the tool uses, and its sizes or the value of its Heki."""
    flat = _kind_buttons(placer, [kind for kind in placer.kinds if kind not in placer.folded_kinds])
    folded = _kind_buttons(placer, [kind for kind in placer.kinds if kind in placer.folded_kinds])
    rows: list[Row] = [Heading(f"{placer.tool} in hand")]
    rows += [ButtonGrid(flat, columns=3)] if len(flat) > 1 else []
    rows += [Note("Or folded:" if flat else "Folded as a:"), ButtonGrid(folded, columns=2)] if folded else []
    match placer.tool:
        case Tool.PYRAMID:
            rows.append(slider(placer, "levels", "Levels", "{}", 2, 7, 1))
        case Tool.GRID:
            rows.append(slider(placer, "cells", "Cells", "{0} × {0}", 1, 4, 1))
            rows.append(slider(placer, "storeys", "Storeys", "{}", 1, 3, 1))
        case Tool.WEIGHT:
            rows.append(slider(placer, "grams", "Mass", "{:g} grams", 0.5, 100, 0.5))
        case _ if placer.kind is Kind.HEKI:
            tip = "The Heki's value changes only its picture and its score"
            rows.append(value_row(placer, (1, 2, 3, 4), "By level", tip))
    return rows


def _kind_buttons(placer: Placer, kinds: Iterable[Kind]) -> tuple[Button, ...]:
    return tuple(
        Button(
            KIND_NAMES.get(kind) or kind.value.replace("_", " ").capitalize(),
            partial(placer.choose, placer.tool, kind),
            tip=f"Use: {kind.label}",
            is_on=kind is placer.kind,
        )
        for index, kind in enumerate(kinds)
        if index < MOST_KINDS_SHOWN or kind is placer.kind
    )


def value_row(placer: Placer, values: Iterable[int], unset: str, tip: str) -> Row:
    """Buttons that choose the Heki in hand. The first, labelled `unset`, leaves that to the rules."""
    return ButtonRow(
        tuple(option(placer, "value", value, str(value or unset), tip) for value in (None, *values))
    )


def hand_button(hand: HandSettings) -> Button:
    return toggle(hand, "is_on", "Hand", "hand", "y", "Let a drag move the cards by hand")


def hand_rows(hand: HandSettings, most_help: float = 1.0) -> list[Row]:
    if not hand.is_on:
        return []
    if not most_help:
        return [Readout("Help", "None in this game")]
    tip = "Help slows and steadies your hand, and stops it when the card lands"
    return [slider(hand, "help", "Help", "{:.0%}", 0.0, most_help, 0.05, tip)]

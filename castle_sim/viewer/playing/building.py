"""Building with the ghost: the tools, the kit or the shared piles, and haste."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Piece
from castle_sim.games.game import IllegalMoveError
from castle_sim.games.moves import Draw, Gesture, Move, Place, Placeable
from castle_sim.games.placing import hand_at, usual_seconds
from castle_sim.games.referee.building import values_of
from castle_sim.games.state import Side
from castle_sim.games.table import shifted_top
from castle_sim.games.variants import VALUE_NAMES
from castle_sim.units import MM
from castle_sim.viewer.editing.placing import KINDS, ONE_PART, Ghost, Placer, Tool
from castle_sim.viewer.live.steering import HandSettings, Steering
from castle_sim.viewer.modes import placer_panel
from castle_sim.viewer.modes.base import Pointer
from castle_sim.viewer.modes.dragging import Lowering, RefusedDrag, lowering_prompt, plumb_lines
from castle_sim.viewer.modes.placer_panel import value_row
from castle_sim.viewer.playing.area import PlayArea
from castle_sim.viewer.playing.controls import ADVISED, Controls, Prompt, move_buttons, ready_prompt
from castle_sim.viewer.playing.session import Session
from castle_sim.viewer.scene import Pin, Scene, SceneCards
from castle_sim.viewer.scene.picking import pick
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.dialogs import confirm
from castle_sim.viewer.ui.rows import Button, Heading, Note, Row, Slider, Stacks

HASTE_STEP = 0.1


class BuildControls(Controls):
    gestures = placer_panel.GESTURES

    def __init__(self, session: Session, area: PlayArea, seat: int, hand: HandSettings) -> None:
        super().__init__(session, area, seat, hand)
        self.placer = Placer(self._veto, self._caution)
        self.placer.choose(Tool.FLOOR)
        self.placer.squares_tents = True
        self.haste = 0.0
        self._cards_seen = -1

    def begin_turn(self) -> None:
        super().begin_turn()
        self._take_the_next_part()
        self.placer.note_placed()
        self.dragging = None

    def _take_the_next_part(self) -> None:
        """What is most likely wanted, unless the castle is as it was."""
        state = self.state
        upright = state.castle.structure.upright
        seen, self._cards_seen = self._cards_seen, len(upright)
        if seen == len(upright):
            return
        self.placer.turn = 0.0
        if not len(upright):
            self.placer.choose(Tool.FLOOR, Kind.LARGE_YANEGAE)
        elif len(upright) > 4 and upright[-4:].all() and (state.variant.enforces_antei or not upright[-5]):
            self.placer.choose(Tool.FLOOR)
        elif state.variant.enforces_antei or not upright[-1] or seen < 0:
            self.placer.choose(Tool.TENT)
        held = [kind for kind in KINDS[self.placer.tool] if self._count(kind)]
        if held and self.placer.kind not in held:
            self.placer.choose(self.placer.tool, held[0])

    def aim(self, pointer: Pointer | None) -> None:
        placer = self.placer
        if pointer is None:
            placer.hide_ghost()
            return
        ray = pointer.ray._replace(origin=pointer.ray.origin - self._place)
        if placer.aim(self.session.position.site, ray, pointer.alt, shifted_top(self.area.top, -self._place)):
            placer.ghost = placer.ghost and self._judged(placer.ghost)

    def press(self, pointer: Pointer) -> bool:
        """A drag that begins on a green or yellow ghost, or on a card, does not orbit."""
        if not self.hand.is_on or self.advice is not None:
            return False
        self.placer.insist()
        self.aim(pointer)
        if (ghost := self.placer.ghost) and not ghost.problem:
            move = replace(self._move(ghost.parts), hand=Gesture(help=self.hand.help))
            take_up = partial(self.session.take_hold, move)
            self.dragging = Lowering(pointer, self.viewer, take_up, self.session.put_back, self.click)
        elif (hit := pick(pointer.ray, self.area.cards(self._site))) and hit.card is not None:
            reason = f"Not taken up. {ghost.problem if ghost else ''} Right-drag looks around."
            self.dragging = RefusedDrag(pointer, self.click, reason)
        return self.dragging is not None

    def steer(self, seconds: float) -> None:
        if isinstance(self.dragging, Lowering) and self.is_on_turn:
            self.dragging.tick(seconds)

    def hand_prompt(self, hand: Steering) -> Prompt:
        return Prompt(*lowering_prompt(hand))

    def click(self, pointer: Pointer) -> None:
        if not self.is_on_turn:  # The turn ended while the button was down.
            return
        self.placer.insist()
        self.aim(pointer)
        if self.advice is not None:
            advised = self._advised_cards()
            hit = pick(pointer.ray, advised.shifted(self._place)) if advised else None
            if hit and hit.card is not None:
                self.hint()
            self.drop_advice()
        elif ghost := self.placer.ghost:
            if ghost.problem:
                raise IllegalMoveError(f"Not placed. {ghost.problem}")
            self._place_or_ask(self._move(ghost.parts))

    def follow(self, move: Move) -> None:
        self.session.play(replace(move, haste=self.haste) if isinstance(move, Place) else move)

    def prompt(self) -> Prompt:
        ghost, position = self.placer.ghost, self.session.position
        if advice := self.advice_prompt():
            return advice
        if ready := ready_prompt(position):
            if ghost is None or ghost.problem:
                return Prompt(ready, theme.GOLD)
        elif position.dead_end and not (ghost and ghost.problem):
            return Prompt(position.dead_end, theme.GOLD)
        if ghost is not None:
            return Prompt(*self._ghost_hint(ghost))
        if any(pin.colour == theme.JADE for pin in self._seat_pins()):
            return Prompt("The green dots are free seats. Point at one, to stand a tent there.")
        if self.state.castle.cards:
            return Prompt(f"Point at your castle, to add a {self.placer.tool}. Right-drag to look around.")
        return Prompt("Point at the table, to lay a floor at your place. Right-drag to look around.")

    def marked(self, scene: Scene, pending: Move | None) -> Scene:
        if (hand := self.session.hand) is not None:
            lines, pins = plumb_lines(hand)
            return replace(
                scene,
                lines=[line._replace(points=line.points + self._place) for line in lines],
                pins=[*scene.pins, *(pin._replace(point=pin.point + self._place) for pin in pins)],
            )
        ghost = self.placer.ghost
        cards = ghost.cards if ghost and (pending is None or isinstance(pending, Place)) else None
        if ghost and ghost.problem and ready_prompt(self.session.position):
            cards = None  # A red ghost on a finished castle would look like a fault in it.
        cards = self._advised_cards() or cards
        seats = self._seat_pins() if pending is None else []
        return replace(scene, ghost=cards and cards.shifted(self._place), pins=[*scene.pins, *seats])

    def tools(self) -> Sequence[tuple[Button, ...]]:
        return [
            placer_panel.tool_buttons(self.placer.tool, self._take, ONE_PART),
            (*self.hand_buttons(), *placer_panel.aiming_buttons(self.placer), self.hint_button()),
            move_buttons(self.session, self.is_on_turn),
        ]

    def keys(self) -> tuple[Button, ...]:
        return (
            *placer_panel.placer_keys(self.placer),
            Button("Slower", lambda: self._set_haste(self.haste - HASTE_STEP), key="[", tip="Less haste"),
            Button("Faster", lambda: self._set_haste(self.haste + HASTE_STEP), key="]", tip="More haste"),
            Button("Never mind", self.drop_advice, key="escape"),
            Button("Antei", self._refuse_an_antei, key=placer_panel.TOOL_KEYS[Tool.ANTEI]),
        )

    def rows(self) -> list[Row]:
        state, side = self.state, self._side
        is_bot, dealt = state.players[self.seat].is_bot, state.dealt(state.side_of(self.seat))
        kinds = [kind for kind in Kind if dealt[kind] or kind is Kind.HEKI]
        counts = tuple(str(side.kit[kind] + len(side.hand) * (kind is Kind.HEKI)) for kind in kinds)
        buttons = tuple(
            Button(
                placer_panel.KIND_NAMES[kind],
                partial(self._take_kind, kind),
                tip=f"Take a {kind.label}",
                is_on=kind is self.placer.kind and not is_bot,
            )
            for kind in kinds
        )
        rows: list[Row] = [Stacks(buttons, counts=counts)]
        if is_bot:
            return rows
        has_haste = state.variant.mechanism == "race" and not self._rules.hand_only
        return [*rows, *self.hand_rows(), *(self._haste_rows() if has_haste else [])]

    def _ghost_hint(self, ghost: Ghost) -> tuple[str, theme.Colour]:
        text, colour = ghost.hint(self.hand.is_on)
        return text.replace(", or click", "") if self._rules.hand_only else text, colour

    def _count(self, kind: Kind) -> int:
        """How many cards of a kind this person could place."""
        side = self._side
        return side.kit[kind] + (len(side.hand) + sum(self.state.piles.values())) * (kind is Kind.HEKI)

    def _haste_rows(self) -> list[Row]:
        rules, haste = self._rules, self.haste
        seconds, slip = usual_seconds(True, haste, rules), hand_at(haste, rules).shift / MM
        text = f"{haste:.0%}" if haste else "None"
        tip = "For a click: haste saves time on your clock, but the part lands less exactly"
        return [
            Slider("Haste", text, haste, 0, 1, HASTE_STEP, self._set_haste, tip),
            Note(f"A clicked tent takes about {seconds:.1f} s, and lands about {slip:.2f} mm off."),
        ]

    @property
    def _side(self) -> Side:
        return self.state.sides[self.state.side_of(self.seat)]

    def _move(self, placed: tuple[Piece, ...]) -> Place:
        return Place(cast(Placeable, placed[0]), self.haste)

    def _veto(self, placed: tuple[Piece, ...]) -> str | None:
        return self.session.position.refusal(replace(self._move(placed), hand=Gesture()))

    def _caution(self, placed: tuple[Piece, ...]) -> str | None:
        return self.session.position.warning(Place(cast(Placeable, placed[0]), hand=Gesture()))

    def _seat_pins(self) -> list[Pin]:
        pins = self.placer.seat_pins(self.session.position.site)
        return [pin._replace(point=pin.point + self._place) for pin in pins]

    def _place_or_ask(self, move: Place) -> None:
        """A part that would put the goal out of reach is placed only if the person insists."""
        position, play = self.session.position, partial(self.session.play, move)
        if position.dead_end or not (reason := position.game.dead_end(move)):
            play()
        else:
            confirm(self.viewer, "That is a dead end", reason, "Choose again", "Place it anyway", play)

    def _refuse_an_antei(self) -> None:
        raise IllegalMoveError("In a game an Antei takes three moves: a floor, and then each tent.")

    def _judged(self, ghost: Ghost) -> Ghost:
        """The ghost, refused if it is in a neighbour's place, and else with the Heki that it would take."""
        position, cards = self.session.position, ghost.cards
        other = self.area.neighbour_under(cards.shifted(self._place), position.state.site)
        if other is not None:
            return ghost.judged(f"That is the place of {position.state.side_name(other)}.")
        if ghost.problem:
            return ghost
        move = cast(Place, position.game.spelt_out(self._move(ghost.parts)))
        if values := values_of(move.part):
            valued = [replace(card, value=value) for card, value in zip(cards.cards, values, strict=True)]
            return replace(ghost, cards=replace(cards, cards=valued))
        return ghost

    def _advised_cards(self) -> SceneCards | None:
        if not isinstance(self.advice, Place):
            return None
        site = self.session.position.site
        added, poses, _ = site.tried([self.advice.part])
        return SceneCards(site.castle.stock, added, poses).tinted(ADVISED)

    def _take(self, tool: Tool, kind: Kind | None = None) -> None:
        self.drop_advice()
        self.placer.choose(tool, kind)

    def _take_kind(self, kind: Kind) -> None:
        """With the tool that it is usually for, unless the one in hand suits it as well."""
        tool = self.placer.tool
        if kind not in KINDS[tool]:
            tool = Tool.FLOOR
        elif kind is Kind.HEKI and tool is Tool.FLOOR:
            tool = Tool.TENT
        self._take(tool, kind)

    def _set_haste(self, haste: float) -> None:
        if self.state.variant.mechanism != "race":
            raise IllegalMoveError("There is no clock in this game, so there is no need for haste.")
        self.haste = min(max(round(haste, 2), 0.0), 1.0)


class PileControls(BuildControls):
    """From shared piles, as in Idzzi and Saiten. Heki are drawn as they are placed, or to hold."""

    picked: tuple[int, ...] = ()  # From the piles, and not yet drawn.

    def begin_turn(self) -> None:
        super().begin_turn()
        self.picked, self.placer.value = (), None

    def pick(self, value: int) -> None:
        """Add a Heki to those to be drawn; when they are as many as may be, begin again with it."""
        is_full = len(self.picked) >= self._rules.most_drawn
        picked = (value,) if is_full else (*self.picked, value)
        self.session.require_legal(Draw(picked))
        self.picked = picked

    def draw(self) -> None:
        self.session.require_legal()
        if not self.picked:
            raise IllegalMoveError("Click a pile first, once for each Heki that you want.")
        self.session.play(Draw(self.picked))

    def prompt(self) -> Prompt:
        if not self.picked:
            return super().prompt()
        cards = " and ".join(f"a {value}" for value in self.picked)
        return Prompt(f"Press Draw to take {cards}, and end your turn. Esc puts them back.", theme.GOLD)

    def tools(self) -> Sequence[tuple[Button, ...]]:
        *others, calls = super().tools()
        tip = "Take the picked Heki into the hand"
        return [*others, (Button("Draw", self.draw, "draw", "enter", tip, bool(self._picked)), *calls)]

    def rows(self) -> list[Row]:
        piles = tuple(
            Button(
                name.capitalize(),
                partial(self.pick, value),
                tip=f"Pick a {value} to hold. To build, just place a tent: its Heki are drawn for you",
                is_on=value in self._picked,
            )
            for value, name in VALUE_NAMES.items()
        )
        counts = tuple(str(self.state.piles[value] - self._picked.count(value)) for value in VALUE_NAMES)
        return [*super().rows(), Heading("Shared piles"), Stacks(piles, counts=counts), *self._hand_rows()]

    @property
    def _picked(self) -> tuple[int, ...]:
        return self.picked if self.is_on_turn else ()

    def _hand_rows(self) -> list[Row]:
        hand = Counter(self._side.hand)
        if not hand:
            return []
        held = ", ".join(f"{count} × {value}" for value, count in sorted(hand.items()))
        rows: list[Row] = [Note(f"In the hand: {held}.", theme.PAPER)]
        if self.state.variant.draw == "by_level" or len(hand) == 1:
            return rows
        return [*rows, value_row(self.placer, sorted(hand), "Lowest", "Which Heki of the hand to place")]

    def drop_advice(self) -> None:
        super().drop_advice()
        self.picked = ()

"""Building by hand. The castle is shown as planned while the real one is built, and then bent if it bends."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from castle_sim.arrays import Floats
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle, card_total
from castle_sim.castle.plan import Piece
from castle_sim.errors import InputError, counted
from castle_sim.games.moves import Built
from castle_sim.output.instructions import Booklet, instructions
from castle_sim.physics.world import DivergedError
from castle_sim.units import MM
from castle_sim.viewer.editing.document import CastleDocument, Draft
from castle_sim.viewer.editing.placing import Ghost, Placer, PlacingSite, Tool
from castle_sim.viewer.editing.study import Studies, Study
from castle_sim.viewer.live.steering import HandSettings, Steering, take_up
from castle_sim.viewer.modes import common, placer_panel
from castle_sim.viewer.modes.base import Hud, Pointer
from castle_sim.viewer.modes.designing import DesignDialog
from castle_sim.viewer.modes.dragging import Lowering, RefusedDrag, lowering_prompt, plumb_lines
from castle_sim.viewer.scene import HEADROOM, Scene, framing_points, square_top, table_radius
from castle_sim.viewer.scene.marks import ALARM, Marks, load_legend, short_name
from castle_sim.viewer.scene.picking import pick
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.dialogs import ProgressDialog, ShowProgress
from castle_sim.viewer.ui.rows import Button, ButtonRow, Heading, Note, Readout, Row, Title

LOOK_AROUND = "Right-drag to look around."
NOTHING_TO_HOLD = "The hand lowers one part at a time, where its ghost is green. Right-drag orbits."


class BuildMode(common.CastleMode):
    title = "Build"
    tip = "Add and remove parts"

    def __init__(self, document: CastleDocument, studies: Studies) -> None:
        super().__init__(document, studies)
        self.placer = Placer()
        stock = document.draft.castle.stock
        kinds = [kind for kind in map(Kind.named, stock.names) if not kind.is_games]
        self.placer.other_kinds = tuple(kind for kind in kinds if not stock.spec(kind).folds)
        self.placer.folded_kinds = tuple(kind for kind in kinds if stock.spec(kind).folds)
        self.is_removing = False
        self._site = PlacingSite(document.draft.castle)
        self.hand = HandSettings()
        self.held: Steering | None = None  # Until the cards are still again.
        self._by_hand: tuple[Draft, Castle] | None = None  # The castle itself, which the plan only records.
        self._held_over = document.draft

    @property
    def study(self) -> Study:
        return self._studies.of(self.document.draft)

    @property
    def site(self) -> PlacingSite:
        if self._site.castle is not self.document.draft.castle:
            self._site, self.hovered = PlacingSite(self.document.draft.castle), None
            self.placer.hide_ghost()
        return self._site

    @property
    def can_exaggerate(self) -> bool:
        return False

    @property
    def worksite(self) -> object:
        return self.document

    def framing_points(self) -> Floats:
        return framing_points(self.site.cards, HEADROOM)

    def enter(self) -> None:
        self.held = self.dragging = None

    def tick(self, seconds: float, pointer: Pointer | None) -> None:
        if isinstance(self.dragging, Lowering):
            self.dragging.tick(seconds)
        if self.held is not None:
            self.held.tick(seconds)
            if self.held.live.run.is_done:
                self._keep(self.held)
        site = self.site
        hit = pointer and pick(pointer.ray, site.cards)
        self.hovered = hit.card if hit else None
        if pointer is None or self.is_removing or self.held:
            self.placer.hide_ghost()
        else:
            self.placer.aim(site, pointer.ray, pointer.alt, square_top(table_radius(site.cards)))

    def press(self, pointer: Pointer) -> bool:
        """A drag that begins on a card, or on a ghost that a hand can hold, does not orbit."""
        self.placer.insist()
        self.tick(0.0, pointer)
        if self.held or not self.hand.is_on:
            return self.held is not None
        if (ghost := self.placer.ghost) and not ghost.problem and len(ghost.parts) == 1:
            take_up, put_back = partial(self._take_up, ghost.parts[0]), partial(setattr, self, "held", None)
            self.dragging = Lowering(pointer, self.viewer, take_up, put_back, self.click)
        elif self.hovered is not None:
            self.dragging = RefusedDrag(pointer, self.click, NOTHING_TO_HOLD)
        return self.dragging is not None

    def click(self, pointer: Pointer) -> None:
        self.placer.insist()
        self.tick(0.0, pointer)
        if self.is_removing:
            self.remove_hovered()
        elif ghost := self.placer.ghost:
            if ghost.problem:
                raise InputError(f"Not placed. {self._problem(ghost)}")
            self.document.add(ghost.parts)
            self.placer.note_placed()

    def _take_up(self, part: Piece) -> Steering:
        draft, stage = self.document.draft, self.study.stage
        castle = draft.castle if stage is None or stage.fallen.any() else stage.castle
        castle = self._by_hand[1] if self._by_hand and self._by_hand[0] is draft else castle
        if any(card.loose for card in castle.cards) or self.study.awaits_the_compiler:
            self.dragging = None
            heap = "A heap cannot be saved card by card, so click to build on it."
            raise InputError(common.COMPILING if self.study.awaits_the_compiler else heap)
        top = square_top(table_radius(self.site.cards))
        self.held, self._held_over = Steering(take_up(castle, part, draft.base, top, self.hand.help)), draft
        return self.held

    def _keep(self, held: Steering) -> None:
        """The plan becomes the castle as it stands, less whatever has fallen."""
        self.held = self.dragging = None
        if self._held_over is not self.document.draft:  # It was edited meanwhile.
            return
        try:
            built = cast(Built, held.live.conclude()[0])
        except DivergedError as error:
            raise InputError("The solver failed, so that part was not placed.") from error
        self.document.transcribe(built.castle)
        self._by_hand = self.document.draft, built.castle
        self.placer.note_placed()
        if built.removed:
            fell = f"{counted(len(built.removed), 'card')} fell. {built.why} Undo takes that back."
            self.viewer.tell(fell, theme.VERMILION)

    def choose(self, tool: Tool | None) -> None:
        """Take a placing tool, or with None the one that removes."""
        self.is_removing = tool is None
        self.placer.choose(tool or self.placer.tool)

    def remove_hovered(self) -> None:
        if self.site and self.hovered is not None:
            self.document.remove(self.hovered)

    def ask_for_a_design(self) -> None:
        self.viewer.dialog = DesignDialog(self.viewer, self.document)

    def save_instructions(self) -> None:
        """The steps that build the castle at a real table."""
        scenario = self.document.draft.scenario

        def write(path: Path) -> None:
            def work(report: ShowProgress) -> Booklet:
                return instructions(scenario, path, progress=lambda done, total: report(done / total, ""))

            def tell(booklet: Booklet) -> None:
                self.viewer.tell(f"Saved {path}, with {counted(len(booklet.steps), 'step')}.", theme.JADE)

            ProgressDialog(self.viewer, "Drawing the instructions", work, tell)

        suggestion = (self.document.path or Path("castle")).with_suffix(".pdf")
        self.viewer.saver.ask_for_a_name("instructions (.pdf or .html)", suggestion, write)

    def scene(self) -> Scene:
        cards, study = self.site.cards, self.study
        if self.held is not None:
            lines, pins = plumb_lines(self.held)
            return Scene(self.held.cards, table_radius(cards), pins=pins, lines=lines)
        is_bent = study.stage is not None and study.stage.castle.poses.bend is not None
        poses = study.stage.castle.poses if study.stage is not None and is_bent else cards.poses
        marks = Marks(poses)
        if self.shows_loads and study.strength is not None:
            marks.loads(study.strength.loads, study.strength.loads.max())
            marks.weak_point(study.strength, self.site.castle.table_friction)
        marks.names(self.site.castle.names, self.site.castle.structure.castle_of, cards)
        if study.stage is not None:
            marks.fell_in_building(study.stage.fallen)
        if self.is_removing and self.hovered is not None:
            marks.tint(self.document.draft.resting_on(self.hovered), ALARM)
        marks.pins += [] if self.is_removing else self.placer.seat_pins(self.site)
        solid, ghost = replace(cards, poses=poses, tints=marks.tints), self.placer.ghost
        return Scene(solid, table_radius(cards), ghost=ghost.cards if ghost else None, pins=marks.pins)

    def hud(self) -> Hud:
        document, site = self.document, self.site
        take_away = partial(self.choose, None)
        remove = Button("Remove", take_away, "remove", "5", "Take parts away", self.is_removing)
        placing = placer_panel.tool_buttons(None if self.is_removing else self.placer.tool, self.choose)
        tools = (
            tuple(sorted((*placing, remove), key=lambda button: button.key)),
            (placer_panel.hand_button(self.hand), *placer_panel.aiming_buttons(self.placer)),
            (
                Button("Undo", document.undo, "undo", "ctrl+z", "Undo", is_enabled=document.can_undo),
                Button("Redo", document.redo, "redo", "ctrl+y", "Redo", is_enabled=document.can_redo),
            ),
            (self.loads_button(), self.bending_button()),
        )
        keys = (
            *placer_panel.placer_keys(self.placer),
            Button("Delete", self.remove_hovered, key="delete", tip="Remove the part under the pointer"),
            Button("Delete", self.remove_hovered, key="backspace"),
            Button("Redo", document.redo, key="ctrl+shift+z"),
        )
        rows = tuple(self._rows(site))
        return Hud(rows, tools, *self._hint(site), keys=keys, gestures=placer_panel.GESTURES)

    def _rows(self, site: PlacingSite) -> list[Row]:
        castle, study = site.castle, self.study
        design = Button("Design", self.ask_for_a_design, tip="Search for a strong or a tall castle")
        tip = "Save the steps that build this castle at a real table"
        instruct = Button("Instructions", self.save_instructions, tip=tip, is_enabled=bool(castle.cards))
        rows: list[Row] = [
            Title(self.document.name if castle.cards else "Empty table"),
            Readout("Cards", str(card_total(castle.cards))),
            Readout("Levels", str(castle.levels)),
            Readout("Height", f"{castle.height / MM:.0f} mm"),
            *common.strength_rows(study),
        ]
        rows += [Note("Not saved yet.", theme.GOLD)] if self.document.is_unsaved else []
        rows.append(ButtonRow((design, instruct)))
        rows += [Heading("Left in the box"), *_kit_rows(self.document.cards_left())]
        rows += [] if self.is_removing else placer_panel.placer_rows(self.placer)
        rows += placer_panel.hand_rows(self.hand) if self._can_hold else []
        if self.shows_loads and study.strength is not None:
            rows += [Heading("Load"), load_legend(study.strength.loads.max())]
        return rows

    @property
    def _can_hold(self) -> bool:
        is_one_part = self.placer.tool not in (Tool.ANTEI, Tool.PYRAMID, Tool.GRID)
        return self.hand.is_on and is_one_part and not self.is_removing

    def _problem(self, ghost: Ghost) -> str:
        return self.document.draft.base.stock_refusal(ghost.parts) or ghost.problem or ""

    def _hint(self, site: PlacingSite) -> tuple[str, theme.Colour | None]:
        if self.held is not None:
            return lowering_prompt(self.held)
        if self.is_removing and self.hovered is not None:
            name = short_name(site.castle, self.hovered)
            count = len(self.document.draft.resting_on(self.hovered))
            what = "it" if count == 1 else f"these {count} cards"
            return f"{name}. Click to remove {what}.", theme.VERMILION
        if self.is_removing:
            return "Point at a part to remove it, with all that rests on it.", None
        if (ghost := self.placer.ghost) and ghost.problem:
            return self._problem(ghost), theme.VERMILION
        if ghost and ghost.warning:
            return f"{ghost.warning} Click to double it.", theme.GOLD
        if ghost:
            return ghost.hint(self._can_hold)
        if site.castle.cards:
            return f"Point at the castle to add to it, or choose Test to shake it. {LOOK_AROUND}", None
        return f"Point at the table, and click to put down the first storey. {LOOK_AROUND}", None


def _kit_rows(left: Mapping[Kind, int]) -> list[Row]:
    """How many cards of each kind are left. A negative count is a shortfall."""
    return [
        Readout(
            kind.label[0].upper() + kind.label[1:],
            str(count) if count >= 0 else f"{-count} short",
            theme.PAPER if count > 0 else theme.VERMILION,
        )
        for kind, count in left.items()
    ]

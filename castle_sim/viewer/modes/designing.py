"""Asking the search for a castle, and putting the winner on the table."""

from functools import partial
from typing import Any

from castle_sim.cards.stock import kit_text
from castle_sim.design import wording
from castle_sim.design.findings import Contender, Findings
from castle_sim.design.problem import USUAL_BEAR_G, USUAL_LEVELS
from castle_sim.design.search import SearchProgress
from castle_sim.errors import counted
from castle_sim.games.designing import design_castle
from castle_sim.games.variants import load_variant
from castle_sim.viewer.editing.document import BOX, CastleDocument
from castle_sim.viewer.modes.base import Host
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.dialogs import Dialog, ProgressDialog, ShowProgress, cancel_or
from castle_sim.viewer.ui.rows import Button, ButtonGrid, Heading, Note, Row, option, slider

GOALS = {"Strongest": "strongest", "Tallest": "tallest", "Most load": "load"}
VARIANTS = ("siote", "namatsu")  # Whose kits are offered.
# Fewer than the command's, and no runs on other physics, so that the test is short beside the search.
SEARCH: dict[str, Any] = {"trials": 3, "checks": 0}


class DesignDialog(Dialog):
    """The castles take the document's stock, hand and seed. The winner is an edit, which can be undone."""

    def __init__(self, host: Host, document: CastleDocument) -> None:
        buttons = cancel_or(host, "Search", self._search)
        super().__init__("Design a castle", "", buttons, width=460)
        self._host, self._document = host, document
        variants = [load_variant(name) for name in VARIANTS]
        self._kits = {variant.name: variant.kit_for(variant.players.counts[0]) for variant in variants}
        self._kits["One box"] = BOX
        if document.draft.plan:
            self._kits["These cards"] = document.draft.castle.kit
        self.kit, self.goal = variants[-1].name, "strongest"
        self.levels, self.bear_g, self.minutes = USUAL_LEVELS, USUAL_BEAR_G, 2.0
        self._best: Contender | None = None

    def rows(self) -> list[Row]:
        return [
            Heading("Cards"),
            ButtonGrid(tuple(option(self, "kit", kit, kit) for kit in self._kits)),
            Note(kit_text(self._kits[self.kit])),
            Heading("Goal"),
            ButtonGrid(tuple(option(self, "goal", goal, label) for label, goal in GOALS.items())),
            slider(self, "bear_g", "It must bear", "{:.2f} g", 0.01, 0.3, 0.01)
            if self.goal == "tallest"
            else slider(self, "levels", "Levels", "{}", 1, 10, 1),
            slider(self, "minutes", "Minutes to search", "{:g}", 1, 15, 1),
        ]

    def _search(self) -> None:
        self._best, self.problem = None, ""
        waiting = ProgressDialog(self._host, "Searching", self._work, self._show)

        def stop() -> None:
            if self._best is None:
                waiting.problem = "No castle has been found yet."
            else:
                waiting.job.cancel()
                self._host.dismiss()
                self._take(self._best)
                self._host.tell("This is the best so far. It has not been tested afresh.", theme.GOLD)

        waiting.buttons += (Button("Take the best so far", stop),)

    def _work(self, report: ShowProgress) -> Findings:
        def progress(now: SearchProgress) -> None:
            self._best = now.best
            best = f"The best so far has {wording.size(now.best)}." if now.best else "There is no best yet."
            tried = f"{counted(now.evaluated, 'castle')} tried."
            doing = tried if now.doing == "searching" else "Testing the winner."
            report(now.share, f"{doing} {best}")

        aim: dict[str, Any] = {"bear_g": self.bear_g} if self.goal == "tallest" else {"levels": self.levels}
        return design_castle(
            self._kits[self.kit],
            self.goal,
            scenario=self._document.draft.base,
            minutes=self.minutes,
            progress=progress,
            on_note=partial(report, None),
            **aim,
            **SEARCH,
        )

    def _show(self, findings: Findings) -> None:
        self._take(findings.best)
        text = " ".join([wording.verdict(findings), *wording.notes(findings)])
        close = Button("Look at it", self._host.dismiss, key="enter", is_on=True)
        self._host.dialog = Dialog("The winner is on the table", text, (close,), width=460)

    def _take(self, castle: Contender) -> None:
        self._document.take(castle.scenario)
        self._host.frame()

"""The rows that only a game's panels have."""

from dataclasses import dataclass

from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.canvas import Box, Canvas
from castle_sim.viewer.ui.fonts import shortened, text_width
from castle_sim.viewer.ui.rows import Choice
from castle_sim.viewer.ui.theme import Colour

# One for each side that a variant may have. None is the green or the red of a ghost.
SIDE_COLOURS = (
    theme.GOLD,
    theme.SKY,
    (238, 150, 190),
    (110, 214, 208),
    (184, 160, 244),
    (244, 160, 100),
    (196, 216, 120),
    theme.PAPER,
)


def side_colour(side: int) -> Colour:
    return SIDE_COLOURS[side % len(SIDE_COLOURS)]


@dataclass(frozen=True)
class ScoreLine:
    """A side's line of the scores, raised while it is on the move."""

    name: str
    colour: Colour
    score: str
    detail: str
    is_raised: bool

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        if self.is_raised:
            canvas.box(Box(x - 7, y, width + 14, 38), theme.RAISED, 7)
        canvas.dot(x + 4, y + 12, 4, self.colour)
        room = width - 22 - text_width(self.score, 14, "bold")
        canvas.text(shortened(self.name, room, 13), x + 14, y + 12)
        canvas.text(self.score, x + width, y + 12, 14, self.colour, "bold", "right")
        canvas.text(shortened(self.detail, width - 14, 11), x + 14, y + 28, 11, theme.MUTED)
        return 40


@dataclass(frozen=True)
class Stacks(Choice):
    """A button for each stack of cards, with how many it holds."""

    counts: tuple[str, ...] = ()

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        each = (width + 4) / len(self.buttons)
        for index, (button, count) in enumerate(zip(self.buttons, self.counts, strict=True)):
            box = Box(x + index * each, y + 2, each - 4, 44)
            colour = button.paint_face(canvas, box, theme.RAISED)
            is_faint = count == "0" and not button.is_on
            canvas.text(
                count, box.middle[0], y + 18, 17, theme.FAINT if is_faint else colour, "bold", "middle"
            )
            label = colour if button.is_on else theme.MUTED
            canvas.text(button.label, box.middle[0], y + 36, 11, label, align="middle")
        return 51


@dataclass(frozen=True)
class Banner:
    """Who has won, over the reason."""

    text: str
    reason: str
    colour: Colour

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        middle, text = x + width / 2, shortened(self.text, width - 40, 32, "title")
        half = text_width(text, 32, "title") / 2 + 20
        canvas.text(text, middle, y + 19, 32, self.colour, "title", "middle")
        if (rule := min(width / 2 - half - 20, 110)) > 20:
            for side in (-1, 1):
                canvas.box(Box(middle + side * (half + rule / 2) - rule / 2, y + 21, rule, 1), theme.FAINT)
                canvas.dot(middle + side * half, y + 21.5, 2.5, self.colour)
        canvas.text(shortened(self.reason, width, 13), middle, y + 49, 13, theme.MUTED, align="middle")
        return 61

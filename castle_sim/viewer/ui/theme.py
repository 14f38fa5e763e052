"""The colours of the panels: ink, paper, and the pigments of a painted screen."""

from typing import TypeAlias

Colour: TypeAlias = tuple[int, int, int]

INK = (25, 26, 33)
RAISED = (45, 46, 56)
HOVERED = (64, 65, 78)
PAPER = (243, 238, 226)
MUTED = (160, 159, 166)
FAINT = (92, 92, 104)
GOLD = (232, 188, 102)
VERMILION = (244, 98, 72)
JADE = (112, 208, 156)
SKY = (128, 184, 240)

PANEL_OPACITY = 246
VERDICT_COLOURS = {
    "stands": JADE,
    "damaged": GOLD,
    "collapsed": VERMILION,
    "unbuildable": VERMILION,
    "diverged": SKY,
}
# From light to heavy.
LOAD_COLOURS = ((126, 150, 240), (64, 196, 208), (150, 214, 130), (250, 214, 90), (240, 84, 52))


# One for each side that a variant may have. None is the green or the red of a ghost.
SIDE_COLOURS = (
    GOLD,
    SKY,
    (238, 150, 190),
    (110, 214, 208),
    (184, 160, 244),
    (244, 160, 100),
    (196, 216, 120),
    PAPER,
)


def side_colour(side: int) -> Colour:
    return SIDE_COLOURS[side % len(SIDE_COLOURS)]

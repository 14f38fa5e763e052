"""Where everything goes in the window."""

from dataclasses import dataclass

from castle_sim.viewer.modes.base import Hud
from castle_sim.viewer.ui.panels import GAP, PANEL_WIDTH, Overlay, Panel, TextLabel, Toolbar
from castle_sim.viewer.ui.rows import Button, KeyTable, Note, Title, key_name

SMALLEST_WINDOW = (640, 440)
FULL_SIZE = (960, 620)  # Points. Panels shrink in a smaller window,
ROOMY_SIZE = (1440, 860)  # and grow in a larger one.
LABELS_FROM = 930  # Points across. In less, the buttons at the top right are only icons.
CAMERA_GESTURES = (
    ("Drag", "Orbit; the right button always does"),
    ("Shift+drag", "Pan; so does the middle button"),
    ("Scroll", "Zoom; sideways, it orbits"),
    ("Arrows", "Orbit"),
    ("+  −", "Zoom"),
)


@dataclass(frozen=True)
class Chrome:
    """What every mode has."""

    tabs: tuple[Button, ...]
    buttons: tuple[Button, ...]
    keys: tuple[Button, ...]
    menu: tuple[Button, ...] = ()

    @property
    def commands(self) -> tuple[Button, ...]:
        return (*self.menu, *self.buttons, *self.keys)


def ui_scale(size: tuple[int, int], pixel_ratio: float) -> float:
    """Pixels to the point."""
    small, large = (min(size[0] / x, size[1] / y) / pixel_ratio for x, y in (FULL_SIZE, ROOMY_SIZE))
    return pixel_ratio * round(20 * min(max(small, 0.8), max(large, 1.0))) / 20


def margins(hud: Hud, scale: float) -> tuple[float, float, float, float]:
    """What the camera should keep clear of. It is steady, so that a growing panel does not move the view."""
    side, bottom = PANEL_WIDTH + GAP, 80 + (96 if hud.banner else 56 if hud.strip else 26)
    return (side if hud.extra else 0) * scale, 44 * scale, (side if hud.rows else 0) * scale, bottom * scale


def arrange(
    overlay: Overlay, hud: Hud, chrome: Chrome, message: TextLabel | None, warning: TextLabel | None = None
) -> None:
    (width, height), gap = overlay.size, overlay.gap
    if leading := tuple(filter(None, (chrome.menu, chrome.tabs if len(chrome.tabs) > 1 else ()))):
        overlay.place(Toolbar(leading, is_slim=True), gap, gap)
    has_room = width / overlay.scale >= LABELS_FROM
    bar = overlay.place(Toolbar((chrome.buttons,), True, has_room), width - gap, gap, (1, 0))
    top, bottom = bar.y + bar.height + gap / 1.5, float(height - gap)
    if hud.tools:
        bottom = overlay.place(Toolbar(hud.tools), width / 2, bottom, (0.5, 1)).y - gap / 1.5
    if hud.strip is not None:
        strip = Panel((hud.strip,), min(width / overlay.scale - 2 * GAP, 900), padding=10)
        bottom = overlay.place(strip, width / 2, bottom, (0.5, 1)).y - gap / 1.5
    if hud.banner is not None:
        bottom = overlay.place(hud.banner, width / 2, bottom, (0.5, 1)).y - gap / 1.5
    left = 0.0
    if hud.extra is not None:
        start = top if leading else gap
        left = gap + overlay.place(hud.extra, gap, start, tallest=bottom - start).width
    right = float(width)
    if hud.rows:
        panel = overlay.place(Panel(hud.rows), width - gap, top, (1, 0), tallest=bottom - top)
        right = panel.x if panel.y + panel.height > bottom - 48 * overlay.scale else right
    widest = min(right / overlay.scale - 2 * GAP, 640)
    if hint := _tip(overlay) or (hud.hint and TextLabel(hud.hint, hud.hint_colour)):
        overlay.place(TextLabel(hint.text, hint.colour, widest), right / 2, bottom, (0.5, 1))
    free = width - left - (PANEL_WIDTH + GAP) * overlay.scale
    for news in filter(None, (warning, message)):
        label = TextLabel(news.text, news.colour, free / overlay.scale - 2 * GAP)
        top += overlay.place(label, left + free / 2, top, (0.5, 0)).height + gap / 2


def place_modal(overlay: Overlay, panel: Panel, is_at_top: bool) -> None:
    """Put a panel over everything else, at the top or in the middle."""
    overlay.dim()
    (width, height), gap = overlay.size, overlay.gap
    y, share = (gap, 0.0) if is_at_top else (height / 2, 0.5)
    overlay.place(panel, width / 2, y, (0.5, share), height - 2 * gap)


def help_panel(title: str, hud: Hud, chrome: Chrome) -> Panel:
    def entries(*buttons: Button) -> tuple[tuple[str, str], ...]:
        return tuple((key_name(button.key), button.tip) for button in buttons if button.key and button.tip)

    columns = (
        (title, hud.gestures + entries(*hud.commands)),
        ("Everywhere", CAMERA_GESTURES + entries(*chrome.commands)),
    )
    return Panel(
        (Title("Mouse and keys"), KeyTable(columns), Note(""), Note("Any key or click closes this.")), 680, 22
    )


def _tip(overlay: Overlay) -> TextLabel | None:
    spot = overlay.pointer and overlay.spot_at(*overlay.pointer)
    if not spot or not spot.control.tip:
        return None
    key = spot.control.key if isinstance(spot.control, Button) else ""
    return TextLabel(spot.control.tip + (f" ({key_name(key)})" if key else ""))

"""What a mode offers to the viewer, and the viewer to it. Of a mode, only `scene` is required."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from castle_sim.arrays import Floats
from castle_sim.scenario import Scenario
from castle_sim.simulation.replay import Replay
from castle_sim.viewer.scene import Scene, SceneCards, framing_points
from castle_sim.viewer.scene.camera import Camera, Ray
from castle_sim.viewer.scene.exaggerating import Exaggerator
from castle_sim.viewer.ui.dialogs import DialogHost, Saveable, Saver
from castle_sim.viewer.ui.panels import Panel
from castle_sim.viewer.ui.rows import Button, Row
from castle_sim.viewer.ui.theme import Colour


class Host(DialogHost, Protocol):
    """A `Viewer`, as a mode sees it."""

    camera: Camera
    scale: float  # Pixels to the point.
    saver: Saver
    exaggerator: Exaggerator

    @property
    def mode(self) -> object:
        """The mode that is shown."""

    def frame(self) -> None:
        """Bring the mode's framing points into view, and follow them."""

    def close(self) -> None:
        """Close, after asking about any unsaved work."""


class Pointer(NamedTuple):
    """The pointer's ray, in the camera's coordinates: `Scene.seen_table` is the table's frame in them."""

    ray: Ray
    alt: bool = False
    shift: bool = False
    has_travelled: bool = False  # Since the button went down, by more than a click does.
    pixel: tuple[float, float] = (0.0, 0.0)  # In points from the top left.


@dataclass(frozen=True)
class Hud:
    """A mode's part of the screen. It is described for each frame, and repainted only if it differs."""

    rows: tuple[Row, ...] = ()  # The panel on the right.
    tools: tuple[tuple[Button, ...], ...] = ()  # The toolbar's groups.
    hint: str = ""  # What to do next.
    hint_colour: Colour | None = None
    strip: Row | None = None  # As wide as the window, over the toolbar.
    keys: tuple[Button, ...] = ()  # Commands with a key but no button.
    gestures: tuple[tuple[str, str], ...] = ()  # For the help: what the mouse does.
    extra: Panel | None = None  # On the left.
    banner: Panel | None = None  # In the middle, over the toolbar.

    @property
    def commands(self) -> tuple[Button, ...]:
        """All that can have a key."""
        return (*(button for group in self.tools for button in group), *self.keys)


class Shareable(NamedTuple):
    """What a mode has to show: a castle and its last run. Either may be missing."""

    castle: Scenario | SceneCards | None = None  # A scenario is built afresh, and a page then holds it.
    run: Replay | None = None
    name: str = "castle"  # Of the file, with no ending, and the title of a page.


class PointerHandler:
    """What the main button does on the scene. By default, nothing."""

    dragging: "PointerHandler | None" = None  # `press` may set it, to hand on the rest of the drag.

    def press(self, pointer: Pointer) -> bool:
        """The main button went down on the scene. True takes the drag; otherwise a drag orbits the camera."""
        return False

    def drag(self, pointer: Pointer) -> None:
        """The pointer moved, in a drag that `press` took."""
        if self.dragging is not None:
            self.dragging.drag(pointer)

    def scroll(self, notches: float) -> None:
        """The wheel turned away from the user, in a drag that `press` took."""
        if self.dragging is not None:
            self.dragging.scroll(notches)

    def release(self) -> None:
        """A drag that `press` took has ended."""
        dragging, self.dragging = self.dragging, None
        if dragging is not None:
            dragging.release()

    def click(self, pointer: Pointer) -> None:
        """The main button went down and up in one place, and `press` did not take it."""
        return


class Mode(PointerHandler, ABC):
    """One use of the window.

    `viewer` is set when the mode is given to one. It shows any InputError from a handler as a message.
    """

    title: str
    tip = ""  # Shown when the pointer is on its tab.
    viewer: Host

    @abstractmethod
    def scene(self) -> Scene:
        """What to draw now."""

    def hud(self) -> Hud:
        return Hud()

    def framing_points(self) -> Floats:
        """What the camera should take in. Until the user pans or zooms, it glides to follow them."""
        return framing_points(self.scene().solid)

    def first_view(self, camera: Camera) -> Camera:
        """The camera, turned as it should be when the mode is opened."""
        return camera.facing(self.framing_points())

    @property
    def is_available(self) -> bool:
        """Whether its tab can be chosen."""
        return True

    @property
    def can_exaggerate(self) -> bool:
        """False while the user is placing parts, which must be aimed at the cards' true places."""
        return True

    @property
    def worksite(self) -> object:
        """What is being built on, if any. While it is the same, the scene keeps still under the pointer."""
        return None

    def saveable(self) -> Saveable | None:
        """What Save writes. The viewer asks before closing while any mode's is unsaved."""
        return None

    def shareable(self) -> Shareable | None:
        """What Share offers."""
        return None

    def enter(self) -> None:
        """It has just been chosen."""
        return

    def tick(self, seconds: float, pointer: Pointer | None) -> None:
        """Real time has passed. `pointer` is None while it is off the scene."""
        return

    def while_drawn(self) -> AbstractContextManager[None]:
        """Work that may go on while a picture, already made, is drawn."""
        return nullcontext()

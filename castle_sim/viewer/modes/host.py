"""What the viewer offers to its modes."""

from typing import Protocol

from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.exaggerating import Exaggerator
from castle_sim.viewer.ui.dialogs import DialogHost
from castle_sim.viewer.ui.saving import Saver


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

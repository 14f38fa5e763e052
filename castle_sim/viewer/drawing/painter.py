"""Deciding how much of the window to draw again, and how finely."""

import math
import time

from pyglet import gl

from castle_sim.viewer.drawing.renderer import Renderer
from castle_sim.viewer.scene.picture import WindowContents

SLOW_FRAME = 0.04  # s. A driver that takes longer draws roughly while things move,
STILL_AFTER = 0.25  # s: and finely once they have stopped for this long.
FEWEST_PIXELS = 400_000  # Below this, pixels are not what takes the time.
SHARES = (1.0, 1.0, 0.75, 0.55)  # Of the window's resolution, at each roughness.


class Painter:
    """Draws nothing while nothing changes, and only the panels when only they do."""

    def __init__(self) -> None:
        self.renderer = Renderer()
        self.roughness = 0  # Steps down from the best: first no anti-aliasing, then fewer pixels.
        self._scene: object = None
        self._sprites: object = None
        self._shown: WindowContents | None = None  # Kept, so that the ids of its images stay its own.
        self._changed_at, self._is_rough = 0.0, False
        self._cost = 0.0

    def invalidate(self) -> None:
        """The window's content has been lost."""
        self._sprites = None

    def paint(self, picture: WindowContents) -> bool:
        """Returns whether anything was drawn."""
        scene = (picture.scene.fingerprint(), picture.camera)
        sprites = [(id(sheet.image), sheet.corner, sheet.size) for sheet in picture.sprites]
        now = time.perf_counter()
        if scene != self._scene:
            self._draw(picture, self.roughness)
            self._changed_at = time.perf_counter()
            self._adapt(self._changed_at - now)
        elif self._is_rough and now - self._changed_at > STILL_AFTER:
            self._draw(picture, 0)
        elif sprites == self._sprites:
            return False
        self.renderer.show(picture.sprites, picture.camera.size)
        self._scene, self._sprites, self._shown = scene, sprites, picture
        return True

    def _draw(self, picture: WindowContents, roughness: int) -> None:
        share = max(SHARES[roughness], min(math.sqrt(FEWEST_PIXELS / math.prod(picture.camera.size)), 1.0))
        width, height = (round(side * share) for side in picture.camera.size)
        self.renderer.draw(picture.scene, picture.camera, (width, height), is_smooth=roughness == 0)
        gl.glFinish()
        self._is_rough = roughness > 0

    def _adapt(self, seconds: float) -> None:
        """One slow picture, such as the first, is not enough to change anything."""
        self._cost += 0.25 * (min(seconds, 2 * SLOW_FRAME) - self._cost)
        step = 1 if self._cost > SLOW_FRAME else -1 if self._cost < 0.35 * SLOW_FRAME else 0
        if step and 0 <= self.roughness + step < len(SHARES):
            self.roughness, self._cost = self.roughness + step, 0.7 * SLOW_FRAME

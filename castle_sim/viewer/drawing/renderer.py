"""Draws a scene and the panels over it, in a number of calls that does not grow with the cards."""

import math
import time
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from PIL import Image
from pyglet import gl

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Stock
from castle_sim.viewer.drawing.card_meshes import CardMeshes
from castle_sim.viewer.drawing.objects import (
    SQUARE,
    CardProgram,
    Framebuffer,
    Mesh,
    Program,
    Texture,
    driver_limit,
)
from castle_sim.viewer.drawing.shadows import Shadows
from castle_sim.viewer.drawing.table import leg_vertices, surface_of, surface_picture, top_vertices
from castle_sim.viewer.scene import Scene
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.picture import WindowContents
from castle_sim.viewer.ui.panels import Sprite

LAMP = np.array([-0.30, -0.66, 0.69]) / np.linalg.norm([-0.30, -0.66, 0.69])  # Towards it, in the room.
LOWEST_LAMP = 0.3
SAMPLES = 4
GHOST_OPACITY = 0.72
SOFTWARE_DRIVERS = ("llvmpipe", "softpipe", "swrast", "swiftshader", "software")

# Of the window.
SLOW_FRAME = 0.04  # s. A driver that takes longer draws roughly while things move,
STILL_AFTER = 0.25  # s: and finely once they have stopped for this long.
FEWEST_PIXELS = 400_000  # Below this, pixels are not what takes the time.
SHARES = (1.0, 1.0, 0.75, 0.55)  # Of the window's resolution, at each roughness.


class Renderer:
    """Needs a current OpenGL context. `draw` a scene, then `show` it or take its `image`."""

    def __init__(self) -> None:
        self.is_software = any(name in gl.gl_info.get_renderer().lower() for name in SOFTWARE_DRIVERS)
        self._card = CardProgram("card")
        self._table, self._room, self._sheet = map(Program, ("table", "room", "sheet"))
        self._square = Mesh(SQUARE, (2,))
        self._table_top, self._legs = Mesh(top_vertices(), (4, 3, 1)), Mesh(leg_vertices(), (4, 3, 1))
        self._surfaces: dict[str, Texture] = {}
        self._shadows = Shadows(self.is_software)
        self._meshes: dict[Stock, CardMeshes] = {}
        self._targets: dict[str, Framebuffer] = {}
        self._sprites: list[tuple[Image.Image | None, Texture]] = []

    def draw(self, scene: Scene, camera: Camera, size: tuple[int, int], is_smooth: bool = True) -> None:
        """Draw at `size` pixels, with anti-aliasing and the finest shadows and bends if `is_smooth`."""
        if scene.solid.stock not in self._meshes:
            self._meshes[scene.solid.stock] = CardMeshes(scene.solid.stock, self.is_software)
        meshes = self._meshes[scene.solid.stock]
        solid = meshes.instances(scene.solid)
        lamp = _lamp_over(scene.table)
        self._shadows.cast(meshes, solid, scene.solid.outline(), lamp, is_smooth)
        picture = self._target("picture", size)
        canvas = self._target("smooth", size, SAMPLES) if is_smooth else picture
        canvas.clear()
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glEnable(gl.GL_CULL_FACE)
        eye = scene.seen_table.inverse() @ camera.pose
        projection = camera.projection_matrix() @ _matrix(eye.inverse())
        shared: dict[str, Any] = {"projection": projection, "lamp": lamp}
        for_cards = {"faces": meshes.faces, "eye": eye.position, **shared, **self._shadows.card_uniforms}
        # Nearest first, so that hidden pixels are never shaded.
        self._card.use(meshes.bend_uniforms(solid), opacity=1.0, **for_cards)
        meshes.draw(solid, is_smooth)
        surface, top = self._surface(surface_of(scene.solid.stock.table_friction)), _middle_and_half(scene)
        self._table.use(wood=surface, top=top, **shared, **self._shadows.table_uniforms)
        self._table_top.draw()
        if not scene.is_followed:  # A tray has none.
            self._legs.draw()
        self._draw_room(scene, camera)
        if scene.ghost is not None:
            _blend()
            ghost = meshes.instances(scene.ghost)
            self._card.use(meshes.bend_uniforms(ghost), opacity=GHOST_OPACITY, **for_cards)
            meshes.draw(ghost)
        for feature in (gl.GL_BLEND, gl.GL_DEPTH_TEST, gl.GL_CULL_FACE):
            gl.glDisable(feature)
        if is_smooth:
            canvas.copy_to(picture)

    def show(self, sprites: Sequence[Sprite], size: tuple[int, int]) -> None:
        """Put the scene last drawn, and sprites over it, in the window."""
        self._compose(sprites, Framebuffer(size, number=0))

    def image(self, sprites: Sequence[Sprite] = ()) -> Image.Image:
        """The scene last drawn, with sprites over it."""
        copy = self._target("copy", self._targets["picture"].size)
        self._compose(sprites, copy)
        return copy.image()

    def _surface(self, name: str) -> Texture:
        if name not in self._surfaces:
            texture = self._surfaces[name] = Texture(wrap=gl.GL_REPEAT)
            texture.load_with_mipmaps(surface_picture(name), self.is_software)
        return self._surfaces[name]

    def _target(self, name: str, size: tuple[int, int], samples: int = 0) -> Framebuffer:
        if name in self._targets and self._targets[name].size != size:
            self._targets.pop(name).delete()
        if name not in self._targets:
            self._targets[name] = Framebuffer.picture(size, min(samples, driver_limit(gl.GL_MAX_SAMPLES)))
        return self._targets[name]

    def _draw_room(self, scene: Scene, camera: Camera) -> None:
        self._room.use(
            unprojection=_matrix(Poses(np.zeros(3), camera.pose.rotation))
            @ np.linalg.inv(camera.projection_matrix()),
            eye=camera.pose.position + scene.camera_origin,
            table=_middle_and_half(scene) + np.pad(scene.table.position[:2], (0, 2)),
        )
        self._square.draw()

    def _compose(self, sprites: Sequence[Sprite], target: Framebuffer) -> None:
        self._targets["picture"].copy_to(target)
        _blend()
        self._sprites += [(None, Texture()) for _ in range(len(sprites) - len(self._sprites))]
        for index, sheet in enumerate(sprites):
            loaded, texture = self._sprites[index]
            if loaded is not sheet.image:
                texture.load(np.asarray(sheet.image))
                self._sprites[index] = (sheet.image, texture)
            half = np.divide(sheet.size, target.size)
            x, y = 2 * np.divide(sheet.corner, target.size) + half - 1
            self._sheet.use(sheet=texture, box=(x, -y, *half))
            self._square.draw()
        gl.glDisable(gl.GL_BLEND)


def _middle_and_half(scene: Scene) -> Floats:
    low, high, _ = scene.top
    return np.concatenate([np.add(high, low), np.subtract(high, low)]) / 2


def _lamp_over(table: Poses) -> Floats:
    """In the table's frame. It never sets, however steeply the table tilts, or shadows would be endless."""
    lamp = np.maximum(table.rotation.T @ LAMP, (-1.0, -1.0, LOWEST_LAMP))
    return lamp / np.linalg.norm(lamp)


def _blend() -> None:
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ZERO, gl.GL_ONE)


def _matrix(pose: Poses) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = pose.rotation, pose.position
    return matrix


@cache
def shared_renderer() -> Renderer:
    """The one renderer of the process's offscreen context, since making one takes a second."""
    return Renderer()


class Painter:
    """Decides how much of the window to draw again, and how finely.

    It draws nothing while nothing changes, and only the panels when only they do.
    """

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

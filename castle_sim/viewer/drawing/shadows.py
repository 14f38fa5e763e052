"""Shadows: a depth map for those on the cards, and soft ones worked out exactly for the table."""

from typing import Any

import numpy as np
from pyglet import gl

from castle_sim.arrays import Floats
from castle_sim.units import MM
from castle_sim.viewer.drawing.card_meshes import INSTANCE_WIDTHS, CardMeshes, Instances
from castle_sim.viewer.drawing.objects import SQUARE, CardProgram, Framebuffer, Mesh, Program

LAMP_BLUR = (1.0 * MM, 0.055)  # The width of a shadow's edge at the table, and its growth with height.
ROOM_BLUR = (4 * MM, 0.55)
LAMP_REACH, ROOM_REACH = 6.0, 0.11  # m: the heights at which cards stop shading the table.
CARD_PENUMBRA = 0.9 * MM
UNSEEN_MOVE = 0.6 * MM  # A rough picture keeps its shadows until a card has moved this far.


class Shadows:
    """After `cast`, `card_uniforms` and `table_uniforms` are what those shaders need."""

    def __init__(self, is_software: bool) -> None:
        self._depth_target, depth_map = Framebuffer.of_texture(1024 if is_software else 2048, is_depth=True)
        self._shade_target, shade_map = Framebuffer.of_texture(512 if is_software else 1024, is_depth=False)
        self._depth = CardProgram("depth")
        self._plate, self._shade = Program("plate", "depth"), Program("shade")
        self._corners, self._key = np.empty((0, 3)), (b"", False)
        self._patch = Mesh(SQUARE, (2,), INSTANCE_WIDTHS)
        self.card_uniforms: dict[str, Any] = {"shadow_map": depth_map}
        self.table_uniforms: dict[str, Any] = {"shade_map": shade_map}

    def cast(
        self, meshes: CardMeshes, instances: Instances, corners: Floats, lamp: Floats, is_fine: bool
    ) -> None:
        """Bring both maps up to date, each fitted round the cards' corners, and more points of bent ones."""
        key, allowed = (lamp.tobytes(), is_fine), 0.0 if is_fine else UNSEEN_MOVE
        is_alike = key == self._key and corners.shape == self._corners.shape
        if is_alike and np.abs(corners - self._corners).max(initial=0.0) <= allowed:
            return
        self._corners, self._key = corners, key
        corners = corners if len(corners) else np.zeros((1, 3))
        self._on_cards(meshes, instances, self._fit(corners, lamp), is_fine)
        self._on_table(instances, corners, lamp)

    def _fit(self, corners: Floats, lamp: Floats) -> Floats:
        """The lamp's orthographic projection, fitted round the cards."""
        right = np.cross((0.0, 0.0, 1.0), lamp) / np.hypot(lamp[0], lamp[1])
        axes = np.array([right, np.cross(lamp, right), -lamp])
        low, high = (corners @ axes.T).min(axis=0), (corners @ axes.T).max(axis=0)
        half = float((high - low).max()) / 2 + 20 * MM
        projection = np.eye(4)
        projection[:3] = np.column_stack([axes, -(low + high) / 2]) / half
        texel = 2 * half / self._depth_target.size[0]
        width = max(CARD_PENUMBRA, texel)
        blur = {"penumbra": width / (2 * half), "shadow_bias": 1.1 * (width + texel)}
        self.card_uniforms.update(blur, shadow_projection=projection)
        return projection

    def _on_cards(self, meshes: CardMeshes, instances: Instances, projection: Floats, is_fine: bool) -> None:
        self._depth_target.clear()
        gl.glEnable(gl.GL_DEPTH_TEST)
        if is_fine:
            self._depth.use(meshes.bend_uniforms(instances), projection=projection)
            gl.glEnable(gl.GL_CULL_FACE)  # A mesh is closed, so its far side is never nearest the lamp.
            meshes.draw(instances)
            gl.glDisable(gl.GL_CULL_FACE)
        else:
            self._plate.use(projection=projection)
            self._patch.draw(instances.flat_pieces)

    def _on_table(self, instances: Instances, corners: Floats, lamp: Floats) -> None:
        points = np.concatenate([corners[:, :2], corners[:, :2] - lamp[:2] * corners[:, 2:] / lamp[2]])
        low, high = points.min(axis=0), points.max(axis=0)
        margin = ROOM_BLUR[0] + max(ROOM_BLUR[1] * ROOM_REACH, LAMP_BLUR[1] * corners[:, 2].max()) + 10 * MM
        region = self.table_uniforms["region"] = np.concatenate([(low + high) / 2, (high - low) / 2 + margin])
        self._shade_target.clear()
        gl.glDisable(gl.GL_DEPTH_TEST)
        gl.glEnable(gl.GL_BLEND)
        # Added, so that two cards which meet leave no seam; then screened, so that a pile does not go black.
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE)
        self._shade.use(source=lamp, blur=LAMP_BLUR, reach=LAMP_REACH, region=region, channel=(1, 0, 0, 0))
        self._patch.draw(instances.flat_pieces)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_COLOR)
        self._shade.use(source=(0, 0, 1), blur=ROOM_BLUR, reach=ROOM_REACH, channel=(0, 0.8, 0, 0))
        self._patch.draw(instances.rows)
        gl.glDisable(gl.GL_BLEND)

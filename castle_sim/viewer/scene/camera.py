"""A camera that orbits a target. Screen points are in pixels from the top left."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.units import DEG

HALF_VIEW = math.tan(16 * DEG)  # Half the height of the picture, a metre away.
PITCHES = (1 * DEG, 89 * DEG)
DISTANCES = (0.06, 400.0)  # m
FRAME_FILL = 0.92
FARTHEST_BACK = 1.5  # Times the distance that would frame the points.


class Ray(NamedTuple):
    """A half line with a unit direction."""

    origin: Floats
    direction: Floats

    def at(self, distance: float) -> Floats:
        return self.origin + distance * self.direction

    def seen_from(self, frame: Poses) -> "Ray":
        return Ray(frame.inverse().apply(self.origin), frame.rotation.T @ self.direction)

    def to_plane(self, point: Floats, normal: Floats) -> float:
        """The distance to a plane; infinite if the ray never meets it."""
        closing = float(self.direction @ normal)
        distance = float((point - self.origin) @ normal) / closing if closing else math.inf
        return distance if distance > 0 else math.inf

    def to_height(self, height: float) -> float:
        return self.to_plane(np.array([0.0, 0.0, height]), np.array([0.0, 0.0, 1.0]))


@dataclass(frozen=True)
class Camera:
    """`yaw` is the direction from the target to the eye, anticlockwise from +x."""

    size: tuple[int, int] = (1280, 800)
    target: tuple[float, float, float] = (0.0, 0.0, 0.1)
    yaw: float = -56 * DEG
    pitch: float = 19 * DEG
    distance: float = 1.0
    # Left, top, right and bottom: pixels that panels cover. The target is drawn in the middle of the rest.
    margins: tuple[float, float, float, float] = field(default=(0.0, 0.0, 0.0, 0.0))

    @property
    def pose(self) -> Poses:
        """Its x is the picture's right, y is up, and it looks along -z."""
        level, rise = math.cos(self.pitch), math.sin(self.pitch)
        cosine, sine = math.cos(self.yaw), math.sin(self.yaw)
        axes = np.array(
            [
                (-sine, cosine, 0.0),
                (-rise * cosine, -rise * sine, level),
                (level * cosine, level * sine, rise),
            ]
        )
        return Poses(self.target + self.distance * axes[2], axes.T)

    @property
    def focal_length(self) -> float:
        """In pixels."""
        return self.size[1] / 2 / HALF_VIEW

    @property
    def middle(self) -> Floats:
        """Where the target appears."""
        left, top, right, bottom = self.margins
        return (np.array(self.size) + np.array([left - right, top - bottom])) / 2

    def orbited(self, yaw: float, pitch: float) -> "Camera":
        return replace(self, yaw=self.yaw + yaw, pitch=float(np.clip(self.pitch + pitch, *PITCHES)))

    def panned(self, right: float, down: float) -> "Camera":
        """Moved so that the target follows a drag of the pointer. It stays above the table."""
        x, y, z = self.target + self.pose.rotation @ (-right, down, 0.0) * self.distance / self.focal_length
        return replace(self, target=(x, y, max(z, 0.0)))

    def zoomed(self, factor: float) -> "Camera":
        return replace(self, distance=float(np.clip(self.distance / factor, *DISTANCES)))

    def facing(self, points: Floats) -> "Camera":
        """Pitched to suit the points: it looks down more on what is low and wide."""
        x, y, height = np.ptp(points, axis=0)
        return replace(self, pitch=float(np.interp(height / max(x, y), (0.3, 0.8), (34 * DEG, 19 * DEG))))

    def framing(self, points: Floats) -> "Camera":
        """Moved, without turning, until the points just fill the part of the picture that panels leave."""
        left, top, right, bottom = self.margins
        free = np.maximum(np.array(self.size) - (left + right, top + bottom), 0.3 * np.array(self.size))
        slopes = FRAME_FILL * free / 2 / self.focal_length
        axes = self.pose.rotation
        local = points @ axes
        # Each side of the view is a plane; push all four against the points, and the eye is where they meet.
        high = (local[:, :2] + slopes * local[:, 2:]).max(axis=0)
        low = (local[:, :2] - slopes * local[:, 2:]).min(axis=0)
        depth = float(((high - low) / 2 / slopes).max())
        pivot = float((points.min(axis=0) + points.max(axis=0)) / 2 @ axes[:, 2])
        x, y, z = axes @ (*(high + low) / 2, pivot)
        return replace(self, target=(x, y, z), distance=float(np.clip(depth - pivot, *DISTANCES)))

    def towards(self, goal: "Camera", share: float) -> "Camera":
        """Part of the way to another camera's target and distance; all the way once that is near."""
        gap, nearer = np.subtract(goal.target, self.target), goal.distance - self.distance
        if max(np.abs(gap).max(), abs(nearer)) < 2e-3 * goal.distance:
            return goal
        x, y, z = self.target + share * gap
        return replace(goal, target=(x, y, z), distance=self.distance + share * nearer)

    def backed_away(self, points: Floats, pixel: tuple[float, float], share: float) -> "Camera":
        """Part of the way back along one pixel's ray, so that the pixel goes on showing the same thing.

        It goes until the points are in the picture, and never comes nearer.
        """
        ray, goal = self.ray(*pixel), self.framing(points)
        back, room = self.pose.rotation[:, 2], FARTHEST_BACK * goal.distance - self.distance
        left, _, right, bottom = self.margins
        low, high = np.array([left, 0.0]), np.array(self.size) - (right, bottom / 2)
        if room <= 0 or not ((low < pixel) & (pixel < high)).all():
            return self
        local = self.pose.inverse().apply(points)
        depth = -local[:, 2:]
        aside = self.focal_length * local[:, :2] * (1, -1) + (self.middle - pixel) * depth
        needed = float((np.maximum(aside / (high - pixel), aside / (low - pixel)) - depth).max())
        if (step := min(needed, room)) < 2e-3 * self.distance:
            return self
        x, y, z = self.target + share * step * (ray.direction / (ray.direction @ back) - back)
        return replace(self, target=(x, y, z), distance=self.distance + share * step)

    def ray(self, x: float, y: float) -> Ray:
        right, down = (np.array([x, y]) - self.middle) / self.focal_length
        direction = self.pose.rotation @ (right, -down, -1.0)
        return Ray(self.pose.position, direction / np.linalg.norm(direction))

    def project(self, points: Floats) -> Floats:
        """(..., 2) pixels; NaN for a point behind the camera."""
        local = self.pose.inverse().apply(points)
        depth = np.where(local[..., 2:] < 0, -local[..., 2:], np.nan)
        return self.middle + self.focal_length * local[..., :2] * (1, -1) / depth

    def projection_matrix(self) -> Floats:
        """OpenGL's projection matrix. The near plane is far out, because a card is only 0.3 mm thick."""
        near, far = 0.08 * self.distance, 4 * self.distance + 6.0
        (width, height), (x, y) = self.size, self.middle
        return np.array(
            [
                (2 * self.focal_length / width, 0, 1 - 2 * x / width, 0),
                (0, 2 * self.focal_length / height, 2 * y / height - 1, 0),
                (0, 0, (far + near) / (near - far), 2 * far * near / (near - far)),
                (0, 0, -1, 0),
            ]
        )

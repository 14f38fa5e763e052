"""Choosing the moments of a picture or a film, and drawing a frame for each."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from castle_sim.arrays import Floats
from castle_sim.errors import InputError
from castle_sim.output.bends_shown import require_bends
from castle_sim.scenario import Scenario
from castle_sim.simulation.replay import Replay
from castle_sim.units import DEG
from castle_sim.viewer.display import offscreen_context
from castle_sim.viewer.film import encoding
from castle_sim.viewer.film.shot import Shot
from castle_sim.viewer.film.subjects import BuiltCastle, ReplayedRun, Subject
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.exaggerating import Exaggerator
from castle_sim.viewer.scene.forces import place_streaks
from castle_sim.viewer.scene.numbering import place_numbers
from castle_sim.viewer.scene.picture import place_pins
from castle_sim.viewer.source import read_source
from castle_sim.viewer.ui.layout import Layout

MOST_FRAMES = 20_000
FINE_STILL, FINE_FILM = 2048, 800  # Pixels. A picture no larger is drawn at twice its size, and reduced.


def render(
    source: Scenario | Replay | str | PathLike[str],
    path: str | PathLike[str],
    shot: Shot | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> int:
    """Write a PNG, GIF or MP4 file, and return its number of frames. A film of a scenario goes round it."""
    shot, form = shot or Shot(), encoding.format_of(Path(path))
    size, fps = form.exact_size(shot.size or form.size), form.exact_fps(shot.fps or form.fps)
    content = read_source(source)
    require_bends(content, shot.exaggerate)
    subject = ReplayedRun(content) if isinstance(content, Replay) else BuiltCastle(content)
    times = _times(subject, shot, fps if form.is_film else None)
    form.require_room(size, len(times))
    orbit = (subject.orbit_deg if shot.orbit_deg is None else shot.orbit_deg) * DEG * form.is_film
    fineness = 2 if max(size) <= (FINE_FILM if form.is_film else FINE_STILL) else 1
    shoot = _FrameMaker(subject, shot, size, orbit, fineness)

    def frames() -> Iterator[Image.Image]:
        for index, time in enumerate(times.tolist()):
            yield shoot(time, index / len(times))
            progress(index + 1, len(times))

    form.write(frames(), Path(path), size, fps)
    return len(times)


def _times(subject: Subject, shot: Shot, fps: float | None) -> Floats:
    start = shot.start if shot.start is not None else 0.0 if fps else subject.still_time
    if start > subject.duration + 1e-6:
        raise InputError(f"{start:g} s is after the end, which is at {subject.duration:g} s.")
    if fps is None:
        return np.array([start])
    end = subject.duration if shot.end is None else min(shot.end, subject.duration)
    if shot.end is not None and shot.end <= start:
        raise InputError(f"end is {shot.end:g} s; it must be after the start, {start:g} s.")
    count = math.ceil((end - start) * fps / shot.speed - 1e-6) + isinstance(subject, ReplayedRun)
    if count > MOST_FRAMES:
        raise InputError(
            f"This film would have {count:,} frames, and the limit is {MOST_FRAMES:,}: "
            "choose a part with --start and --end, or raise --speed."
        )
    return np.minimum(start + np.arange(max(count, 1)) * shot.speed / fps, end)


class _FrameMaker:
    """Holds the camera. Called with a time and the share of the film that has passed, it gives a frame."""

    def __init__(
        self, subject: Subject, shot: Shot, size: tuple[int, int], orbit: float, fineness: int
    ) -> None:
        offscreen_context().switch_to()
        from castle_sim.viewer.drawing.renderer import shared_renderer

        self._renderer = shared_renderer()
        self._subject, self._shot, self._orbit, self._fineness = subject, shot, orbit, fineness
        self._exaggerator = Exaggerator(shot.exaggerate)
        points = subject.framing_points()
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        camera = Camera((size[0] * fineness, size[1] * fineness), yaw=shot.yaw_deg * DEG)
        camera = (
            camera.facing(points) if shot.pitch_deg is None else replace(camera, pitch=shot.pitch_deg * DEG)
        )
        if orbit:  # Frame all that the points sweep out, so that the camera keeps its distance.
            away = np.hypot(*(points - middle)[:, :2].T)
            turns = np.linspace(0, 2 * np.pi, 16, endpoint=False) + camera.yaw
            points = np.concatenate(
                [
                    np.column_stack(
                        [middle[0] + away * np.cos(a), middle[1] + away * np.sin(a), points[:, 2]]
                    )
                    for a in turns
                ]
            )
        self._camera = camera.framing(points).zoomed(shot.zoom)

    def __call__(self, time: float, share: float) -> Image.Image:
        scene, caption = self._subject.at(time)
        warning, scene = self._exaggerator.label(scene), self._exaggerator.shown(scene)
        scene = replace(scene, is_followed=scene.is_followed or self._shot.follow)
        camera = self._camera.orbited(self._orbit * share, 0.0)
        layout = Layout(camera.size, max(min(camera.size) / 560, self._fineness))
        place_streaks(layout, scene, camera)
        if self._shot.numbers:
            place_numbers(layout, scene, camera)
        if self._shot.labels:
            place_pins(layout, scene, camera)
            if caption is not None:
                layout.place(caption, layout.gap, layout.gap)
        if warning is not None:
            layout.place(warning, layout.gap, camera.size[1] - layout.gap, (0, 1))
        self._renderer.draw(scene, camera, camera.size)
        return self._renderer.image(layout.sheets).reduce(self._fineness)

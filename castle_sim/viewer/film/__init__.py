"""Pictures and films of a castle or a run, drawn with no window."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from castle_sim.arrays import Floats
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.cards.exaggeration import require_exaggeration
from castle_sim.errors import InputError
from castle_sim.output.subjects import PlacedCards, Source, opened_or_placed, require_bends
from castle_sim.scenario import Scenario
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.stage import Stage, set_up
from castle_sim.units import DEG
from castle_sim.viewer.display import offscreen_context
from castle_sim.viewer.film import encoding
from castle_sim.viewer.scene import Scene, SceneCards, circle, framing_points, table_radius
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.exaggerating import Exaggerator
from castle_sim.viewer.scene.marks import Marks, verdict_name
from castle_sim.viewer.scene.picture import annotate
from castle_sim.viewer.scene.timeline import Timeline
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.panels import Overlay, TextLabel

SIDES = (64, 4096)  # Pixels.
_RANGES = {
    "fps": (1, 120),
    "speed": (0.01, 100),
    "pitch_deg": (1, 89),
    "zoom": (0.1, 20),
    **dict.fromkeys(("start", "end"), (0, 10_000)),
    **dict.fromkeys(("yaw_deg", "orbit_deg"), (-3600, 3600)),
}
TURNTABLE_SECONDS = 6.0
AFTER_THE_FALL = 0.08  # s: a still shows the cards in the air.
MOST_FRAMES = 20_000
FINE_STILL = 2048  # Pixels. A still no larger is drawn at twice its size, and reduced.


@dataclass(frozen=True)
class Shot:
    """How to film. Times are those of the run; what is None suits the kind of file."""

    size: tuple[int, int] | None = None
    fps: float | None = None
    speed: float = 1.0
    start: float | None = None  # For a still, its moment.
    end: float | None = None
    yaw_deg: float = Camera.yaw / DEG
    pitch_deg: float | None = None
    zoom: float = 1.0
    orbit_deg: float | None = None  # How far the camera travels round during a film.
    follow: bool = False
    labels: bool = True
    exaggerate: float = 1.0  # Bends are drawn this many times as large; with 0, cards are flat.
    numbers: bool = False  # Whether each card that shows bears its id.

    def __post_init__(self) -> None:
        require_exaggeration(self.exaggerate)
        for name, (low, high) in _RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(
                    f"{name.removesuffix('_deg')} is {value:g}; it must be from {low:g} to {high:g}."
                )
        if self.size is not None and not all(SIDES[0] <= side <= SIDES[1] for side in self.size):
            size = "x".join(map(str, self.size))
            raise InputError(f"size is {size}; each side must be from {SIDES[0]} to {SIDES[1]} pixels.")


class BuiltCastle:
    """Some cards, or a scenario's castle as built, which look the same at any time."""

    duration, still_time, orbit_deg = TURNTABLE_SECONDS, 0.0, 360.0

    def __init__(self, source: Scenario | PlacedCards) -> None:
        fallen = np.zeros(0, bool)
        if isinstance(source, Scenario):
            stage = set_up(source)
            source, fallen = stage.castle, stage.fallen
        marks = Marks(source.poses)
        marks.fell_in_building(fallen)
        cards = SceneCards(source.stock, source.cards, source.poses, marks.tints)
        self._scene = Scene(cards, table_radius(cards), pins=marks.pins)

    def framing_points(self) -> Floats:
        return framing_points(self._scene.solid)

    def at(self, time: float) -> tuple[Scene, TextLabel | None]:
        return self._scene, None


class ReplayedRun:
    """A run, with a caption."""

    orbit_deg = 0.0

    def __init__(self, replay: Replay) -> None:
        self._timeline = Timeline(replay)
        self.duration, self.framing_points = self._timeline.duration, self._timeline.framing_points
        fall = replay.result["collapse"] or replay.result["first_fall"]
        self.still_time = min(fall["time_s"] + AFTER_THE_FALL, self.duration) if fall else self.duration
        if replay.result["event"] == "load":  # The weight is gone by the time that the cards are falling.
            self.still_time = float(replay.times[self._timeline.gauge.values.argmax()])

    def at(self, time: float) -> tuple[Scene, TextLabel | None]:
        timeline = self._timeline
        timeline.seek(time)
        verdict = verdict_name(timeline.verdict, timeline.replay.result["collapse"])
        text = f"{verdict} · {timeline.time:.2f} s · peak {timeline.gauge.peak(timeline.frame)}"
        return timeline.scene(), TextLabel(text, theme.VERDICT_COLOURS[timeline.verdict])


Subject: TypeAlias = BuiltCastle | ReplayedRun


def render(
    source: Source | Stage | PlacedCards,
    path: str | PathLike[str],
    shot: Shot | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> int:
    """Draw a castle or a recorded run, with no window. Returns the number of frames.

    `source` is a scenario in any form, a `Castle`, a `Result`, a `Simulation`, a `Replay` or its file.
    The ending of `path` chooses PNG, GIF or MP4. A film of a scenario goes once round the standing castle.
    `shot` sets the size, the camera and the times. `progress` is given the frames done and their total.
    """
    return write_film(source, Path(path), shot or Shot(), progress, operator.call)


def write_film(
    source: Source | Stage | PlacedCards,
    path: Path,
    shot: Shot,
    progress: Callable[[int, int], object],
    run_drawing: Callable[[Callable[[], Image.Image]], Image.Image],
) -> int:
    """All use of OpenGL goes through `run_drawing`, which may hand it to the thread that has the window."""
    form = encoding.format_of(path)
    size, fps = form.exact_size(shot.size or form.size), form.exact_fps(shot.fps or form.fps)
    content = opened_or_placed(source)
    require_bends(content, shot.exaggerate)
    subject = ReplayedRun(content) if isinstance(content, Replay) else BuiltCastle(content)
    times = _times(subject, shot, fps if form.is_film else None)
    form.require_room(size, len(times))
    orbit = (subject.orbit_deg if shot.orbit_deg is None else shot.orbit_deg) * DEG * form.is_film
    supersampling = 2 if max(size) <= FINE_STILL and not form.is_film else 1
    drawn = (size[0] * supersampling, size[1] * supersampling)
    camera, exaggerator = _first_camera(subject, shot, drawn, bool(orbit)), Exaggerator(shot.exaggerate)

    def frames() -> Iterator[Image.Image]:
        for index, time in enumerate(times.tolist()):
            stop_if_cancelled()
            turned = camera.orbited(orbit * index / len(times), 0.0)
            yield run_drawing(partial(_frame, *subject.at(time), turned, shot, exaggerator, supersampling))
            progress(index + 1, len(times))

    form.write(frames(), path, size, fps)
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


def _first_camera(subject: Subject, shot: Shot, size: tuple[int, int], orbits: bool) -> Camera:
    points, camera = subject.framing_points(), Camera(size, yaw=shot.yaw_deg * DEG)
    camera = camera.facing(points) if shot.pitch_deg is None else replace(camera, pitch=shot.pitch_deg * DEG)
    if orbits:  # Frame all that the points sweep out, so that the camera keeps its distance.
        middle = (points.min(axis=0) + points.max(axis=0))[:2] / 2
        on_axis = np.column_stack([np.tile(middle, (len(points), 1)), points[:, 2]])
        radii = np.linalg.norm(points - on_axis, axis=1, keepdims=True)
        points = (on_axis + radii * circle(16, camera.yaw)[:, None]).reshape(-1, 3)
    return camera.framing(points).zoomed(shot.zoom)


def _frame(
    scene: Scene,
    caption: TextLabel | None,
    camera: Camera,
    shot: Shot,
    exaggerator: Exaggerator,
    supersampling: int,
) -> Image.Image:
    offscreen_context().switch_to()
    from castle_sim.viewer.drawing.renderer import shared_renderer  # Only once there is a context.

    warning, scene = exaggerator.label(scene), exaggerator.shown(scene)
    scene = replace(scene, is_followed=scene.is_followed or shot.follow)
    overlay = Overlay(camera.size, max(min(camera.size) / 560, supersampling))
    annotate(overlay, scene, camera, shot.numbers, shot.labels)
    if shot.labels and caption is not None:
        overlay.place(caption, overlay.gap, overlay.gap)
    if warning is not None:
        overlay.place(warning, overlay.gap, camera.size[1] - overlay.gap, (0, 1))
    shared_renderer().draw(scene, camera, camera.size)
    return shared_renderer().image(overlay.sprites).reduce(supersampling)

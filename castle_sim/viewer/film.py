"""Pictures and films of a castle or a run, drawn with no window."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from castle_sim.arrays import Floats
from castle_sim.errors import InputError
from castle_sim.scenario import Scenario
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.stage import set_up
from castle_sim.units import DEG
from castle_sim.viewer import encoding
from castle_sim.viewer.app import read_source
from castle_sim.viewer.camera import Camera
from castle_sim.viewer.display import offscreen_context
from castle_sim.viewer.marks import Marks
from castle_sim.viewer.scene import Cards, Scene, framing_points, table_radius
from castle_sim.viewer.timeline import Timeline
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.layout import Layout
from castle_sim.viewer.ui.panels import Label

SIDES = (64, 4096)  # Pixels.
MOST_FRAMES = 20_000
TURNTABLE_SECONDS = 6.0
AFTER_THE_FALL = 0.08  # s: a still shows the cards in the air.
FINE_STILL, FINE_FILM = 2048, 800  # Pixels. A picture no larger is drawn at twice its size, and reduced.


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

    def __post_init__(self) -> None:
        ranges = {"fps": (1, 120), "speed": (0.01, 100), "pitch_deg": (1, 89), "zoom": (0.1, 20)}
        ranges |= {
            "start": (0, 10_000),
            "end": (0, 10_000),
            "yaw_deg": (-3600, 3600),
            "orbit_deg": (-3600, 3600),
        }
        for name, (low, high) in ranges.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(
                    f"{name.removesuffix('_deg')} is {value:g}; it must be from {low:g} to {high:g}."
                )
        if self.size is not None and not all(SIDES[0] <= side <= SIDES[1] for side in self.size):
            size = "x".join(map(str, self.size))
            raise InputError(f"size is {size}; each side must be from {SIDES[0]} to {SIDES[1]} pixels.")


class Standing:
    """A scenario's castle as built, which looks the same at any time."""

    duration, still_time, orbit_deg = TURNTABLE_SECONDS, 0.0, 360.0

    def __init__(self, scenario: Scenario) -> None:
        stage = set_up(scenario)
        marks = Marks(stage.castle.poses)
        if falling := np.flatnonzero(stage.fallen).tolist():
            marks.tint(falling, theme.GOLD)
            marks.label(falling[0], "This falls", theme.GOLD)
        cards = Cards(stage.castle.stock, stage.castle.cards, stage.castle.poses, marks.tints)
        self._scene = Scene(cards, table_radius(cards), pins=marks.pins)

    def framing_points(self) -> Floats:
        return framing_points(self._scene.solid)

    def at(self, time: float) -> tuple[Scene, Label | None]:
        return self._scene, None


class Replayed:
    """A run, with a caption."""

    orbit_deg = 0.0

    def __init__(self, replay: Replay) -> None:
        self._timeline = Timeline(replay)
        self.duration, self.framing_points = self._timeline.duration, self._timeline.framing_points
        fall = replay.result["collapse"] or replay.result["first_fall"]
        self.still_time = min(fall["time_s"] + AFTER_THE_FALL, self.duration) if fall else self.duration

    def at(self, time: float) -> tuple[Scene, Label | None]:
        timeline = self._timeline
        timeline.seek(time)
        peak = timeline.sideways_g[: timeline.frame + 1].max()
        text = f"{timeline.verdict.capitalize()} · {timeline.time:.2f} s · peak {peak:.2f} g"
        return timeline.scene(), Label(text, theme.VERDICT_COLOURS[timeline.verdict])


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
    subject = Replayed(content) if isinstance(content, Replay) else Standing(content)
    times = _times(subject, shot, fps if form.is_film else None)
    form.require_room(size, len(times))
    orbit = (subject.orbit_deg if shot.orbit_deg is None else shot.orbit_deg) * DEG * form.is_film
    fineness = 2 if max(size) <= (FINE_FILM if form.is_film else FINE_STILL) else 1
    shoot = _Operator(subject, shot, size, orbit, fineness)

    def frames() -> Iterator[Image.Image]:
        for index, time in enumerate(times.tolist()):
            yield shoot(time, index / len(times))
            progress(index + 1, len(times))

    form.write(frames(), Path(path), size, fps)
    return len(times)


def _times(subject: Standing | Replayed, shot: Shot, fps: float | None) -> Floats:
    start = shot.start if shot.start is not None else 0.0 if fps else subject.still_time
    if start > subject.duration + 1e-6:
        raise InputError(f"{start:g} s is after the end, which is at {subject.duration:g} s.")
    if fps is None:
        return np.array([start])
    end = subject.duration if shot.end is None else min(shot.end, subject.duration)
    if shot.end is not None and shot.end <= start:
        raise InputError(f"end is {shot.end:g} s; it must be after the start, {start:g} s.")
    count = math.ceil((end - start) * fps / shot.speed - 1e-6) + isinstance(subject, Replayed)
    if count > MOST_FRAMES:
        raise InputError(
            f"This film would have {count:,} frames, and the limit is {MOST_FRAMES:,}: "
            "choose a part with --start and --end, or raise --speed."
        )
    return np.minimum(start + np.arange(max(count, 1)) * shot.speed / fps, end)


class _Operator:
    """Holds the camera. Called with a time and the share of the film that has passed, it gives a frame."""

    def __init__(
        self, subject: Standing | Replayed, shot: Shot, size: tuple[int, int], orbit: float, fineness: int
    ) -> None:
        offscreen_context().switch_to()
        from castle_sim.viewer.drawing.renderer import shared_renderer

        self._renderer = shared_renderer()
        self._subject, self._shot, self._orbit, self._fineness = subject, shot, orbit, fineness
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
        scene = replace(scene, is_followed=scene.is_followed or self._shot.follow)
        camera = self._camera.orbited(self._orbit * share, 0.0)
        layout = Layout(camera.size, max(min(camera.size) / 560, self._fineness))
        if self._shot.labels:
            layout.pin(scene, camera)
            if caption is not None:
                layout.place(caption, layout.gap, layout.gap)
        self._renderer.draw(scene, camera, camera.size)
        return self._renderer.image(layout.sheets).reduce(self._fineness)

"""Works out what to export, and in which format."""

import csv
import math
import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from castle_sim.arguments import one_of
from castle_sim.building.builder import drawn
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.cards.exaggeration import describe_exaggeration, exaggerated, fastest_speeds
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Card, card_total
from castle_sim.errors import InputError, counted
from castle_sim.files import require_writable, writing
from castle_sim.motion.signals import Still
from castle_sim.output.export.gltf import castle_gltf, replay_gltf
from castle_sim.output.export.solids import UNITS, obj_bytes, stl_bytes
from castle_sim.output.subjects import PlacedCards, Source, opened_or_placed, require_bends
from castle_sim.report.diagram import PAPERS, Paper
from castle_sim.scenario import Scenario
from castle_sim.simulation.events import STAND_SECONDS, run_script
from castle_sim.simulation.loop import Script
from castle_sim.simulation.replay import History, Replay
from castle_sim.simulation.stage import Stage, set_up

Subject: TypeAlias = Replay | PlacedCards | Scenario

AS_DRAWN = "The castle could not be built, so this is its plan as drawn."

# Each format, and the options that it takes.
FORMATS = {
    ".html": ("title", "exaggerate"),
    ".glb": ("time", "exaggerate"),
    ".gltf": ("time", "exaggerate"),
    ".stl": ("time", "unit", "exaggerate"),
    ".obj": ("time", "unit", "exaggerate"),
    ".pdf": ("paper", "backs"),
    **dict.fromkeys((".csv", ".png", ".svg", ".jpg"), ()),
}


@dataclass(frozen=True)
class Exported:
    """What was written."""

    path: Path
    cards: int
    description: str  # Such as "in mm, z up".
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class _Still:
    stock: Stock
    cards: tuple[Card, ...]
    poses: Poses
    notes: tuple[str, ...] = ()
    speed: float = 0.0  # Of the fastest card.


def export(
    source: Source | Stage | PlacedCards,
    path: str | os.PathLike[str],
    *,
    time: float | None = None,
    unit: str | None = None,
    paper: str | None = None,
    backs: bool = False,
    exaggerate: float | None = None,
    title: str | None = None,
) -> Exported:
    """Write a castle or a recorded run, in the format that the suffix names.

    `source` is a scenario in any form, a `Castle`, a `Result`, a `Simulation`, a `Replay` or its file.
    HTML is one page that plays it in 3D with no network, under a `title`, and holds its scenario.
    GLB and glTF are animated for a replay, unless `time` picks one frame. STL and OBJ take `time` and
    `unit` (mm). A PDF holds the cards at true size, and takes `paper` (a4) and `backs`. A CSV holds
    a replay's time histories, and a PNG, SVG or JPG its plot. In a model, `exaggerate` enlarges
    the bends of cards, and 0 makes them flat.

    Returns what was written. Raises InputError for an option that the format would ignore.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    check_options(path, time=time, unit=unit, paper=paper, backs=backs, exaggerate=exaggerate, title=title)
    unit = one_of("unit", "mm" if unit is None else unit, UNITS)
    paper = one_of("paper", "a4" if paper is None else paper, PAPERS)
    require_writable(path)
    if isinstance(source, str | os.PathLike) and Path(source).resolve() == path.resolve():
        raise InputError(f"{path}: this is the file to be exported; give the output another name.")
    subject = opened_or_placed(source)
    if suffix in (".csv", ".png", ".svg", ".jpg"):
        return _export_run(subject, path)
    if suffix == ".pdf":
        return _export_cards(subject, path, PAPERS[paper], backs)
    factor = 1.0 if exaggerate is None else exaggerate
    require_bends(subject, factor)
    if suffix == ".html":
        return _export_page(subject, path, title, factor)
    if suffix in (".glb", ".gltf") and isinstance(subject, Replay) and time is None:
        return _export_model(subject, path, unit, factor)
    return _export_model(_still(subject, time), path, unit, factor)


def check_options(path: Path, **options: object) -> None:
    """Refuse an unknown format, or an option that it would ignore."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        pictures = " For a film, use render." if suffix in (".gif", ".mp4") else ""
        raise InputError(f"{path}: an export's name must end in one of {', '.join(FORMATS)}.{pictures}")
    for name, value in options.items():
        if value is not None and value is not False and name not in FORMATS[suffix]:
            takers = ", ".join(other for other, taken in FORMATS.items() if name in taken)
            raise InputError(f"{path}: the option '{name}' is only for {takers}.")


def _still(subject: Subject, time: float | None) -> _Still:
    """One moment, in the table's frame."""
    if isinstance(subject, Replay):
        time, end = time or 0.0, subject.times[-1]
        if not 0 <= time <= end + 1e-6:
            raise InputError(f"time is {time:g} s; this replay runs from 0 to {end:g} s.")
        frame = subject.frame_at(time)
        speed = fastest_speeds(subject.times, subject.poses)[frame]
        return _Still(subject.stock, subject.cards, subject.poses[frame], speed=speed)
    if time is not None:
        raise InputError(
            "The option 'time' picks a frame of a replay, and this is not one. Make one with --save."
        )
    if isinstance(subject, Scenario):
        return _as_built(set_up(subject))
    return _Still(subject.stock, tuple(subject.cards), subject.poses)


def _as_built(stage: Stage) -> _Still:
    is_as_drawn = stage.has_diverged or stage.fallen.any()
    warning = (AS_DRAWN,) if is_as_drawn else ()
    return _Still(stage.castle.stock, stage.castle.cards, stage.castle.poses, (*stage.notes, *warning))


def _export_page(subject: Subject, path: Path, title: str | None, factor: float) -> Exported:
    from castle_sim.output.export.page import page_report, records_named, result_of
    from castle_sim.report.html import web_page

    shown: Replay | _Still
    if isinstance(subject, Replay):
        shown, result, scenario = subject, result_of(subject), subject.scenario
    elif isinstance(subject, Scenario):  # Its verdict is that of being left alone.
        stage, scenario = set_up(subject), subject
        result = run_script(stage, Script("stand", Still(STAND_SECONDS)), record=True)
        has_fallen = result.simulated_s and result.first_fall
        shown = result.replay if result.replay and has_fallen else _as_built(stage)
    else:
        shown, result, scenario = _still(subject, None), None, None
    shown, remark = _exaggerated(shown, factor)
    notes = [f"{remark}."] if remark else []
    notes += [AS_DRAWN] * (isinstance(shown, _Still) and AS_DRAWN in shown.notes)
    _write(path, page := web_page(page_report(shown, result, scenario, title, notes)).encode())
    if scenario is None:
        notes.append("No scenario came with these cards, so castle-sim cannot open the page again.")
    elif records := records_named(scenario):
        notes.append(f"The page names {', '.join(records)}, but does not hold the record itself.")
    motion = f", playing {shown.times[-1]:g} s" if isinstance(shown, Replay) else ""
    description = f"in a page of {len(page) / 1e6:.1f} MB{motion}"
    return Exported(path, card_total(shown.cards), description, tuple(notes))


def _export_model(shown: Replay | _Still, path: Path, unit: str, factor: float) -> Exported:
    shown, remark = _exaggerated(shown, factor)
    suffix, description = path.suffix.lower(), "in metres, y up"
    if isinstance(shown, Replay):
        data = replay_gltf(shown).encode(binary=suffix == ".glb", remark=remark)
        description += f", animated over {shown.times[-1]:g} s" * (len(shown.times) > 1)
    elif encode := {".stl": stl_bytes, ".obj": obj_bytes}.get(suffix):
        data, description = encode(shown.stock, shown.cards, shown.poses, unit, remark), f"in {unit}, z up"
    else:
        data = castle_gltf(shown.stock, shown.cards, shown.poses).encode(
            binary=suffix == ".glb", remark=remark
        )
    _write(path, data)
    notes = shown.notes if isinstance(shown, _Still) else ()
    return Exported(path, card_total(shown.cards), description, notes + (f"{remark}.",) * bool(remark))


def _exaggerated(shown: Replay | _Still, factor: float) -> tuple[Replay | _Still, str]:
    """With its bends enlarged, and a remark if that changes them."""
    if shown.poses.bend is None or factor == 1:
        return shown, ""
    enlarged = partial(exaggerated, [card_shape(card.kind, shown.stock) for card in shown.cards])
    if isinstance(shown, Replay):
        speeds = fastest_speeds(shown.times, shown.poses).tolist()
        frames = [enlarged(shown.poses[index], factor, speed) for index, speed in enumerate(speeds)]
        poses = Poses.stack([frame.poses for frame in frames])
    else:
        frames = [enlarged(shown.poses, factor, shown.speed)]
        poses = frames[0].poses
    return replace(shown, poses=poses), describe_exaggeration(factor, any(one.is_limited for one in frames))


def _export_run(subject: Subject, path: Path) -> Exported:
    is_history = path.suffix.lower() == ".csv"
    if not isinstance(subject, Replay):
        what, other = ("history", "") if is_history else ("plot", " For a picture of the castle, use render.")
        raise InputError(
            f"{path}: only a replay has a {what}, and this is not one. Make one with --save.{other}"
        )
    if is_history:
        _write_history(subject.history(), path)
        return Exported(path, card_total(subject.cards), f"as time histories over {subject.times[-1]:g} s")
    from castle_sim.output.run_plot import plot_run

    plot_run(subject, path)
    return Exported(path, card_total(subject.cards), f"plotted over {subject.times[-1]:g} s")


def _export_cards(subject: Subject, path: Path, paper: Paper, backs: bool) -> Exported:
    from castle_sim.output.export.printing import write_cards  # fpdf2 is slow to import.

    kit = drawn(subject.to_plan(), subject.to_stock()).castle() if isinstance(subject, Scenario) else subject
    pages = counted(write_cards(kit.stock, kit.cards, path, paper, backs), f"{paper.name} page")
    return Exported(path, card_total(kit.cards), f"on {pages}; print at 100%")


def _write(path: Path, data: bytes) -> None:
    with writing(path) as scratch:
        scratch.write_bytes(data)
        stop_if_cancelled()


def _write_history(history: History, path: Path) -> None:
    """One header line, then a row for each frame. A value that is not known is left blank."""
    with writing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        rows = csv.writer(stream)
        rows.writerow(history)
        for row in zip(*history.values(), strict=True):
            rows.writerow("" if math.isnan(value) else f"{round(value, 9) + 0.0:.9g}" for value in row)

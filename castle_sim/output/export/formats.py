"""Works out what to export, and in which format."""

import csv
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from castle_sim.building.builder import drawn
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.cards.exaggeration import describe_exaggeration, exaggerated, fastest_speeds
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Card, card_total
from castle_sim.errors import InputError, choices_hint, counted
from castle_sim.files import require_writable, writing
from castle_sim.motion.signals import Still
from castle_sim.output.bends_shown import require_bends
from castle_sim.output.export.gltf import castle_gltf, replay_gltf
from castle_sim.output.export.gltf_file import Gltf
from castle_sim.output.export.solids import UNITS, obj_bytes, stl_bytes
from castle_sim.output.subjects import PlacedCards, Source, opened_or_placed
from castle_sim.report.diagram import PAPERS
from castle_sim.scenario import Scenario
from castle_sim.simulation.events import STAND_SECONDS, run_script
from castle_sim.simulation.loop import Script
from castle_sim.simulation.replay import History, Replay
from castle_sim.simulation.stage import Stage, set_up

Exportable: TypeAlias = Source | Stage | PlacedCards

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
    source: Exportable,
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
    unit, paper = chosen("unit", unit, UNITS), chosen("paper", paper, PAPERS)
    require_writable(path)
    subject = _opened(source, path)
    if suffix in (".csv", ".png", ".svg", ".jpg"):
        return _export_run(subject, path)
    if suffix == ".pdf":
        return _export_cards(subject, path, paper, backs)
    factor = 1.0 if exaggerate is None else exaggerate
    require_bends(subject, factor)
    if suffix == ".html":
        return _export_page(subject, path, title, factor)
    if suffix in (".glb", ".gltf") and isinstance(subject, Replay) and time is None:
        return _export_animation(subject, path, factor)
    return _export_still(_still(subject, time), path, unit, factor)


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


def chosen(option: str, given: str | None, allowed: Mapping[str, object]) -> str:
    """A name as the table spells it. The first is the default."""
    name = next(iter(allowed)) if given is None else given.strip().lower()
    if name not in allowed:
        raise InputError(f"{option} is {given!r}. {choices_hint(name, allowed)}")
    return name


def _opened(source: Exportable, output: Path) -> Replay | PlacedCards | Scenario:
    if isinstance(source, str | os.PathLike) and Path(source).resolve() == output.resolve():
        raise InputError(f"{output}: this is the file to be exported; give the output another name.")
    return opened_or_placed(source)


def _still(subject: Replay | PlacedCards | Scenario, time: float | None) -> _Still:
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


def _export_page(
    subject: Replay | PlacedCards | Scenario, path: Path, title: str | None, factor: float
) -> Exported:
    from castle_sim.output.export.page import page_report, records_named, result_of
    from castle_sim.report.html import web_page

    shown, result, scenario = subject, None, None
    if isinstance(subject, Replay):
        result, scenario = result_of(subject), subject.scenario
    elif isinstance(subject, Scenario):  # Its verdict is that of being left alone.
        stage, scenario = set_up(subject), subject
        result = run_script(stage, Script("stand", Still(STAND_SECONDS)), record=True)
        shown = (
            result.replay if result.replay and result.simulated_s and result.first_fall else _as_built(stage)
        )
    assert not isinstance(shown, Scenario)
    if isinstance(shown, Replay):
        speeds = fastest_speeds(shown.times, shown.poses).tolist() if factor != 1 else []
        poses, remarks = _as_shown(shown.stock, shown.cards, shown.poses, speeds, factor)
        shown, motion = replace(shown, poses=poses), f", playing {shown.times[-1]:g} s"
    else:
        poses, remarks = _as_shown(shown.stock, shown.cards, shown.poses[None], [0.0], factor)
        remarks += [AS_DRAWN[:-1]] * (isinstance(shown, _Still) and AS_DRAWN in shown.notes)
        shown, motion = _Still(shown.stock, tuple(shown.cards), poses[0]), ""
    notes = [f"{one}." for one in remarks]
    _write(path, page := web_page(page_report(shown, result, scenario, title, notes)).encode())
    if scenario is None:
        notes.append("No scenario came with these cards, so castle-sim cannot open the page again.")
    elif records := records_named(scenario):
        notes.append(f"The page names {', '.join(records)}, but does not hold the record itself.")
    return Exported(
        path, card_total(shown.cards), f"in a page of {len(page) / 1e6:.1f} MB{motion}", tuple(notes)
    )


def _export_animation(replay: Replay, path: Path, factor: float) -> Exported:
    speeds = fastest_speeds(replay.times, replay.poses).tolist()
    poses, remarks = _as_shown(replay.stock, replay.cards, replay.poses, speeds, factor)
    _write_gltf(path, replay_gltf(replace(replay, poses=poses)), remarks)
    motion = f", animated over {replay.times[-1]:g} s" if len(replay.times) > 1 else ""
    return Exported(
        path, card_total(replay.cards), f"in metres, y up{motion}", tuple(f"{one}." for one in remarks)
    )


def _export_still(still: _Still, path: Path, unit: str, factor: float) -> Exported:
    frames, remarks = _as_shown(still.stock, still.cards, still.poses[None], [still.speed], factor)
    notes = (*still.notes, *(f"{one}." for one in remarks))
    if encode := {".stl": stl_bytes, ".obj": obj_bytes}.get(path.suffix.lower()):
        _write(path, encode(still.stock, still.cards, frames[0], unit, *remarks))
        return Exported(path, card_total(still.cards), f"in {unit}, z up", notes)
    _write_gltf(path, castle_gltf(still.stock, still.cards, frames[0]), remarks)
    return Exported(path, card_total(still.cards), "in metres, y up", notes)


def _as_shown(
    stock: Stock, cards: Sequence[Card], frames: Poses, speeds: list[float], factor: float
) -> tuple[Poses, list[str]]:
    """Frames with their bends exaggerated, and a remark if that changes them."""
    if frames.bend is None or factor == 1:
        return frames, []
    shapes = [card_shape(card.kind, stock) for card in cards]
    shown = [exaggerated(shapes, frames[index], factor, speed) for index, speed in enumerate(speeds)]
    remark = describe_exaggeration(factor, any(one.is_limited for one in shown))
    return Poses.stack([one.poses for one in shown]), [remark]


def _export_run(subject: Replay | PlacedCards | Scenario, path: Path) -> Exported:
    is_history = path.suffix.lower() == ".csv"
    if not isinstance(subject, Replay):
        what, other = ("history", "") if is_history else ("plot", " For a picture of the castle, use render.")
        raise InputError(
            f"{path}: only a replay has a {what}, and this is not one. Make one with --save.{other}"
        )
    if is_history:
        write_history(subject.history(), path)
        return Exported(path, card_total(subject.cards), f"as time histories over {subject.times[-1]:g} s")
    from castle_sim.output.run_plot import plot_run

    plot_run(subject, path)
    return Exported(path, card_total(subject.cards), f"plotted over {subject.times[-1]:g} s")


def _export_cards(subject: Replay | PlacedCards | Scenario, path: Path, paper: str, backs: bool) -> Exported:
    from castle_sim.output.export.printing import write_cards  # fpdf2 is slow to import.

    kit = drawn(subject.to_plan(), subject.to_stock()).castle() if isinstance(subject, Scenario) else subject
    with writing(path) as scratch:
        pages = write_cards(kit.stock, kit.cards, scratch, PAPERS[paper], backs)
    count = counted(pages, f"{PAPERS[paper].name} page")
    return Exported(path, card_total(kit.cards), f"on {count}; print at 100%")


def _write_gltf(path: Path, file: Gltf, remarks: Sequence[str]) -> None:
    for remark in remarks:
        file.remark(remark)
    _write(path, file.encode(binary=path.suffix.lower() == ".glb"))


def _write(path: Path, data: bytes) -> None:
    with writing(path) as scratch:
        scratch.write_bytes(data)
        stop_if_cancelled()


def write_history(history: History, path: Path) -> None:
    """One header line, then a row for each frame. A value that is not known is left blank."""
    with writing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        rows = csv.writer(stream)
        rows.writerow(history)
        for row in zip(*history.values(), strict=True):
            rows.writerow("" if math.isnan(value) else f"{round(value, 9) + 0.0:.9g}" for value in row)

"""The file from which a search goes on where it stopped."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from castle_sim.castle.plan import Tower
from castle_sim.design.brief import Brief, Design
from castle_sim.design.checks import Check, Ending, Physics
from castle_sim.design.layout import Layout
from castle_sim.design.population import Entry, Population, Spent
from castle_sim.errors import InputError
from castle_sim.files import read_text, writing
from castle_sim.physics.revision import PHYSICS_REVISION

FORMAT, VERSION = "castle-sim search", 1
RIGID_SINCE = 4  # The physics revision since which rigid cards have given the same results.
LARGEST = 200_000_000  # Bytes.


def save(population: Population, path: Path, written: Collection[str] = ()) -> None:
    """`written` holds the digests of the files that the search has written beside this one."""
    _saved(population.brief, path)  # Another search may have taken the name meanwhile.
    entries = [
        [_design_data(one.design), one.goal, one.height, one.readings, one.weakest_deg, one.checks, one.cpu_s]
        for one in population.entries.values()
    ]
    head = {"format": FORMAT, "version": VERSION, "brief": _fingerprint(population.brief)}
    body = {"written": sorted(written), "spent": asdict(population.spent), "entries": entries}
    with writing(path) as scratch:
        scratch.write_text(json.dumps(head | body), "utf-8")


def written(brief: Brief, path: Path) -> set[str] | None:
    """The digests that were saved. None for a search from before they were."""
    data = _saved(brief, path) or {"written": []}
    with _reading(path):
        return set(map(str, data["written"])) if "written" in data else None


def with_its_cards(brief: Brief, path: Path, on_note: Callable[[str], object]) -> Brief:
    """The brief with rigid cards, if it bends only by default and the file is of that search with those."""
    if brief.scenario.chooses_bending or not brief.scenario.bending or not path.exists():
        return brief
    rigid = replace(brief, scenario=brief.scenario.changed({"bending": False}))
    text = read_text(path, LARGEST, "saved search")
    if not any(mark in text for mark in _fingerprints(rigid)):
        return brief
    on_note(f"{path} was made with rigid cards, and goes on with them. For paper, give another name.")
    return rigid


def resumed(brief: Brief, path: Path, on_note: Callable[[str], object]) -> Population:
    """The population in the file, or a new one if there is no file."""
    if (data := _saved(brief, path)) is None:
        return Population(brief)
    with _reading(path):
        spent = Spent(**{key: type(zero)(data["spent"][key]) for key, zero in asdict(Spent()).items()})
        population = Population(brief, [_entry(brief, *row) for row in data["entries"]], spent)
    on_note(
        f"Going on from {path}, after {spent.seconds / 60:.1f} minutes and {spent.evaluated:,} evaluations."
    )
    return population


def _saved(brief: Brief, path: Path) -> dict[str, Any] | None:
    """What the file holds, if there is one. Refuses any but this search's own."""
    if not path.exists():
        return None
    text = read_text(path, LARGEST, "saved search")
    with _reading(path):
        data: dict[str, Any] = json.loads(text)
        if data["format"] != FORMAT:
            raise ValueError
        is_the_same = data["version"] == VERSION and data["brief"] in _fingerprints(brief)
    if not is_the_same:
        raise InputError(
            f"{path}: this is a search with another kit, goal, scenario or release, and it is kept. "
            "Give the output another name, or delete that search's files."
        )
    return data


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{path}: this is not a saved search, or it is damaged. "
            "Delete it, or give the output another name."
        ) from error


def _fingerprints(brief: Brief) -> list[str]:
    """Those of the files from which a search may go on."""
    first = PHYSICS_REVISION if brief.scenario.bending else RIGID_SINCE
    return [_fingerprint(brief, revision) for revision in range(first, PHYSICS_REVISION + 1)]


def _fingerprint(brief: Brief, revision: int = PHYSICS_REVISION) -> str:
    # A change of a default raises the physics revision, and a new key changes nothing.
    scenario = brief.scenario.model_dump(mode="json", exclude={"castle", "bending"}, exclude_defaults=True)
    scenario |= {"bending": True} if brief.scenario.bending else {}
    text = json.dumps([repr(brief.goals), brief.kit, scenario, revision], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _design_data(design: Design) -> Any:
    if isinstance(design, Layout):
        return design.to_data()
    return {key: getattr(design, key) for key in ("storeys", "cap", "quarter_turn", "layout")}


def _entry(
    brief: Brief,
    data: Any,
    goal: int,
    height: float,
    readings: list[float],
    weakest_deg: float = 0.0,
    checks: Sequence[Any] = (),
    cpu_s: float = 0.0,
) -> Entry:
    design = Tower(**data) if isinstance(data, dict) else Layout.from_data(data)
    if isinstance(design, Tower):
        brief.scenario_of(design)  # Refuses keys that no tower has.
    elif not brief.surveyor.outline(design):
        raise ValueError("a castle that cannot be built")
    if not readings or goal not in range(len(brief.goals)):
        raise ValueError("a castle with no trial or no goal")
    checked = [
        Check(Physics(str(engine), bool(bending)), int(seed), float(way), float(asked), Ending(ending))
        for (engine, bending), seed, way, asked, ending in checks
    ]
    figures = list(map(float, readings))
    return Entry(design, int(goal), float(height), figures, float(weakest_deg), checked, float(cpu_s))

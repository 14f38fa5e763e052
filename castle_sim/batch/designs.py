"""From files and varied keys to designs, each checked before any trial runs."""

import hashlib
import json
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from castle_sim.batch.quoting import encodable
from castle_sim.batch.storage.batch_folder import Design, Event, Ramp, design_name
from castle_sim.batch.vary import MAX_DESIGNS, variations
from castle_sim.building.builder import drawn
from castle_sim.castle.plan import Single
from castle_sim.errors import InputError
from castle_sim.motion.base import Motion, towards
from castle_sim.motion.signals import Rising, Tilt
from castle_sim.motion.wind import Puff
from castle_sim.scenario import Scenario, load
from castle_sim.scenario.document import printable
from castle_sim.scenario.records import RECORD_SECTIONS
from castle_sim.simulation.events import Source
from castle_sim.simulation.stage import Stream
from castle_sim.units import G

EVENT_SECTIONS = ("shake", "carry", "pull", "blow", "load")


def load_designs(
    sources: Sequence[Source],
    event: Event,
    overrides: Mapping[str, object],
    vary: Mapping[str, Sequence[Any]],
) -> tuple[list[Design], list[Scenario]]:
    """Every source with every combination of values. The scenarios carry their records, and one seed."""
    check_keys(event, overrides, vary)
    if (count := len(sources) * math.prod(map(len, vary.values()))) > MAX_DESIGNS:
        raise InputError(f"The limit is {MAX_DESIGNS:,} designs, and this batch has {count:,}.")
    designs: list[Design] = []
    scenarios: list[Scenario] = []
    for source, file in zip(sources, _file_labels(sources), strict=True):
        cache = RecordCache(event)
        for varied, labels in variations(vary):
            common_seed = {"seed": scenarios[0].seed} if scenarios else {}
            scenario = for_event(load(source, {**overrides, **varied, **common_seed}), event)
            scenario, records = cache.loaded(scenario, varied)
            check_castle(scenario)
            name = design_name(file, list(labels.values()), has_peers=len(sources) > 1)
            facts = _facts(scenario, event, records)
            designs.append(Design(name=name, file=file, varied=varied, labels=labels, **facts))
            scenarios.append(scenario)
    return designs, scenarios


class RecordCache:
    """Lets the designs of a file share one copy of each record, in memory and on the way to workers."""

    def __init__(self, event: Event) -> None:
        self._event = event
        self._known: dict[object, tuple[Scenario, list[str]]] = {}

    def loaded(self, scenario: Scenario, varied: Mapping[str, Any]) -> tuple[Scenario, list[str]]:
        """The scenario with its record's files inside it, and their SHA-256."""
        section = getattr(scenario, self._event) if self._event in RECORD_SECTIONS else None
        if section is None or not section.record:
            return scenario, []
        if section.record in self._known:
            holder, hashes = self._known[section.record]
            if (sharing := for_event(holder.changed(varied), self._event)) == scenario:
                return sharing, hashes
        holder = scenario.with_records_loaded()
        hashes = [hashlib.sha256(content).hexdigest() for content in section.record_files({}).values()]
        self._known[section.record] = holder, hashes
        return holder, hashes


def check_keys(event: Event, overrides: Mapping[str, object], vary: Mapping[str, Sequence[Any]]) -> None:
    fixed = {key.strip().lower() for key, value in overrides.items() if value is not None}
    for key in vary:
        section = key.partition(".")[0].strip()
        if section == "seed":
            problem = "every trial already has a seed of its own; ask for more with --trials"
        elif section in EVENT_SECTIONS and section != event:
            problem = f"this has no effect on the event {event}; give --event {section}"
        elif key in fixed:
            problem = "this key is also set to one value; set it or vary it"
        else:
            continue
        raise InputError(f"--vary {printable(key)}: {problem}.")


def _file_labels(sources: Sequence[Source]) -> list[str]:
    """Each file's name, or its path where names are shared."""
    paths = [
        Path(source) if isinstance(source, str | os.PathLike) else Path(f"scenario {number}")
        for number, source in enumerate(sources, 1)
    ]
    names = [path.name for path in paths]
    labels = [path.name if names.count(path.name) == 1 else path.as_posix() for path in paths]
    for label in labels:
        if labels.count(label) > 1:
            raise InputError(f"{label}: this file is given twice.")
    return [encodable(label) for label in labels]


def for_event(scenario: Scenario, event: Event) -> Scenario:
    """As the event runs it, and without the other events' sections, whose records need not be found."""
    return scenario.for_event(event).changed(
        {section: None for section in EVENT_SECTIONS if section != event}
    )


def check_castle(scenario: Scenario) -> None:
    """Find now what would otherwise refuse every trial."""
    plan, card = scenario.to_plan(), scenario.pull.card
    if card is not None or any(isinstance(part, Single) for part in plan):
        cards = len(drawn(plan, scenario.to_stock()).cards)
        if card is not None and card >= cards:
            raise scenario.error("pull.card", f"there is no card {card}: the ids run from 0 to {cards - 1}.")


def _facts(scenario: Scenario, event: Event, records: list[str]) -> dict[str, Any]:
    """The fields of a design that follow from its scenario."""
    motion = _motion(scenario, event)
    # A record counts by its content, so that a project may move; defaults, so that new keys change nothing.
    decisive = scenario.model_dump(mode="json", exclude_defaults=True, exclude={str(event): {"record"}})
    decisive = {key: value for key, value in decisive.items() if value != {} or key == "hand"}
    # The cards count as they are, whatever the default was when a folder was made.
    decisive.pop("bending", None)
    decisive |= {"bending": True} if scenario.bending else {}
    return {
        "motion": _in_words(scenario, event, motion),
        "ramp": _ramp(scenario, event, motion),
        "records": records,
        "scenario": scenario.to_dict() | {"bending": scenario.bending},
        "fingerprint": hashlib.sha256(json.dumps([decisive, records], sort_keys=True).encode()).hexdigest(),
    }


def _motion(scenario: Scenario, event: Event) -> Motion | None:
    rng = Stream.MOTION.of(scenario.seed)
    if event == "shake":
        return scenario.shake_motion(rng)
    return scenario.carry_motion(rng) if event == "carry" else None


def _in_words(scenario: Scenario, event: Event, motion: Motion | None) -> str | None:
    if event == "load":
        return f"a weight on top that grows to at most {scenario.load.max_grams:,g} grams"
    if event == "blow":
        # Where a puff is aimed depends on the castle as each trial builds it, so that is left unsaid.
        wind = scenario.blow.to_draught(Stream.MOTION.of(scenario.seed), corners=np.zeros((1, 3)))
        if isinstance(wind, Puff):
            return f"puff of {wind.speed:g} m/s for {wind.seconds:g} s, {towards(wind.direction)}"
        return wind.describe()
    return motion.describe() if motion and event == "shake" else None


def _ramp(scenario: Scenario, event: Event, motion: Motion | None) -> Ramp | None:
    if event == "load" or (event == "blow" and scenario.blow.wind == "rising"):
        return Ramp(rate_g_per_s=None, frequency_hz=None)
    if not isinstance(motion, Rising | Tilt):
        return None
    frequency = motion.frequency if isinstance(motion, Rising) else None
    return Ramp(rate_g_per_s=round(motion.rate / G, 12), frequency_hz=frequency)

"""A caller's arguments, as a manifest and the scenarios of its designs, all checked before any trial runs."""

import contextlib
import difflib
import hashlib
import json
import math
import os
import platform
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from numbers import Real
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np

from castle_sim import __version__
from castle_sim.arguments import one_of, whole_number
from castle_sim.batch.quoting import as_text, command_line, encodable
from castle_sim.batch.storage.batch_folder import Design, Event, Manifest, Ramp, design_name
from castle_sim.batch.vary import MAX_DESIGNS, Vary, checked_vary, variations
from castle_sim.building.builder import drawn
from castle_sim.castle.plan import Single
from castle_sim.errors import InputError
from castle_sim.limits import MAX_SECONDS, MAX_TRIALS
from castle_sim.motion.base import Motion, towards
from castle_sim.motion.signals import Rising, Tilt
from castle_sim.motion.wind import Puff
from castle_sim.physics.engines import ENGINES, make_world
from castle_sim.physics.revision import PHYSICS_REVISION
from castle_sim.scenario import Scenario, load
from castle_sim.scenario.document import printable
from castle_sim.scenario.records import RECORD_SECTIONS
from castle_sim.simulation.events import STAND_SECONDS, Source
from castle_sim.simulation.stage import Stream
from castle_sim.units import G

Sources = Source | Iterable[Source]  # A mapping is one scenario, or else several by name.

_LIBRARIES = ("numpy", "scipy", *(engine.library for engine in ENGINES.values()))

EVENT_SECTIONS = ("shake", "carry", "pull", "blow", "load")


def checked_request(
    sources: Sequence[Source],
    out: Path,
    event_name: str,
    trials: int,
    vary: Vary,
    overrides: Mapping[str, object],
    seconds: float | None,
) -> tuple[Manifest, list[Scenario]]:
    event = checked_event(event_name)
    seconds = checked_seconds(event, seconds)
    if not sources:
        raise InputError("A batch needs at least one scenario.")
    values = checked_vary(vary)
    designs, scenarios = _load_designs(sources, event, overrides, values)
    is_whole = isinstance(trials, Real) and trials % 1 == 0  # Such as 1e3.
    trials = whole_number("trials", int(trials) if is_whole else trials, 1, MAX_TRIALS)
    if trials * len(designs) > MAX_TRIALS:
        raise InputError(f"The limit is {MAX_TRIALS:,} trials, and this batch has {trials * len(designs):,}.")
    _require_engines(scenarios)
    options = {"--out": out, "--event": event, "--trials": trials, "--seconds": seconds}
    typed = {key: ",".join(map(as_text, own)) for key, own in values.items()}
    typed |= {key.strip().lower(): given for key, given in vary.items() if isinstance(given, str)}
    manifest = Manifest(
        physics_revision=PHYSICS_REVISION,
        event=event,
        seed=scenarios[0].seed,
        seconds=seconds,
        trials=trials,
        command=_command(sources, options, {**overrides, "seed": scenarios[0].seed}, typed),
        versions=_versions(),
        designs=designs,
    )
    return manifest, scenarios


def listed_sources(scenarios: Sources) -> list[Source]:
    """One scenario or many, as a list."""
    is_many = isinstance(scenarios, Iterable) and not isinstance(scenarios, str | Mapping | Scenario)
    return list(cast(Iterable[Source], scenarios)) if is_many else [cast(Source, scenarios)]


def named_scenarios(scenarios: Sources, overrides: Mapping[str, object] | None) -> dict[str, Scenario]:
    """One scenario, a list, or a dict of them by name: each loaded and checked.

    Those of a list take the names of their files. If any two are the same, each is followed by its place.
    """
    named = dict(scenarios) if isinstance(scenarios, Mapping) and is_by_name(scenarios) else {}
    sources, loaded = list(named.values()) or listed_sources(scenarios), []
    for number, source in enumerate(sources, 1):
        try:
            loaded.append(load(source, overrides))
            _check_castle(loaded[-1])
        except InputError as error:
            if (len(sources) == 1 and not named) or isinstance(source, str | os.PathLike):
                raise
            which = repr(list(named)[number - 1]) if named else f"{number} of {len(sources)}"
            raise InputError(f"Scenario {which}: {error}") from error
    _require_engines(loaded)
    names = [scenario.name for scenario in loaded]
    if len(set(names)) < len(names):
        names = [f"{name} {number}" for number, name in enumerate(names, 1)]
    return dict(zip(named or names, loaded, strict=True))


def is_by_name(data: Mapping[Any, Any]) -> bool:
    """Whether each value is a scenario, rather than the value of a scenario's key, even a misspelt one."""
    keys = Scenario.model_fields.keys()

    def is_scenario(name: object, value: object) -> bool:
        if isinstance(value, Mapping):
            return bool(keys & value.keys()) or not difflib.get_close_matches(str(name), keys, cutoff=0.8)
        return isinstance(value, Scenario) or (isinstance(value, str | os.PathLike) and name not in keys)

    return all(is_scenario(name, value) for name, value in data.items())


def checked_event(name: str) -> Event:
    return cast(Event, one_of("event", name, get_args(Event)))


def checked_seconds(event: Event, seconds: float | None) -> float | None:
    if seconds is None:
        return STAND_SECONDS if event == "stand" else None
    if event != "stand":
        raise InputError(f"seconds is only for the event stand, not {event}; a shake has shake.duration_s.")
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"seconds is {seconds:g}; it must be over 0 and at most {MAX_SECONDS:,g}.")
    return seconds


def _require_engines(scenarios: Iterable[Scenario]) -> None:
    """Say so now, if an engine is not installed."""
    for engine in {scenario.engine for scenario in scenarios}:
        if not ENGINES[engine].is_installed:
            make_world(engine, 0.0, 0.0)  # Its error says how to install it.


def _command(
    sources: Sequence[Source],
    options: Mapping[str, Any],
    settings: Mapping[str, Any],
    vary: Mapping[str, Any],
) -> str | None:
    """The command that gives this batch, however it was asked for."""
    files = [os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)]
    if len(files) < len(sources):
        return None
    pairs = [
        *((name, str(value)) for name, value in options.items() if value is not None),
        *(("--set", f"{key}={as_text(value)}") for key, value in settings.items() if key != "seed"),
        *(("--vary", f"{key}={values}") for key, values in vary.items()),
        ("--seed", str(settings["seed"])),
    ]
    return encodable(
        command_line(["castle-sim", "batch", *files, *(word for pair in pairs for word in pair)])
    )


def _versions() -> dict[str, str]:
    found = {"castle-sim": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found | {"platform": f"{platform.system()} {platform.machine()}"}


def _load_designs(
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
            _check_castle(scenario)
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


def _check_castle(scenario: Scenario) -> None:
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

"""A caller's arguments, checked, as a manifest and the scenarios that it describes."""

import contextlib
import difflib
import os
import platform
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from numbers import Real
from pathlib import Path
from typing import Any, cast, get_args

from castle_sim import __version__
from castle_sim.arguments import one_of, whole_number
from castle_sim.batch.designs import check_castle, load_designs
from castle_sim.batch.quoting import as_text, command_line, encodable
from castle_sim.batch.storage.batch_folder import Event, Manifest
from castle_sim.batch.vary import Vary, checked_vary
from castle_sim.errors import InputError
from castle_sim.limits import MAX_SECONDS, MAX_TRIALS
from castle_sim.physics.engines import ENGINES, make_world
from castle_sim.physics.revision import PHYSICS_REVISION
from castle_sim.scenario import Scenario, load
from castle_sim.simulation.events import STAND_SECONDS, Source

Sources = Source | Iterable[Source]  # A mapping is one scenario, or else several by name.

_LIBRARIES = ("numpy", "scipy", *(engine.library for engine in ENGINES.values()))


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
    designs, scenarios = load_designs(sources, event, overrides, values)
    is_whole = isinstance(trials, Real) and trials % 1 == 0  # Such as 1e3.
    trials = whole_number("trials", int(trials) if is_whole else trials, 1, MAX_TRIALS)
    if trials * len(designs) > MAX_TRIALS:
        raise InputError(f"The limit is {MAX_TRIALS:,} trials, and this batch has {trials * len(designs):,}.")
    require_engines(scenarios)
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
    named = dict(scenarios) if isinstance(scenarios, Mapping) and _is_by_name(scenarios) else {}
    sources, loaded = list(named.values()) or listed_sources(scenarios), []
    for number, source in enumerate(sources, 1):
        try:
            loaded.append(load(source, overrides))
            check_castle(loaded[-1])
        except InputError as error:
            if (len(sources) == 1 and not named) or isinstance(source, str | os.PathLike):
                raise
            which = repr(list(named)[number - 1]) if named else f"{number} of {len(sources)}"
            raise InputError(f"Scenario {which}: {error}") from error
    require_engines(loaded)
    names = [scenario.name for scenario in loaded]
    if len(set(names)) < len(names):
        names = [f"{name} {number}" for number, name in enumerate(names, 1)]
    return dict(zip(named or names, loaded, strict=True))


def _is_by_name(data: Mapping[Any, Any]) -> bool:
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


def require_engines(scenarios: Iterable[Scenario]) -> None:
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

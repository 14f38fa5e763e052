"""The options that several commands share."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from castle_sim.cli.terminal import printable, say, working
from castle_sim.errors import InputError
from castle_sim.file_kinds import FileKind
from castle_sim.files import require_writable

if TYPE_CHECKING:
    from castle_sim.scenario import Scenario

Command = TypeVar("Command", bound=Callable[..., Any])

# The keys, in an event's own section, of those shared flags that are named otherwise.
FLAG_KEYS = {
    "peak": "peak_g",
    "amplitude": "amplitude_mm",
    "direction": "direction_deg",
    "dt": "dt_s",
    "start": "start_s",
    "end": "end_s",
}
# The options whose output is of one kind, whatever the file is called.
_KINDS_BY_OPTION = {"save": FileKind.REPLAY, "history": FileKind.HISTORY}


class _OutputPath(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        require_writable(Path(value), _KINDS_BY_OPTION.get(getattr(param, "name", "")))
        return Path(value)


output_path = _OutputPath()
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object instead of the summary."
)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several option decorators as one, in the order given."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


class _EngineOption(click.Option):
    """Lists the engines only when help is asked for, since importing them would slow every start."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from castle_sim.physics.engines import ENGINES

        choices = (
            f"{one.name} ({one.label}{', rigid cards' * (not one.can_bend)})" for one in ENGINES.values()
        )
        self.help = f"{' or '.join(choices)}."
        return super().get_help_record(ctx)


class Changes(NamedTuple):
    """What `--set` and the flags beside it ask for. A flag that is not given is None."""

    settings: tuple[str, ...] = ()
    engine: str | None = None
    seed: int | None = None
    bending: bool | None = None
    air: bool | None = None

    def overrides(self, keys: Mapping[str, object] | None = None) -> dict[str, object]:
        """By dotted key. Flags win over `--set`, as do those `keys` that are not None."""
        from castle_sim.scenario import parse_setting

        flags = {**(keys or {}), **self._asdict()}
        return dict(map(parse_setting, flags.pop("settings"))) | given(flags)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _gathering_changes(command: Callable[..., None]) -> Callable[..., None]:
    """The command receives the options that are fields of `Changes` as one argument, `changes`."""

    @wraps(command)
    def gathered(**options: Any) -> None:
        changes = Changes(*(options.pop(name, None) for name in Changes._fields))
        command(changes=changes, **options)

    return gathered


def set_option(help: str) -> Callable[[Command], Command]:
    return click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help=f"{help} Repeatable.")


def vary_option(each: str) -> Callable[[Command], Command]:
    help = f"{each} Repeat for every combination."
    return click.option("--vary", multiple=True, metavar="KEY=VALUES", help=help)


_engine_option = click.option("--engine", cls=_EngineOption, metavar="NAME")
_bending_option = click.option(
    "--bending/--no-bending", default=None, help="Cards sag, bow and buckle, as by default; or are rigid."
)
_scenario_options = together(
    set_option("Change a key, as in stock.friction=0.4."),
    _engine_option,
    click.option("--seed", type=int, metavar="N", help="Fixes the hand's errors and anything else random."),
    _bending_option,
)
scenario_options = together(_scenario_options, _gathering_changes)
scenario_options_with_air = together(
    _scenario_options,
    click.option("--air/--no-air", default=None, help="Whether cards feel the air. By default they do."),
    _gathering_changes,
)
variant_options = together(
    click.option(
        "--castle", "castles", multiple=True, metavar="FILE", help="Namatsu: the next player's castle."
    ),
    set_option("Change a key of the variant, as in deck.fours=8."),
    _bending_option,
    _engine_option,
)
worker_options = together(
    click.option("--jobs", "-j", type=int, metavar="J", help="Worker processes; by default one a core."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead."),
)

event_choice = click.Choice(("stand", "shake", "carry", "pull", "blow", "load"), case_sensitive=False)
# An angle or `weakest`. It is passed on as text, for the scenario to check.
direction_option = click.option(
    "--direction", metavar="DEG", help="An angle from +x, or weakest, which is the default."
)
shake_options = together(
    click.option(
        "--motion", metavar="NAME", help="Of a shake: rising (the default), sine, tilt, bump or quake."
    ),
    click.option("--peak", type=float, metavar="G", help="The peak acceleration; a record is scaled to it."),
    click.option("--amplitude", type=float, metavar="MM", help="Of a sine, in place of --peak."),
    direction_option,
)
# How to read a record.
reading_options = together(
    click.option(
        "--columns", metavar="A,B,C", help="The record's columns or channels, by name or number from 1."
    ),
    click.option("--unit", metavar="UNIT", help="For a record that states none: g, m/s2, gal and others."),
    click.option(
        "--dt", type=float, metavar="S", help="Seconds between samples, for a record with no times."
    ),
    click.option("--start", type=float, metavar="S", help="Begin this far into the record."),
    click.option("--end", type=float, metavar="S", help="End this far into the record."),
    click.option(
        "--time-scale", type=float, metavar="X", help="Multiply the record's time: 2 is half the speed."
    ),
)

record_options = together(
    click.option(
        "--record", multiple=True, metavar="FILE", help="A recorded motion. Repeat for each component."
    ),
    reading_options,
)


def event_keys(event: str, flags: Mapping[str, object]) -> dict[str, object]:
    """The values of an event's flags, by their keys in its section of a scenario."""
    return {f"{event}.{FLAG_KEYS.get(flag, flag)}": value for flag, value in flags.items()}


def size_option(help: str = "The window's size at first.") -> Callable[[Command], Command]:
    return click.option("--size", callback=_parse_size, metavar="WxH", help=help)


def _parse_size(_context: object, _option: object, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d{1,6})\s*[x×X,]\s*(\d{1,6})\s*", text)
    if found is None:
        raise click.BadParameter(
            f"{printable(text)!r} is not a width and a height in pixels, such as 800x600."
        )
    return int(found[1]), int(found[2])


def say_if_bundled(*files: str) -> None:
    from castle_sim.scenario import find

    for name in (Path(file).stem for file in files if find(file)[1]):
        say(f"Using the bundled {name}.yaml. To edit a copy: castle-sim init {name}")


def say_if_rigid(engine: object) -> None:
    from castle_sim.physics.engines import ENGINES

    if (named := ENGINES.get(str(engine).strip().lower())) and not named.can_bend:
        say(f"{named.label}'s cards are rigid: they do not sag, bow or buckle.")


def load_scenario(file: str, overrides: Mapping[str, object] | None = None) -> "Scenario":
    from castle_sim.scenario import load

    say_if_bundled(file)
    with working("Reading"):  # A long record takes seconds.
        scenario = load(file, overrides or {})
    if not scenario.chooses_bending:
        say_if_rigid(scenario.engine)
    return scenario


def require_distinct(inputs: Iterable[str | Path], outputs: Iterable[Path | None]) -> None:
    """Refuse an output that would overwrite an input, or another output."""
    taken = {Path(path).resolve() for path in inputs if Path(path).exists()}
    for output in filter(None, outputs):
        if output.resolve() in taken:
            raise InputError(f"{output}: this command already uses that file; give the output another name.")
        taken.add(output.resolve())

"""The options that several commands share."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from castle_sim.cli.terminal import say, working
from castle_sim.errors import InputError
from castle_sim.file_kinds import FileKind
from castle_sim.files import require_writable

if TYPE_CHECKING:
    from castle_sim.scenario import Scenario

Command = TypeVar("Command", bound=Callable[..., Any])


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


# The command receives `engine`, which is None if the flag is not given.
engine_option = click.option("--engine", cls=_EngineOption, metavar="NAME")
# The command receives `settings`, `engine` and `seed`, to pass on to `load_scenario`.
scenario_options = together(
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="KEY=VALUE",
        help="Change a key, as in stock.friction=0.4. Repeatable.",
    ),
    engine_option,
    click.option("--seed", type=int, metavar="N", help="Fixes the hand's errors and anything else random."),
)

# An angle or `weakest`. It is passed on as text, for the scenario to check.
direction_option = click.option(
    "--direction", metavar="DEG", help="An angle from +x, or weakest, which is the default."
)
# The command receives `bending`, which is None if neither flag is given, to pass on to `load_scenario`.
bending_option = click.option(
    "--bending/--no-bending", default=None, help="Cards sag, bow and buckle, as by default; or are rigid."
)
# The command receives `air`, which is None if neither flag is given, to pass on as the flag "air".
air_option = click.option(
    "--air/--no-air", default=None, help="Whether cards feel the air. By default they do."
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

# The command receives `castles` and `settings`.
variant_options = together(
    click.option(
        "--castle", "castles", multiple=True, metavar="FILE", help="Namatsu: the next player's castle."
    ),
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="KEY=VALUE",
        help="Change a key of the variant, as in deck.fours=8. Repeatable.",
    ),
)


def variant_changes(settings: Iterable[str], bending: bool | None) -> dict[str, object]:
    """What `--set` and `--bending` change in a variant."""
    from castle_sim.scenario import parse_setting

    return dict(map(parse_setting, settings)) | ({} if bending is None else {"bending": bending})


def say_if_bundled(file: str | Path) -> None:
    from castle_sim.scenario import find

    if find(file)[1]:
        say(f"Using the bundled {Path(file).stem}.yaml. To edit a copy: castle-sim init {Path(file).stem}")


def say_if_rigid(engine: object) -> None:
    from castle_sim.physics.engines import ENGINES

    if (named := ENGINES.get(str(engine).strip().lower())) and not named.can_bend:
        say(f"{named.label}'s cards are rigid: they do not sag, bow or buckle.")


def load_scenario(
    file: str | Path,
    settings: Iterable[str] = (),
    engine: str | None = None,
    seed: int | None = None,
    first: Mapping[str, object] | None = None,
    flags: Mapping[str, object] | None = None,
    bending: bool | None = None,
) -> "Scenario":
    """A scenario after `first`, then `--set`, then those `flags` that are not None."""
    from castle_sim.scenario import load, parse_setting

    say_if_bundled(file)
    given = {
        key: value
        for key, value in {"engine": engine, "seed": seed, "bending": bending, **(flags or {})}.items()
        if value is not None
    }
    with working("Reading"):  # A long record takes seconds.
        scenario = load(file, {**(first or {}), **dict(map(parse_setting, settings)), **given})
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

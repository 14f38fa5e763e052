"""The `castle-sim` command: a thin layer over the Python API. Heavy libraries are imported only when used."""

import atexit
import gc
import importlib
import os
import sys
from typing import Any, NoReturn

import click

from castle_sim import __version__
from castle_sim.errors import InputError, choices_hint
from castle_sim.interrupts import INTERRUPTED, STOPPED

# Exit statuses.
FOUND_A_FAULT, BAD_INPUT, DIVERGED = 1, 2, 3
PIPE_CLOSED = 141  # As a shell reports SIGPIPE.

# Each command's module, in the order that the help lists them.
COMMANDS = {
    "init": "init",
    **dict.fromkeys(("stand", "shake", "carry", "pull", "blow", "load"), "events"),
    "check": "check",
    "rate": "long_runs",
    "motion": "motion",
    "calibrate": "calibrate",
    **dict.fromkeys(("batch", "design"), "long_runs"),
    **dict.fromkeys(("view", "render", "export"), "showing"),
    "instructions": "instructions",
    **dict.fromkeys(("play", "match", "score"), "games"),
    "validate": "validate",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"castle_sim.cli.{COMMANDS[cmd_name]}"), cmd_name)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args and args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"There is no command {args[0]!r}. {choices_hint(args[0], COMMANDS)}")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except KeyboardInterrupt:  # `--help` imports every command here.
            _stop(ctx)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            from castle_sim.cli.terminal import printable

            click.echo("Error: " + "\n".join(map(printable, str(error).split("\n"))), err=True)
            ctx.exit(BAD_INPUT)
        # click would exit with 1 for these, which a script would take for a fault found by `check`.
        except KeyboardInterrupt:
            _stop(ctx)
        except OSError as error:
            _discard_unwritten_output()
            if isinstance(error, BrokenPipeError):
                ctx.exit(PIPE_CLOSED)
            click.echo(f"Error: {error}.", err=True)
            ctx.exit(BAD_INPUT)


def _stop(ctx: click.Context) -> NoReturn:
    click.echo(STOPPED, err=True)
    ctx.exit(INTERRUPTED)


def _discard_unwritten_output() -> None:
    """Python flushes stdout as it exits, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="castle-sim")
def main() -> None:
    """Build Japanese Castle's card castles, and find out when and how they fall.

    Try: castle-sim shake tower.yaml
    """
    # Every array here is small, and idle BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # To look for plugins, pydantic would read the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # Importing makes a great many objects and no garbage. Searching them takes a fifth of a short run.
    gc.set_threshold(250_000)
    atexit.register(gc.freeze)

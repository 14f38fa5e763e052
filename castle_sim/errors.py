"""The errors that users see, and helpers that word them alike everywhere."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class InputError(ValueError):
    """Bad input. The message is complete and fit to show: commands print it and exit with status 2."""


class MissingExtraError(InputError):
    """An optional dependency is needed, and is not installed."""


def choices_hint(name: str, choices: Iterable[str]) -> str:
    """What to say after a name that is not valid: the nearest valid one, and all of them."""
    valid = list(choices)
    nearest = difflib.get_close_matches(name.strip().lower(), valid, n=1)
    suggestion = f"Did you mean {nearest[0]}? " if nearest else ""
    return f"{suggestion}Allowed: {', '.join(valid)}."


def counted(number: int, noun: str) -> str:
    """A number with its noun: 1 card, 2 cards."""
    return f"{number} {noun}{'s' * (number != 1)}"


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the extra '{extra}', which is not installed. "
            f'In a clone of castle-sim, run: pip install ".[{extra}]"'
        ) from error

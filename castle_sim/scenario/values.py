"""The bricks of a model for a file that people type: sections, and values that read as they were meant."""

import re
import unicodedata
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo, field_validator, model_validator

from castle_sim.scenario.document import Key, printable

_NUMBERS = (float, int, float | None, int | None)


class KeyProblem(ValueError):
    """Raised by a section's validator to blame a key inside it."""

    def __init__(self, key: str | Key, problem: str) -> None:
        super().__init__(problem)
        self.key: Key = (key,) if isinstance(key, str) else key


class Section(BaseModel):
    """An immutable group of keys, which refuses unknown ones. A heading with nothing under it is empty."""

    # Most sections are only read as part of a scenario, and a validator for each would slow every start.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_if_blank(cls, data: Any) -> Any:
        return {} if data is None else data

    @field_validator("*", mode="before")
    @classmethod
    def _number_as_meant(cls, value: Any, info: ValidationInfo) -> Any:
        is_number = cls.model_fields[str(info.field_name)].annotation in _NUMBERS
        return _as_number(value) if is_number else value

    def unused_keys(self) -> list[str]:
        """The keys that the section's other choices leave without effect."""
        return []

    def refuse_unused(
        self, reason: str, advice: Callable[[str], str] = lambda key: "Remove this key."
    ) -> None:
        """A key that is set and would have no effect is a mistake, which nobody would otherwise notice."""
        for key in self.unused_keys():
            if (value := getattr(self, key)) != type(self).model_fields[key].default:
                named = f"{value:g}" if isinstance(value, float) else "this"
                raise KeyProblem(key, f"{named} has no effect {reason}. {advice(key)}")


class Choices(dict[str, tuple[str, ...]]):
    """The keys that each choice of a section takes, beyond those that they all do."""

    def unused_by(self, choice: str) -> list[str]:
        return list(dict.fromkeys(key for keys in self.values() for key in keys if key not in self[choice]))

    def taking(self, key: str) -> str:
        return " or ".join(choice for choice, keys in self.items() if key in keys)


def refuse_newer_version(data: Any, newest: int, what: str) -> Any:
    """For a model's "before" validator: a newer file is refused as such, and not for its unknown keys."""
    version = str(data.get("version")).strip() if isinstance(data, dict) else ""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", version) and float(version) > newest:
        reads = f"this castle-sim reads {what}s up to version {newest}"
        raise KeyProblem("version", f"version {printable(version)} is too new: {reads}. Upgrade castle-sim.")
    return data


def _as_number(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()  # As text it is refused; pydantic would take true for 1.
    if not isinstance(value, str):
        return value
    text = unicodedata.normalize("NFKC", value).strip().replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", text):
        readings = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise ValueError(f"'{printable(text)}' is ambiguous: write {readings}.")
    if re.fullmatch(r"[-+]?[0-9]+,[0-9]+([eE][-+]?[0-9]+)?", text):
        return float(text.replace(",", "."))
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else text


def as_name(value: Any) -> Any:
    """A name in its one spelling: "Large Yanegae " is large_yanegae."""
    if not isinstance(value, str):
        return value
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", value).strip().lower())


def as_word(value: Any) -> Any:
    """For a key that takes a number or a name: `as_name` would spoil a minus sign."""
    return as_name(value) if isinstance(value, str) and value.strip().isalpha() else value


AS_NAME = BeforeValidator(as_name)  # For a choice: Annotated[Literal["a", "b"], AS_NAME].
# For a number in a list or a union: Annotated[float, Field(ge=0), AS_NUMBER].
# Only bounds before it reach the JSON Schema.
AS_NUMBER = BeforeValidator(_as_number)
Flag = Annotated[bool, AS_NAME]

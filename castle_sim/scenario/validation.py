"""Checks a document against any pydantic model, and words its first fault for a person.

What is allowed is read from the model's JSON Schema, so a message cannot disagree with the check.
"""

import difflib
import json
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError

from castle_sim.errors import choices_hint
from castle_sim.scenario.document import Document, Key, dotted, printable
from castle_sim.scenario.values import KeyProblem, as_name

Model = TypeVar("Model", bound=BaseModel)
Schema: TypeAlias = dict[str, Any]


def validate(model: type[Model], document: Document) -> Model:
    """The document as a model, or an InputError with the file, line, key, value and what is allowed."""
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        fault = _first_fault(error)
    key, value = _follow(document.data, fault["loc"])
    cause = fault.get("ctx", {}).get("error")
    if isinstance(cause, KeyProblem):
        key += cause.key
    elif fault["type"] == "missing":
        key, value = (key, value) if isinstance(value, list) else ((*key, fault["loc"][-1]), None)
    if cause is not None:
        problem = str(cause)
    elif fault["type"] == "extra_forbidden":
        problem = _unknown_key(model, key, value)
    else:
        problem = _bad_value(schemas_at(model, key), value, fault)
    raise document.origin.error(key, problem)


def schemas_at(model: type[BaseModel], key: Key) -> list[Schema]:
    """The JSON Schema of each form that the value of a key may take."""
    root = _schema(model)
    forms = _forms(root, root)
    for step in key:
        forms = [inner for form in forms for inner in _forms(_child(form, step), root)]
    return forms


def shown(value: Any) -> str:
    """A user's value, as a message quotes it."""
    if isinstance(value, str):
        return f"'{printable(value)}'" if value else "''"
    if isinstance(value, list | tuple):
        return printable(f"[{', '.join(map(shown, value[:20]))}]")
    if isinstance(value, dict):
        return printable("{" + ", ".join(f"{name}: …" for name in list(value)[:20]) + "}")
    return printable(json.dumps(value, default=str).removesuffix(".0"))


def _first_fault(error: ValidationError) -> Mapping[str, Any]:
    first, *others = error.errors(include_url=False)
    # A misspelt key is both missing and unknown, and only the second says where it is.
    unknown = (other for other in others if other["type"] == "extra_forbidden")
    beside = (other for other in unknown if other["loc"][:-1] == first["loc"][:-1])
    return next(beside, first) if first["type"] == "missing" else first


@cache
def _schema(model: type[BaseModel]) -> Schema:
    return model.model_json_schema()


def _forms(schema: Any, root: Schema) -> list[Schema]:
    if not isinstance(schema, dict) or schema.get("type") == "null":
        return []
    if "$ref" in schema:
        return _forms(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    options = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
    return [form for option in options for form in _forms(option, root)] if options else [schema]


def _child(schema: Schema, step: str | int) -> Any:
    if isinstance(step, str):
        return schema.get("properties", {}).get(step, schema.get("additionalProperties"))
    fixed = schema.get("prefixItems", [])
    return fixed[step] if step < len(fixed) else schema.get("items")


def _follow(data: Any, location: Key) -> tuple[Key, Any]:
    """The key and value at one of pydantic's locations, which also has steps for the forms of unions."""
    key: Key = ()
    for step in location:
        if step in (data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()):
            key, data = (*key, step), data[step]
    return key, data


def _keys_at(model: type[BaseModel], key: Key) -> list[str]:
    return [name for form in schemas_at(model, key) for name in form.get("properties", ())]


def _unknown_key(model: type[BaseModel], key: Key, value: Any) -> str:
    name, valid = str(key[-1]), _keys_at(model, key[:-1])
    if value is None and name.isdigit():
        return "unknown key. If this is the end of a number, write it with a decimal point: 0.6, not 0,6."
    if value is None and ":" in name:
        return "unknown key. Put a space after the colon."
    # A key without its unit, or at the wrong depth, is a likelier slip than one that is merely spelt alike.
    with_unit = [other for other in valid if other.startswith(f"{name}_")]
    moved = [
        dotted((*key[:-1], other, name)) for other in valid if name in _keys_at(model, (*key[:-1], other))
    ]
    if len(key) > 1 and name in _keys_at(model, key[:-2]):
        moved.append(f"{name}, outside {dotted(key[:-1])}")
    if guesses := with_unit[:1] or moved or difflib.get_close_matches(name, valid, n=1):
        return f"unknown key. Did you mean {' or '.join(guesses)}? Allowed: {', '.join(valid)}."
    return f"unknown key. Allowed: {', '.join(valid)}."


def _bad_value(forms: list[Schema], value: Any, fault: Mapping[str, Any]) -> str:
    verdict = "a value is missing" if value is None else f"{shown(value)} is not allowed"
    names = [name for form in forms for name in form.get("enum", ()) if isinstance(name, str)]
    if names and isinstance(value, str):
        return f"{verdict}. {choices_hint(value, names)}"
    if isinstance(value, str) and ":" in value and any("properties" in form for form in forms):
        return f"{verdict}. Put a space after each colon."
    if key := _key_that_takes(value, forms):
        return f"{verdict}. Did you mean {{{key}: {printable(str(value))}}}?"
    if not forms or fault["type"] == "string_pattern_mismatch":
        return f"{verdict}. {fault['msg']}."
    return f"{verdict}. Allowed: {'; or '.join(map(_allowed, forms))}."


def _key_that_takes(value: Any, forms: list[Schema]) -> str | None:
    """Where a name stands in place of a section, the one key of that section that allows the name."""
    keys = [
        key
        for form in forms
        for key, inner in form.get("properties", {}).items()
        if any(as_name(value) in option.get("enum", ()) for option in inner.get("anyOf", [inner]))
    ]
    return keys[0] if len(keys) == 1 else None


def _allowed(form: Schema) -> str:
    if choices := form.get("enum") or ([form["const"]] if "const" in form else None):
        return ", ".join(map(str, choices))
    match form.get("type"):
        case "number":
            return f"a number{_range(form)}"
        case "integer":
            return f"a whole number{_range(form)}"
        case "boolean":
            return "true or false"
        case "array":
            return f"a list{_length(form.get('minItems'), form.get('maxItems'))}"
        case "object":
            return f"keys with values ({', '.join(form['properties'])})" if "properties" in form else "keys"
        case _:
            return "text"


def _range(form: Schema) -> str:
    if "minimum" in form and "maximum" in form:
        return f" from {form['minimum']:.15g} to {form['maximum']:.15g}"
    words = {
        "minimum": "of at least",
        "exclusiveMinimum": "above",
        "maximum": "up to",
        "exclusiveMaximum": "below",
    }
    return " and".join(f" {word} {form[bound]:.15g}" for bound, word in words.items() if bound in form)


def _length(fewest: int | None, most: int | None) -> str:
    if most is None:
        return f" of {fewest} or more values" if fewest else ""
    return f" of {most} values" if fewest == most else f" of {fewest or 0} to {most} values"

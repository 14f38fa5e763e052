"""Stocks kept in files of their own, and changes to a stock that displace what it had.

A file's keys are copied into the scenario as it is loaded, so whatever is saved later needs no such file.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from castle_sim.errors import InputError
from castle_sim.scenario.document import Document, Origin
from castle_sim.scenario.materials import SURFACES, StockSection
from castle_sim.scenario.records import located
from castle_sim.scenario.validation import shown, validate
from castle_sim.scenario.values import as_name
from castle_sim.scenario.yaml_reader import read_yaml

_TABLE_KEYS = ("surface", "table_friction")  # Two ways to say one thing.


def read_stock(path: Path) -> dict[str, Any]:
    """The keys of a stock file, checked."""
    document = read_yaml(path, "stock file")
    if not isinstance(document.data, dict) or not document.data:
        raise InputError(f"{path}: this is not a stock file, which has keys such as friction: 0.4.")
    for key, what in (("castle", "a scenario"), ("deck", "measurements for `castle-sim calibrate`")):
        if key in document.data:
            raise InputError(f"{path}: this file holds {what}, not a stock such as `calibrate -o` writes.")
    validate(StockSection, document)
    return document.data


def with_stock_files(
    document: Document, overrides: Mapping[str, object]
) -> tuple[Document, dict[str, object]]:
    """The document with any stock file read into it, and the overrides that are left to make."""
    data, origin = document
    left = dict(overrides)
    if not isinstance(data, dict):
        return document, left
    own = {"file": data["stock"]} if isinstance(data.get("stock"), str) else data.get("stock") or {}
    if not isinstance(own, dict):
        return document, left
    stock = _resolved(own, Path(origin.file or "").parent, origin)
    for name, value in overrides.items():
        if _steps(name) in (["stock"], ["stock", "file"]) and isinstance(value, str | os.PathLike):
            # The scenario keeps what was not measured, such as its sizes and leans.
            measured = _resolved({"file": os.fspath(value)}, Path(), Origin())
            stock = _laid_over(stock, measured)
            origin = replace(origin, overridden=origin.overridden | {("stock", key) for key in measured})
            del left[name]
        elif _steps(name) == ["stock"] and isinstance(value, Mapping):
            left[name] = _resolved(Document.of(value, at=("stock",)).data, Path(), Origin())
    for name, value in left.items():
        section, *inner = _steps(name)
        if section == "stock" and inner and (value is not None or inner[0] in stock):
            _displace(stock, inner[:1])
    if stock or "stock" in data:
        data["stock"] = stock
    return Document(data, origin), left


def _steps(name: object) -> list[str]:
    return [step.strip() for step in str(name).lower().replace("[", ".").split(".")]


def _resolved(section: dict[str, Any], folder: Path, origin: Origin) -> dict[str, Any]:
    """A section's own keys, over those of the file that it names."""
    file = section.get("file")
    if not isinstance(file, str):
        return section
    path = Path(located(file, folder))
    if as_name(file) in SURFACES and not path.exists():
        raise origin.error(("stock",), f"{shown(file)} is not a file. Did you mean stock.surface?")
    try:
        measured = read_stock(path)
    except InputError as error:
        raise origin.error(("stock",), str(error)) from error
    return _laid_over(measured, {key: value for key, value in section.items() if key != "file"})


def _laid_over(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    _displace(under, over)
    intervals = [each.get("intervals") for each in (under, over)]
    if isinstance(intervals[0], dict) and isinstance(intervals[1], dict):
        return under | over | {"intervals": intervals[0] | intervals[1]}
    return under | over


def _displace(stock: dict[str, Any], given: Iterable[str]) -> None:
    """A value that is given outright is no longer uncertain, and a table has only one friction."""
    for key in given:
        if key in _TABLE_KEYS:
            stock.pop(_TABLE_KEYS[key == "surface"], None)
        if isinstance(stock.get("intervals"), dict):
            stock["intervals"].pop("table_friction" if key == "surface" else key, None)

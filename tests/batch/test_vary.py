from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from castle_sim.batch.quoting import as_text
from castle_sim.batch.vary import labels_of, parse_vary, values_of
from castle_sim.errors import InputError


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.1:0.3:0.1", [0.1, 0.2, 0.3]),
        ("1:6:2", [1, 3, 5]),
        ("90:-90:-90", [90, 0, -90]),
        ("0.1:0.2:0.1, 1e-3", [0.1, 0.2, 0.001]),
        ("true, false", [True, False]),
        ("steady,{shift_mm: 1, turn_deg: 2}", ["steady", {"shift_mm": 1, "turn_deg": 2}]),
        ("[a.AT2, b.AT2],C:\\c.AT2", [["a.AT2", "b.AT2"], "C:\\c.AT2"]),
        ("'a,b',it's,west's", ["a,b", "it's", "west's"]),
    ],
)
def test_values(text, values):
    assert values_of("key", text) == values


def test_python_values_become_plain():
    assert values_of("key", np.arange(2)) == [0, 1]
    assert values_of("key", [Path("a"), (1, 2)]) == ["a", [1, 2]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("1:5", "write FROM:TO:STEP"),
        ("1:5:0", "never lead"),
        ("5:1:1", "never lead"),
        ("0:1:1e-300", "limit is 1,000 designs"),
        ("1,,2", "empty value"),
        ("0,4,0,6", "0 is listed twice; write decimals with a point"),
        ("0.5,0.50", "listed twice"),
        ([], "no values"),
        (3, "list of values"),
        ([float("nan")], "not a value"),
    ],
)
def test_bad_values(given, message):
    with pytest.raises(InputError, match=message):
        values_of("key", given)


@pytest.mark.parametrize(("texts", "message"), [(["seed"], "write KEY="), (["a=1", " A =2"], "given twice")])
def test_bad_options(texts, message):
    with pytest.raises(InputError, match=message):
        parse_vary(texts)


def test_records_are_named_without_their_folders_where_that_is_clear():
    assert labels_of("shake.record", ["x/a.AT2", ["x/b", "x/c"]]) == ["record=a.AT2", "record=b+c"]
    assert labels_of("shake.record", ["x/a", "y/a"]) == ["record=x/a", "record=y/a"]


@given(st.text("ab ,:'\"[]#1.城", min_size=1) | st.integers(-999, 999) | st.floats(-9, 9) | st.booleans())
def test_a_value_reads_back_from_its_text(value):
    assert values_of("key", f"{as_text(value)},[{as_text(value)}]") == [value, [value]]

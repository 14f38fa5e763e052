import json
from contextlib import suppress
from pathlib import Path
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castle_sim.errors import InputError
from castle_sim.scenario import Scenario, json_schema, load, parse_setting, read_yaml, validate
from castle_sim.scenario.values import Section

SAMPLE = (Path(__file__).parent / "samples" / "version-1.yaml").read_bytes()
BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 15))
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n}: &a{n} {{<<: [{f'*a{n - 1}, ' * 9}]}}\n" for n in range(1, 9)
)
ALIAS_CHAIN = "a0: &a0 [1]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 30))


def refusal(source):
    with pytest.raises(InputError) as error:
        load(source)
    return str(error.value)


def test_a_blank_hand_is_not_taken_for_a_perfect_one():
    Path("blank.yaml").write_text("castle: {storeys: 2}\nhand:\n")
    assert "line 2: hand: this has no value. Allowed: perfect, steady, shaky." in refusal("blank.yaml")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("stock:\n  friction: -1", 2, "stock.friction: -1 is not allowed. Allowed: a number from 0 to 10."),
        ("stock: {friction: .nan}", 1, "stock.friction: '.nan' is not allowed."),
        ("stock: {friction: NaN}", 1, "stock.friction: 'NaN' is not allowed."),
        ("shake: {start_s: 1e999}", 1, "shake.start_s: Infinity is not allowed."),
        ("stock: {friction: true}", 1, "stock.friction: true is not allowed."),
        ("stock:\n  friction:", 2, "stock.friction: a value is missing."),
        ("stock: {friction: 0,6}", 1, "stock.6: unknown key. If this is the end of a number"),
        ("stock:\n  grammage_gsm: 1,000", 2, "stock.grammage_gsm: '1,000' is ambiguous"),
        ("stock:\n  lean_deg: 25\n  friction: 1", 2, "stock.lean_deg: 25 is not possible: a lean of 25°"),
        ("stock:\n  lean_deg: 17\n  heki_mm: [200, 62]", 3, "stock.heki_mm: [200, 62] is not possible"),
        ("stock: {thickness: 1}", 1, "stock.thickness: unknown key. Did you mean thickness_mm?"),
        ("seed: 1\nstoreys: 4", 2, "storeys: unknown key. Did you mean castle.storeys?"),
        ("castle:\n  seed: 4", 2, "castle.seed: unknown key. Did you mean seed, outside castle?"),
        ("seed: 1\nSeed: 2", 2, "seed: this key is given twice (first on line 1)"),
        ("hand: stedy", 1, "hand: 'stedy' is not allowed. Did you mean steady? Allowed: perfect, steady"),
        ("hand:\n  shift_mm: -1", 2, "hand.shift_mm: -1 is not allowed."),
        ("towers: 1\nversion: 2", 2, "version: version 2 is too new"),
        ("castle: {storeys: 2.5}", 1, "castle.storeys: 2.5 is not allowed. Allowed: a whole number"),
        (
            "castle: {storeys: 400}",
            1,
            "castle.storeys: the limit is 2,000 cards, and 400 storeys take 2,003.",
        ),
        ("castle: {parts: [heap: {count: 1999}, tent]}", 1, "castle.parts: the limit is 2,000 cards"),
        ("castle: {storeys: 0, cap: none}", 1, "castle.storeys: 0 storeys with no cap leave nothing"),
        ("castle: {parts: []}", 1, "castle.parts: [] is not allowed."),
        ("castle:\n  preset: siote\n  cap: roof", 3, "castle.cap: roof cannot be used with preset"),
        ("castle: siote", 1, "castle: 'siote' is not allowed. Did you mean {preset: siote}?"),
        ("shake: tilt", 1, "shake: 'tilt' is not allowed. Did you mean {motion: tilt}?"),
        (
            "carry: {style: walk.csv}",
            1,
            "carry.style: 'walk.csv' is not allowed. Allowed: careful, normal, hurried. A rec",
        ),
        ("castle: {preset: Namatsu}", 1, "castle.preset: Namatsu has no set castle"),
        (
            "castle:\n  parts:\n  - floor\n  - tnet: {}",
            4,
            "castle.parts[1].tnet: unknown key. Did you mean tent?",
        ),
        (
            "castle:\n  parts:\n  - tent:\n    at_mm: [0, 0]",
            4,
            "castle.parts[0].at_mm: a part is only one of",
        ),
        ("castle: {parts: [tent: {at_mm: [1]}]}", 1, "castle.parts[0].tent.at_mm: [1] is not allowed."),
        ("castle: {parts: [tent: {values: [1, 5]}]}", 1, "castle.parts[0].tent.values: 5 is not allowed"),
        (
            "castle: {parts: [floor: {value: 2}]}",
            1,
            "castle.parts[0].floor.value: 2 is not allowed for a large",
        ),
        ("shake:\n  motion: sine\n  shindo: 5", 3, "shake.shindo: 5 has no effect with motion sine."),
        ("shake: {shindo: 5, peak_g: 1}", 1, "shake.shindo: a quake is scaled by shindo or by peak_g"),
        ("shake: {motion: rising, record: a}", 1, "shake.record: this has no effect with motion rising."),
        ("shake: {motion: record}", 1, "shake.motion: 'record' needs a file"),
        ("shake: {record: a, start_s: 3, end_s: 2}", 1, "shake.end_s: 2 must be later than start_s"),
        ("shake: {duration_s: 3601}", 1, "shake.duration_s: 3601 is not allowed."),
        (
            "shake: {rate_g_per_s: 1e-4}",
            1,
            "shake.rate_g_per_s: at 0.0001 g/s, 2 g is beyond the limit of 3,600",
        ),
        ("carry: {record: a, distance_m: 3}", 1, "carry.distance_m: 3 has no effect with a record."),
        ("castle:\n\tstoreys: 4", 2, "this is not valid YAML: it holds a tab"),
        ("castle: {storeys:4}", 1, "castle.storeys:4: unknown key. Put a space after the colon."),
        ("seed: 1\n---\nseed: 2", 3, "a second document starts here"),
        ("seed: !!python/name:os.getcwd", 1, "the tag !!python/name:os.getcwd is not allowed"),
        ("seed: &a [*a]", 1, "the alias *a has no anchor before it."),
        ('"\\e[31m": 1', 1, "\\x1b[31m: unknown key."),
    ],
)
def test_a_fault_is_named_with_its_file_line_key_and_value(write, text, line, message):
    assert refusal(write(text)).startswith(f"s.yaml, line {line}: {message}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param("#" * 1_000_001, "at most 1 MB", id="size"),
        pytest.param("[" * 500_000, "20 levels", id="nesting"),
        pytest.param(ALIAS_CHAIN, "20 levels", id="nesting by alias"),
        pytest.param(BOMB, "100,000 values", id="alias bomb"),
        pytest.param(MERGE_BOMB, "100,000 values", id="merge bomb"),
        pytest.param("seed: " + "9" * 100_000, "seed: Infinity is not allowed", id="long number"),
        pytest.param("hand: " + "x" * 100_000, "4,096 characters", id="long text"),
        pytest.param("# nothing\n", "this file is empty", id="empty"),
        pytest.param("%YAML 1.9\n---\nseed: 1", "not valid YAML", id="directive"),
        pytest.param('seed: "\\UFFFFFFFF"', "not valid YAML", id="escape"),
    ],
)
def test_a_limit_is_refused_by_name_and_briefly(write, text, message):
    assert message in (refused := refusal(write(text))) and len(refused) < 200


def test_names_and_numbers_may_be_typed_full_width():
    assert load({"engine": "ｂｕｌｌｅｔ", "seed": "１２"}) == load({"engine": "bullet", "seed": 12})


def test_the_limits_hold_for_python_data_too():
    loop = {}
    loop["castle"] = loop
    assert "20 levels" in refusal(loop)
    assert "40 digits" in refusal({"seed": 10**5000})
    assert "stock.friction: NaN is not allowed" in refusal({"stock": {"friction": float("nan")}})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_files_read_as_people_type_and_save_them(write, encoding):
    text = (
        "---\n# 18°\nVersion: '1'\nseed: 010\nEngine: ' Bullet '\nstep_ms: 5e-1\npull:\n"
        'stock:\n\xa0\xa0friction: 0,45\n  table_friction: "0.4"\n'
        "castle:\n  parts:\n  - tower: &t {quarter_turn: No, cap: None}\n"
        "  - tower: {at_mm: [200, 0], <<: *t}\n  - Floor: {card: Small Yanegae}\n...\n"
    )
    tower = {"quarter_turn": False, "cap": "none"}
    parts = [{"tower": tower}, {"tower": {**tower, "at_mm": [200, 0]}}, {"floor": {"card": "small_yanegae"}}]
    meant = {"seed": 10, "engine": "bullet", "step_ms": 0.5, "castle": {"parts": parts}}
    meant["stock"] = {"friction": 0.45, "table_friction": 0.4}
    assert load(write(text.replace("\n", "\r\n").encode(encoding))) == load(meant)


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_json_is_read_too(write, sample, indent):
    text = json.dumps(load(sample).to_dict(), indent=indent, separators=(",", ":"))
    assert load(write(text, "s.json")) == load(sample)


def test_any_model_gets_the_same_messages(write):
    class Goal(Section):
        kind: Literal["height", "race"]

    class Game(Section):
        goals: dict[str, Goal]

    def check(text):
        return validate(Game, read_yaml(Path(write(text)), "game"))

    assert check("goals: {A: {kind: race}}").goals["a"].kind == "race"
    with pytest.raises(InputError, match=r"line 3: goals\.a\.knd: unknown key\. Did you mean kind\?"):
        check("goals:\n  a:\n    knd: race")
    with pytest.raises(
        InputError, match=r"line 2: goals\.a\.kind: a value is missing\. Allowed: height, race"
    ):
        check("goals:\n  a: {}")


NAMES = sorted(
    {
        name
        for each in (json_schema(), *json_schema()["$defs"].values())
        for name in each.get("properties", ())
    }
)
WORDS = st.sampled_from([*NAMES, "siote", "kitzune", "quake", "steady", "gamen", "", "0,6", "~x", "\ud800"])
SCALARS = st.none() | st.booleans() | st.integers(-1, 5) | st.integers() | st.floats() | WORDS
DATA = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2)
)
MARKS = st.sampled_from([bytes([mark]) for mark in b"[]{}:,&*!|>'\"%@#?-\t\n \\0e."] + [b"<<: ", b"\n---\n"])


def paths(data, key=()):
    steps = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    return [path for step, inner in steps for path in [(*key, step), *paths(inner, (*key, step))]]


KNOWN = [
    ".".join(map(str, path))
    for path in paths(load(Path(__file__).parent / "samples" / "version-1.yaml").to_dict())
]
KEYS = st.sampled_from(KNOWN) | st.tuples(
    st.sampled_from(["castle", "shake", "carry", *KNOWN[:9]]), WORDS
).map(".".join)


def assert_usable_or_refused(make):
    try:
        scenario = make()
    except InputError as error:
        assert str(error).isprintable() and len(str(error)) < 500
    else:
        assert isinstance(scenario, Scenario) and scenario.to_plan()
        assert load(scenario.to_dict()) == scenario


@settings(max_examples=200)
@given(st.binary() | st.lists(MARKS | st.sampled_from(NAMES).map(str.encode)).map(b"".join))
def test_any_bytes_give_a_scenario_or_an_input_error(write, data):
    assert_usable_or_refused(lambda: load(write(data)))


@settings(max_examples=200)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 8), MARKS | st.binary(max_size=3))
def test_a_damaged_file_gives_a_scenario_or_an_input_error(write, at, lost, added):
    assert_usable_or_refused(lambda: load(write(SAMPLE[:at] + added + SAMPLE[at + lost :])))


@settings(max_examples=400)
@given(
    st.sampled_from(["tower", "kitzune"]) | st.dictionaries(WORDS, DATA, max_size=1),
    st.dictionaries(KEYS, SCALARS | DATA, max_size=3),
)
def test_any_overrides_give_a_scenario_or_an_input_error(source, overrides):
    assert_usable_or_refused(lambda: load(source, overrides))


@pytest.mark.slow
@given(st.text())
def test_any_setting_is_parsed_or_refused(value):
    with suppress(InputError):
        assert parse_setting(f"seed={value}")[0] == "seed"


def test_a_step_too_long_for_the_sine_is_refused():
    scenario = load({"step_ms": 10, "shake": {"motion": "sine", "frequency_hz": 100}})
    with pytest.raises(InputError, match=r"step_ms: 10 is too long .* 100 Hz\. Allowed: up to 1\."):
        scenario.shake_motion(None)
    assert scenario.changed({"step_ms": 1}).shake_motion(None).duration == 10

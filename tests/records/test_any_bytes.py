"""Whatever a file holds, the answer is a usable record or an InputError."""

import io
import json
import re
import tracemalloc
import zipfile
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castle_sim.errors import InputError
from castle_sim.limits import MAX_RECORD_BYTES, MAX_SECONDS
from castle_sim.motion.measures import MotionSummary
from castle_sim.motion.record import Recorded
from castle_sim.records import read_record
from tests.motion.samples import MOTION, TIMES, X, at2, jma, knet, read, smc, table
from tests.records.test_archives import logged, metadata, workbook, zipped
from tests.records.test_samples import READ, SAMPLES, sample

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SEEDS = [
    at2(X[100:130]),
    smc(X[100:130]),
    smc(X[100:110], times=TIMES[:10]),
    knet(X[:100]).replace("(s)  4", "(s)  1"),
    jma()[:400],
    table("time,gFx,gFy,gFz", TIMES[:12], MOTION[:12] + np.array([0, 0, 1])),
    table("t (ms);acc (g)", TIMES[:12] * 1000, X[:12], separator=";").replace(".", ","),
    table("", TIMES[:12], X[:12], separator=" "),
]
ROUNDS = 12  # Of damage to each sample.
WORDS = [
    *("", "0", "1", "-1", "2", "0.01", "1e-300", "1e29", "-1e29", "1e308", "999999999999", "nan", "٣"),
    *(",", ";", "\t", " ", '"', "\n", "#", "|", "(", "12:00:01", "time", "x", "z", "acc (g)", "gravityX"),
    *("NPTS=", "DT=", "dt=1e-99", "fs=1e-99", "2 CORRECTED ACCELEROGRAM\n"),
]
PIECES = st.sampled_from(WORDS)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "unit": st.just("g"),
        "dt": st.sampled_from([1e-6, 0.01, 10.0]),
        "start": st.sampled_from([0, 0.02, 1e300]),
        "end": st.sampled_from([0.05, 1e300]),
        "time_scale": st.sampled_from([1e-3, 2.0, 1e308]),
    },
)


@st.composite
def damaged_files(draw):
    parts = re.split(r"([\s,;=]+)", draw(st.sampled_from(SEEDS)))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(parts)))
        parts[at : at + draw(st.sampled_from([0, 1, 1, 4, 10_000]))] = [draw(PIECES)]
    return "".join(parts)


def check(contents, options):
    try:
        record = read(*contents, **options)
    except InputError as error:
        assert len(str(error)) < 700 and "\n" not in str(error)
        return
    assert record.samples >= 2 and 0 < record.duration <= MAX_SECONDS
    json.dumps(MotionSummary.of(record).to_dict(), allow_nan=False)
    motion = Recorded(record, 0.0)
    assert np.isfinite(motion.acceleration(record.times)).all()
    assert np.isfinite(motion.track(record.times).position).all()


@settings(max_examples=300)
@given(st.binary(max_size=200) | st.lists(PIECES, max_size=40).map("".join), OPTIONS)
def test_any_bytes(content, options):
    check([content], options)


@pytest.mark.slow
@settings(max_examples=600)
@given(st.lists(damaged_files(), min_size=1, max_size=2), OPTIONS)
def test_damaged_files(contents, options):
    check(contents, options)


def damaged(content, random):
    """With a few of its words or bytes replaced, most often in the header."""
    parts = re.split(rb"([\s,;=:/]+)", content)
    for _ in range(random.randint(1, 3)):
        at = int(len(parts) * random.random() ** 3)
        piece = random.choice([*WORDS, "\xff\0"]).encode() + random.randbytes(random.random() < 0.1)
        parts[at : at + random.choice([0, 1, 1, 1, 4, 40, 10_000])] = [piece]
    return b"".join(parts)


@pytest.mark.parametrize("name", READ)
def test_each_layout_damaged(name):
    random, content = Random(name), sample(name).encode()
    for _ in range(ROUNDS):
        columns = random.choice([{}, {}, {}, {"columns": "z=2"}, {"columns": "time=1,3,2"}])
        check([damaged(content, random)], READ[name][1] | columns)


@pytest.mark.parametrize("kind", ["zip", "xlsx", "sac", "mseed"])
def test_binary_files_damaged(kind):
    random = Random(kind)
    text = "\n".join(logged(MOTION + np.array([0, 0, 1])).splitlines()[:30]) + "\n"
    files = {"Accelerometer.csv": text, "Gravity.csv": text, "Metadata.csv": metadata("ios")}
    packed = {"zip": zipped(files), "xlsx": workbook(files)}
    content = packed.get(kind) or (SAMPLES / f"obspy.{kind}").read_bytes()
    for _ in range(ROUNDS):
        changed = bytearray(content)
        for _ in range(3):
            changed[int(len(content) * random.random() ** 3)] = random.choice([0, 1, 127, 255])
        check([bytes(changed)], {"unit": "m/s2"})
        if kind in packed:  # Whole archives of damaged files.
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                members = {name: archive.read(name) for name in archive.namelist()}
            name = random.choice(list(members))
            check([zipped(members | {name: damaged(members[name], random)})], {})


@pytest.mark.parametrize(
    "contents",
    [
        ["time,acc (g)\n0,0\n0.000001,0\n0.000002,0\n3000,0\n"],
        [table("time,acc (g)", np.append(TIMES * 1e-4, 0.49), np.zeros(401))],
        [at2(count="NPTS= 999999999999, DT= .01")],
        [at2(count="NPTS= 400, DT= 1e-6"), at2(count="NPTS= 400, DT= 9")],
        [knet().replace("(s)  4", "(s)  9e99")],
    ],
    ids=range(5),
)
def test_a_small_file_cannot_ask_for_much_memory(contents):
    tracemalloc.start()
    try:
        check(contents, {})
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 5e6


def test_limits_are_refused_by_name(tmp_path):
    path = tmp_path / "huge.csv"
    with path.open("wb") as stream:
        stream.truncate(MAX_RECORD_BYTES + 1)
    with pytest.raises(InputError, match="at most 50 MB"):
        read_record([path])
    with pytest.raises(InputError, match="at most 2,000,000 lines"):
        read("0\n" * 2_100_000)
    with pytest.raises(InputError, match="line 2: this line has over"):
        read("acc\n" + "0," * 6000)
    with pytest.raises(InputError, match="one to three files"):
        read_record([path] * 4)

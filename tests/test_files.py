"""No output destroys a file of another kind."""

import io
import os
import stat
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import castle_sim
from castle_sim.cli import main
from castle_sim.errors import InputError
from castle_sim.file_kinds import SCENARIO_KEYS, FileKind, by_signature, by_text
from castle_sim.files import bundled, kind_of, require_writable, writing
from castle_sim.output.plotting import finished
from castle_sim.scenario import Scenario, save_scenario
from castle_sim.simulation.loop import Run

TESTS = Path(__file__).parent
REPLAY = TESTS / "simulation/samples/version-1.replay"
GAME = TESTS / "games/samples/saiten-version-1.json"


def workbook():
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("xl/workbook.xml"), "<workbook/>")
    return stream.getvalue()


SAMPLES = {
    "scenario": (FileKind.SCENARIO, (bundled("scenarios") / "tower.yaml").read_bytes()),
    "scenario in UTF-16": (FileKind.SCENARIO, "stock: {friction: 0.4}\r\nseed: 2".encode("utf-16")),
    "scenario in JSON": (FileKind.SCENARIO, b'{"castle": {"storeys": 2}}'),
    "broken scenario": (FileKind.SCENARIO, b"castle: {storeys: [\nsede: 3"),
    "variant": (FileKind.VARIANT, (bundled("assets") / "variants/siote.yaml").read_bytes()),
    "short variant": (FileKind.VARIANT, b"stock: {friction: 0.4}\nextends: siote\n"),
    "replay": (FileKind.REPLAY, REPLAY.read_bytes()),
    "replay cut short": (FileKind.REPLAY, REPLAY.read_bytes()[:100]),
    "game": (FileKind.GAME, GAME.read_bytes()),
    "manifest": (FileKind.JSON, (TESTS / "batch/samples/format-1/batch.json").read_bytes()),
    "record": (FileKind.FOREIGN, b"time_s,table_acceleration_x_g,level_1\n0,0,0\n0.01,0.2,-1e-3\n"),
    "other settings": (FileKind.FOREIGN, b"version: 3\nservices: {castle: {}}\n"),
    "notes": (FileKind.TEXT, b"Buy more cards.\n"),
    "workbook": (FileKind.FOREIGN, workbook()),
    "picture": (FileKind.PICTURE, (TESTS.parent / "docs/images/check.png").read_bytes()),
}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, content):
    with writing(Path(path)) as scratch:
        scratch.write_bytes(content)


@pytest.mark.parametrize("old", SAMPLES)
def test_a_file_is_replaced_only_by_its_own_kind(old):
    (held, before), path = SAMPLES[old], Path("file")
    for kind, content in SAMPLES.values():
        path.write_bytes(before)
        assert kind_of(path) is held
        if kind is held and kind not in (FileKind.FOREIGN, FileKind.TEXT):
            write(path, content)
            assert path.read_bytes() == content
        else:
            with pytest.raises(InputError, match=f"holds {held}"):
                write(path, content)
            assert path.read_bytes() == before
        assert list(Path().iterdir()) == [path]


@pytest.mark.parametrize(
    "name",
    ["a.png", "a.jpg", "a.svg", "a.pdf", "b.glb", "b.gltf", "b.stl", "b.obj", "b.pdf", "b.csv", "c.yaml"],
)
def test_every_output_replaces_its_earlier_self_and_not_a_variant(name):
    def make():
        if name[0] == "a":
            finished(Figure(), path)
        elif name[0] == "b":
            castle_sim.export(castle_sim.load_replay(REPLAY), path)
        else:
            save_scenario(castle_sim.load("kentikussi"), path)

    path = Path(name)
    make()
    require_writable(path)
    make()
    path.write_bytes(SAMPLES["variant"][1])
    with pytest.raises(InputError, match="holds a variant file"):
        make()


@pytest.mark.parametrize(
    ("line", "held"),
    [
        ("stand antei --save other.yaml", "scenario"),
        ("stand antei --save other.replay", "workbook"),
        ("stand antei --save other", "game"),
        ("stand antei --history other.csv", "record"),
        ("stand antei --history other.csv", "scenario"),
        ("stand antei --plot other.png", "replay"),
        ("render antei -o other.gif", "record"),
        ("export antei -o other.stl", "notes"),
        ("init tower --force -o other.yaml", "variant"),
        ("init tower --force -o other.yaml", "record"),
        ("init tower --force -o other.yaml", "other settings"),
        ("init tower --force -o other.txt", "notes"),
    ],
)
def test_a_command_refuses_before_it_runs(line, held, monkeypatch):
    monkeypatch.delattr(Run, "advance")
    (kind, content), path = SAMPLES[held], Path(line.split()[-1])
    path.write_bytes(content)
    done = CliRunner().invoke(main, line.split())
    assert (done.exit_code, path.read_bytes()) == (2, content)
    assert f"{path}: this file holds {kind}," in done.stderr


@pytest.mark.parametrize("held", ["broken scenario", "notes"])
def test_init_can_be_forced_over_a_ruined_scenario(held):
    Path("tower.yaml").write_bytes(SAMPLES[held][1])
    assert CliRunner().invoke(main, ["init", "tower", "--force"]).exit_code == 0
    assert Path("tower.yaml").read_bytes() == SAMPLES["scenario"][1]


def test_a_link_is_followed_and_permissions_are_kept():
    link, target = Path("link.yaml"), Path("folder/real.yaml")
    link.symlink_to(target)
    with pytest.raises(InputError, match="does not exist"):
        require_writable(link)
    target.parent.mkdir()
    write(link, b"seed: 1")
    target.chmod(0o600)
    write(link, b"seed: 2")
    with pytest.raises(InputError, match="holds a scenario"):
        write(link, REPLAY.read_bytes())
    assert link.is_symlink()
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"seed: 2", 0o600)


def test_a_loop_of_links_is_refused():
    Path("loop").symlink_to("loop")
    with pytest.raises(InputError, match="cannot write"):
        write("loop", b"seed: 1")
    assert Path("loop").is_symlink()


def test_a_pipe_is_written_to_if_it_has_a_reader():
    os.mkfifo(pipe := Path("pipe"))
    require_writable(pipe)
    with pytest.raises(InputError, match="nothing is reading"):
        write(pipe, b"seed: 1")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe, b"seed: 2")
        assert reader.read() == b"seed: 2"
    assert pipe.is_fifo()


def test_a_terminal_is_written_to():
    screen, terminal = os.openpty()
    write(os.ttyname(terminal), b"seed: 1")
    assert os.read(screen, 100) == b"seed: 1"
    os.close(screen)
    os.close(terminal)


def test_every_key_of_a_scenario_is_known():
    assert Scenario.model_fields.keys() <= SCENARIO_KEYS


@given(st.text("castle:{}[]-#&*!%?|>'\", \n\t01\\xU"))
def test_any_text_has_a_kind(text):
    assert isinstance(by_signature(text.encode(), len(text)) or by_text(text), FileKind)


@pytest.mark.parametrize("name", ["fall.gif", "fall.MP4", "fall.pdf"])
@pytest.mark.parametrize("kind", ["replay", "scenario", "game"])
def test_nothing_is_saved_under_the_name_of_a_picture(kind, name):
    with pytest.raises(InputError, match=f"what is saved is {SAMPLES[kind][0]}"):
        write(name, SAMPLES[kind][1])
    with pytest.raises(InputError, match="End it in"):
        require_writable(Path(name), SAMPLES[kind][0])
    assert not list(Path().iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "instructions karigoya --no-bending -o a.pdf",
        "export karigoya --no-bending -o a.pdf",
        "check karigoya --no-bending --plot a.pdf",
    ],
    ids=["booklet", "cards", "plot"],
)
def test_a_full_disk_is_named_and_the_earlier_file_is_kept(line, full_disk):
    Path("a.pdf").write_bytes(b"%PDF-earlier")
    done = full_disk(*line.split(" "))
    assert done.returncode == 2 and "a.pdf: cannot write this file: file too large" in done.stderr
    assert "Traceback" not in done.stderr
    assert [path.read_bytes() for path in Path().iterdir()] == [b"%PDF-earlier"]

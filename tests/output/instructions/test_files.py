"""The PDF, the web page and the command."""

import json
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner

from castle_sim.cli.instructions import instructions as command
from castle_sim.errors import InputError
from castle_sim.output.instructions import instructions

NAME = "<b onclick=x>$\\frac$ & 城"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes)}
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def scenario(tmp_path):
    path = tmp_path / f"{NAME}.yaml"
    path.write_text("castle: {storeys: 0, cap: karigoya}", "utf-8")
    return path


def test_the_page_holds_every_step_and_needs_nothing_else(scenario, tmp_path):
    booklet = instructions(scenario, tmp_path / "steps.html")
    page = Page(tmp_path / "steps.html")
    assert all(move.text in page.text for step in booklet.steps for move in step.moves)
    assert NAME in page.text
    assert not page.tags & {"onclick", "script"}
    assert page.links and all(link.startswith(("data:image/png;", "#step-")) for link in page.links)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_the_pdf_has_the_same_words_as_text(scenario, tmp_path):
    path = tmp_path / "steps.pdf"
    booklet = instructions(scenario, path, paper="letter")
    text = " ".join(subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8").split())
    assert all(move.text in text for step in booklet.steps for move in step.moves)
    assert NAME in text and b"IPAexGothic" in path.read_bytes()
    assert re.search(rb"/MediaBox \[0 0 612(\.00)? 792(\.00)?\]", path.read_bytes())


@pytest.mark.parametrize(
    ("name", "paper", "says"),
    [
        ("a.png", None, "must end in .pdf or .html"),
        ("a.html", "a4", "only for .pdf"),
        ("a.pdf", "a5", "Allowed: a4"),
    ],
)
def test_a_bad_output_is_refused(tmp_path, name, paper, says):
    with pytest.raises(InputError, match=says):
        instructions("karigoya.yaml", tmp_path / name, paper=paper)
    assert not list(tmp_path.iterdir())


def test_the_command_prints_json_or_words():
    arguments = ["karigoya.yaml", "--set", "castle.storeys=1"]
    found = json.loads(CliRunner().invoke(command, [*arguments, "--json"]).stdout)
    assert [step["cards"] for step in found["steps"]] == [[0], [1, 2, 3, 4], [5], [6, 7]]
    assert found["steps"][1]["parts"][0]["text"] in CliRunner().invoke(command, arguments).stdout

"""The manual's examples. A `console` or `text` block is one that cannot run here."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import castle_sim
from castle_sim.cli import COMMANDS, main
from castle_sim.viewer.display import offscreen_context

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page, language):
    lines = "".join(blocks(page, language)).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("castle-sim ")]


def examples(language):
    found = [(page, index, code) for page in PAGES for index, code in enumerate(blocks(page, language))]
    return [pytest.param(code, id=f"{page.stem}-{index}") for page, index, code in found]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", examples("yaml"))
def test_each_scenario_can_be_built(code):
    Path("example.yaml").write_text(code, "utf-8")
    assert castle_sim.stand("example.yaml", 0.1).verdict == "stands"


def require_opengl_for(example):
    if "render" in example:
        try:
            offscreen_context()
        except castle_sim.InputError as error:
            pytest.skip(str(error))


@pytest.mark.slow
@pytest.mark.parametrize("code", examples("python"))
def test_each_program_runs(code, capsys):
    require_opengl_for(code)
    exec(compile(code, "example", "exec"), {"__name__": "example"})
    assert capsys.readouterr().out or list(Path().iterdir()) or "assert " in code


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "sh")], ids=lambda page: page.stem)
def test_each_pages_commands_run_in_order(page):
    for arguments in commands(page, "sh"):
        require_opengl_for(arguments)
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert done.exit_code == 0, (arguments, done.output)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_that_cannot_run_here_use_real_options(page):
    for name, *arguments in commands(page, "console"):
        options = main.get_command(None, name).params
        known = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
        assert {word for word in arguments if word.startswith("--")} <= known


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}


def test_every_command_and_page_is_listed():
    listing, readme = ((ROOT / name).read_text("utf-8") for name in ("docs/commands.md", "README.md"))
    assert [name for name in COMMANDS if not re.search(rf"`{name}[ `]", listing)] == []
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []

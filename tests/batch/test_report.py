import csv
import json
import os
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from castle_sim.batch import read_batch
from castle_sim.batch.report import page_report
from castle_sim.batch.storage import batch_folder
from castle_sim.batch.storage.batch_folder import Manifest
from castle_sim.batch.storage.tally import read_tallies
from castle_sim.batch.storage.trials_csv import write_csv
from castle_sim.report.html import web_page
from tests.batch.helpers import made_up, outcome

AWKWARD = "=1+<b>城 $x$ &amp;.yaml"
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"""
# Loads the report at a width, and writes down what the browser made of it.
PROBE = """<iframe src="report.html" width="%d" onload="const page = this.contentDocument;
document.body.textContent = JSON.stringify({
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  pictures: [...page.images].map(image => image.naturalWidth > 0),
  headings: [...page.querySelectorAll('h2')].map(heading => heading.textContent)})"></iframe>"""


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.text, self.links = "", []
        self.feed(markup)

    def handle_data(self, data):
        self.text += data

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name in ("src", "href")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    file = folder / "a.yaml"
    file.write_text("shake: {motion: tilt}")

    def tilted(varied, trial):
        row = outcome("error" if trial == 9 else "collapsed", (0.3 + trial / 50) / varied["castle.storeys"])
        return row | {"notes": [AWKWARD]}

    made_up(folder, file, {"castle.storeys": [1, 2]}, 10, tilted)
    manifest = folder / batch_folder.MANIFEST
    manifest.write_text(manifest.read_text().replace("a.yaml", AWKWARD), "utf-8")
    (folder / batch_folder.REPORT).write_text(web_page(page_report(read_batch(folder))), "utf-8")
    return folder


def test_the_page_is_self_contained_and_says_what_was_found(folder):
    page = Page((folder / batch_folder.REPORT).read_text("utf-8"))
    assert [link[:5] for link in page.links] == ["data:"] * 4
    for text in ("storeys=1 takes more to collapse", "0.380 g", "Level 2", "numba", "2.yaml --seed 9 --view"):
        assert text in page.text


def test_users_text_stays_text(folder):
    markup = (folder / batch_folder.REPORT).read_text("utf-8")
    assert "<b>城" not in markup
    assert f"20 shake trials of {AWKWARD}" in Page(markup).text
    manifest = Manifest.read(folder / batch_folder.MANIFEST)
    write_csv(folder, manifest, read_tallies(folder, manifest))
    with (folder / batch_folder.CSV).open(encoding="utf-8", newline="") as stream:
        assert next(csv.DictReader(stream))["notes"] == f"'{AWKWARD}"


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
@pytest.mark.parametrize("width", [360, 1200])
def test_it_fits_a_real_browser(folder, tmp_path, width):
    (folder / "probe.html").write_text(PROBE % width)
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [
        CHROMIUM,
        *FLAGS.split(),
        *as_root,
        f"--user-data-dir={tmp_path}",
        (folder / "probe.html").as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert json.loads(Page(shown).text) == {
        "overflow": 0,
        "pictures": [True] * 4,
        "headings": ["Outcomes", "Comparisons", "Fragility curves", "Where it fails", "Run it again"],
    }


def test_a_notebook_shows_tables_in_which_text_stays_text(folder):
    markup = read_batch(folder)._repr_html_()
    assert (markup.count("<table>"), "<b>城" in markup) == (3, False)
    for text in (AWKWARD, "0.380 g", "storeys=1 takes more to collapse"):
        assert text in Page(markup).text

"""Every layout says all that a report says, and takes none of it for markup."""

import io
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from PIL import Image
from rich.console import Console

from castle_sim.report.diagram import PAPERS, Diagram, Lettering
from castle_sim.report.document import (
    Bar,
    Chapter,
    DataTable,
    Facts,
    Gallery,
    Graphic,
    Headline,
    Paragraph,
    Report,
    Statistic,
)
from castle_sim.report.html import MOST_NOTEBOOK_ROWS, notebook_html, web_page
from castle_sim.report.terminal import print_report
from castle_sim.report.typesetting import BOTTOM, WIDTH, write_pdf

AWKWARD = '<i>[red]{nb}**$x$&"城\x1b'
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")


def every_block(word):
    """`word(name)` gives the text for each place that holds any. Those named `picture…` go with one."""
    table = DataTable(
        [word("heading"), "", "", ""],
        [[word("cell"), 1234, Statistic("0.25 g", "0.2 to 0.3"), Bar(0.5, "lowest")], ["", word("span")]],
        word("table"),
    )
    diagram = Diagram(60, 10, [Lettering(30, 5, word("picture-lettering")[:-1], "#000000")])
    graphics = [
        Graphic(diagram, word(""), word("picture-title")),
        Graphic(Image.new("RGB", (400, 40)), word(""), caption=word("picture-caption")),
    ]
    blocks = [
        Headline("OK", "good", word("headline")),
        *(Paragraph(word(style), style) for style in ("plain", "aside", "warning", "code")),
        Facts.of([(word("label"), word("fact")), (word("label"), DataTable([word("inner")], [[1]]))]),
        Gallery(graphics),
        Chapter(word("chapter"), [table, Chapter(word("folded"), [], is_open=False)], word("beneath"), 7),
    ]
    return Report(word("title"), blocks, word("subtitle"), "3 cards")


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.text, self.tags = "", set()
        self.feed(markup)

    def handle_data(self, data):
        self.text += data

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)


def in_terminal(report, **options):
    print_report(report, Console(file=(stream := io.StringIO()), markup=False, highlight=False, **options))
    return stream.getvalue()


def in_pdf(report, path, *options, paper="a4"):
    write_pdf(report, path, PAPERS[paper])
    return subprocess.check_output(["pdftotext", *options, path, "-"], encoding="utf-8")


@pytest.mark.parametrize("layout", ["terminal", "page", "notebook", pytest.param("pdf", marks=needs_poppler)])
def test_every_word_is_shown_as_it_was_written(layout, tmp_path):
    names = set()
    report = every_block(lambda name: names.add(name) or f"{name}:{AWKWARD}")
    if layout in ("page", "notebook"):
        page = Page((web_page if layout == "page" else notebook_html)(report))
        assert not page.tags & {"i", "script"}
        text = page.text
    else:
        text = in_terminal(report) if layout == "terminal" else in_pdf(report, tmp_path / "a.pdf", "-raw")
    wanted = [name for name in names if name and not (layout == "terminal" and name.startswith("picture"))]
    assert [name for name in wanted if f"{name}:{AWKWARD[:-1]}" not in "".join(text.split())] == []
    assert all(figure in text for figure in ("1,234", "0.25 g", "0.2 to 0.3", "lowest", "3 cards"))
    assert "\x1b" not in text


def test_a_narrow_terminal_puts_intervals_under_their_figures_and_breaks_no_command():
    command = "castle-sim shake study/designs/1.yaml --seed 9 --view"
    table = DataTable(["a", "b"], [[Statistic("0.250 g", "0.200 to 0.300")] * 2])
    lines = in_terminal(Report("", [table, Paragraph(command)]), force_terminal=True, width=40).splitlines()
    assert [line.count("0.250 g") for line in lines if "0.200" in line] == [0] and command in lines


def test_a_notebook_shortens_a_long_table_and_a_page_does_not():
    report = Report("", [DataTable(["name"], [["row"]] * (MOST_NOTEBOOK_ROWS + 3))])
    assert (notebook_html(report).count(">row<"), web_page(report).count(">row<")) == (40, 43)
    assert "and 3 more" in notebook_html(report)


@needs_poppler
@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_nothing_runs_off_a_page_however_long_a_chapter_is(paper, tmp_path):
    blocks = [Gallery([Graphic(Diagram(57, 42), "", caption="caption")] * 30), Paragraph("word " * 3000)]
    found = in_pdf(Report("", [Chapter("W" * 90, blocks)]), tmp_path / "a.pdf", "-bbox", paper=paper)
    boxes = re.findall(r'xMax="(\S+)" yMax="(\S+)">(caption|word|W+)<', found)
    words = [word for _, _, word in boxes]
    assert (words.count("caption"), words.count("word"), "".join(words).count("W")) == (30, 3000, 90)
    sheet, mm = PAPERS[paper], 25.4 / 72
    assert max(float(right) for right, _, _ in boxes) * mm <= (sheet.width + WIDTH) / 2 + 0.1
    assert max(float(foot) for _, foot, _ in boxes) * mm <= sheet.height - BOTTOM


@needs_poppler
def test_a_chapter_is_kept_on_one_page_and_can_start_one(tmp_path):
    def chapter(name, height, **keys):
        return Chapter(name, [Gallery([Graphic(Diagram(9, height), "")]), Paragraph(name)], **keys)

    report = Report(
        "", [chapter("A", 150), chapter("B", 150), chapter("C", 9), chapter("D", 9, starts_page=True)]
    )
    pages = in_pdf(report, tmp_path / "a.pdf").split("\f")[:-1]
    assert ["".join(re.findall("[A-D]", page)) for page in pages] == ["AA", "BBCC", "DD"]

import re
import shutil
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from castle_sim import export
from castle_sim.cards.art import card_face
from castle_sim.cards.simegu import folded_tabs
from castle_sim.cards.stock import Kind, Stock
from castle_sim.output.export.printing import FOOTER, MARGIN

POINT = 25.4 / 72  # mm
SHARPNESS = 20  # Pixels for each mm, when a page is drawn.


def pictures_by_page(path):
    """The two sides and the middle of each picture, in mm, from the PDF's own drawing commands."""
    pages = []
    for data in re.findall(rb"stream\n(x.*?)\nendstream", path.read_bytes(), re.S):
        commands = zlib.decompress(data)
        if b" Do Q" in commands and (found := list(placements(commands.split()))):
            axes, corners = np.array(found)[:, :2, :2] * POINT, np.array(found)[:, 2, :2] * POINT
            pages.append((np.linalg.norm(axes, axis=2), corners + axes.sum(axis=1) / 2))
    return pages


def placements(words):
    """The matrix in force whenever an image is drawn."""
    stack = [np.eye(3)]
    for index, word in enumerate(words):
        if word == b"q":
            stack.append(stack[-1])
        elif word == b"Q":
            stack.pop()
        elif word == b"cm":
            change = np.array(words[index - 6 : index], float).reshape(3, 2)
            stack[-1] = np.column_stack([change, (0, 0, 1)]) @ stack[-1]
        elif word == b"Do" and words[index - 1].startswith(b"/I"):
            yield stack[-1]


@pytest.mark.slow
@pytest.mark.parametrize(("paper", "size"), [(None, (210, 297)), ("Letter", (215.9, 279.4))])
def test_pages_and_cards_are_true_size(castle, tmp_path, paper, size):
    path = export(castle, tmp_path / "cards.pdf", paper=paper).path
    pages = pictures_by_page(path)
    boxes = np.array(re.findall(rb"/MediaBox \[0 0 (\S+) (\S+)\]", path.read_bytes()), float)
    np.testing.assert_allclose(boxes * POINT, [size] * len(boxes), atol=0.005)
    printed = sorted(np.sort(np.concatenate([sides for sides, _ in pages])).round(1).tolist())
    wanted = sorted(sorted(castle.stock.size(card.kind)) for card in castle.cards)
    np.testing.assert_allclose(printed, 1000 * np.array(wanted))
    assert path.read_bytes().count(b"/Subtype /Image") == len({(c.kind, c.value) for c in castle.cards})


def test_each_back_lies_behind_its_face(tmp_path):
    path = export({"castle": {"storeys": 0}}, tmp_path / "cards.pdf", backs=True).path
    (face_sides, faces), (back_sides, backs) = pictures_by_page(path)
    np.testing.assert_allclose(back_sides, face_sides)
    np.testing.assert_allclose(backs, faces * (-1, 1) + (210, 0), atol=0.01)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """A Karigoya's sheet as another program draws it, and each card's part of that."""
    if shutil.which("pdftoppm") is None:
        pytest.skip("pdftoppm is not installed")
    folder = tmp_path_factory.mktemp("pdf")
    export({"castle": {"storeys": 0}}, folder / "cards.pdf")
    command = ["pdftoppm", "-r", f"{SHARPNESS * 25.4:g}", "-singlefile", "cards.pdf", "page"]
    subprocess.run(command, cwd=folder, check=True)
    with Image.open(folder / "page.ppm") as picture:
        pixels = np.array(picture)
    footer = round((297 - MARGIN - FOOTER) * SHARPNESS)
    blots = ndimage.find_objects(ndimage.label(pixels[:footer].min(axis=2) < 250)[0])
    return [pixels[blot] for blot in blots if pixels[blot].shape[0] > 20 * SHARPNESS], pixels[footer:]


@pytest.mark.slow
def test_the_drawn_cards_and_ruler_measure_true(page):
    cards, footer = page
    sizes = np.array([card.shape[1::-1] for card in cards]) / SHARPNESS
    np.testing.assert_allclose(sizes, [(90, 64), (88, 62), (88, 62)], atol=0.3)  # The line is 0.18 mm wide.
    marks = ndimage.find_objects(ndimage.label(footer.min(axis=2) < 128)[0])
    assert max(across.stop - across.start for _, across in marks) / SHARPNESS == pytest.approx(100, abs=0.25)


def test_the_art_is_not_mirrored(page):
    printed = np.array(Image.fromarray(page[0][1]).resize((88, 62)), float)
    art = np.array(card_face(Kind.HEKI, 1, Stock.of()).resize((88, 62)), float)
    assert np.abs(printed - art).mean() < 0.5 * np.abs(printed - art[::-1]).mean()


def test_a_simegu_is_dashed_at_its_fold_and_solid_at_its_tip(page):
    floor, stock = page[0][0], Stock.of()

    def inked(x):
        row, column = floor.shape[0] // 2, round(floor.shape[1] / 2 + 1000 * x * SHARPNESS)
        strip = floor[row - 3 * SHARPNESS : row + 3 * SHARPNESS, column - 2 : column + 2]
        return (strip.max(axis=2).min(axis=1) < 80).mean()

    for tab in folded_tabs(Kind.SMALL_YANEGAE, stock):
        assert 0.4 < inked(tab.x) < 0.8
        assert inked(tab.x + tab.facing * stock.simegu_height) == 1

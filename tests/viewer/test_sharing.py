"""The Share dialog, in a viewer with no window."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import castle_sim
from castle_sim.viewer.modes.base import Shareable
from castle_sim.viewer.sharing import LONGEST_FILM, ShareDialog, filmed_span

HUT = castle_sim.load({"castle": {"storeys": 1}})


def share(hands, work, *buttons):
    """Returns the dialog that shows progress."""
    ShareDialog(hands.viewer, work)
    for label in (*buttons, "Next", "Save"):
        hands.click_button(label)
    return hands.viewer.dialog


def finish(hands):
    while hands.viewer.dialog is not None and hasattr(hands.viewer.dialog, "job"):
        hands.viewer.dialog.job.join(0.01)
        hands.viewer.tick(0.02)


def test_a_fall_is_shared_as_a_page_unless_another_form_is_chosen(empty, fall):
    share(empty, Shareable(HUT, fall, "keep"))
    finish(empty)
    assert "COLLAPSED" in Path("keep-fall.html").read_text("utf-8") and empty.viewer.dialog is None


def test_the_castle_is_shared_as_a_picture(empty, fall, opengl):
    share(empty, Shareable(HUT, fall, "keep"), "The castle", "Picture")
    finish(empty)
    assert np.array(Image.open("keep.png")).std() > 20


def test_a_film_shows_its_progress_and_leaves_nothing_if_it_is_cancelled(empty, fall, opengl):
    dialog = share(empty, Shareable(run=fall), "GIF")
    empty.wait_until(lambda: dialog.text.startswith("Frame"))
    empty.key("escape")
    dialog.job.join()
    assert list(Path().iterdir()) == [] and empty.viewer.dialog.title == "Save the GIF"


def test_an_empty_table_has_nothing_to_share(empty):
    with pytest.raises(castle_sim.InputError, match="nothing to share"):
        ShareDialog(empty.viewer, Shareable())


def test_a_long_run_is_filmed_around_its_fall(fall):
    assert filmed_span(fall) == (0, fall.times[-1])
    late = replace(fall, times=fall.times * 100, result={**fall.result, "collapse": {"time_s": 90.0}})
    start, end = filmed_span(late)
    assert start < 90 < end and end - start == LONGEST_FILM

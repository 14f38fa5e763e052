"""Opening the viewer."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from castle_sim.viewer.display import require_display

if TYPE_CHECKING:
    from castle_sim.output import subjects
    from castle_sim.scenario import Scenario
    from castle_sim.viewer.shell.viewer import Viewer

Source: TypeAlias = "subjects.Source | None"


def open_viewer(
    source: Source = None,
    size: tuple[int, int] | None = None,
    path: Path | None = None,
    base: "Scenario | None" = None,
    exaggerate: float = 1.0,
) -> None:
    """Show a scenario, a recorded run, the file of either, or an empty table, until the window is closed.

    `size` is in pixels, and `path` is the name that Save offers for a scenario.
    An empty table takes its stock, hand and events from `base`.
    Bends are drawn `exaggerate` times as large at first.
    """
    require_display()
    show(make_viewer(source, path, base, exaggerate, welcomes=source is None), size)


def show(viewer: "Viewer", size: tuple[int, int] | None = None) -> None:
    """Put any `Viewer` in a window of `size` pixels, and return once that is closed."""
    require_display()
    from castle_sim.viewer.background import cancel_jobs
    from castle_sim.viewer.shell.window import Window

    try:
        Window(viewer, size).run()
    finally:
        cancel_jobs()


def make_viewer(
    source: Source = None,
    path: Path | None = None,
    base: "Scenario | None" = None,
    exaggerate: float = 1.0,
    welcomes: bool = False,
) -> "Viewer":
    """The viewer's whole state, with no window. If it `welcomes`, a new user is offered the lesson."""
    from castle_sim.output.subjects import opened, require_bends
    from castle_sim.scenario import load
    from castle_sim.viewer.app.menu import Menu, modes_for
    from castle_sim.viewer.shell.viewer import Viewer

    content = None if source is None else opened(source)
    base = base or load({})
    require_bends(content or base, exaggerate)
    if isinstance(source, str | os.PathLike) and Path(source).is_file():
        path = path or Path(source)
    viewer = Viewer(*modes_for(content, path, base), exaggerate=exaggerate)
    menu = Menu(viewer, base)
    if welcomes:
        menu.welcome()
    return viewer


show_viewer = show  # Its name at the top of castle_sim.

"""How long users wait: every command, its Python call and the viewer, on an input and on ten times as much.

\b
python benchmarks/waits.py                       # all but the long ones
python benchmarks/waits.py 'export*' shake --size small --via python
python benchmarks/waits.py stand --castle heap --runs 3
python benchmarks/waits.py first batch --interrupt

Each run is one process, on a terminal. A command's time includes its start, and a call's does not. A row has,
for each size, the processor's seconds, threads and workers included, those of the clock, and the peak memory
of the largest process; and then their ratios. "Silent" is the longest wait with nothing new on the terminal.
All that is by the clock needs an idle machine.
"""

import json
import math
import os
import pty
import select
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import click

import castle_sim as cs

SCALES = {"small": 1, "large": 10}
CASTLE, REPLAY, RECORD, DECK = "castle.yaml", "run.replay", "quake.csv", "deck.yaml"
# The parts of each kind of castle, for a scale of 1 or 10. One tower is of Siote's size.
CASTLES = {
    "towers": lambda n: [{"tower": {"at_mm": [700 * (k % 4), 700 * (k // 4)]}} for k in range(n)],
    "pyramid": lambda n: [{"pyramid": {"levels": 5 if n == 1 else 16}}],
    "grid": lambda n: [{"grid": {"cells": [4, 2] if n == 1 else [10, 8]}}],
    "heap": lambda n: [{"heap": {"count": 200 * n, "size_mm": [600 * n**0.5, 450 * n**0.5]}}],
    "columns": lambda n: [{"colonnade": {"storeys": 4, "at_mm": [700 * k, 0]}} for k in range(n)],
}


class Case(NamedTuple):
    """In a command, {n} is the scale. The call is given it."""

    command: str
    call: object = None
    grows: bool = True
    is_long: bool = False


def writes(command, source, out):
    return Case(f"{command} {source} -o {out}", lambda n: getattr(cs, command)(source, out))


CASES = {
    "help": Case("--help", grows=False),
    "init": Case("init tower -o out.yaml", lambda n: cs.load("tower"), grows=False),
    **{
        event: Case(f"{event} {CASTLE}", lambda n, event=event: getattr(cs, event)(CASTLE))
        for event in ("stand", "shake", "carry", "blow", "check")
    },
    "pull": Case(f"pull {CASTLE} --card 3", lambda n: list(cs.pulls(CASTLE, 3))),
    "load": Case(f"load {CASTLE}", lambda n: cs.load_test(CASTLE)),
    "score": Case(f"score {CASTLE} --variant idzzi", lambda n: cs.score(CASTLE, "idzzi")),
    "instructions": writes("instructions", CASTLE, "out.pdf"),
    **{f"export.{end}": writes("export", CASTLE, f"out.{end}") for end in ("html", "glb", "stl", "pdf")},
    **{f"export-run.{end}": writes("export", REPLAY, f"out.{end}") for end in ("html", "glb", "csv", "png")},
    "render.png": writes("render", CASTLE, "out.png"),
    "render-run.gif": writes("render", REPLAY, "out.gif"),
    "motion": Case(f"motion {RECORD}", lambda n: cs.MotionSummary.of(cs.read_record(RECORD))),
    "calibrate": Case(f"calibrate {DECK}", lambda n: cs.calibrate(DECK)),
    "view": Case(""),  # See `viewer_actions`.
    "batch": Case(
        "batch siote --out out --trials {n}0",
        lambda n: cs.run_batch("siote", "out", trials=10 * n),
        is_long=True,
    ),
    "match": Case("match siote --games {n}", lambda n: cs.match("siote", games=n), is_long=True),
    "design": Case(
        "design --kit namatsu --evaluations {n}0 --trials {n} -o out.yaml",
        lambda n: cs.design_castle("namatsu", evaluations=10 * n, trials=n),
        is_long=True,
    ),
    "rate": Case(f"rate {CASTLE}", lambda n: cs.rate(CASTLE), grows=False, is_long=True),
    "validate": Case(
        "validate --engine native", lambda n: list(cs.validate(engines="native")), grows=False, is_long=True
    ),
    "first": Case("shake tower.yaml", grows=False, is_long=True),  # With nothing compiled.
}


def write_inputs(folder, castle, scale):
    folder.mkdir(parents=True, exist_ok=True)
    felt = {"stock": {"surface": "felt"}} if castle == "pyramid" else {}
    (folder / CASTLE).write_text(
        json.dumps({"seed": 11, "castle": {"parts": CASTLES[castle](scale)}, **felt})
    )
    rows = (
        f"{k / 200},{0.2 * math.sin(k / 9):.5f},{0.1 * math.sin(k / 17):.5f},{0.05 * math.sin(k / 5):.5f}"
        for k in range(20_000 * scale)
    )
    (folder / RECORD).write_text("\n".join(["time (s),x (g),y (g),z (g)", *rows]))
    droop = {"overhang_mm": 70, "tip_grams": 7.5, "droop_mm": [11, 12] * scale}
    deck = {"cards": 52, "grams": 94, "height_mm": 15.6, "size_mm": [88.9, 63.5]}
    tests = {"deck": deck, "slide_on_card_deg": [22, 24, 23] * scale, "droop_along": droop}
    (folder / DECK).write_text(json.dumps(tests))


def viewer_actions():
    """Does each action, and then yields its name."""
    from castle_sim.viewer.app import make_viewer
    from castle_sim.viewer.display import gl_config, offscreen_context

    offscreen_context()
    import pyglet.window

    from castle_sim.viewer.drawing.renderer import Painter

    window, painter = pyglet.window.Window(1280, 800, visible=False, config=gl_config()), Painter()

    def draw(seconds=0.04):
        viewer.tick(seconds)
        with viewer.drawing() as picture:
            painter.paint(picture)
            window.flip()

    viewer = make_viewer(CASTLE)
    viewer.resize(window.size)
    draw()
    study = viewer.mode.study
    while study.stage is None and study.is_busy:
        time.sleep(0.02)
    yield "open a castle"
    study.wait()
    yield "its strength"
    draw()
    yield "one picture"
    viewer.key("n")
    for _ in range(25):
        draw()
    yield "25 pictures of a shake"
    viewer.switch(build := viewer.modes[0])
    build.document.remove(len(build.document.draft.castle.cards) - 1)
    draw()
    build.study.cancel()
    build.study.wait()
    yield "remove a part"
    viewer = make_viewer(REPLAY)
    viewer.resize(window.size)
    draw()
    yield "open a replay"


def time_the_call(name, scale):
    """In a process of its own. Writes the seconds of each part, by the processor and by the clock."""
    from castle_sim.simulation.solvers import load_solvers

    def call():
        CASES[name].call(scale)
        yield name

    def now():
        return sum(os.times()[:4]), time.perf_counter()

    load_solvers(bending=True, rigid_too=True)
    began, seconds = now(), {}
    for action in viewer_actions() if name == "view" else call():
        seconds[action] = [end - start for start, end in zip(began, now(), strict=True)]
        began = now()
    Path("out.json").write_text(json.dumps(seconds))


class Cost(NamedTuple):
    cpu: float
    megabytes: float
    wall: float
    silent: float


def run(arguments, folder, interrupt_at=math.inf, is_cold=False):
    for old in folder.glob("out*"):
        shutil.rmtree(old) if old.is_dir() else old.unlink()
    # Like an installed package, it keeps its bytecode.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "TERM": "xterm"}
    environment |= {"NUMBA_CACHE_DIR": str(folder / "out-cache")} if is_cold else {}
    ours, theirs = pty.openpty()
    began = heard = time.perf_counter()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=environment,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **streams,
    )
    os.close(theirs)
    printed, silent, is_pressed = b"", 0.0, False
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if not is_pressed and (is_pressed := time.perf_counter() - began > interrupt_at):
            os.killpg(process.pid, signal.SIGINT)
        silent = max(silent, time.perf_counter() - heard)
        if select.select([ours], [], [], 0.02)[0]:
            with suppress(OSError):  # It has closed the terminal.
                printed, heard = printed[-2000:] + os.read(ours, 65_536), time.perf_counter()
    os.close(ours)
    process.returncode, usage = os.waitstatus_to_exitcode(ended[1]), ended[2]
    # `check` gives 1 for a problem that it finds.
    if b"Traceback" in printed or not (is_pressed or process.returncode in (0, 1)):
        raise click.ClickException(printed.decode(errors="replace")[-600:])
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, time.perf_counter() - began, silent)


def measure(name, via, folder, scale, interrupts):
    """For each row: its seconds by the processor and the clock, its megabytes, and its longest waits."""
    case = CASES[name]
    if (REPLAY in case.command or name == "view") and not (folder / REPLAY).exists():
        run(["-m", "castle_sim", "shake", CASTLE, "--save", REPLAY], folder)
    if via == "python":
        cost = run([str(Path(__file__).resolve()), name, "--call", str(scale)], folder)
        parts = json.loads((folder / "out.json").read_text())
        return {part: (*seconds, cost.megabytes, {}) for part, seconds in parts.items()}
    arguments, is_cold = ["-m", "castle_sim", *case.command.format(n=scale).split()], name == "first"
    cost = run(arguments, folder, is_cold=is_cold)
    waits = {"silent": cost.silent}
    if interrupts:
        moments = [cost.wall * share for share in (0.2, 0.5, 0.8)]
        waits["Ctrl-C"] = max(run(arguments, folder, at, is_cold).wall - at for at in moments)
    return {name: (cost.cpu, cost.wall, cost.megabytes, waits)}


def print_rows(via, runs):
    """Each run has the rows of each size."""
    for name in runs[0][0]:
        sizes = [[rows[name] for rows in size] for size in zip(*runs, strict=True)]
        figures = [[statistics.median(row[k] for row in size) for k in range(3)] for size in sizes]
        cells = ["{:7.2f} s {:7.2f} s {:5.0f} MB".format(*size) for size in figures]
        if figures[1:]:
            cells += [f"{large / max(small, 0.01):4.1f}×" for small, large in zip(*figures, strict=True)]
        waits = [row[-1] for size in sizes for row in size]
        cells += [f"{kind} {max(one[kind] for one in waits):.1f}" for kind in waits[0]]
        print(f"{name:23}{via:8}", *cells, sep="  ", flush=True)


@click.command(help=__doc__, epilog=f"Cases: {', '.join(CASES)}.")
@click.argument("patterns", nargs=-1)
@click.option("--size", type=click.Choice(list(SCALES)), help="Only this one.")
@click.option("--via", type=click.Choice(["command", "python"]), help="Only this way.")
@click.option("--castle", type=click.Choice(list(CASTLES)), default="towers", show_default=True)
@click.option("--runs", type=click.IntRange(1), default=1, help="Give the medians of so many.")
@click.option(
    "--interrupt", is_flag=True, help="Run each command thrice more, and time its answer to Ctrl-C."
)
@click.option("--folder", type=Path, help="Keep the inputs here, with their replays, for next time.")
@click.option("--call", type=int, hidden=True)
def main(patterns, size, via, castle, runs, interrupt, folder, call):
    if call:
        time_the_call(*patterns, call)
        return
    names = [name for name in CASES if any(fnmatch(name, pattern) for pattern in patterns)]
    if patterns and not names:
        raise click.UsageError(f"Choose from {', '.join(CASES)}.")
    with tempfile.TemporaryDirectory() as scratch:
        folders = {n: (folder or Path(scratch)).resolve() / f"{castle}-{n}" for n in SCALES.values()}
        for scale, place in folders.items():
            write_inputs(place, castle, scale)
        run(["-m", "castle_sim", "stand", "karigoya"], folders[1])  # So that the solver is compiled.
        for name in names or [name for name, case in CASES.items() if not case.is_long]:
            case = CASES[name]
            scales = [1] if not case.grows else [SCALES[size]] if size else list(SCALES.values())
            ways = {"command": case.command, "python": case.call or name == "view"}
            for way in (way for way, exists in ways.items() if exists and via in (None, way)):
                try:
                    sizes = [(name, way, folders[n], n, interrupt) for n in scales]
                    print_rows(way, [[measure(*size) for size in sizes] for _ in range(runs)])
                except click.ClickException as error:
                    print(f"{name:23}{way:8}  FAILED: {error.message}", flush=True)


if __name__ == "__main__":
    main()

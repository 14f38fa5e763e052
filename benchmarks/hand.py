"""Whether a careful hand does better than a rough one, and whether the physics keeps up with either.

    python benchmarks/hand.py [--seeds 10] [--help-share 0.5] [build] [pull] [carry]

The pointer's paths go through the viewer's own mouse, with no window. Every hand has the same help.
Times are of CPU, on one core. It takes about five minutes, and exits with 1 if a target is missed.
"""

import os
import sys
import time
from collections import Counter

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click
import numpy as np
from pointer_paths import LOWERINGS, Player, tempting_pulls

from castle_sim import Carry, Game, load_variant
from castle_sim.games.moves import STROKE_S
from castle_sim.games.table import next_seat
from castle_sim.simulation.solvers import load_solvers
from castle_sim.viewer.live.steering import USUAL_HELP
from castle_sim.viewer.playing.mode import game_viewer

ALONE = {"players.fewest": 1}
MOSTLY, SELDOM = 0.9, 0.3  # Of the seeds: for a careful hand to succeed, and for a rough one.
PULLS = 6  # From each heap.
CARRIED_STOREYS = 3  # Four sway over in most walks, even the machine's.


class Desk:
    """A viewer with no window, for a `Player`. It notes the cost of each stroke that a hand makes."""

    def __init__(self, game, help_share):
        self.viewer, self.costs = game_viewer(game), []
        self.viewer.resize((1280, 800))
        self.viewer.mode.hands[0].help = help_share

    def ask(self, expression):
        return eval(expression, {"viewer": self.viewer, "mode": self.viewer.mode})

    def wait_for(self, expression):
        while not self.ask(expression):
            self._tick(STROKE_S)

    def pixels_of(self, points):
        self.viewer.mouse.leave()
        self.viewer.picture()
        for _ in range(12):  # The camera comes to rest.
            self._tick(0.2)
        return self.viewer.camera.project(points)

    def press(self, x, y):
        self.costs.append([])
        self.viewer.mouse.press(x, y)

    def follow(self, pixels):
        session = self.viewer.mode.session
        for pixel in pixels:
            began = time.process_time()
            self.viewer.mouse.move(*pixel)
            self._tick(STROKE_S)
            if session.hand and session.hand.is_holding:
                self.costs[-1].append(time.process_time() - began)

    def release(self):
        self.viewer.mouse.release()

    def _tick(self, seconds):
        self.viewer.mode.session.wait()
        self.viewer.tick(seconds)


def pace(name, desks):
    """A move's first stroke also sets its world up, so that is a wait of its own."""
    moves = [costs for desk in desks for costs in desk.costs if len(costs) > 1]
    speeds = [STROKE_S / np.mean(costs[1:]) for costs in moves]
    text = (
        f"{np.median(speeds):.1f} times real time, and {min(speeds):.1f} in the slowest of {len(moves)} moves"
    )
    return f"{name}: {text}; up to {max(costs[0] for costs in moves):.2f} s to take hold", min(speeds) >= 1


def build(seeds, help_share):
    for style in LOWERINGS:
        games = (Game.new(load_variant("siote", ALONE).by_hand(), "West", seed=seed) for seed in seeds)
        desks = [Desk(game, help_share) for game in games]
        built = sum(Player(desk, seed).build(4, style) for seed, desk in zip(seeds, desks, strict=True))
        yield share(f"A {style} hand builds Siote", built, len(seeds), style == "slow")
        if style == "slow":
            yield pace("Siote", desks)


def pull(seeds, help_share):
    outcomes, gentle_desks = Counter(), []
    for seed in seeds:
        game = Game.new("kitzune", "West", seed=seed)
        for point, direction in tempting_pulls(game.state)[:PULLS]:
            gentle, jerk = Desk(game, help_share), Desk(game, help_share)
            gentle_desks.append(gentle)
            pulls = zip((gentle, jerk), ("gentle", "jerk"), strict=True)
            outcomes[tuple(Player(desk, seed).pull(point, direction, style) for desk, style in pulls)] += 1
    gentle_only, jerk_only = outcomes[True, False], outcomes[False, True]
    yield (
        f"Of {outcomes.total()} Heki near a Karigoya, only a gentle pull frees {gentle_only}, only a jerk "
        f"{jerk_only}, either {outcomes[True, True]} and neither {outcomes[False, False]}",
        gentle_only > jerk_only,
    )
    yield pace("Kitzune", gentle_desks)


def carry(seeds, help_share):
    survived, tried = Counter(), 0
    for seed in seeds:
        game = Game.new(load_variant("hakkobu", ALONE), "West", seed=seed)
        while not game.is_over and (game.state.round < CARRIED_STOREYS or game.refusal(Carry())):
            game.play_bot()
        tried += not game.is_over
        for style in () if game.is_over else ("careful", "sharp"):
            survived[style] += Player(Desk(game, help_share), seed).carry(next_seat(game.state), style)
    for style in ("careful", "sharp"):
        name = f"{CARRIED_STOREYS} Antei survive a {style} turn"
        yield share(name, survived[style], tried, style == "careful")


def share(name, count, total, is_careful):
    is_met = count >= MOSTLY * total if is_careful else count <= SELDOM * total
    return f"{name} in {count} of {total} seeds", is_met and total > 0


STUDIES = {study.__name__: study for study in (build, pull, carry)}


@click.command(help=__doc__)
@click.argument("studies", nargs=-1, type=click.Choice(list(STUDIES)))
@click.option("--seeds", default=10, type=click.IntRange(1))
@click.option("--help-share", default=USUAL_HELP, type=click.FloatRange(0, 1), help="The viewer's Help.")
def main(studies, seeds, help_share):
    load_solvers(True, rigid_too=True)
    missed = 0
    for name in studies or STUDIES:
        for text, is_met in STUDIES[name](range(seeds), help_share):
            print(f"{'ok    ' if is_met else 'MISSED'} {text}", flush=True)
            missed += not is_met
    sys.exit(int(missed > 0))


if __name__ == "__main__":
    main()

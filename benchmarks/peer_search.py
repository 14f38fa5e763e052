"""Search for the cheapest settings at which a peer does the card solver's job.

    python benchmarks/peer_search.py bullet|mujoco|rapier [--record elcentro-180.AT2] [--cache FILE]

Each candidate is priced on a small tower, swaying and falling. Then, cheapest first, each meets the cases in
peers/cases.py and our rigid cards' verdicts on the castles of engines.py, until one passes everything.
The heap is not asked for: each engine drops another heap, so the same pull is not the same question.
"""

import json
import statistics
from dataclasses import fields, replace
from functools import cache, partial
from pathlib import Path

import click
from engines import RIGID, Scene, measure, scenes, verdict
from peers.candidates import CHANGES, GRIDS
from peers.cases import cases, miss

SMALL = {"storeys": 4, "cap": "roof"}
PRICED = (
    Scene({"castle": SMALL, "shake": {"motion": "sine", "frequency_hz": 2, "peak_g": 0.1}}, 0.5),
    Scene({"castle": SMALL, "shake": {"motion": "sine", "frequency_hz": 1, "peak_g": 1.0}}, 1.0),
)
HEAP = "kitzune"
WORTHWHILE = 0.9  # A change must bring the price down to this share. Less is lost in the noise of timing.


class Search:
    def __init__(self, record, path):
        self._scenes = {name: scene for name, scene in scenes(record).items() if name != HEAP}
        self._record, self._path = record and Path(record).name, path
        self._known = json.loads(path.read_text()) if path and path.exists() else {}
        self._our_verdict = cache(lambda name: verdict(measure(self._scenes[name], RIGID).run))

    def price(self, settings):
        """CPU seconds for each simulated second."""
        costs = (measure(scene, settings).cost for scene in PRICED)
        return self._once(settings, "price", lambda: statistics.geometric_mean(costs))

    def passes(self, settings):
        """Prints the first thing that rejects the settings."""
        tests = {case.name: partial(miss, case) for case in cases()}
        tests |= {f"{name}, {self._record}": partial(self._other_verdict, name) for name in self._scenes}
        faults = (self._once(settings, name, partial(test, settings)) for name, test in tests.items())
        fault = next(filter(None, faults), None)
        self.report(settings, fault or "passes")
        return fault is None

    def report(self, settings, text):
        given = [field.name for field in fields(settings) if getattr(settings, field.name) != field.default]
        named = ", ".join(f"{name}={getattr(settings, name)}" for name in given)
        click.echo(f"{self.price(settings):.3f}  {named}  |  {text}")

    def _other_verdict(self, name, settings):
        theirs, ours = verdict(measure(self._scenes[name], settings).run), self._our_verdict(name)
        return "" if theirs == ours else f"{name}: {theirs}, not {ours}"

    def _once(self, settings, question, answer):
        known = self._known.setdefault(repr(settings), {})
        if question not in known:
            known[question] = answer()
            if self._path:
                self._path.write_text(json.dumps(self._known, indent=1))
        return known[question]


@click.command(help=__doc__)
@click.argument("peer", type=click.Choice(list(GRIDS)))
@click.option("--record", type=click.Path(exists=True))
@click.option("--cache", "path", type=click.Path(path_type=Path), help="Keeps answers, to go on from later.")
def main(peer, record, path):
    search = Search(record, path)
    best = next(filter(search.passes, sorted(GRIDS[peer], key=search.price)), None)
    if best is None:
        raise click.ClickException("No candidate passes. Widen the grid in peers/candidates.py.")
    for change in CHANGES[peer]:
        changed = replace(best, **change)
        if search.price(changed) > WORTHWHILE * search.price(best):
            search.report(changed, "saves nothing")
        elif search.passes(changed):
            best = changed
    search.report(best, "chosen")


if __name__ == "__main__":
    main()

"""What a reader must know before trusting a batch's figures."""

from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from castle_sim.batch.quoting import command_line
from castle_sim.batch.storage.batch_folder import Design, Manifest, design_path, trial_seed
from castle_sim.batch.storage.measures import ACCELERATION
from castle_sim.batch.storage.tally import JUDGED, VERDICTS, Tally
from castle_sim.cards.stock import Stock
from castle_sim.errors import counted
from castle_sim.physics.revision import PHYSICS_REVISION
from castle_sim.scenario.castle import preset_castle
from castle_sim.simulation.caveats import of_stiffness

_ASK_FOR_ERRORS = "A `card` part keeps its exact pose, whatever the hand, unless it has `hand_errors: true`."


def trial_command(folder: Path, manifest: Manifest, design: int, trial: int) -> str:
    """The command that runs one trial alone."""
    seconds = [] if manifest.seconds is None else ["--seconds", str(manifest.seconds)]
    words = [manifest.event, str(design_path(folder, design)), *seconds]
    if "bending" not in manifest.designs[design].scenario:  # Nor does its file say that the cards were rigid.
        words.append("--no-bending")
    return command_line(["castle-sim", *words, "--seed", str(trial_seed(manifest.seed, trial))])


def notes_on(folder: Path, manifest: Manifest, tallies: Sequence[Tally], missing: int) -> Iterator[str]:
    is_current = manifest.physics_revision == PHYSICS_REVISION
    if not is_current:
        yield _other_physics(manifest.physics_revision)
    if missing:
        fate = "have yet to run" if is_current else "were never run"
        yield f"Unfinished: {missing:,} of {manifest.trials * len(tallies):,} trials {fate}."
    yield from _unjudged(folder, manifest, tallies)
    yield from _unconverged(folder, manifest, tallies)
    yield from _sliding(tallies)
    yield from _stiffness(manifest.designs)
    yield from _stock(manifest.designs)
    yield from _sameness(manifest.designs, tallies)


def _other_physics(revision: int) -> str:
    faults = " Revision 1 had softer contacts, and counted a castle that slid away as standing."
    return (
        f"These trials are from physics revision {revision}, and this castle-sim runs revision "
        f"{PHYSICS_REVISION}, so a trial that is run again may end differently.{faults * (revision == 1)}"
    )


def _unjudged(folder: Path, manifest: Manifest, tallies: Sequence[Tally]) -> Iterator[str]:
    for verdict in VERDICTS[len(JUDGED) :]:
        if count := sum(int(tally.ended(verdict).sum()) for tally in tallies):
            design = next(index for index, tally in enumerate(tallies) if verdict in tally.reasons)
            trial, reason = tallies[design].reasons[verdict]
            fate = "fell in building" if verdict == "unbuildable" else "are in no estimate"
            yield (
                f"Verdict {verdict} in {count:,} of the trials, which {fate}. "
                f"One of them: {reason.rstrip('.')}. "
                f"To run it again: {trial_command(folder, manifest, design, trial)}"
            )


def _unconverged(folder: Path, manifest: Manifest, tallies: Sequence[Tally]) -> Iterator[str]:
    if count := sum(tally.unconverged_trials for tally in tallies):
        design = max(range(len(tallies)), key=lambda index: tallies[index].most_unconverged)
        steps, trial = tallies[design].most_unconverged
        yield (
            f"In {count:,} of the trials the solver did not converge on every step, so their forces are less "
            "exact. "
            f"The worst had {counted(steps, 'such step')}: {trial_command(folder, manifest, design, trial)}"
        )


def _sliding(tallies: Sequence[Tally]) -> Iterator[str]:
    if left := sum(tally.causes["slid"] for tally in tallies):
        yield (
            f"In {left:,} of the trials a castle slid further than slide_limit_mm, which counts as a "
            "collapse. That measures the table's grip, and not the castle's strength."
        )
    slid = sum(int((tally.judged & np.isfinite(tally.slid_at_g)).sum()) for tally in tallies)
    if (stayed := slid - left) > 0 and tallies[0].measure is ACCELERATION:
        yield (
            f"In {stayed:,} {'more ' * bool(left)}of the trials a castle slid whole, and so felt less than "
            "the table did. A higher stock.table_friction holds it."
        )


def _stiffness(designs: Sequence[Design]) -> Iterator[str]:
    bent = (design for design in designs if design.scenario.get("bending"))
    if scaled := [(design, note) for design in bent if (note := _stiffness_note(design))]:
        others = (
            f" It is scaled for {_named([design for design, _ in scaled[1:]])} too." if scaled[1:] else ""
        )
        yield f"{scaled[0][0].name}: {scaled[0][1]}{others}"


def _stock(designs: Sequence[Design]) -> Iterator[str]:
    stocks = [(design, design.scenario["stock"]) for design in designs]
    if fixed := [design for design, stock in stocks if stock.get("intervals") and not stock.get("draw")]:
        yield (
            f"The stock of {_named(fixed)} has intervals, but every trial used its best values. With "
            "--draw-stock the odds include what is not known of the cards."
        )


def _stiffness_note(design: Design) -> str | None:
    keys = ("thickness_mm", "grammage_gsm", "stiffness_mnm")
    return of_stiffness(
        Stock.of(**{key: value for key, value in design.scenario["stock"].items() if key in keys})
    )


def _sameness(designs: Sequence[Design], tallies: Sequence[Tally]) -> Iterator[str]:
    """Where the trials differ less than a reader would think."""
    repeated = [
        (design, tally) for design, tally in zip(designs, tallies, strict=True) if tally.judged.sum() > 1
    ]
    # Castles that were built differently may all end alike, as when none of them moves.
    random = [tally.has_varied or _is_built_at_random(design) for design, tally in repeated]
    if same := [design for (design, _), is_random in zip(repeated, random, strict=True) if not is_random]:
        advice = ["A hand other than perfect makes trials differ."] * any(map(_has_perfect_hand, same))
        advice += [_ASK_FOR_ERRORS] * any(map(_has_exact_cards, same))
        claim = "every trial gave the same result, so the intervals mean nothing."
        yield " ".join([f"Nothing is random in {_named(same)}: {claim}", *advice])
    varied = (design for design, _ in compress(repeated, random))
    if exact := [design for design in varied if _has_exact_cards(design) and not _has_perfect_hand(design)]:
        yield (
            f"The hand does not disturb every card of {_named(exact)}, so the trials vary less than real "
            f"castles would. {_ASK_FOR_ERRORS}"
        )


def _has_perfect_hand(design: Design) -> bool:
    hand = design.scenario["hand"]
    return hand == "perfect" or (isinstance(hand, dict) and not any(hand.values()))


def _is_built_at_random(design: Design) -> bool:
    castle = design.scenario["castle"]
    if preset := castle.get("preset"):
        castle = preset_castle(preset).model_dump(exclude_none=True)
    parts = castle.get("parts", ())
    is_exact = _has_perfect_hand(design) or (bool(parts) and all(map(_is_exact, parts)))
    return not is_exact or any("heap" in part for part in parts)


def _has_exact_cards(design: Design) -> bool:
    return any(map(_is_exact, design.scenario["castle"].get("parts", ())))


def _is_exact(part: dict[str, Any]) -> bool:
    return "card" in part and not part["card"].get("hand_errors")


def _named(designs: Sequence[Design]) -> str:
    return designs[0].name + (f" and {len(designs) - 1:,} more" if designs[1:] else "")

"""Whether something has bends to exaggerate."""

from castle_sim.cards.exaggeration import require_exaggeration
from castle_sim.errors import InputError
from castle_sim.output.subjects import PlacedCards
from castle_sim.scenario import Scenario
from castle_sim.simulation.replay import Replay


def require_bends(subject: Scenario | Replay | PlacedCards, exaggerate: float) -> None:
    """Refuse to exaggerate rigid cards, which would look like cards that do not bend under their load."""
    require_exaggeration(exaggerate)
    bends = subject.bending if isinstance(subject, Scenario) else subject.poses.bend is not None
    if not bends and exaggerate not in (0, 1):
        raise InputError(
            f"exaggerate is {exaggerate:g}, but these cards are rigid, so they have no bends to enlarge."
        )

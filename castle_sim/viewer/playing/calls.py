"""The moves that are a button each: finish, carry, shake, take back and pass."""

from functools import partial

from castle_sim.games.moves import Carry, Finish, Move, Pass, Shake, TakeBack
from castle_sim.viewer.playing.position import Position
from castle_sim.viewer.playing.session import Session
from castle_sim.viewer.ui.controls import Button

_READY: dict[Move, str] = {
    Finish(): "The castle meets the goal. When it is as you want it, press Finish.",
    Carry(): "The castle is ready. Press Carry to take it to the next seat.",
    Shake(): "Every castle is ready. Shake runs the machine, and Drag table lets you do it by hand.",
}


def call_buttons(session: Session, is_on_turn: bool) -> tuple[Button, ...]:
    """One that would be refused still works, and gives the reason. One that ends the building lights up."""
    position = session.position
    calls: list[tuple[Move, str, str, str, str]] = [
        (TakeBack(), "Take back", "undo", "ctrl+z", "Lift off the last part, as a move"),
        (Pass(), "Pass", "step", "p", "End the turn with no Heki"),
        (Carry(), "Carry", "carry", "enter", "Carry the castle to the next seat"),
        (Finish(), "Finish", "flag", "enter", "Call the castle finished"),
    ]
    if all_built(position):
        calls = [(Shake(), "Shake", "quake", "enter", "Shake the table under every castle")]
    return tuple(
        Button(label, partial(session.play, move), icon, key, tip, is_on_turn and _is_ready(position, move))
        for move, label, icon, key, tip in calls
        if type(move) in position.game.move_kinds
    )


def all_built(position: Position) -> bool:
    """Whether all that is left to do is to shake the table."""
    return position.refusal(Shake()) is None


def ready_call(position: Position) -> str | None:
    """What to tell a person who could stop building now."""
    return next((text for move, text in _READY.items() if _is_ready(position, move)), None)


def _is_ready(position: Position, move: Move) -> bool:
    return move in _READY and position.refusal(move) is None

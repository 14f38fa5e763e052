"""What happened in a game, in words."""

from castle_sim.castle.plan import Floor, Tent
from castle_sim.errors import counted
from castle_sim.games import moves, referee
from castle_sim.games.moves import Move, Outcome
from castle_sim.games.state import GameState

ENDINGS = {
    "goal": "the goal was reached",
    "last_standing": "no rival was left standing",
    "pile_empty": "the Heki ran out",
    "last_karigoya": "the last Karigoya fell",
    "blocked": "every player passed",
    "turn_limit": "the limit on turns was reached",
}
NOT_EARNED = {
    "carry": "no castle was carried",
    "fours_gone": "no castle scored",
    "heap_gone": "the Karigoya never all stood",
}


def tell_move(before: GameState, move: Move, outcome: Outcome, after: GameState) -> str:
    """A sentence for the move, one for what came of it if that is news, and one for how any fall began."""
    news, why = _news(before, move, outcome, after), outcome.why if outcome else ""
    first, *later = news.split("\n")  # The reason is that of the first castle to fall.
    return " ".join(filter(None, (tell_deed(before, move), first, why, *later)))


def tell_deed(state: GameState, move: Move) -> str:
    """A move that is being made, with nothing of its outcome."""
    return f"{state.players[state.seat].name} {_deed(state, move)}."


def tell_advice(state: GameState, move: Move) -> str:
    return f"In your place, a bot {_deed(state, move)}."


def tell_end(state: GameState) -> str:
    """Who has won, and why the game ended; empty until it has."""
    if state.ended_by is None:
        return ""
    names = [state.players[seat].name for side in referee.winners(state) for seat in state.seats_of(side)]
    if not names:
        lack = NOT_EARNED.get(state.variant.end, "no castle was finished")
        return f"Nobody wins: {ENDINGS[state.ended_by]}, and {lack}."
    return f"{' and '.join(names)} {'wins' if len(names) == 1 else 'win'}: {ENDINGS[state.ended_by]}."


def _deed(state: GameState, move: Move) -> str:
    match move:
        case moves.Place(Tent() as tent):
            return f"stands a tent of {tent.kind.label}"
        case moves.Place(part):
            return f"{'lays' if isinstance(part, Floor) else 'places'} a {part.kind.label}"
        case moves.Draw(values):
            return f"draws {' and '.join(f'a {value}' for value in values)}"
        case moves.Pull(card):
            return f"pulls a {state.castle.cards[card].value}"
    deeds: dict[type, str] = {
        moves.Bring: "brings a saved castle",
        moves.TakeBack: "takes back the last part",
        moves.StartAgain: "takes the castle down",
        moves.Finish: "calls the castle finished",
        moves.Carry: "carries the castle",
        moves.Shake: "shakes the table",
        moves.Wait: "waits",
        moves.Stand: "stands a Karigoya on the heap",
    }
    return deeds.get(type(move), "passes")


def _news(before: GameState, move: Move, outcome: Outcome, after: GameState) -> str:
    """A line for each castle that it befell."""
    match outcome:
        case moves.Built(collapsed=True):
            return "It collapses."
        case moves.Built(removed=fallen) if fallen and not isinstance(
            move, moves.TakeBack | moves.StartAgain
        ):
            return f"It loses {counted(len(fallen), 'card')}, and the rest stand."
        case moves.Built() if isinstance(move, moves.Finish | moves.Carry):
            return "It stands."
        case moves.Shaken(collapsed=collapsed, seconds=seconds):
            falls = sorted(
                (seconds[side], after.side_name(side)) for side, fell in enumerate(collapsed) if fell
            )
            return "\n".join(f"The castle of {name} gives way after {time:.2f} s." for time, name in falls)
        case moves.Pulled(freed=freed):
            if toppled := len(before.karigoya) - len(after.karigoya):
                return "That topples a Karigoya." if toppled == 1 else f"That topples {toppled} Karigoya."
            if moves.gesture_of(move) and not freed:
                return "It is not out yet."
            return "It comes free." if freed else "It will not come free."
    return ""

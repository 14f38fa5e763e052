"""A game in words: its rules, made from the variant's own settings, and what happens in it."""

from castle_sim.castle.plan import Floor, Tent
from castle_sim.errors import counted
from castle_sim.games import moves, referee
from castle_sim.games.goals import describe_goal
from castle_sim.games.moves import Move, Outcome
from castle_sim.games.referee.piles import DRAWING, SCORING
from castle_sim.games.state import GameState
from castle_sim.games.variants import Variant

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

ANTEI = (
    "An Antei is one storey: a large Yanegae as its floor, two tents of Heki on that, and a ceiling. "
    "Each tent is a quarter turn from the one beneath it."
)
CAP = "A Karigoya is a tent on a small Yanegae."
COLLAPSES = {
    "rebuild": "After a collapse, you build again.",
    "out": "A collapse puts you out.",
    "return_heki": "After a collapse, your Heki go back to the piles, and you begin again.",
    "keep_cards": "After a collapse you keep your Heki, and must place them all before you draw again.",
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
    is_lifting_off = isinstance(move, moves.TakeBack | moves.StartAgain)
    match outcome:
        case moves.Built(collapsed=True):
            return "It collapses."
        case moves.Built(removed=fallen) if fallen and not is_lifting_off:
            return f"It loses {counted(len(fallen), 'card')}, and the rest stand."
        case moves.Built() if isinstance(move, moves.Finish | moves.Carry):
            return "It stands."
        case moves.Shaken(collapsed=collapsed, seconds=seconds):
            fallen_sides = [side for side, fell in enumerate(collapsed) if fell]
            falls = sorted((seconds[side], after.side_name(side)) for side in fallen_sides)
            return "\n".join(f"The castle of {name} gives way after {time:.2f} s." for time, name in falls)
        case moves.Pulled(freed=freed):
            if toppled := len(before.karigoya) - len(after.karigoya):
                return "That topples a Karigoya." if toppled == 1 else f"That topples {toppled} Karigoya."
            if moves.gesture_of(move) and not freed:
                return "It is not out yet."
            return "It comes free." if freed else "It will not come free."
    return ""


def summary_of(variant: Variant) -> str:
    """What the game is about, in a sentence or two."""
    goal = describe_goal(variant.goal)
    return {
        "first_finished": f"A race to build {goal}.",
        "all_finished": "Build the biggest castle that you can, from the cards that you have.",
        "carry": "Add a storey, carry your castle to the seat on your left, and so on until only one stands.",
        "shake": f"Build {goal}. Then the table is shaken, and the last castle standing wins.",
        "fours_gone": f"Build for points, with Heki from shared piles. {SCORING.get(variant.scoring, '')}",
        "heap_gone": "Take turns to slide Heki out of a heap, without toppling the Karigoya on it.",
    }[variant.end]


def rules_of(variant: Variant) -> list[str]:
    """A paragraph for each rule, beginning with the summary."""
    rules = [summary_of(variant), *[ANTEI] * variant.enforces_antei]
    rules += [CAP] * bool(variant.goal.cap or variant.karigoya)
    rules += _of_the_ending(variant)
    if variant.collapse in COLLAPSES:
        is_strict = variant.house_rules.any_fall_is_a_collapse
        what = "Any card that falls is a collapse." if is_strict else "To lose only the cap is no collapse."
        rules.append(f"{what} {COLLAPSES[variant.collapse]}")
    return rules


def _of_the_ending(variant: Variant) -> list[str]:
    house = variant.house_rules
    finish = f"When it is built, press Finish. It must then stand untouched for {house.stand_s:g} s."
    if variant.end == "first_finished":
        clock = (
            "The clock is real, and bots build while you do. People who share the mouse take turns, "
            "and each is charged the time that they take."
            if variant.has_real_clock
            else "Each move takes time, and whoever has spent the least moves next."
        )
        expert = [f"An expert builds {variant.expert.antei} Antei more."] if variant.expert else []
        return [finish, clock, *expert]
    ties = ["Height counts first, then levels, then cards."] if variant.scoring == "size" else []
    return {
        "all_finished": [finish, *ties],
        "carry": [
            "In each round, add an Antei with its ceiling. Then lift the castle, walk it to the seat on your "
            "left, and set it down. The next round begins there.",
            f"After {variant.goal.antei} Antei{' and the cap' * variant.goal.cap}, only the carries go on, "
            "and each must be brisker than the last.",
        ],
        "shake": [finish, "Shake the table yourself, or leave it to a machine that shakes ever harder."],
        "fours_gone": [
            DRAWING.get(str(variant.draw), ""),
            "In a turn, lay any floors, and then place or draw Heki, or pass. Play ends with the last four.",
        ],
        "heap_gone": [
            "A Heki is yours, and scores its value, once it is clear of every other card. Nobody may pass.",
            f"Each Karigoya that you topple costs {2 * variant.penalty} instead, and leaves the table.",
            "Play ends when the heap or the last Karigoya is gone, and the highest score wins.",
        ],
    }[variant.end]

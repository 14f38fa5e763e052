"""A variant's rules in plain words, made from its own settings."""

from castle_sim.games.goals import describe_goal
from castle_sim.games.referee.piles import DRAWING, SCORING
from castle_sim.games.variants import Variant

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
    return {
        "all_finished": [finish, "Height counts first, then levels, then cards."][
            : 1 + (variant.scoring == "size")
        ],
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

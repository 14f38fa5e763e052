"""A rating in sentences that can be read out to a class: each castle's report card, and their ranking."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from castle_sim.errors import counted
from castle_sim.rating.evidence import Capacity, Evidence, Frequency, scaled
from castle_sim.rating.ranking import LEAST_LEAD, Condition, Contest, Standings
from castle_sim.report.document import Fact, capitalised, listed, one_line
from castle_sim.report.result import size_in_words
from castle_sim.simulation.doubts import doubts
from castle_sim.simulation.everyday import COINS, beside_speeds
from castle_sim.simulation.results import Mechanism, Verdict
from castle_sim.stats.intervals import Range
from castle_sim.units import DEG, MM

TRAY_MM = 300
WELL_BEFORE = 0.93  # A first fall is worth telling if it comes before this share of the collapse.
TEST_NAMES = {
    "builds": "Building",
    "tilt_deg": "Tilt",
    "shake_g": "Shake",
    "wind_m_s": "Wind",
    "load_grams": "Load",
    "walk": "Walk",
}
_HOW = {
    Mechanism.SLIPPED: "a card slips",
    Mechanism.TIPPED: "it tips over",
    Mechanism.SWAYED: "it sways over",
    Mechanism.BUCKLED: "a wall buckles",
    Mechanism.SLID: "it slides",
}
_GAINS = {
    "tilt_deg": "bore a slope {:.0%} steeper",
    "shake_g": "bore a shake {:.0%} harder",
    "first_fall_deg": "kept every card on a slope {:.0%} steeper",
}
_PACES = {0.5: "once in two seconds", 1: "once a second", 2: "twice a second", 4: "four times a second"}

NOTABLE = 0.02  # The p-value at which an upset is told of. It only ever takes a win away.
MOST_REMARKS = 3
_HALVES = {
    "friction": ("with slippery cards", "with grippy cards"),
    "table_friction": ("on a slippery table", "on a grippy table"),
    "stiffness": ("with limp cards", "with stiff cards"),
}


def label(name: str) -> str:
    """A castle's name as it is spoken: without its file's ending."""
    return one_line(re.sub(r"(?<=.)\.ya?ml(?=( \d+)?$)", "", name), 60)


def pace(hertz: float) -> str:
    return _PACES.get(hertz, f"{hertz:g} times a second")


def number(value: float) -> str:
    """To two figures, or to three in the hundreds: no more is known."""
    return f"{value:,.{max(0, 1 - math.floor(math.log10(value))) if 0 < value < 9.95 else 0}f}"


def span(found: Range, top: float | None = None) -> str:
    """As in "4.2 to 5.5". A figure at the `top` of its test is only a lower bound."""
    if found.low is None or found.high is None:
        return "from one attempt"
    if top is not None and found.high >= 0.99 * top:
        return "nearly always" if found.low >= 0.99 * top else f"{number(found.low)} or more"
    low, high = _within(found, found.low), _within(found, found.high)
    return "nearly always" if low == high else f"{low} to {high}"


def middle(found: Range) -> str:
    """The median, to as many figures as its `span`, so that it lies inside."""
    return _within(found, found.median)


def _within(found: Range, value: float) -> str:
    """With one more figure if that tells the range's ends apart."""
    if found.low is None or found.high is None or (end := number(found.low)) != number(found.high):
        return number(value)
    finer = f"{{:,.{len(end.partition('.')[2]) + 1}f}}".format
    return number(value) if finer(found.low) == finer(found.high) else finer(value)


def size(castle: Evidence) -> str:
    return size_in_words(castle.cards, castle.castle.levels, castle.castle.height / MM)


def has_ridge_on_top(castle: Evidence) -> bool:
    top = castle.castle.poses.position[:, 2].argmax()
    is_column = castle.castle.folded[top] and abs(castle.castle.poses.rotation[top, 2, 1]) > 0.5
    return bool(castle.castle.structure.upright[top] and not is_column)


def card(castle: Evidence) -> Iterator[Fact]:
    """Each test's sentences, under its name."""
    yield "Building", _building(castle)
    if castle.built.attempts and not castle.built.times:
        yield from verdict(castle)
        return
    tests: dict[str, Callable[[Evidence, Capacity], str]] = {
        "tilt_deg": _tilt,
        "shake_g": _shake,
        "wind_m_s": _wind,
        "load_grams": _load,
    }
    for key, words in tests.items():
        found = castle.tests.get(key)
        yield TEST_NAMES[key], words(castle, found) if found else "Not tested."
    yield "Walk", _walk(castle)
    yield from verdict(castle)


def verdict(castle: Evidence) -> Iterator[Fact]:
    if why := limit(castle):
        yield "Weak point", why
    yield "Advice", advice(castle)


def limit(castle: Evidence) -> str:
    """Why it falls, from one typical fall."""
    if castle.example is None:
        return ""
    if castle.example.verdict is Verdict.UNBUILDABLE:
        return "It usually falls before it is finished."
    fall, shake = castle.example.collapse, castle.tests.get("shake_g")
    if shake and shake.mechanism is Mechanism.SLID:
        return "Shaken, it slides on the table before it falls."
    return f"{fall.why} That is a typical fall in the shake." if fall and fall.why else ""


def advice(castle: Evidence) -> str:
    if (gain := castle.gain) is None:
        if castle.remedies_tried is None:
            return "There was no time to test any."
        if not castle.remedies_tried:
            return "We have no change to suggest."
        tried = "; ".join(text[0].lower() + text[1:] for text in castle.remedies_tried)
        return f"None of these changes clearly helped it in the tilt or the shake: {tried}."
    clear = {key: one for key, one in gain.effects.items() if one.low > 1}
    if clear.keys() > {"first_fall_deg"}:
        del clear["first_fall_deg"]
    without, with_it = gain.went_up
    effects = [f"went up {with_it} times in place of {without}"] * (with_it > without + bool(clear))
    effects += [
        f"{_GAINS[key].format(one.times - 1)} (probably {one.low - 1:.0%} to {one.high - 1:.0%})"
        for key, one in clear.items()
    ]
    text = f"{gain.remedy.text}. In {gain.attempts} attempts it then {listed(effects or ['did better'])}."
    unsure = [f"the {name.lower()}" for key, name in TEST_NAMES.items() if key in gain.effects.keys() - clear]
    return f"{text} It did not clearly last longer in {listed(unsure, 'or')}." if clear and unsure else text


def _how_often(found: Frequency) -> str:
    if found.attempts > 1 and found.times in (0, found.attempts):
        return f"in {'all' if found.times else 'none of'} {found.attempts} attempts"
    return f"in {found.times} of {counted(found.attempts, 'attempt')}"


def _building(castle: Evidence) -> str:
    hands = {f"a {hand} hand": found for hand, found in castle.built_by_hand.items()}
    if castle.scenario.hand not in tuple(castle.built_by_hand):
        hands = {"the hand that you chose": castle.built} | hands
    parts = [f"{_how_often(found)} with {hand}" for hand, found in hands.items() if found.attempts]
    return f"It went up {listed(parts, 'and')}." if parts else "Not tested."


def _amount(found: Range, unit: str, top: float | None = None) -> str:
    return f"{middle(found)}{unit} ({span(found, top)})"


def _first_card(found: Capacity, unit: str, times: float = 1.0) -> str:
    if found.first_fall.median >= WELL_BEFORE * found.collapse.median:
        return ""
    return f" The first card falls sooner, at {_amount(scaled(found.first_fall, times), unit)}."


def _outlasts(found: Capacity) -> bool:
    return 2 * found.outlasted > found.attempts


def _fails(found: Capacity) -> str:
    return "slides" if found.mechanism is Mechanism.SLID else "falls"


def _tilt(castle: Evidence, found: Capacity) -> str:
    lift = TRAY_MM * math.sin(found.collapse.median * DEG)
    return (
        f"It {_fails(found)} on a slope of {_amount(found.collapse, '°')}: "
        f"lift one end of a {TRAY_MM // 10} cm tray by {number(lift)} mm.{_first_card(found, '°')}"
    )


def _shake(castle: Evidence, found: Capacity) -> str:
    shake, times = castle.protocols.shake, castle.protocols.shake.in_mm(1.0)
    if _outlasts(found):
        text = f"It still stands when the tray goes {number(times * found.collapse.median)} mm each way"
        text += f", {pace(shake.hertz)}."
    else:
        travel = castle.in_mm(shake)
        text = (
            f"It {_fails(found)} when you slide the tray {middle(travel)} mm each way "
            f"({span(travel, found.top and found.top * times)}), {pace(shake.hertz)}. "
            f"That is {number(found.collapse.median)} g."
        )
    paces = [
        f"{pace(one.hertz)} it takes {'over ' * _outlasts(own)}{number(castle.in_mm(one).median)} mm"
        for one in (castle.protocols.slow_shake, castle.protocols.fast_shake)
        if (own := castle.tests.get(one.key))
    ]
    return text + _first_card(found, " mm", times) + f" Shaken {', and '.join(paces)}." * bool(paces)


def _wind(castle: Evidence, found: Capacity) -> str:
    speed = found.collapse.median
    if _outlasts(found):
        return f"It still stands in a wind of {number(speed)} m/s.{_first_card(found, ' m/s')}"
    amount = _amount(found.collapse, " m/s", found.top)
    return f"It {_fails(found)} in a wind of {amount}: {beside_speeds(speed)}.{_first_card(found, ' m/s')}"


def _load(castle: Evidence, found: Capacity) -> str:
    grams, name = found.collapse.median, "one-euro coin"
    coins = (
        f"about {counted(round(grams / COINS[name]), name)}" if grams >= COINS[name] else "less than one coin"
    )
    if _outlasts(found):
        text = f"It still stands under {number(grams)} grams, the most that we tried: {coins}."
    else:
        text = f"It gives way under {_amount(found.collapse, ' grams', found.top)}: {coins}."
    return (
        text
        + _first_card(found, " grams")
        + " Real coins would slide off its ridge." * has_ridge_on_top(castle)
    )


def _walk(castle: Evidence) -> str:
    if castle.walks is None:
        return "Not tested."
    survives, intact = castle.walks.survives, castle.walks.intact
    if not survives["careful"].times:
        return f"It survived a careful walk {_how_often(survives['careful'])}."
    if survives["hurried"].share == 1:
        text = f"It survived even a hurried walk {_how_often(survives['hurried'])}."
    else:
        first, *rest = survives
        others = [f"a {style} one in {survives[style].times}" for style in rest if survives[style].times]
        never = [f", but never a {style} one" for style in rest if not survives[style].times]
        walks = listed([f"a {first} walk {_how_often(survives[first])}", *others])
        text = f"It survived {walks}{''.join(never[:1])}."
    for style, found in intact.items():
        if lost := survives[style].times - found.times:
            how_many = lost if found.times or lost == 1 else "each"
            return f"{text} It lost a card on {how_many} of the {style} walks that it survived."
    return text


def how_it_fails(found: Capacity) -> str:
    return capitalised(_HOW.get(found.mechanism, str(found.mechanism))) if found.mechanism else "It stands"


def assumptions(castles: Sequence[Evidence]) -> str:
    """What the ranges allow for, and what they do not."""
    said: dict[str, list[str]] = {}
    for castle in castles:
        said.setdefault(_stock(castle), []).append(label(castle.name))
    stocks = [
        f"For {listed(names)}, {text}" if said.keys() - {text} else capitalised(text)
        for text, names in said.items()
    ]
    return " ".join(
        [
            "Eight attempts in ten fall within each range in brackets.",
            "Each test is made in the castle's weakest direction, and goes on if only the very top falls.",
            *stocks,
            "These are simulated cards: nothing here has been compared with a real castle.",
        ]
    )


def _stock(castle: Evidence) -> str:
    scenario, spans = castle.scenario, doubts(castle.scenario)
    stock, measured = scenario.to_stock(), dict(scenario.stock.intervals or ())

    def friction(key: str) -> str:
        if key in spans:
            return "anything from {:g} to {:g}".format(*spans[key])
        return f"{getattr(stock, key):g}{', as measured,' * bool(measured.get(key))}"

    text = f"we took friction to be {friction('friction')} between cards"
    text += f" and {friction('table_friction')} on the table"
    if "stiffness" in spans:
        return f"{text}, and the stiffest cards to be twice as stiff as the limpest."
    return f"{text}{', and the cards to be rigid' * (not scenario.bending)}."


def cautions(castle: Evidence) -> Iterator[str]:
    name = label(castle.name)
    if (count := castle.castle.structure.castles) > 1:
        yield f"{name} has {count} separate castles. Each figure is for the first of them to fall."
    if castle.lost:
        yield f"This leaves out {counted(castle.lost, 'run')} of {name} that could not be computed."
    if not castle.scenario.bending:
        yield f"The cards of {name} are rigid, so real ones will bear less, and far less of a load."


def rankings(standings: Mapping[str, Standings]) -> Iterator[Fact]:
    for key, found in standings.items():
        yield TEST_NAMES[key], statement(found)


def order(found: Standings) -> str:
    if not any(one.lead.pairs for one in found.contests):
        return "There were too few attempts to compare them."
    if len(found.groups) == 1:
        is_any_clear = any(one.lead.is_clear for one in found.contests)
        return "There is no clear winner." if is_any_clear else "They cannot be told apart."
    names = [listed(map(label, group)) + " (too close to call)" * (len(group) > 1) for group in found.groups]
    return f"Best: {names[0]}. " + " ".join(f"Then {name}." for name in names[1:])


def statement(found: Standings) -> str:
    place = {name: number for number, group in enumerate(found.groups) for name in group}
    apart = [one for one in found.contests if place[one.ahead] != place[one.behind]]
    level = [one for one in found.contests if place[one.ahead] == place[one.behind]]
    still = [_score(one) for one in level if one.is_decided][:MOST_REMARKS]
    remarks = [f"Still, {listed(still)}."] if still else []
    remarks += [remark for one in level if not one.is_decided and (remark := _upset(one))]
    return " ".join([order(found), *_firmness(apart), *remarks[:MOST_REMARKS]])


def _where(condition: Condition) -> str:
    if condition.key == "hertz":
        return f"when shaken {pace(condition.value)}"
    return _HALVES[condition.key][int(condition.value)]


def _firmness(apart: list[Contest]) -> Iterator[str]:
    if not apart:
        return
    closest = min(apart, key=lambda one: one.lead.wins / one.lead.pairs)
    yield f"{'In the closest contest, ' * (len(apart) > 1)}{_score(closest)}."
    # One remark for each contest: where its lead is least, if that is next to nothing.
    slim = []
    for one in apart:
        means = {where: own.mean for where, own in one.by_condition.items() if own.pairs}
        if means and min(means.values()) < LEAST_LEAD:
            slim.append((one, min(means, key=means.__getitem__)))
    for one, where in slim[:MOST_REMARKS]:
        yield f"But {_where(where)}, {label(one.ahead)} and {label(one.behind)} are level."
    keys = {where.key for one in apart for where, own in one.by_condition.items() if own.pairs}
    if keys and not slim:
        reach = {"slippery or grippy": {"friction", "table_friction"}, "limp or stiff": {"stiffness"}}
        cards = [words for words, own in reach.items() if own & keys]
        ways = [f"whether the cards are {', '.join(cards)}"] * bool(cards)
        ways += ["at all three paces"] * ("hertz" in keys)
        yield f"This holds {', and '.join(ways)}."


def _score(contest: Contest) -> str:
    ahead, behind, found = label(contest.ahead), label(contest.behind), contest.lead
    return f"{ahead} beat {behind} by {found.wins} attempts to {found.losses}"


def _upset(contest: Contest) -> str:
    """For two castles that share a group, if which is the better depends on something."""
    leads = contest.by_condition
    lost = [where for where in contest.upsets if contest.lead.is_clear or leads[where].p_value < NOTABLE]
    if not lost:
        return ""
    worst = min(lost, key=lambda where: leads[where].mean)
    won = [
        where
        for where, own in leads.items()
        if where.key == worst.key and own.mean > LEAST_LEAD and own.p_value < NOTABLE
    ]
    ahead, behind = label(contest.ahead), label(contest.behind)
    if not won and not contest.lead.is_clear:
        return f"{capitalised(_where(worst))}, {behind} did better than {ahead}."
    where_won = _where(won[0]) if won else "on the whole"
    return f"It depends: {ahead} beat {behind} {where_won}, but lost {_where(worst)}."

"""A ranking in words: the order in each test, how firm it is, and where it does not hold."""

from collections.abc import Iterator, Mapping

from castle_sim.rating.ranking import LEAST_LEAD, Condition, Contest, Standings
from castle_sim.rating.wording import TEST_NAMES, label, pace
from castle_sim.report.document import Fact, capitalised, listed

NOTABLE = 0.02  # The p-value at which an upset is told of. It only ever takes a win away.
MOST_REMARKS = 3
_HALVES = {
    "friction": ("with slippery cards", "with grippy cards"),
    "table_friction": ("on a slippery table", "on a grippy table"),
    "stiffness": ("with limp cards", "with stiff cards"),
}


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
    slim = [
        (one, where)
        for one in apart
        for where in sorted(
            (at for at, own in one.by_condition.items() if own.pairs),
            key=lambda at: one.by_condition[at].mean,
        )[:1]
        if one.by_condition[where].mean < LEAST_LEAD
    ]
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

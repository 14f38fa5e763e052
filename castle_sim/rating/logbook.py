"""What the attempts at one castle have shown so far, and which are due."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean

from castle_sim.batch.storage.batch_folder import trial_seed
from castle_sim.building.builder import drawn
from castle_sim.rating.protocols import (
    Attempt,
    AttemptResult,
    AttemptTask,
    Criterion,
    FirstFall,
    Play,
    Protocol,
    Reading,
    WalkTest,
)
from castle_sim.scenario import Scenario
from castle_sim.simulation.doubts import Luck
from castle_sim.simulation.results import Result

Wanted = Mapping[Protocol | None, int]  # How many attempts each test is to have. None is building alone.


class Logbook:
    """Attempt n has the same seed and the same luck in every logbook, so castles compare like with like."""

    def __init__(self, number: int, scenario: Scenario, seed: int) -> None:
        self.number, self.scenario, self.seed = number, scenario, seed
        self.castle = drawn(scenario.to_plan(), scenario.to_stock()).castle(scenario.bending)
        self.went_up: dict[int, bool | None] = {}  # By attempt. None if the solver or the worker failed.
        self.example: Result | None = None
        self.lost = 0  # Runs that gave no answer.
        # By test, attempt and direction. An attempt that was made and did not go up has no readings.
        self._readings: dict[Protocol, dict[int, dict[float, Reading]]] = defaultdict(dict)
        self._directions: dict[Protocol, list[float]] = {}
        self._aims: dict[Protocol, Play] = {}

    def luck(self, number: int) -> Luck:
        return Luck.of_attempt(number, self.seed)

    def attempt(self, number: int) -> Attempt:
        return Attempt(self.scenario, trial_seed(self.seed, number), self.luck(number))

    def add(self, task: AttemptTask, found: AttemptResult) -> None:
        self.went_up[task.number] = found.went_up
        self.lost += 1 if found.went_up is None else found.went_up * (len(task.plays) - len(found.readings))
        for play in task.plays:
            own = self._readings[play.protocol].setdefault(task.number, {})
            if play in found.readings:
                own[play.direction_deg] = found.readings[play]

    def scouting(self, protocol: Protocol, most: int) -> Iterator[AttemptTask]:
        """The attempts that a test still needs in every direction, of the first so many."""
        scout, made = protocol.scout, self._readings[protocol.scout]
        missing = 0 if protocol in self._aims else protocol.scouts - len(self._scouted(protocol))
        plays = tuple(Play(scout, direction) for direction in self._ways(protocol))
        numbers = [one for one in range(most) if one not in made and self.went_up.get(one, True)]
        for number in numbers[: max(missing, 0)]:
            yield AttemptTask(self.number, number, self.attempt(number), plays)

    def settle_aim(self, protocol: Protocol) -> None:
        """Keep to the direction in which the scouts bore least, if any went up."""
        if protocol in self._aims or not (scouted := self._scouted(protocol)):
            return
        weakest = min(self._ways(protocol), key=lambda way: fmean(one[way].collapse for one in scouted))
        least = min(one[weakest].first_fall for one in scouted)
        self._aims[protocol] = Play(protocol, weakest, protocol.safe_share * least)

    def aim_as(self, other: "Logbook", protocols: Iterable[Protocol]) -> None:
        """Take another castle's directions, with no scouts. If that has none, any will do."""
        for protocol in protocols:
            self._aims[protocol] = other._aims.get(protocol) or Play(protocol, self._ways(protocol)[0])

    def direction_deg(self, protocol: Protocol) -> float | None:
        return self._aims[protocol].direction_deg if protocol in self._aims else None

    def due(self, wanted: Wanted) -> Iterator[AttemptTask]:
        """A test that has no direction yet has no attempts due."""
        for number in range(max(wanted.values(), default=0)):
            plays = tuple(
                play
                for protocol, play in self._aims.items()
                if number < wanted.get(protocol, 0) and number not in self._readings[protocol]
            )
            is_new = number not in self.went_up
            if (is_new and (plays or number < wanted.get(None, 0))) or (plays and self.went_up[number]):
                yield AttemptTask(self.number, number, self.attempt(number), plays)

    def readings(self, protocol: Protocol) -> dict[int, Reading]:
        """Of the attempts that went up, in the weakest direction, and in order."""
        way = self.direction_deg(protocol)
        return {number: own[way] for number, own in sorted(self._readings[protocol].items()) if way in own}

    def scores(self, criterion: Criterion) -> dict[int, float]:
        """What to compare castles by. One that did not go up scores 0."""
        fallen = {number: 0.0 for number, went_up in self.went_up.items() if went_up is False}
        if criterion is None:
            return fallen | {number: 1.0 for number, went_up in self.went_up.items() if went_up}
        if isinstance(criterion, FirstFall):
            scores = {number: one.first_fall for number, one in self.readings(criterion.protocol).items()}
        else:
            scores = {
                number: math.floor(one.collapse) + 1.0 if isinstance(criterion, WalkTest) else one.collapse
                for number, one in self.readings(criterion).items()
            }
        # Only as far as the test has gone, or its failures would outnumber their share.
        untested = (number for number, went_up in self.went_up.items() if went_up and number not in scores)
        reach = min((one for one in untested if one > max(scores, default=-1)), default=math.inf)
        return {number: 0.0 for number in fallen if number < reach} | scores

    def _ways(self, protocol: Protocol) -> list[float]:
        if protocol not in self._directions:
            self._directions[protocol] = protocol.directions(self.castle)
        return self._directions[protocol]

    def _scouted(self, protocol: Protocol) -> list[dict[float, Reading]]:
        ways = len(self._ways(protocol))
        return [own for _, own in sorted(self._readings[protocol.scout].items()) if len(own) == ways]


def in_turns(tasks: Iterable[AttemptTask]) -> list[AttemptTask]:
    """Every castle's first attempt before any second, so that they are level if time runs out."""
    return sorted(tasks, key=lambda task: task.number)

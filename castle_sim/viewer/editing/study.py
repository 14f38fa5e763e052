"""Building a draft for real and measuring its strength, in the background, so that the window never waits."""

import threading
import traceback

from castle_sim.cancelling import stop_if_cancelled
from castle_sim.errors import InputError
from castle_sim.physics.engines import ENGINES
from castle_sim.physics.threads import on_one_thread
from castle_sim.scenario import Scenario
from castle_sim.simulation.blow import blow_script
from castle_sim.simulation.check import check_design
from castle_sim.simulation.events import shake_script
from castle_sim.simulation.solvers import load_solvers
from castle_sim.simulation.stage import Stage, set_up
from castle_sim.simulation.strength import Strength
from castle_sim.simulation.weakest import is_aimed
from castle_sim.viewer.background import Job
from castle_sim.viewer.editing.document import Draft

# One of each at a time. They are separate, so that a slow, outdated measurement holds up no building.
_BUILDING, _MEASURING = threading.Lock(), threading.Lock()
_COMPILING = threading.Event()  # A study is held up by this even if an outdated one began it.
TILTED_ENGINES = tuple(name for name, engine in ENGINES.items() if engine.is_quick)  # After every edit.
_AIMED_SCRIPTS = {"shake": shake_script, "blow": blow_script}


class Study:
    """`stage`, and later `strength`, are None until they are ready. `problem` says why they never will be.

    The strength is that of the statics alone until the tilts, which take much longer, are done.
    """

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.stage: Stage | None = None
        self.strength: Strength | None = None
        self.problem: str | None = None
        self._settled: object = None
        self._searches: dict[tuple[str, Scenario], Job[object]] = {}
        self._job = Job(self._work)

    @property
    def is_busy(self) -> bool:
        return not self._job.is_done

    @property
    def awaits_the_compiler(self) -> bool:
        return bool(self.draft.plan) and self.stage is None and _COMPILING.is_set()

    def wait(self) -> None:
        self._job.join()
        for search in list(self._searches.values()):
            search.join()

    def cancel(self) -> None:
        self._job.cancel()
        for search in self._searches.values():
            search.cancel()

    def is_ready_for(self, event: str, scenario: Scenario) -> bool:
        """Whether an event can begin at once. If it needs the weakest direction, the search is started."""
        if (stage := self.stage) is None or event not in _AIMED_SCRIPTS:
            return stage is not None
        if (event, scenario) not in self._searches:
            if stage.fallen.any() or is_aimed(event, scenario):
                return True
            self._searches[event, scenario] = Job(lambda: _AIMED_SCRIPTS[event](scenario, stage))
        return self._searches[event, scenario].is_done

    def fresh_stage(self) -> Stage:
        """The stage, with its world put back as it was when the castle had just settled."""
        assert self.stage is not None
        self.stage.world.restore(self._settled)
        self.stage.world.air = self.draft.base.to_air()  # A puff turns it on.
        return self.stage

    def _work(self) -> None:
        steps = [(_BUILDING, self._build), (_MEASURING, self._measure)] if self.draft.plan else []
        try:
            for turn, step in steps:
                with turn, on_one_thread():  # The window needs a core too.
                    stop_if_cancelled()
                    step()
        except (InputError, ArithmeticError) as error:
            self.problem = str(error)
        except Exception:  # A fault of ours. Nobody asks for this job's result, so it would go unseen.
            traceback.print_exc()
            self.problem = "The castle could not be studied. The terminal shows why."

    def _build(self) -> None:
        if self.draft.base.bending:
            _load_bending_solver()
        stage = set_up(self.draft.scenario)
        self._settled = stage.world.save()
        self.stage = stage

    def _measure(self) -> None:
        """As `check` does: the strength of the design, whatever the seed."""
        scenario = self.draft.scenario
        self.strength = check_design(scenario, statics_only=True).strength
        stop_if_cancelled()
        if self.strength.stands and scenario.engine in TILTED_ENGINES:
            self.strength = check_design(scenario).strength
        if self.stage is not None and self.strength.stands and not scenario.shake.record:
            shake_script(scenario, self.stage)  # So that a shake need not wait for its direction.


def _load_bending_solver() -> None:
    try:
        load_solvers(bending=True, on_note=lambda note: _COMPILING.set())
    finally:
        _COMPILING.clear()


class Studies:
    """Keeps the study of the latest draft, and drops the work on any older one."""

    def __init__(self) -> None:
        self._latest: Study | None = None

    def of(self, draft: Draft) -> Study:
        if self._latest is None or self._latest.draft is not draft:
            if self._latest is not None:
                self._latest.cancel()
            self._latest = Study(draft)
        return self._latest

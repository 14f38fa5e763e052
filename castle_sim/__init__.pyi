# The public API. `__init__.py` reads these imports, and makes each when its name is first used.

from castle_sim.batch.evaluation import Evaluation, EvaluationError, evaluate
from castle_sim.batch.run import Interrupted, report_batch, run_batch
from castle_sim.batch.summary import BatchSummary, read_batch
from castle_sim.calibration import Calibration, calibrate
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card, Castle
from castle_sim.castle.plan import Floor, Grid, Pyramid, Single, Tent, Weight
from castle_sim.design.findings import Findings
from castle_sim.errors import InputError
from castle_sim.games.checking import Appraisal, check, score
from castle_sim.games.comparison import Comparison, compare_rules
from castle_sim.games.designing import design_castle
from castle_sim.games.game import Game, IllegalMoveError, Played
from castle_sim.games.match import MatchResult, match
from castle_sim.games.moves import (
    Bring,
    Carry,
    Draw,
    Finish,
    Pass,
    Place,
    Pull,
    Shake,
    Stand,
    StartAgain,
    TakeBack,
)
from castle_sim.games.variants import Variant, load_variant
from castle_sim.motion.base import Motion
from castle_sim.motion.carry import walked_carry
from castle_sim.motion.quake import synthetic_quake
from castle_sim.motion.record import Record, Recorded
from castle_sim.motion.signals import Bump, Rising, Sine, Still, Tilt
from castle_sim.motion.summary import Summary as MotionSummary
from castle_sim.motion.wind import Draught, GustyWind, Puff, RisingWind, SteadyWind
from castle_sim.output.export import Exported, export
from castle_sim.output.instructions import Booklet, BookletStep, instructions
from castle_sim.output.run_plot import plot_run
from castle_sim.physics.air import Air
from castle_sim.physics.world import Contacts, DivergedError
from castle_sim.records import parse_record, read_record
from castle_sim.scenario import Scenario, load
from castle_sim.scenario import save as save_scenario
from castle_sim.simulation.blow import blow
from castle_sim.simulation.check import Check
from castle_sim.simulation.events import carry, shake, stand
from castle_sim.simulation.history import History
from castle_sim.simulation.load_test import load_test
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.pull import pull, pulls
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.replay_file import load_replay, save_replay
from castle_sim.simulation.results import (
    BlowResult,
    CarryResult,
    CastleResult,
    Cause,
    Fall,
    LoadResult,
    PullResult,
    Result,
    Verdict,
)
from castle_sim.simulation.scripted import Simulation, SimulationState
from castle_sim.simulation.stage import Stage, set_up
from castle_sim.validation import validate
from castle_sim.validation.case import Outcome as CaseOutcome
from castle_sim.viewer.app import open_viewer
from castle_sim.viewer.app import show as show_viewer
from castle_sim.viewer.background import Job
from castle_sim.viewer.film import Shot, render
from castle_sim.viewer.modes.base import Hud, Mode
from castle_sim.viewer.playing.mode import game_viewer
from castle_sim.viewer.scene import Cards as SceneCards
from castle_sim.viewer.scene import Scene
from castle_sim.viewer.shell import Viewer
from castle_sim.viewer.ui.controls import Button

__version__: str

__all__ = [
    "Air",
    "Appraisal",
    "BatchSummary",
    "BlowResult",
    "Booklet",
    "BookletStep",
    "Bring",
    "Bump",
    "Button",
    "Calibration",
    "Card",
    "Carry",
    "CarryResult",
    "CaseOutcome",
    "Castle",
    "CastleResult",
    "Cause",
    "Check",
    "Comparison",
    "Contacts",
    "DivergedError",
    "Draught",
    "Draw",
    "Evaluation",
    "EvaluationError",
    "Exported",
    "Fall",
    "Findings",
    "Finish",
    "Floor",
    "Game",
    "Grid",
    "GustyWind",
    "History",
    "Hud",
    "IllegalMoveError",
    "InputError",
    "Interrupted",
    "Job",
    "Kind",
    "LoadResult",
    "MatchResult",
    "Mode",
    "Motion",
    "MotionSummary",
    "Pass",
    "Place",
    "Played",
    "Poses",
    "Puff",
    "Pull",
    "PullResult",
    "Pyramid",
    "Record",
    "Recorded",
    "Replay",
    "Result",
    "Rising",
    "RisingWind",
    "Run",
    "Scenario",
    "Scene",
    "SceneCards",
    "Script",
    "Shake",
    "Shot",
    "Simulation",
    "SimulationState",
    "Sine",
    "Single",
    "Stage",
    "Stand",
    "StartAgain",
    "SteadyWind",
    "Still",
    "Stock",
    "TakeBack",
    "Tent",
    "Tilt",
    "Variant",
    "Verdict",
    "Viewer",
    "Weight",
    "blow",
    "calibrate",
    "carry",
    "check",
    "compare_rules",
    "design_castle",
    "evaluate",
    "export",
    "game_viewer",
    "instructions",
    "load",
    "load_replay",
    "load_test",
    "load_variant",
    "match",
    "open_viewer",
    "parse_record",
    "plot_run",
    "pull",
    "pulls",
    "read_batch",
    "read_record",
    "render",
    "report_batch",
    "run_batch",
    "save_replay",
    "save_scenario",
    "score",
    "set_up",
    "shake",
    "show_viewer",
    "stand",
    "stop_if_cancelled",
    "synthetic_quake",
    "validate",
    "walked_carry",
]

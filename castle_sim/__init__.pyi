# The public API. lazy-loader makes each import when its name is first used, and `as` tells a type checker
# that the name is public.
# ruff: noqa: I001

from .batch.evaluation import (
    Evaluation as Evaluation,
    EvaluationError as EvaluationError,
    evaluate as evaluate,
)
from .batch.run import (
    Interrupted as Interrupted,
    read_batch as read_batch,
    report_batch as report_batch,
    run_batch as run_batch,
)
from .batch.stats.findings import BatchSummary as BatchSummary
from .calibration import Calibration as Calibration, calibrate as calibrate
from .cancelling import stop_if_cancelled as stop_if_cancelled
from .cards.poses import Poses as Poses
from .cards.stock import Kind as Kind, Stock as Stock
from .castle.model import Card as Card, Castle as Castle
from .castle.plan import (
    Colonnade as Colonnade,
    Column as Column,
    Floor as Floor,
    Grid as Grid,
    Heap as Heap,
    Pyramid as Pyramid,
    Single as Single,
    Tent as Tent,
    Tower as Tower,
    Weight as Weight,
)
from .design.findings import Findings as Findings
from .errors import InputError as InputError
from .games.checking import Appraisal as Appraisal, check as check, score as score
from .games.comparison import Comparison as Comparison, compare_rules as compare_rules
from .games.designing import design_castle as design_castle
from .games.game import Game as Game, IllegalMoveError as IllegalMoveError, Played as Played
from .games.match import MatchResult as MatchResult, match as match
from .games.moves import (
    Bring as Bring,
    Carry as Carry,
    Draw as Draw,
    Finish as Finish,
    Gesture as Gesture,
    Pass as Pass,
    Place as Place,
    Pull as Pull,
    Shake as Shake,
    Stand as Stand,
    StartAgain as StartAgain,
    TakeBack as TakeBack,
    Wait as Wait,
)
from .games.variants import Variant as Variant, load_variant as load_variant
from .motion.base import Motion as Motion
from .motion.carry import walked_carry as walked_carry
from .motion.quake import synthetic_quake as synthetic_quake
from .motion.record import Record as Record, Recorded as Recorded
from .motion.signals import Bump as Bump, Rising as Rising, Sine as Sine, Still as Still, Tilt as Tilt
from .motion.measures import MotionSummary as MotionSummary
from .motion.wind import (
    Draught as Draught,
    GustyWind as GustyWind,
    Puff as Puff,
    RisingWind as RisingWind,
    SteadyWind as SteadyWind,
)
from .output.export import Exported as Exported, export as export
from .output.instructions import Booklet as Booklet, BookletStep as BookletStep, instructions as instructions
from .output.motion_plot import plot_motion as plot_motion
from .output.run_plot import plot_run as plot_run
from .output.strength_plot import plot_strength as plot_strength
from .physics.air import Air as Air
from .physics.world import Contacts as Contacts, DivergedError as DivergedError
from .rating.rate import RatingInterrupted as RatingInterrupted, rate as rate
from .rating.results import CastleRating as CastleRating, Rating as Rating
from .records import parse_record as parse_record, read_record as read_record
from .scenario import Scenario as Scenario, load as load, save_scenario as save_scenario
from .simulation.blow import blow as blow
from .simulation.check import Check as Check
from .simulation.events import carry as carry, shake as shake, stand as stand
from .simulation.replay import History as History
from .simulation.load_test import load_test as load_test
from .simulation.loop import Run as Run, Script as Script
from .simulation.pull import pull as pull, pulls as pulls
from .simulation.replay import Replay as Replay
from .simulation.replay_file import load_replay as load_replay, save_replay as save_replay
from .simulation.results import (
    BlowResult as BlowResult,
    CarryResult as CarryResult,
    CastleResult as CastleResult,
    Cause as Cause,
    Fall as Fall,
    LoadResult as LoadResult,
    Mechanism as Mechanism,
    PullResult as PullResult,
    Result as Result,
    Verdict as Verdict,
)
from .simulation.scripted import Simulation as Simulation, SimulationState as SimulationState
from .simulation.stage import Stage as Stage, set_up as set_up
from .validation import validate as validate
from .validation.case import CaseOutcome as CaseOutcome
from .viewer.app import open_viewer as open_viewer, show_viewer as show_viewer
from .viewer.background import Job as Job
from .viewer.film import Shot as Shot, render as render
from .viewer.modes.base import Hud as Hud, Mode as Mode
from .viewer.playing.mode import game_viewer as game_viewer
from .viewer.scene import SceneCards as SceneCards, Scene as Scene
from .viewer.shell.viewer import Viewer as Viewer
from .viewer.ui.rows import Button as Button

__version__: str

"""What a player may try, and what the cards then do. Lengths are in metres and angles in radians."""

from dataclasses import dataclass
from typing import TypeAlias

from castle_sim.castle.model import Card, Castle
from castle_sim.castle.plan import Floor, Plan, Point, Single, Tent, Vector

Placeable: TypeAlias = Floor | Tent | Single

BROUGHT = "saved castle"  # The label of the cards that `Bring` places.
STROKE_S = 0.02  # Between the points of a hand's path.
LONGEST_PATH_S = 60.0


@dataclass(frozen=True)
class Gesture:
    """What a person's hand did: where it was, from where it began, at the end of each `STROKE_S`.

    At the end of the path it lets go. `help` runs from 0, for none, to 1, for a hand that is steadied.
    """

    path: tuple[Vector, ...] = ()
    help: float = 0.0


@dataclass(frozen=True)
class Place:
    """Add a floor, a tent or one card. `haste` runs from 0, slow and exact, to 1, quick and rough.

    Heki that come from shared piles are drawn as part of the move. Without values, the referee picks them.
    With a `hand`, the part starts 30 mm above its place and goes where the hand takes it, with no dice.
    """

    part: Placeable
    haste: float = 0.0
    hand: Gesture | None = None


@dataclass(frozen=True)
class Bring:
    """Build a whole saved castle on an empty place, for a shake."""

    plan: Plan


@dataclass(frozen=True)
class TakeBack:
    """Lift off the part that was placed last."""


@dataclass(frozen=True)
class StartAgain:
    """Take the whole castle down."""


@dataclass(frozen=True)
class Finish:
    """Call the castle finished, and leave it to stand untouched."""


@dataclass(frozen=True)
class Carry:
    """Carry the castle to the seat on the left. If a `hand` does not get it there, the usual walk follows."""

    hand: Gesture | None = None


@dataclass(frozen=True)
class Shake:
    """Shake the table under every castle: by hand along `path`, and then by machine until one is left.

    The path is where the hand is, from where it began, at the end of each `STROKE_S`.
    """

    path: tuple[Point, ...] = ()


@dataclass(frozen=True)
class Draw:
    """Take Heki of these values from the piles into the hand, without placing them."""

    values: tuple[int, ...]


@dataclass(frozen=True)
class Pass:
    """End the turn."""


@dataclass(frozen=True)
class Wait:
    """Do nothing, in a race on the real clock, so that the time which was spent counts."""


@dataclass(frozen=True)
class Stand:
    """Stand a Karigoya on the heap, before the pulling begins. At turn 0 its ridge runs along y."""

    at: Point = (0.0, 0.0)
    turn: float = 0.0


@dataclass(frozen=True)
class Pull:
    """Slide a Heki out of the heap, by default outward.

    With a `hand`, it follows a finger on its point `grip`, whatever the direction and the speed.
    """

    card: int
    direction: float | None = None
    speed: float = 0.1
    hand: Gesture | None = None
    grip: Point = (0.0, 0.0)  # From the card's middle, along its own x and y.


Move: TypeAlias = (
    Place | Bring | TakeBack | StartAgain | Finish | Carry | Shake | Draw | Pass | Wait | Stand | Pull
)

# Those that need no place, card or value.
PLAIN_MOVES: tuple[Move, ...] = (Finish(), Carry(), Shake(), TakeBack(), StartAgain(), Pass())


@dataclass(frozen=True)
class Turn:
    """A move as the game's history keeps it."""

    seat: int
    move: Move
    began: int  # How many moves had been made when it began. On the real clock, others may end meanwhile.
    spent: float = 0.0  # Real seconds.


def gesture_of(move: Move) -> Gesture | None:
    return move.hand if isinstance(move, Place | Carry | Pull) else None


@dataclass(frozen=True)
class Built:
    """The outcome of a move on one castle."""

    castle: Castle  # What is left standing.
    removed: tuple[Card, ...] = ()  # Taken off the table: fallen, or lifted off.
    collapsed: bool = False
    seconds: float = 0.0  # That the move took.
    share_survived: float = 1.0  # Of a carry.
    why: str = ""  # How any fall began, as a sentence.


@dataclass(frozen=True)
class Shaken:
    """The outcome of a shake, with an entry for each side."""

    castles: tuple[Castle, ...]  # As they lie afterwards.
    collapsed: tuple[bool, ...]
    seconds: tuple[float, ...]  # For which each stood.
    why: str = ""  # How the first collapse began.


@dataclass(frozen=True)
class Pulled:
    """The outcome of a pull."""

    heap: Castle
    removed: tuple[Card, ...]  # The card, if it came out, and every card of a toppled Karigoya.
    freed: bool
    why: str = ""


Outcome: TypeAlias = Built | Shaken | Pulled | None  # None for a move that touches no card on a table.

"""Quick statics of an outline, to choose what is worth simulating. Figures are steady accelerations in g.

Tents are taken to be rigid and buttresses are left out, so these only screen: the simulation decides.
"""

import cmath
import math
from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import csc_array

from castle_sim.cards.folds import panel_widths
from castle_sim.cards.stock import Kind, Stock
from castle_sim.design.genome import Storey
from castle_sim.design.outline import TABLE, Outline
from castle_sim.units import GRAM, MM, G

ARM = 50 * MM  # Moments are in units of this, and masses in grams, to suit the solver.
SAG = 5 * MM  # A floor that sags so far is taken to have failed.
# The share of a rigid storey's tipping limit that cards which bend keep, fitted to towers of 3 to 12 levels.
# On firm tents it is a half when the weight above, times its height, is so many times the floor's stiffness.
HALVING_MOMENT = 127.0
# On others, as in an Antei, it is a half under so many storeys, and this much under many more.
HALVING_STOREYS, LIMP_SHARE = 3.5, 0.33
FREE_EDGE, HELD_EDGES = 0.425, 4.0  # The buckling coefficients of a long plate.


def simple_limits(
    outline: Outline, stock: Stock, cap_allowance: float = 1.0, bending: bool = False
) -> list[float]:
    """The limits that have a closed form, each in its weakest direction.

    A bare tent's ridge slips; a storey sways; or all that is above some ridges or feet tips whole.
    The limit of the bare tents on top is multiplied by `cap_allowance`. With `bending`, a storey tips
    sooner if it relies on its floor's stiffness.
    """
    limits: list[float] = []
    mass, moment, lift = 0.0, 0j, 0.0  # Of all that is above: its mass times its place, and times its height.
    for above, (tier, joint) in enumerate(
        zip(outline.tiers[::-1], [None, *outline.joints[::-1]], strict=True)
    ):
        if joint is not None:
            floor = stock.spec(outline.genome.storeys[-above].floors[0].kind).material
            kept = _bending_share(joint.firmness, above, G * lift / min(floor.stiffness)) if bending else 1.0
            tipping = joint.support.depth(moment / mass) * mass / lift
            sway = min((mass * loaded + own) / (mass + inertia) for loaded, own, inertia in tier.bracing)
            limits += kept * tipping, sway
        if tier.tents and (joint is None or joint.has_bare_tent):
            limits.append(tier.bare_limit * (1.0 if joint else cap_allowance))
        for bodies, rise in ((tier.tents, tier.rise), (tier.floors, tier.thickness)):
            lift += mass * rise
            for area, own, _ in bodies:
                mass, moment, lift = mass + own, moment + own * area.middle, lift + own * rise / 2
            if bodies and bodies is tier.tents:
                limits.append(tier.footing.depth(moment / mass) * mass / lift)
    return limits


def _bending_share(firmness: float, storeys_above: int, moment: float) -> float:
    firm = 1 / (1 + (moment / HALVING_MOMENT) ** 2)
    limp = firm * max(1 / (1 + (storeys_above / HALVING_STOREYS) ** 3), LIMP_SHARE)
    return limp + firmness * (firm - limp)


def rough_load(outline: Outline, stock: Stock) -> float:
    """A guess at the newtons that cards which bend will carry, besides their own weight.

    Walls buckle and floors sag. Their limits combine as in Rankine's formula, so the weakest counts most.
    """
    weakness = 0.0
    for storey, tier in zip(outline.genome.storeys, outline.tiers, strict=True):
        if storey.tents:
            walls = sum(_buckling(tent.kind, stock) for tent in storey.tent_slots)
            weakness += 1 / (walls * math.cos(tier.lean))
    for storey, joint in zip(outline.genome.storeys[1:], outline.joints, strict=True):
        weakness += joint.span**3 / (6 * _rigidity(storey, stock) * SAG)  # As a beam loaded in its middle.
    carried = G * sum(body.mass for tier in outline.tiers[1:] for body in (*tier.floors, *tier.tents))
    # This is 1 / weakness − carried for a light castle, and stays over 0 for one that is too heavy.
    return 1 / (weakness * (1 + weakness * carried))


def rough_sway(outline: Outline, stock: Stock) -> float:
    """A guess at the share of a lean that floors which bend add to it. Near 1 a castle falls unaided.

    Each foot rests on a spring: the card between it and the nearest ridge, taken as a cantilever.
    """
    sway = mass = lift = 0.0
    above = zip(outline.genome.storeys[:0:-1], outline.tiers[:0:-1], outline.joints[::-1], strict=True)
    for storey, tier, joint in above:
        own = sum(tent.mass for tent in tier.tents)
        lift += (mass + own / 2) * tier.rise
        mass += own + sum(floor.mass for floor in tier.floors)
        if tier.feet:
            middles = [sum(foot.line) / 2 for foot in tier.feet]
            centre = sum(middles) / len(middles)
            # Half of the feet's second moment acts about each axis.
            arms = sum(abs(middle - centre) ** 2 for middle in middles) / 2
            sway += G * lift * joint.span**3 / (3 * _rigidity(storey, stock) * arms)
    return sway


def _rigidity(storey: Storey, stock: Stock) -> float:
    """Of one of its floors and that floor's ballast as a beam, in N·m²."""
    plies = (storey.floors[0].kind, *storey.ballast)
    return sum(min(stock.spec(kind).material.stiffness) * min(stock.size(kind)) for kind in plies)


def _buckling(kind: Kind, stock: Stock) -> float:
    """Euler's load for a tent's two pinned walls, or the sum of those of a column's panels as long plates."""
    spec = stock.spec(kind)
    if spec.folds:
        widths = panel_widths(spec.size[0], spec.folds)
        factors = np.array([FREE_EDGE, *[HELD_EDGES] * (len(widths) - 2), FREE_EDGE])
        return math.pi**2 * math.sqrt(math.prod(spec.material.stiffness)) * float((factors / widths).sum())
    slope, ridge = stock.wall_size(kind)
    return 2 * math.pi**2 * spec.material.stiffness[slope < ridge] * ridge / slope**2


class ReducedStatics:
    """The linear programme of `physics.statics`, made small: a tent is one body, and a line two contacts.

    What a rigid tent would hide is its ridge slipping, which is how most castles begin to fall. With walls
    of weight w, t = tan(lean), and a ceiling that presses by P and drags by S, a ridge holds at a g while

        |w·a + (1 + μt)·S| ≤ (1 + μt)·t·P + μt²·w
    """

    def __init__(self, outline: Outline, stock: Stock, cap_allowance: float = 1.0) -> None:
        self._most = stock.table_friction
        bodies = np.array(list(_bodies(outline)))
        contacts = np.array(list(_contacts(outline, stock)))
        centres, self._masses, self._friction = bodies[:, :3], bodies[:, 3], contacts[:, 5]
        # Each contact pushes its upper body, and pushes back on its lower one unless that is fixed.
        self._contact, side = np.nonzero(contacts[:, :2] != TABLE)
        self._body, self._sign = contacts[self._contact, side].astype(int), 1.0 - 2.0 * side
        self._arms = (contacts[self._contact, 2:5] - centres[self._body]) / ARM
        self._across, self._slopes = bodies[:, 4] + 1j * bodies[:, 5], bodies[:, 6]
        # A foot has less friction along its length than across it.
        uppers = contacts[self._contact, 0].astype(int)
        self._lengthwise, self._lost = 1j * self._across[uppers], 1 - contacts[self._contact, 6]
        self._card_friction, self._is_ridge = stock.friction, side == 1
        self._unloaded = stock.friction * self._slopes**2 * self._masses / 2  # What a ridge bears by itself.
        self._unloaded[len(bodies) - len(outline.tiers[-1].tents) :] *= cap_allowance

    def limit(self, direction: float) -> float:
        """The most that some set of contact forces can balance, when the table accelerates that way."""
        along, grip = cmath.rect(1.0, direction), 1 + self._card_friction * self._slopes
        # A column for each edge of each friction pyramid. A body has six rows, and two more for its ridge.
        slips = along * np.array([1, 1j, -1, -1j])[:, None] * self._friction[self._contact]
        slips -= self._lost * self._lengthwise * (slips * self._lengthwise.conjugate()).real
        forces = np.stack([slips.real, slips.imag, np.ones(slips.shape)], axis=-1) * self._sign[:, None]
        drags = (slips * self._across[self._body].conjugate()).real[..., None] * (1, -1)
        ridges = (drags - self._slopes[self._body, None]) * (grip[self._body] * self._is_ridge)[:, None]
        effects = np.concatenate([forces, np.cross(self._arms, forces), ridges], axis=-1)
        rows, columns = np.broadcast_arrays(
            8 * self._body[:, None] + np.arange(8), (4 * self._contact + np.arange(4)[:, None])[..., None]
        )
        # The last column is the acceleration.
        inertia, most = np.zeros((2, len(self._masses), 8))
        inertia[:, :2] = np.outer(self._masses, [-along.real, -along.imag])
        inertia[:, 6:] = np.outer(self._masses / 2 * (along * self._across.conjugate()).real, (1, -1))
        most[:, 2], most[:, 6:] = self._masses, self._unloaded[:, None]
        least, last = np.where(np.arange(8) < 6, most, -np.inf), 4 * len(self._friction)
        places = np.append(rows, np.arange(most.size)), np.append(columns, np.full(most.size, last))
        found = milp(
            np.append(np.zeros(last), -1.0),
            constraints=LinearConstraint(
                csc_array((np.append(effects, inertia), places)), least.ravel(), most.ravel()
            ),
            bounds=(0.0, np.append(np.full(last, np.inf), self._most)),
            options={"presolve": False},
        )
        return float(found.x[-1]) if found.success else 0.0


def _bodies(outline: Outline) -> Iterator[tuple[float, ...]]:
    """The centre and mass; and for a tent, the direction across its ridge and the tangent of its lean."""
    for number, (tier, height) in enumerate(zip(outline.tiers, _feet_heights(outline), strict=True)):
        for area, mass, _ in tier.floors if number else []:
            yield area.middle.real, area.middle.imag, height, mass / GRAM, 0.0, 0.0, 0.0
        for (middle, axis, _, _), mass, _ in tier.tents:
            across = axis if tier.lean else 0j  # A column has no ridge to slip.
            centre = middle.real, middle.imag, height + tier.rise / 2
            yield *centre, mass / GRAM, across.real, across.imag, math.tan(tier.lean)


def _feet_heights(outline: Outline) -> list[float]:
    tops = accumulate(tier.thickness + tier.rise for tier in outline.tiers)
    return [top - tier.rise for top, tier in zip(tops, outline.tiers, strict=True)]


def _contacts(outline: Outline, stock: Stock) -> Iterator[tuple[float, ...]]:
    """The upper body, the lower one, the point, the friction, and the share of it that acts along a foot.

    The lowest floors count as the table.
    """
    first_floor = first_tent = 0
    for number, (tier, height) in enumerate(zip(outline.tiers, _feet_heights(outline), strict=True)):
        if number:
            first_floor = first_tent + len(outline.tiers[number - 1].tents)
            for tent, floor, line in outline.joints[number - 1].ridges:
                pair = first_floor + floor, first_tent + tent
                yield from ((*pair, end.real, end.imag, height, stock.friction, 1.0) for end in line)
            first_tent = first_floor + len(tier.floors)
        friction = stock.friction if tier.floors else stock.table_friction
        share = tier.traction / friction if friction and number < len(outline.joints) else 1.0
        for tent, floor, line in tier.feet:
            pair = first_tent + tent, first_floor + floor if number else TABLE
            yield from ((*pair, end.real, end.imag, height, friction, share) for end in line)

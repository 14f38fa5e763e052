"""The product's PyBullet engine, with other settings and a stopwatch."""

from dataclasses import dataclass

from castle_sim.physics.bullet import SOLVER, BulletWorld

from .stopwatch import Stopwatch


@dataclass(frozen=True)
class Bullet:
    """Settings. Those that are not here are the product's, such as its units and friction anchors."""

    step_ms: float
    iterations: int
    warm_start: float = SOLVER["warmStartingFactor"]
    contact_erp: float = SOLVER["contactERP"]
    friction_erp: float = SOLVER["frictionERP"]
    residual: float = 0.0  # At which it stops iterating early.

    def world(self, friction, table_friction):
        return TimedBulletWorld(friction, table_friction, self)


class TimedBulletWorld(BulletWorld):
    def __init__(self, friction, table_friction, settings):
        self._settings, self.stopwatch = settings, Stopwatch()
        super().__init__(friction, table_friction, settings.step_ms / 1000)
        self.own_step_s = self.step_s
        self._client.stepSimulation = self.stopwatch.timing(self._client.stepSimulation)

    def _clear(self):
        super()._clear()
        self._client.setPhysicsEngineParameter(
            numSolverIterations=self._settings.iterations,
            warmStartingFactor=self._settings.warm_start,
            contactERP=self._settings.contact_erp,
            frictionERP=self._settings.friction_erp,
            solverResidualThreshold=self._settings.residual,
        )

    def _divide_steps(self):
        """It is spared the shorter steps that keep fast cards from crossing in the product."""

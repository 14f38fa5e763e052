"""Step-by-step instructions for building a castle at a real table, as PDF or HTML."""

from castle_sim.output.instructions.booklet import Booklet, BookletStep
from castle_sim.output.instructions.writing import instructions

__all__ = ["Booklet", "BookletStep", "instructions"]

"""A released name for `castle_sim.records`."""

from castle_sim.records import UNITS, parse_record, read_record, unit_named

__all__ = ["UNITS", "parse_record", "read_record", "unit_named"]

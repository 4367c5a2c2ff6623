"""Whole-clip optimisation: one least-squares problem, banded in time."""

"""Trajectory optimisation: one non-linear least-squares problem over the whole clip, banded in time."""

"""The project's own clip, for the demo, the benchmark and the tests."""

from .capture_faults import add_capture_faults
from .posing import make_sample_clip

__all__ = ["add_capture_faults", "make_sample_clip"]

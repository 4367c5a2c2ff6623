"""The project's own clip, for the demo, the benchmark and the tests."""

from .capture_faults import as_captured
from .posing import performance

__all__ = ["as_captured", "performance"]

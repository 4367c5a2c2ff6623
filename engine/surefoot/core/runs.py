"""Runs of consecutive frames."""

import numpy as np


def find_runs(mask: np.ndarray) -> list[tuple[int, int]]:
    """(start, stop) of each unbroken stretch of True, with `stop` exclusive."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [(int(start), int(stop)) for start, stop in edges.reshape(-1, 2)]

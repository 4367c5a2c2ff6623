"""Runs of consecutive frames."""

import numpy as np


def find_runs(mask: np.ndarray) -> list[tuple[int, int]]:
    """(start, stop) of each unbroken stretch of True, with `stop` exclusive."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))

"""The cheapest sequence of hidden states."""

import numpy as np


def run_viterbi(transitions: np.ndarray, costs: np.ndarray, end_costs: np.ndarray) -> np.ndarray:
    """The cheapest states (T,), for `transitions` (T - 1, from, to), `costs` (T, states) and a cost at both ends."""
    total, came_from = costs[0] + end_costs, []
    for step in transitions + costs[1:, None]:
        candidates = total[:, None] + step
        total = candidates.min(0)
        came_from.append(candidates.argmin(0))
    path = [int((total + end_costs).argmin())]
    for choice in reversed(came_from):
        path.append(choice[path[-1]])
    return np.array(path[::-1])

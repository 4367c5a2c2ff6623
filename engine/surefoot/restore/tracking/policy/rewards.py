"""What a frame of tracking is worth. Each reward is at most 0, and errors are those of `crowd.OUTCOME`."""

import numpy as np

LOST_DISTANCE, LOST_POSE = 0.16, 0.1
"""Metres, on average over the joints, at which tracking has failed: in the world, and about the pelvis."""
LOST_HEIGHT = 0.2
"""Metres of the pelvis, or of a part that is on the floor."""
FALL_PENALTY = 15.0
HELP_PRICE = 5.0
"""For each body weight."""
ENERGY_PRICE = 2e-5
"""For each watt."""
JITTER_PRICE = 15.0
"""For each metre in a frame squared."""


def compute_tracking_reward(states: np.ndarray, outcomes: np.ndarray, relative: bool) -> np.ndarray:
    """Of the joints' positions, rotations, velocities and spins. A capture's path drifts, so adaptation is `relative`
    to the pelvis. It still minds the height, which the optimiser has made true."""
    position = outcomes["pose_error"] if relative else (outcomes["pose_error"] + outcomes["distance"]) / 2
    return (
        0.6 * np.exp(-(position + 0.8 * outcomes["height_error"]) / 0.06)
        + 0.15 * np.exp(-np.sqrt(states["turn_error"]) / 0.2)
        + 0.2 * np.exp(-outcomes["slip"] / 0.015)
        + 0.05 * np.exp(-np.sqrt(states["spin_error"]) / 3)
        - 1
    )


def compute_reward(states: np.ndarray, outcomes: np.ndarray, relative: bool) -> np.ndarray:
    effort = ENERGY_PRICE * outcomes["power"] + JITTER_PRICE * np.minimum(outcomes["jitter"], 0.03)
    return compute_tracking_reward(states, outcomes, relative) - effort - HELP_PRICE * outcomes["help"]


def has_lost_target(outcomes: np.ndarray, relative: bool) -> np.ndarray:
    """The pose is far off, the body is too low or too high, or a part bears on the floor that should be well clear."""
    strayed = (outcomes["pose_error"] > LOST_POSE) | (outcomes["height_error"] > LOST_HEIGHT)
    strayed |= outcomes["wrong_touch"] > LOST_HEIGHT
    return strayed if relative else strayed | (outcomes["distance"] > LOST_DISTANCE)

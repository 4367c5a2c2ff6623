"""The reward for one frame, which is at most 0, and the test that ends an episode.

Arguments are `SIM_STATE` and `OUTCOME` records. With `relative`, the horizontal position is ignored, because a
capture's path drifts. The height still counts, since the optimiser has corrected it.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class RewardSettings:
    """Each tracking term is weight * exp(-error / scale). Their weights add up to 1."""

    position_weight: float = 0.6
    position_scale: float = 0.06
    """Metres."""
    height_share: float = 0.8
    """This share of the pelvis's height error is added to the position error."""
    rotation_weight: float = 0.15
    rotation_scale: float = 0.2
    """Radians."""
    velocity_weight: float = 0.2
    velocity_scale: float = 0.015
    """Metres a frame."""
    angular_velocity_weight: float = 0.05
    angular_velocity_scale: float = 3.0
    """rad/s."""

    residual_penalty: float = 5.0
    """For each body weight of residual wrench."""
    power_penalty: float = 2e-5
    """For each watt."""
    jitter_penalty: float = 15.0
    """For each metre a frame squared, up to `max_penalised_jitter`."""
    max_penalised_jitter: float = 0.03
    fall_penalty: float = 35.0
    """For losing the target. It must outweigh the rewards, all below 0, that a fall escapes."""

    max_position_error: float = 0.12
    """Metres. The target is lost beyond this, or beyond either of the next two."""
    max_pose_error: float = 0.1
    max_height_error: float = 0.2
    """Metres, of the pelvis, or of a joint that is on the floor when it should not be."""


REWARD_SETTINGS = RewardSettings()


def compute_tracking_reward(
    states: np.ndarray, outcomes: np.ndarray, settings: RewardSettings, relative: bool
) -> np.ndarray:
    position = outcomes["pose_error"] if relative else (outcomes["pose_error"] + outcomes["position_error"]) / 2
    position = position + settings.height_share * outcomes["height_error"]
    rotation, angular_velocity = np.sqrt(states["rotation_error"]), np.sqrt(states["angular_velocity_error"])
    return (
        settings.position_weight * np.exp(-position / settings.position_scale)
        + settings.rotation_weight * np.exp(-rotation / settings.rotation_scale)
        + settings.velocity_weight * np.exp(-outcomes["velocity_error"] / settings.velocity_scale)
        + settings.angular_velocity_weight * np.exp(-angular_velocity / settings.angular_velocity_scale)
        - 1
    )


def compute_reward(states: np.ndarray, outcomes: np.ndarray, settings: RewardSettings, relative: bool) -> np.ndarray:
    jitter = np.minimum(outcomes["jitter"], settings.max_penalised_jitter)
    effort = settings.power_penalty * outcomes["power"] + settings.jitter_penalty * jitter
    residual = settings.residual_penalty * outcomes["residual_bw"]
    return compute_tracking_reward(states, outcomes, settings, relative) - effort - residual


def has_lost_target(outcomes: np.ndarray, settings: RewardSettings, relative: bool) -> np.ndarray:
    """The pose is far off, the body is too low or too high, or a part is on the floor that should be well above it."""
    lost = (outcomes["pose_error"] > settings.max_pose_error) | (outcomes["height_error"] > settings.max_height_error)
    lost |= outcomes["wrong_contact"] > settings.max_height_error
    return lost if relative else lost | (outcomes["position_error"] > settings.max_position_error)

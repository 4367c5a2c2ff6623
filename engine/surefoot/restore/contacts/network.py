"""The contact network. One forward pass serves torch tensors in training and numpy arrays in the engine."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly, sample_motion
from ...core.nn import load_weights
from .features import NETWORK_FPS, compute_contact_features
from .long_flight import find_long_flights

DILATIONS = (1, 2, 4, 8, 1, 3)
PART_DILATIONS = (1, 2)
REACH = sum(DILATIONS) + sum(PART_DILATIONS)
"""Frames that the network looks ahead and back."""


def forward(
    weights: Mapping[str, Any], whole: Any, parts: Any, drop: Callable[[Any], Any] = lambda values: values
) -> tuple[Any, Any]:
    """Logits of contact (T, ..., parts) and of flight (T, ...), from features with `REACH` more frames at each end.

    A stack of dilated convolutions reads the whole body. A smaller one, shared by all parts so that hands learn from
    feet, then reads each part in that context.
    """

    def dense(name: str, values: Any) -> Any:
        return values @ weights[f"{name}.matrix"] + weights[f"{name}.bias"]

    def block(name: str, values: Any, step: int) -> Any:
        middle = values[step:-step]
        mixed = dense(f"{name}.now", middle) + values[: -2 * step] @ weights[f"{name}.before.matrix"]
        mixed = mixed + values[2 * step :] @ weights[f"{name}.after.matrix"]
        return middle + dense(f"{name}.out", drop(mixed.clip(min=0)))

    context = dense("whole", drop(whole)) + drop(parts.reshape(*whole.shape[:-1], -1)) @ weights["all_parts.matrix"]
    for index, step in enumerate(DILATIONS):
        context = block(f"body{index}", context, step)

    each = dense("part", parts[sum(DILATIONS) : -sum(DILATIONS)])
    each = each + dense("context", drop(context)).reshape(each.shape)
    for index, step in enumerate(PART_DILATIONS):
        each = block(f"part{index}", each, step)
    flight = dense("flight", context[sum(PART_DILATIONS) : -sum(PART_DILATIONS)])
    return dense("contact", each)[..., 0], flight[..., 0]


def pad_features(features: np.ndarray) -> np.ndarray:
    return features[np.clip(np.arange(-REACH, len(features) + REACH), 0, len(features) - 1)]


def run_network(motion: Motion) -> tuple[np.ndarray, np.ndarray]:
    """The chance that each part rests on the floor (T, parts), and that the body is in flight (T,)."""
    whole, parts = compute_contact_features(motion)
    contact, flight = forward(load_weights("contacts"), pad_features(whole), pad_features(parts))
    return expit(contact.astype(float)), expit(flight.astype(float))


class ContactProbabilities(NamedTuple):
    contact: np.ndarray
    flight: np.ndarray


def predict_contacts(motion: Motion) -> ContactProbabilities:
    """`run_network`, for a motion at any rate, and for flights that are longer than any the network has seen."""
    pace = motion.fps / NETWORK_FPS
    probabilities = run_network(sample_motion(motion, np.arange(0, len(motion) - 1 + pace / 2, pace), NETWORK_FPS))
    contact, flight = (sample_linearly(values, np.arange(len(motion)) / pace) for values in probabilities)
    aloft = find_long_flights(motion)
    return ContactProbabilities(contact * ~aloft[:, None], np.maximum(flight, aloft))

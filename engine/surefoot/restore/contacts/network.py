"""The contact network. One forward pass serves torch tensors in training and numpy arrays in the engine."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS, sample_linearly, sample_motion
from ...core.nn import load_weights, run_dense, run_dilated_block
from ..side_by_side import map_side_by_side
from .features import MIRRORED_PARTS, compute_contact_features, mirror_features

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
    context = run_dense(weights, "whole", drop(whole))
    context = context + run_dense(weights, "all_parts", drop(parts.reshape(*whole.shape[:-1], -1)))
    for index, dilation in enumerate(DILATIONS):
        context = run_dilated_block(weights, f"body{index}", context, dilation, dropout=drop)
    each = run_dense(weights, "part", parts[sum(DILATIONS) : -sum(DILATIONS)])
    each = each + run_dense(weights, "context", drop(context)).reshape(each.shape)
    for index, dilation in enumerate(PART_DILATIONS):
        each = run_dilated_block(weights, f"part{index}", each, dilation, dropout=drop)
    flight = run_dense(weights, "flight", context[sum(PART_DILATIONS) : -sum(PART_DILATIONS)])
    return run_dense(weights, "contact", each)[..., 0], flight[..., 0]


def average_with_mirror_image(
    weights: Mapping[str, np.ndarray], whole: np.ndarray, parts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`forward`, so that a motion and its mirror image get the same answer."""
    both = (whole, parts), mirror_features(whole, parts)
    (contact, flight), (mirrored_contact, mirrored_flight) = map_side_by_side(
        lambda each: forward(weights, *each), both
    )
    return (contact + mirrored_contact[..., MIRRORED_PARTS]) / 2, (flight + mirrored_flight) / 2


def pad_features(features: np.ndarray) -> np.ndarray:
    return features[np.clip(np.arange(-REACH, len(features) + REACH), 0, len(features) - 1)]


def run_network(motion: Motion) -> tuple[np.ndarray, np.ndarray]:
    """The probability that each part bears on something (T, parts), and that the body is in flight (T,)."""
    whole, parts = compute_contact_features(motion)
    contact, flight = average_with_mirror_image(load_weights("contacts"), pad_features(whole), pad_features(parts))
    return expit(contact.astype(float)), expit(flight.astype(float))


class ContactProbabilities(NamedTuple):
    """That each part bears weight (T, parts), and that the body is in flight (T,)."""

    contact: np.ndarray
    flight: np.ndarray

    def without_contacts(self, frames: np.ndarray) -> "ContactProbabilities":
        """With nothing down in the `frames` (T,)."""
        return ContactProbabilities(self.contact * ~frames[:, None], np.maximum(self.flight, frames))


def predict_contacts(motion: Motion) -> ContactProbabilities:
    """Run the network on a motion at any rate."""
    pace = motion.fps / NATIVE_FPS
    probabilities = run_network(sample_motion(motion, np.arange(0, len(motion) - 1 + pace / 2, pace), NATIVE_FPS))
    contact, flight = (sample_linearly(values, np.arange(len(motion)) / pace) for values in probabilities)
    return ContactProbabilities(contact, flight)

"""The motion prior: an autoregressive conditional VAE that draws the particles' next accelerations.

It sees an adult-sized body on level ground at z = 0, in steps of 1/30 s: velocities are metres a step, and
accelerations metres a step squared. Every array may have leading batch axes, as it does in training.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from ..motion.mirror import mirror_joints
from ..motion.skeleton import JOINT, JOINT_COUNT
from ..nn import Weights, load_weights, relu, run_dense, sigmoid
from .character.particles import FEET, HORIZONTAL, KNEES, MASS_SHARES, UP, WRISTS, compute_heading, heading_to_axes

LATENT_SIZE = 16
LOOK_AHEAD = np.array([4, 10])
"""Steps to the goal's later poses that the prior is shown."""
CONTACT_LOOK_AHEAD = np.array([1, 3, 6, 10])
"""Steps to the goal's later foot contacts that the prior is shown."""
LANDMARKS = np.array([JOINT["pelvis"], JOINT["head"], *KNEES, *FEET, *WRISTS])
ACCELERATION_UNIT = 0.005
"""The unit of the network's output, in metres a step squared."""
CUE_COUNT = 4
_LANDMARKS_TWICE = np.tile(LANDMARKS, len(LOOK_AHEAD))
_MIRRORED_PAIRS = np.arange(2 * len(CONTACT_LOOK_AHEAD)) ^ 1
_MIRRORED_LANDMARKS = np.arange(len(_LANDMARKS_TWICE)) ^ (np.arange(len(_LANDMARKS_TWICE)) % len(LANDMARKS) >= 2)
"""After the pelvis and the head, the landmarks come in pairs."""


class Goal(NamedTuple):
    """The motion that the body should keep up with. Its origin is on the ground under its present centre of mass."""

    positions: np.ndarray  # (22, 3)
    velocities: np.ndarray  # (22, 3)
    accelerations: np.ndarray  # (22, 3)
    later: np.ndarray  # (20, 3) the `LANDMARKS` at each `LOOK_AHEAD`
    planted: np.ndarray  # (8,) both feet at each `CONTACT_LOOK_AHEAD`


class PriorInput(NamedTuple):
    positions: np.ndarray  # (22, 3)
    velocities: np.ndarray  # (22, 3)
    clearances: np.ndarray  # (4,) of the `FEET` particles, above where they stand
    goal: Goal


class PriorSamples(NamedTuple):
    accelerations: np.ndarray  # (N, 22, 3)
    contacts: np.ndarray  # (N, 4) how likely each heel, then each ball, is to be down after the step


class Prior(Protocol):
    def sample(self, observed: PriorInput, noise: np.ndarray) -> PriorSamples:
        """One next frame for each row of the standard normal `noise` (N, `LATENT_SIZE`). Zeros give the mean."""


def extract_goal(positions: np.ndarray, planted: np.ndarray, step: np.ndarray, last: np.ndarray) -> Goal:
    """The goal at `step` of a clip's particles (T, 22, 3) and planted feet (T, 2).

    `step` is at least 1, and nothing past `last` is read.
    """
    before, now, after = positions[step - 1], positions[step], positions[np.minimum(step + 1, last)]
    origin = (MASS_SHARES @ now * HORIZONTAL).astype(now.dtype)[..., None, :]
    step, last = step[..., None], last[..., None]
    later = positions[np.minimum(step + LOOK_AHEAD, last)[..., None], LANDMARKS].reshape(*now.shape[:-2], -1, 3)
    feet = planted[np.minimum(step + CONTACT_LOOK_AHEAD, last)].reshape(*now.shape[:-2], -1)
    return Goal(now - origin, now - before, after - 2 * now + before, later - origin, feet)


def compute_features(observed: PriorInput) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The network's input, its cues (4, 22, 3), and the heading's axes (3, 3) in which both are given.

    The cues are four simple accelerations: the goal's own, toward its pose, toward its velocity, and to a stop. The
    network predicts a gain on each for every particle, which generalises to poses that it never saw.
    """
    positions, velocities, clearances, goal = observed
    axes, batch = heading_to_axes(compute_heading(positions)).astype(positions.dtype), positions.shape[:-2]
    shares = MASS_SHARES.astype(positions.dtype)
    pose = (positions - (shares @ positions * HORIZONTAL.astype(positions.dtype))[..., None, :]) @ axes
    moving = velocities @ axes
    pose_gap, speed_gap = goal.positions @ axes - pose, goal.velocities @ axes - moving
    travel, travel_gap = (shares @ moving)[..., None, :], (shares @ speed_gap)[..., None, :]
    speed_gap, pull = speed_gap - travel_gap, goal.accelerations @ axes
    # Each factor brings its part to about unit size.
    parts = [
        4 * (pose - pose[..., :1, :] * UP.astype(positions.dtype)),
        10 * pose[..., 0, 2] - 9,
        40 * (moving - travel),
        60 * travel,
        np.tanh(120 * moving[..., FEET, :]),
        np.tanh(25 * clearances) * 2,
        8 * pose_gap,
        40 * speed_gap,
        120 * travel_gap,
        np.tanh(100 * pull[..., LANDMARKS, :]),
        2 * (goal.later @ axes - pose[..., _LANDMARKS_TWICE, :]),
        goal.planted * np.float32(2) - 1,
    ]
    features = np.concatenate([part.reshape(*batch, -1) for part in parts], axis=-1, dtype=np.float32)
    cues = np.concatenate([pull, 0.05 * pose_gap, 0.3 * speed_gap, -0.5 * moving], axis=-2) / ACCELERATION_UNIT
    return features, cues.astype(np.float32).reshape(*batch, CUE_COUNT, JOINT_COUNT, 3), axes


def encode_context(weights: Weights, features: Any) -> Any:
    """The deep part of the network, which a whole batch of samples shares. It takes numpy arrays or torch tensors."""
    hidden = relu(run_dense(weights, "input", features))
    for layer in ("first", "second"):
        hidden = hidden + relu(run_dense(weights, layer, hidden))
    return run_dense(weights, "context", hidden)


def decode(weights: Weights, context: Any, code: Any, cues: Any) -> tuple[Any, Any]:
    """Accelerations (N, 22, 3) in `ACCELERATION_UNIT`s and contact logits (N, 4), for codes (N, `LATENT_SIZE`)."""
    outputs = run_dense(weights, "output", relu(context + run_dense(weights, "code", code)))
    own, gains = 3 * JOINT_COUNT, CUE_COUNT * JOINT_COUNT
    cued = (outputs[:, own : own + gains].reshape(-1, CUE_COUNT, JOINT_COUNT, 1) * cues).sum(1)
    return outputs[:, :own].reshape(-1, JOINT_COUNT, 3) + cued, 4 * outputs[:, own + gains :]


def sample_mirrored(prior: Prior, observed: PriorInput, noise: np.ndarray) -> PriorSamples:
    """The samples with left and right exchanged. The prior steps with its right foot when either would do."""
    positions, velocities, clearances, goal = observed
    now = mirror_joints(np.array([positions, velocities, *goal[:3]]))
    later, planted = goal.later[_MIRRORED_LANDMARKS] * (-1, 1, 1), goal.planted[_MIRRORED_PAIRS]
    mirrored = PriorInput(now[0], now[1], clearances[_MIRRORED_PAIRS[:4]], Goal(now[2], now[3], now[4], later, planted))
    accelerations, contacts = prior.sample(mirrored, noise)
    return PriorSamples(mirror_joints(accelerations), contacts[:, _MIRRORED_PAIRS[:4]])


class LearnedPrior:
    """It uses the shipped models/prior.npz, unless it is given other weights."""

    def __init__(self, weights: Weights | None = None) -> None:
        self._weights = weights

    def sample(self, observed: PriorInput, noise: np.ndarray) -> PriorSamples:
        weights = self._weights or load_weights("prior")
        features, cues, axes = compute_features(observed)
        context = encode_context(weights, np.minimum(np.maximum(features, -12), 12))
        accelerations, logits = decode(weights, context, noise.astype(np.float32), cues)
        in_world = accelerations.reshape(-1, 3) @ (ACCELERATION_UNIT * axes.T)
        return PriorSamples(in_world.reshape(accelerations.shape), sigmoid(logits))

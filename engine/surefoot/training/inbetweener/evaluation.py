"""The card's figures: the joints' mean distance from the truth, about the pelvis, in spans that hide all of a frame."""

import numpy as np

from ...core.motion.kinematics import local_to_pelvis_frame
from ...core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...restore.repair.inbetweening.conditions import count_frames_to_known
from ...restore.repair.inbetweening.diffusion import sample_inbetween
from ...restore.repair.inbetweening.unet import UNet
from ...restore.repair.parts import PART_NAMES, PATH
from .dataset import FilmedClips, InbetweenerBatch, centre_spans, make_batch


def evaluate(unet: UNet, film: FilmedClips, count: int, path_known: bool = False) -> dict[str, float]:
    """Millimetres, over `count` spans of 6 to 30 frames."""
    random = np.random.default_rng(0)
    hidden = centre_spans(random.integers(6, 31, count))[..., None].repeat(len(PART_NAMES), axis=-1)
    hidden[..., PATH] &= not path_known
    batch = make_batch([(film, count)], hidden, np.ones(count, bool), random)
    guess, observations = batch.guess, batch.observations
    blind = type(observations)(*map(np.zeros_like, observations))
    results = {
        "spherical interpolation": _interpolated(guess.rotations, hidden[..., :1]),
        "first guess": guess.rotations,
        "context alone": sample_inbetween(unet, guess, blind, None)[0],
        "another take": sample_inbetween(unet, guess, blind, random)[0],
        "with masks": sample_inbetween(unet, guess, observations._replace(confidence=blind.confidence), None)[0],
        "with keypoints": sample_inbetween(unet, guess, observations._replace(masks=blind.masks), None)[0],
        "with both": sample_inbetween(unet, guess, observations, None)[0],
    }
    return {name: round(1000 * _error(batch, rotations), 1) for name, rotations in results.items()}


def _interpolated(rotations: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    since, until = (frames[..., 0].astype(int) for frames in count_frames_to_known(hidden))
    windows, frames = np.indices(since.shape)
    before, after = rotations[windows, frames - since], rotations[windows, frames + until]
    share = (since / np.maximum(since + until, 1))[..., None, None]
    return before @ rotvec_to_matrix(share * matrix_to_rotvec(transpose(before) @ after))


def _error(batch: InbetweenerBatch, rotations: np.ndarray) -> float:
    guess = batch.guess
    pelvis_relative = (transpose(guess.pelvis) @ rotations[:, :, 0])[:, :, None] @ local_to_pelvis_frame(rotations)
    return float(np.linalg.norm(guess.joints(pelvis_relative) - batch.joints, axis=-1)[guess.hidden[..., 0]].mean())

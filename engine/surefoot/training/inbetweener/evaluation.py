"""The figures in the in-betweener's model card."""

import numpy as np

from ...core.motion.resampling import slerp
from ...core.nn import Weights
from ...restore.repair.inbetweening.conditions import CameraObservations, count_frames_to_known
from ...restore.repair.inbetweening.diffusion import sample_inbetween
from ...restore.repair.parts import PART_NAMES, PATH
from .dataset import FilmedClips, InbetweenerBatch, centre_spans, local_to_guess_frame, make_batch


def evaluate(weights: Weights, clips: FilmedClips, count: int, path_known: bool = False) -> str:
    """The joints' mean error relative to the pelvis, by each method, in `count` spans of 6 to 30 hidden frames."""
    random = np.random.default_rng(0)
    hidden = centre_spans(random.integers(6, 31, count))[..., None].repeat(len(PART_NAMES), axis=-1)
    hidden[..., PATH] &= not path_known
    batch = make_batch([(clips, count)], hidden, np.ones(count, bool), random)
    guess, observations = batch.guess, batch.observations
    nothing = CameraObservations(*map(np.zeros_like, observations))
    results = {
        "spherical interpolation": _slerp_hidden(guess.rotations, hidden[..., :1]),
        "first guess": guess.rotations,
        "context alone": sample_inbetween(weights, guess, nothing, None)[0],
        "another take": sample_inbetween(weights, guess, nothing, random)[0],
        "with masks": sample_inbetween(weights, guess, observations._replace(confidence=nothing.confidence), None)[0],
        "with keypoints": sample_inbetween(weights, guess, observations._replace(masks=nothing.masks), None)[0],
        "with both": sample_inbetween(weights, guess, observations, None)[0],
    }
    return ", ".join(f"{name} {1000 * _measure_error(batch, local):.1f} mm" for name, local in results.items())


def _slerp_hidden(rotations: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """The baseline: spherical interpolation between the known frames on each side of a span."""
    since, until = (frames[..., 0].astype(int) for frames in count_frames_to_known(hidden))
    windows, frames = np.indices(since.shape)
    before, after = rotations[windows, frames - since], rotations[windows, frames + until]
    return slerp(before, after, (since / np.maximum(since + until, 1))[..., None, None])


def _measure_error(batch: InbetweenerBatch, local: np.ndarray) -> float:
    joints = batch.guess.joints(local_to_guess_frame(local, batch.guess))
    return float(np.linalg.norm(joints - batch.joints, axis=-1)[batch.guess.hidden[..., 0]].mean())

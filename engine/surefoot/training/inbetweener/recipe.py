"""Film the corpus, and train on it."""

from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from ...core.motion.motion import Motion
from ...restore.repair.device import choose_device
from ...restore.repair.inbetweening.mask_features import compute_patch_features, load_vit
from ...restore.repair.inbetweening.unet import UNet
from ..augmentation.variants import remix_motion
from ..data.corpus import CorpusClip
from ..data.windows import scale_to_adult, vary_pace
from ..module_fitting import fit_module
from .dataset import KEYPOINT_SHARE, MASK_SHARE, WINDOW_FRAMES, FilmedClips, draw_hidden_parts, make_batch
from .evaluation import evaluate
from .loss import compute_loss
from .rendering import draw_camera_axes, fit_mask_basis, render_silhouettes

BATCH = 128
LEARNING_RATE = 2.5e-3
VARIANTS = 10
"""Of each clip, without masks."""
LONGEST_FILMED = 240
"""Frames of each clip. The ViT costs more than all else."""
ERROR_SHARE = 0.4
CHECKED_SPANS = 200


class InbetweenerDataset(NamedTuple):
    plain: FilmedClips
    masked: FilmedClips
    held_out: FilmedClips
    basis: Any


def unfilmed(motions: list[Motion], random: np.random.Generator) -> FilmedClips:
    variants = [remix_motion(motion, motions[random.integers(len(motions))], random) for motion in motions * VARIANTS]
    return FilmedClips.of(variants, ERROR_SHARE, None, None, random)


def build_dataset(clips: list[CorpusClip], random: np.random.Generator) -> InbetweenerDataset:
    def excerpt(motion: Motion) -> Motion:
        start = random.integers(max(len(motion) - LONGEST_FILMED, 0) + 1)
        return motion[start : start + LONGEST_FILMED]

    clips = [clip for clip in clips if len(clip.motion) >= WINDOW_FRAMES]
    motions = [clip.motion for clip in clips if not clip.held_out]
    filmed = [excerpt(vary_pace(motion, random)) for motion in motions]
    vit = deepcopy(load_vit()).to(torch.bfloat16)
    crops = np.concatenate([render_silhouettes(motion[:1], draw_camera_axes(1, random), random) for motion in filmed])
    basis = fit_mask_basis(compute_patch_features(vit, crops))
    return InbetweenerDataset(
        unfilmed(motions, random),
        FilmedClips.of(filmed, ERROR_SHARE, vit, basis, random),
        FilmedClips.of([scale_to_adult(clip.motion) for clip in clips if clip.held_out], 0, vit, basis, random),
        basis,
    )


def train(films: InbetweenerDataset, out: Path, steps: int, random: np.random.Generator) -> UNet:
    unet = UNet()
    unet.mask_basis.copy_(films.basis)
    unet.to(choose_device())
    masked = round(BATCH * MASK_SHARE)

    def loss() -> Any:
        shares = [(films.plain, BATCH - masked), (films.masked, masked)]
        batch = make_batch(shares, draw_hidden_parts(BATCH, random), random.random(BATCH) < KEYPOINT_SHARE, random)
        return compute_loss(unet, batch, random)

    fit_module(unet, loss, lambda: evaluate(unet, films.held_out, CHECKED_SPANS), steps, LEARNING_RATE, out)
    return unet

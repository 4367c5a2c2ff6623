"""Film the corpus, and train on it."""

from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from ...core.motion.motion import Motion
from ...mcm.device import best_device
from ...mcm.inbetweener.mask_features import load_vit, patch_features
from ...mcm.inbetweener.unet import UNet
from ..corpus import CorpusClip
from ..module_fitting import fit_module
from ..pool import as_adult, varied
from .examples import KEYPOINT_SHARE, MASK_SHARE, WINDOW_FRAMES, Film, hidden_at_random, make_batch
from .figures import held_out_errors
from .filming import camera_axes, drawn, principal_basis
from .loss import loss_of
from .strangers import stranger

BATCH = 128
LEARNING_RATE = 2.5e-3
VARIANTS = 10
"""Of each clip, without masks."""
LONGEST_FILMED = 240
"""Frames of each clip. The ViT costs more than all else."""
ERROR_SHARE = 0.4
CHECKED_SPANS = 200


class Films(NamedTuple):
    plain: Film
    masked: Film
    held_out: Film
    basis: Any


def unfilmed(motions: list[Motion], random: np.random.Generator) -> Film:
    variants = [stranger(motion, motions[random.integers(len(motions))], random) for motion in motions * VARIANTS]
    return Film.of(variants, ERROR_SHARE, None, None, random)


def film(clips: list[CorpusClip], random: np.random.Generator) -> Films:
    def excerpt(motion: Motion) -> Motion:
        start = random.integers(max(len(motion) - LONGEST_FILMED, 0) + 1)
        return motion[start : start + LONGEST_FILMED]

    clips = [clip for clip in clips if len(clip.motion) >= WINDOW_FRAMES]
    motions = [clip.motion for clip in clips if not clip.held_out]
    filmed = [excerpt(varied(motion, random)) for motion in motions]
    vit = deepcopy(load_vit()).to(torch.bfloat16)
    crops = np.concatenate([drawn(motion[:1], camera_axes(1, random), random) for motion in filmed])
    basis = principal_basis(patch_features(vit, crops))
    return Films(
        unfilmed(motions, random),
        Film.of(filmed, ERROR_SHARE, vit, basis, random),
        Film.of([as_adult(clip.motion) for clip in clips if clip.held_out], 0, vit, basis, random),
        basis,
    )


def train(films: Films, out: Path, steps: int, random: np.random.Generator) -> UNet:
    unet = UNet()
    unet.mask_basis.copy_(films.basis)
    unet.to(best_device())
    masked = round(BATCH * MASK_SHARE)

    def loss() -> Any:
        shares = [(films.plain, BATCH - masked), (films.masked, masked)]
        batch = make_batch(shares, hidden_at_random(BATCH, random), random.random(BATCH) < KEYPOINT_SHARE, random)
        return loss_of(unet, batch, random)

    fit_module(unet, loss, lambda: held_out_errors(unet, films.held_out, CHECKED_SPANS), steps, LEARNING_RATE, out)
    return unet

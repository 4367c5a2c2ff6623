"""Encode a silhouette for the in-betweener, with the first layers of a pretrained vision transformer (ViT)."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...extras import require_extra
from ..silhouettes import Silhouette
from ..video.hub import fetch_hub_file

VIT = "facebook/dinov2-small"
VIT_WIDTH = 384
VIT_LAYERS = 2
"""A silhouette has only a shape, which the first layers already encode."""
CROP_METRES, CROP_CELLS = 2.3, 42
PATCHES, PATCH_WIDTH = 36, 8
"""A crop is upsampled twofold, into 6 by 6 patches. Each keeps its features' leading principal components."""
MASK_WIDTH = PATCHES * PATCH_WIDTH


def make_cell_centres(cells: int = CROP_CELLS) -> np.ndarray:
    """(cells, cells, 2) x and y in metres from a crop's middle."""
    ticks = ((np.arange(cells) + 0.5) / cells - 0.5) * CROP_METRES
    return np.stack(np.meshgrid(ticks, ticks), axis=-1).astype(np.float32)


def crop_silhouette(silhouette: Silhouette, middle: np.ndarray, pixels_per_metre: float) -> np.ndarray:
    """(cells, cells) the share of each cell that the person covers, about the pixel `middle`."""
    fine = silhouette.covers(middle + pixels_per_metre * make_cell_centres(2 * CROP_CELLS))
    return fine.reshape(CROP_CELLS, 2, CROP_CELLS, 2).mean((1, 3), dtype=np.float32)


def fetch_vit(download: bool = True, report: Callable[[float], None] = lambda done: None) -> Path:
    """The folder of its files, which are fetched from the hub if `download` allows."""
    require_extra("video", "Reading masks")
    files = [fetch_hub_file(VIT, name, download, report) for name in ("config.json", "model.safetensors")]
    return files[-1].parent


@cache
def load_vit(folder: Path, device: Any) -> Any:
    from transformers import Dinov2Model, logging

    logging.set_verbosity_error()  # or it would list the layers that are left out
    logging.disable_progress_bar()
    return Dinov2Model.from_pretrained(folder, num_hidden_layers=VIT_LAYERS).to(device)


def compute_patch_features(vit: Any, crops: np.ndarray) -> Any:
    """A tensor (N, PATCHES, VIT_WIDTH) for `crops` (N, cells, cells)."""
    import torch

    images = torch.nn.functional.interpolate(torch.from_numpy(crops)[:, None], scale_factor=2, mode="bilinear")
    images = (4 * images - 2).expand(-1, 3, -1, -1).to(vit.device, vit.dtype)
    with torch.no_grad():
        return vit(images).last_hidden_state[:, 1:].float().cpu()


def reduce_patch_features(patches: Any, basis: Any) -> np.ndarray:
    """(N, MASK_WIDTH). `basis` (VIT_WIDTH + PATCHES, PATCH_WIDTH) has the projection, then each patch's bias."""
    basis = np.asarray(basis)
    return (np.asarray(patches) @ basis[:VIT_WIDTH] + basis[VIT_WIDTH:]).reshape(len(patches), MASK_WIDTH)

"""SAM, on crops far smaller than the pictures that it was trained on."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import interpolate

from ..device import choose_device
from ..silhouettes import Silhouette
from .checkpoints import load_sam
from .crops import SamCrop

_WINDOW = 14
"""Cells across the windows that the encoder was trained to attend in."""
_MEAN, _SPREAD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class Segmenter:
    def __init__(self, checkpoint: Path) -> None:
        self._device = choose_device()
        sam = load_sam(checkpoint)
        parts = sam.image_encoder, sam.prompt_encoder, sam.mask_decoder
        self._encoder, self._prompter, self._decoder = (part.to(self._device) for part in parts)

    @torch.inference_mode()
    def mask(self, crop: SamCrop, working: Callable[[], None]) -> np.ndarray:
        """(h, w) bool. `working` is called many times on the way."""
        features = self._encode(self._tensor((crop.picture - _MEAN) / _SPREAD).permute(0, 3, 1, 2), working)
        shape = crop.picture.shape[:2]
        self._prompter.input_image_size, self._prompter.image_embedding_size = shape, features.shape[2:]
        box, points = self._tensor(crop.prompt.box), self._tensor(crop.prompt.points)
        on_person = points, torch.ones_like(points[..., 0])

        def guesses(points: tuple[torch.Tensor, torch.Tensor] | None, hint: torch.Tensor | None) -> torch.Tensor:
            """Logits (1, 4, h / 4, w / 4): the best guess, then three of other extents."""
            working()
            prompts = self._prompter(points, box, hint)
            return self._decoder.predict_masks(features, self._prompter.get_dense_pe(), *prompts)[0]

        def mask_of(logits: torch.Tensor) -> np.ndarray:
            return (interpolate(logits[:, :1], shape, mode="bilinear")[0, 0] > 0).cpu().numpy()

        # At this size one guess often holds only the skin, or drops a leg. Shown them all, SAM takes the whole person.
        hint, boxed = guesses(on_person, None).amax(1, keepdim=True), guesses(None, None)[:, :1]
        if Silhouette(mask_of(boxed)).covers(crop.prompt.points).mean() > 0.5:  # or else it chose the background
            hint = hint.maximum(boxed)
        return mask_of(guesses(on_person, hint))

    def _encode(self, picture: torch.Tensor, working: Callable[[], None]) -> torch.Tensor:
        """The encoder's own forward pass, with its position embedding and its windows fitted to the crop."""
        encoder = self._encoder
        cells = encoder.patch_embed(picture)
        positions = interpolate(encoder.pos_embed.permute(0, 3, 1, 2), cells.shape[1:3], mode="bilinear")
        cells = cells + positions.permute(0, 2, 3, 1)
        window = max(size for size in range(1, _WINDOW + 1) if not any(side % size for side in cells.shape[1:3]))
        for block in encoder.blocks:
            working()
            block.window_size = block.window_size and window
            cells = block(cells)
        return encoder.neck(cells.permute(0, 3, 1, 2))

    def _tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.tensor(values[None], dtype=torch.float32, device=self._device)

"""Run SAM on crops that are far smaller than the pictures it was trained on."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import interpolate

from ..silhouettes import Silhouette
from .checkpoints import load_sam
from .crops import SamCrop

_WINDOW = 14
"""The side, in patches, of the attention windows that the encoder was trained with."""
_MEAN, _STD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class Segmenter:
    def __init__(self, checkpoint: Path, device: torch.device) -> None:
        self._device = device
        sam = load_sam(checkpoint)
        parts = sam.image_encoder, sam.prompt_encoder, sam.mask_decoder
        self._encoder, self._prompter, self._decoder = (part.to(self._device) for part in parts)

    @torch.inference_mode()
    def segment(self, crop: SamCrop, heartbeat: Callable[[], None]) -> np.ndarray:
        """(h, w) bool. `heartbeat` is called often, and may raise to cancel."""
        features = self._encode(self._to_tensor((crop.picture - _MEAN) / _STD).permute(0, 3, 1, 2), heartbeat)
        shape = crop.picture.shape[:2]
        self._prompter.input_image_size, self._prompter.image_embedding_size = shape, features.shape[2:]
        box, points = self._to_tensor(crop.prompt.box), self._to_tensor(crop.prompt.points)
        on_person = points, torch.ones_like(points[..., 0])

        def predict_logits(points: tuple[torch.Tensor, torch.Tensor] | None, hint: torch.Tensor | None) -> torch.Tensor:
            """Logits (1, 4, h / 4, w / 4): SAM's single mask, then its three alternatives."""
            heartbeat()
            prompts = self._prompter(points, box, hint)
            return self._decoder.predict_masks(features, self._prompter.get_dense_pe(), *prompts)[0]

        def logits_to_mask(logits: torch.Tensor) -> np.ndarray:
            return (interpolate(logits[:, :1], shape, mode="bilinear")[0, 0] > 0).cpu().numpy()

        # At this size a single mask often holds only the skin, or lacks a leg. Given the union of all its masks as a
        # hint, SAM segments the whole person.
        hint, boxed = predict_logits(on_person, None).amax(1, keepdim=True), predict_logits(None, None)[:, :1]
        if Silhouette(logits_to_mask(boxed)).covers(crop.prompt.points).mean() > 0.5:  # or else it chose the background
            hint = hint.maximum(boxed)
        return logits_to_mask(predict_logits(on_person, hint))

    def _encode(self, picture: torch.Tensor, heartbeat: Callable[[], None]) -> torch.Tensor:
        """The encoder's own forward pass, with its position embedding and its windows fitted to the crop."""
        encoder = self._encoder
        cells = encoder.patch_embed(picture)
        positions = interpolate(encoder.pos_embed.permute(0, 3, 1, 2), cells.shape[1:3], mode="bilinear")
        cells = cells + positions.permute(0, 2, 3, 1)
        window = max(size for size in range(1, _WINDOW + 1) if not any(side % size for side in cells.shape[1:3]))
        for block in encoder.blocks:
            heartbeat()
            block.window_size = block.window_size and window
            cells = block(cells)
        return encoder.neck(cells.permute(0, 3, 1, 2))

    def _to_tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.tensor(values[None], dtype=torch.float32, device=self._device)

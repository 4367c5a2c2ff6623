"""A 1D UNet over time. Convolutions are written as linear layers, which CPUs run several times faster."""

from typing import Any

import torch
from torch import nn

from ..keypoints import KEYPOINT_JOINTS
from ..parts import PART_NAMES
from .conditions import POSE_WIDTH, STATE_WIDTH, Conditions
from .mask_features import MASK_WIDTH, PATCH_WIDTH, PATCHES, VIT_WIDTH

WIDTH, GATES = 256, 160
BLOCKS_DOWN, BLOCKS_AT_BOTTOM, BLOCKS_UP = (1, 2), 3, (2, 2)
WINDOW_FRAMES, STRIDE = 56, 8
"""The network is trained on windows of `WINDOW_FRAMES`, and takes any multiple of `STRIDE`."""
_KEYPOINTS = len(KEYPOINT_JOINTS)
_CONTEXT_WIDTH = 2 * POSE_WIDTH + 9 + 3 * len(PART_NAMES)
_MASK_LATENTS = 16


class GatedConvBlock(nn.Module):
    """A residual block: layer norm, a three-tap convolution, a ReLU-gated linear unit, and a linear layer."""

    def __init__(self) -> None:
        super().__init__()
        self.mix, self.out = nn.Linear(3 * WIDTH, 2 * GATES), nn.Linear(GATES, WIDTH, bias=False)
        nn.init.zeros_(self.out.weight)

    def forward(self, values: Any) -> Any:
        padded = nn.functional.pad(nn.functional.layer_norm(values, (WIDTH,)), (0, 0, 1, 1))
        taps = torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], dim=-1)
        gates, passed = self.mix(taps).chunk(2, dim=-1)
        return values + self.out(gates.relu() * passed)


def _make_blocks(count: int) -> Any:
    return nn.Sequential(*(GatedConvBlock() for _ in range(count)))


def _pair_frames(values: Any) -> Any:
    """Half as many frames, twice as wide."""
    return values.reshape(len(values), values.shape[1] // 2, -1)


def _unpair_frames(values: Any) -> Any:
    return values.reshape(len(values), values.shape[1] * 2, -1)


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mask_basis", torch.zeros(VIT_WIDTH + PATCHES, PATCH_WIDTH))
        self.mask_reader = nn.Sequential(
            nn.Linear(MASK_WIDTH + 3 * _KEYPOINTS, 384),
            nn.ReLU(),
            nn.Linear(384, 384),
            nn.ReLU(),
            nn.Linear(384, 2 * _KEYPOINTS + _MASK_LATENTS),
        )
        camera_width = (4 * _KEYPOINTS + 3) + (3 * _KEYPOINTS + _MASK_LATENTS + 7)
        self.enter = nn.Linear(2 * (STATE_WIDTH + 2 + _CONTEXT_WIDTH + camera_width), WIDTH)
        self.down = nn.ModuleList(map(_make_blocks, BLOCKS_DOWN))
        self.shrink = nn.ModuleList(nn.Linear(2 * WIDTH, WIDTH) for _ in BLOCKS_DOWN)
        self.bottom = _make_blocks(BLOCKS_AT_BOTTOM)
        self.grow = nn.ModuleList(nn.Linear(WIDTH, 2 * WIDTH) for _ in BLOCKS_UP)
        self.up = nn.ModuleList(map(_make_blocks, BLOCKS_UP))
        self.leave = nn.Linear(WIDTH, 2 * STATE_WIDTH)
        nn.init.zeros_(self.leave.weight)
        nn.init.zeros_(self.leave.bias)

    def read_masks(self, conditions: Conditions) -> tuple[Any, Any]:
        """The masks' embedding (B, T, C), and the shift (B, T, 12, 2) in the image that they predict for each joint.

        The embedding holds those shifts in the pelvis's frame, as the keypoints' residuals are.
        """
        masks, view, projected_joints = map(
            torch.as_tensor, (conditions.masks, conditions.view, conditions.projected_joints)
        )
        has_mask = masks.any(-1)
        read = masks.new_zeros(*has_mask.shape, 2 * _KEYPOINTS + _MASK_LATENTS)
        read[has_mask] = self.mask_reader(torch.cat([masks[has_mask], projected_joints[has_mask]], dim=-1)).float()
        shifts, present = read[..., _MASK_LATENTS:].unflatten(-1, (_KEYPOINTS, 2)), has_mask[..., None].float()
        turned = (shifts[..., None] * view[:, :, None]).sum(-2)
        return torch.cat([turned.flatten(2), read[..., :_MASK_LATENTS], present * view.flatten(2), present], -1), shifts

    def forward(self, noisy: Any, signal: Any, conditions: Conditions, mask_embedding: Any) -> Any:
        """The clean state (B, T, STATE_WIDTH), from `noisy`, which is `signal` (B, 1, 1) times it plus noise."""
        level = torch.cat([signal, (1 - signal**2).sqrt()], dim=-1).expand(-1, noisy.shape[1], -1)
        inputs = [signal * noisy, 2 * level, conditions.context, conditions.keypoints, mask_embedding]
        values, skips = self.enter(_pair_frames(torch.cat(inputs, dim=-1))), []
        for blocks, shrink in zip(self.down, self.shrink, strict=True):
            skips.append(blocks(values))
            values = shrink(_pair_frames(skips[-1]))
        values = self.bottom(values)
        for grow, blocks in zip(self.grow, self.up, strict=True):
            values = blocks(_unpair_frames(grow(values)) + skips.pop())
        return _unpair_frames(self.leave(values)).float() + signal**3 * noisy

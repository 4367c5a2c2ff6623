"""Load SAM from an original checkpoint or from the hub's, whose tensors have other names."""

import re
from pathlib import Path

import torch
from safetensors.torch import load_file
from segment_anything import sam_model_registry
from segment_anything.modeling import Sam

from ....core.errors import SurefootError

_SIZES = {768: "vit_b", 1024: "vit_l", 1280: "vit_h"}
"""The model's name, by the encoder's width."""
_HEADS = r"(hypernetworks_mlps\.\d|iou_prediction_head)"
_FROM_HUB = (
    (r"^vision_encoder\.layers", "image_encoder.blocks"),
    (r"^vision_encoder", "image_encoder"),
    (r"patch_embed\.projection", "patch_embed.proj"),
    (r"neck\.conv1", "neck.0"),
    (r"neck\.layer_norm1", "neck.1"),
    (r"neck\.conv2", "neck.2"),
    (r"neck\.layer_norm2", "neck.3"),
    (r"mask_embed\.conv1", "mask_downscaling.0"),
    (r"mask_embed\.layer_norm1", "mask_downscaling.1"),
    (r"mask_embed\.conv2", "mask_downscaling.3"),
    (r"mask_embed\.layer_norm2", "mask_downscaling.4"),
    (r"mask_embed\.conv3", "mask_downscaling.6"),
    (r"\.point_embed\.", ".point_embeddings."),
    (r".*embedding\.positional_embedding", "prompt_encoder.pe_layer.positional_encoding_gaussian_matrix"),
    (r"upscale_conv1", "output_upscaling.0"),
    (r"upscale_layer_norm", "output_upscaling.1"),
    (r"upscale_conv2", "output_upscaling.3"),
    (r"layer_norm", "norm"),
    (_HEADS + r"\.layers\.0", r"\1.layers.1"),
    (_HEADS + r"\.proj_in", r"\1.layers.0"),
    (_HEADS + r"\.proj_out", r"\1.layers.2"),
)
"""Substitutions that turn the hub's names into the segment-anything package's. Their order matters."""


def load_sam(path: Path) -> Sam:
    """From an original .pth or the hub's .safetensors, of any of the three sizes. Neither can run code."""
    try:
        if path.suffix.lower() in (".pth", ".pt", ".bin"):
            weights = torch.load(path, map_location="cpu", weights_only=True)
        else:
            weights = load_file(path)
        if "vision_encoder.pos_embed" in weights:
            weights = {_hub_name_to_original(name): values for name, values in weights.items()}
        with torch.device("meta"):  # random weights would take seconds to draw
            sam = sam_model_registry[_SIZES[weights["image_encoder.pos_embed"].shape[-1]]]()
        sam.load_state_dict({name: values.float() for name, values in weights.items()}, assign=True)
    except Exception as error:  # on other bytes, the loaders raise a dozen unrelated types
        raise SurefootError(
            f"{path} is damaged, or is not a checkpoint of the first SAM. Choose one such as sam_vit_b_01ec64.pth."
        ) from error
    return sam


def _hub_name_to_original(name: str) -> str:
    for pattern, replacement in _FROM_HUB:
        name = re.sub(pattern, replacement, name)
    return name

"""Train the contact network to find contacts and flight in a capture whose heights are wrong."""

from collections import deque
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ...core.errors import SurefootError
from ...core.nn import Weights, load_weights
from ...restore.contacts.network import DILATIONS, PART_DILATIONS, average_with_mirror_image, forward
from ...restore.contacts.parts import FEET, OTHER_PARTS
from ...restore.repair.device import choose_device
from ..command import CorpusPath, OutPath
from ..data.corpus import HELD_OUT_PERFORMERS
from ..loop import seed_generators, train
from ..networks import init_dense, make_trainable, to_tensor
from .clips import ContactClip, read_contact_clips
from .config import ContactNetworkConfig
from .dataset import ContactExample, ExampleMaker


def run(corpus: CorpusPath, out: OutPath, config: ContactNetworkConfig) -> None:
    """Train the contact network on a folder of studio clips, writing OUT at every checkpoint."""
    random, device = seed_generators(config.seed), choose_device()
    clips = read_contact_clips(corpus)
    examples = ExampleMaker([clip for clip in clips if not clip.held_out], config, random).mix()
    held_out = draw_held_out_examples(clips, config)
    buffer = deque(islice(examples, 10 * config.batch_size), config.buffer_size + config.new_examples_per_step)
    shipped = {name: torch.tensor(values) for name, values in load_weights("contacts").items()}
    weights = make_trainable(_init_weights(buffer[0], config) if config.fresh else shipped, device)

    def drop_channels(values: Any) -> Any:
        """Drop the same channels in every frame of a window. Otherwise neighbouring frames would fill the gaps."""
        return values * torch.nn.functional.dropout(torch.ones_like(values[:1]), config.dropout)

    def compute_loss() -> Any:
        buffer.extend(islice(examples, config.new_examples_per_step))
        drawn = [buffer[index] for index in random.integers(len(buffer), size=config.batch_size)]
        batch = stack_examples([each.mirrored() if random.random() < 0.5 else each for each in drawn])
        whole, parts, contact, flight = (to_tensor(column, device) for column in batch)
        with torch.autocast(device.type, torch.bfloat16):
            contact_logits, flight_logits = forward(weights, whole, parts, drop_channels)
        return config.contact_weight * _compute_loss(contact_logits, contact) + _compute_loss(flight_logits, flight)

    train(weights, compute_loss, config, out, lambda saved: evaluate(saved, held_out))


def draw_held_out_examples(clips: list[ContactClip], config: ContactNetworkConfig) -> dict[str, list[np.ndarray]]:
    """A batch of each recorded kind, from the held-out performers. On the floor, only sound clips count."""
    held_out = [clip for clip in clips if clip.held_out and not (clip.rough and clip.setting == "floor")]
    if not held_out:
        raise SurefootError(f"No clip is held out. List some by {', '.join(sorted(HELD_OUT_PERFORMERS))} in INDEX.tsv.")
    as_recorded = replace(config, rough_weight=1, carried_share=0, cut_share=0, slowed_share=0, faultless_share=0)
    maker = ExampleMaker(held_out, as_recorded, np.random.default_rng(config.seed))
    kinds = filter(maker.can_make, ("floor", "props"))
    return {kind: stack_examples([maker.make(kind) for _ in range(config.held_out_examples)]) for kind in kinds}


def _compute_loss(logits: Any, labels: Any) -> Any:
    """Unknown labels cost nothing."""
    return binary_cross_entropy_with_logits(logits.float(), labels.nan_to_num(), weight=(~labels.isnan()).float())


def _init_weights(example: ContactExample, config: ContactNetworkConfig) -> Weights:
    _, parts, part_features = example.parts.shape
    body_width, part_width = config.body_width, config.part_width
    shapes = {
        "whole": (example.whole.shape[1], body_width),
        "all_parts": (parts * part_features, body_width),
        "part": (part_features, part_width),
        "context": (body_width, parts * part_width),
        "contact": (part_width, 1),
        "flight": (body_width, 1),
    }
    for stack, width, dilations in (("body", body_width, DILATIONS), ("part", part_width, PART_DILATIONS)):
        for index in range(len(dilations)):
            shapes |= {f"{stack}{index}.{tap}": (width, width) for tap in ("before", "now", "after", "out")}
    weights: dict[str, Any] = {}
    for name, shape in shapes.items():
        weights |= init_dense(name, *shape, gain=0.5, bias=not name.endswith(("before", "after", "all_parts")))
    return weights


def stack_examples(examples: list[ContactExample]) -> list[np.ndarray]:
    """Each field of the examples as one array (T, B, ...)."""
    return [np.stack(column, axis=1).astype(np.float32) for column in zip(*examples, strict=True)]


def evaluate(weights: Weights, batches: dict[str, list[np.ndarray]]) -> str:
    scores = []
    for kind, (whole, parts, contact, flight) in batches.items():
        contact_logits, flight_logits = average_with_mirror_image(weights, whole, parts)
        feet, others = (_compute_f1(contact_logits[..., group], contact[..., group]) for group in (FEET, OTHER_PARTS))
        scores.append(
            f"{kind} F1 feet {feet:.3f}, other parts {others:.3f}, flight {_compute_f1(flight_logits, flight):.3f}"
        )
    return "; ".join(scores)


def _compute_f1(logits: np.ndarray, labels: np.ndarray) -> float:
    predicted, true = (logits > 0) & ~np.isnan(labels), labels > 0.5
    return float(2 * (predicted & true).sum() / max(predicted.sum() + true.sum(), 1))

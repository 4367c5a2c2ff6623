"""Train the contact network to find contacts and flight in a capture whose heights are wrong."""

from collections import deque
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ...core.nn import Weights
from ...restore.contacts.network import DILATIONS, PART_DILATIONS, forward
from ...restore.contacts.parts import FEET, OTHER_PARTS
from ...restore.repair.device import choose_device
from ..command import CorpusPath, OutPath
from ..data.corpus import read_corpus, split_corpus
from ..loop import seed_generators, train
from ..networks import init_dense, make_trainable, to_tensor
from .config import ContactNetworkConfig
from .dataset import ContactExample, draw_examples


def run(corpus: CorpusPath, out: OutPath, config: ContactNetworkConfig) -> None:
    """Train the contact network on a folder of studio clips, writing OUT at every checkpoint."""
    random, device = seed_generators(config.seed), choose_device()
    motions, held_out_motions = split_corpus(read_corpus(corpus))
    held_out = list(islice(draw_examples(held_out_motions, config, random), config.held_out_examples))
    examples = draw_examples(motions, config, random)
    buffer = deque(islice(examples, 10 * config.batch_size), config.buffer_size + config.new_examples_per_step)
    weights = make_trainable(_init_weights(buffer[0], config), device)

    def drop_channels(values: Any) -> Any:
        """Drop the same channels in every frame of a window. Otherwise neighbouring frames would fill the gaps."""
        return values * torch.nn.functional.dropout(torch.ones_like(values[:1]), config.dropout)

    def compute_loss() -> Any:
        buffer.extend(islice(examples, config.new_examples_per_step))
        batch = _stack([buffer[index] for index in random.integers(len(buffer), size=config.batch_size)])
        whole, parts, contact, flight = (to_tensor(column, device) for column in batch)
        with torch.autocast(device.type, torch.bfloat16):
            contact_logits, flight_logits = forward(weights, whole, parts, drop_channels)
        contact_loss = binary_cross_entropy_with_logits(contact_logits.float(), contact)
        return config.contact_weight * contact_loss + binary_cross_entropy_with_logits(flight_logits.float(), flight)

    train(weights, compute_loss, config, out, lambda saved: _evaluate(saved, held_out))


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


def _stack(examples: list[ContactExample]) -> list[np.ndarray]:
    """Each field of the examples as one array (T, B, ...)."""
    return [np.stack(column, axis=1).astype(np.float32) for column in zip(*examples, strict=True)]


def _evaluate(weights: Weights, examples: list[ContactExample]) -> str:
    whole, parts, contact, flight = _stack(examples)
    contact_logits, flight_logits = forward(weights, whole, parts)
    feet, others = (_compute_f1(contact_logits[..., group], contact[..., group]) for group in (FEET, OTHER_PARTS))
    return f"F1 feet {feet:.3f}, other parts {others:.3f}, flight {_compute_f1(flight_logits, flight):.3f}"


def _compute_f1(logits: np.ndarray, labels: np.ndarray) -> float:
    predicted, true = logits > 0, labels > 0.5
    return float(2 * (predicted & true).sum() / max(predicted.sum() + true.sum(), 1))

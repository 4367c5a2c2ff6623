"""Render the corpus, and train the in-betweener on it."""

from typing import Any

from ...restore.repair.device import choose_device
from ..command import CorpusPath, OutPath
from ..data.corpus import read_corpus
from ..loop import seed_generators, train
from ..networks import init_unet, make_trainable
from .config import InbetweenerConfig
from .dataset import build_dataset, draw_hidden_parts, make_batch
from .evaluation import evaluate
from .loss import compute_diffusion_loss


def run(corpus: CorpusPath, out: OutPath, config: InbetweenerConfig) -> None:
    """Train the in-betweener on a folder of studio clips, writing OUT at every checkpoint."""
    random = seed_generators(config.seed)
    dataset = build_dataset(read_corpus(corpus, props=True), config, random)
    device = choose_device()
    weights = {**make_trainable(init_unet(), device), "mask_basis": dataset.mask_basis.to(device)}
    masked = round(config.batch_size * config.mask_share)
    sources = [(dataset.unmasked, config.batch_size - masked), (dataset.masked, masked)]

    def compute_loss() -> Any:
        hidden = draw_hidden_parts(config.batch_size, config, random)
        has_keypoints = random.random(config.batch_size) < config.keypoint_share
        return compute_diffusion_loss(weights, make_batch(sources, hidden, has_keypoints, random), config, random)

    saved = train(
        weights, compute_loss, config, out, lambda now: evaluate(now, dataset.held_out, config.checkpoint_spans)
    )
    for path_known in (False, True):
        print(f"path known: {path_known};", evaluate(saved, dataset.held_out, config.held_out_spans, path_known))

"""Train the in-betweener, and print its held-out figures."""

from typing import Any

from ...restore.repair.device import choose_device
from ...restore.repair.inbetweening.unet import WINDOW_FRAMES
from ..command import CorpusPath, OutPath
from ..data.corpus import read_whole_corpus, split_by_quality
from ..loop import save_weights, seed_generators, train
from ..networks import init_unet, make_trainable
from .config import InbetweenerConfig
from .dataset import build_sampler, draw_hidden_parts, make_batch
from .evaluation import estimate_error_factor, evaluate
from .loss import compute_diffusion_loss


def run(corpus: CorpusPath, out: OutPath, config: InbetweenerConfig) -> None:
    """Train the in-betweener on a folder of studio clips, writing OUT at every checkpoint."""
    random = seed_generators(config.seed)
    clips = [clip for clip in read_whole_corpus(corpus) if len(clip.motion) >= WINDOW_FRAMES]
    studio, rough, held_out = split_by_quality(clips)
    sampler = build_sampler(studio, rough, config, random)
    weights = make_trainable(init_unet(), choose_device())

    def compute_loss() -> Any:
        hidden = draw_hidden_parts(config.batch_size, config, random)
        has_keypoints = random.random(config.batch_size) < config.keypoint_share
        return compute_diffusion_loss(weights, make_batch(sampler, hidden, has_keypoints, random), config, random)

    saved = train(weights, compute_loss, config, out, lambda now: evaluate(now, held_out, config.checkpoint_spans))
    saved = save_weights(saved | {"error_factor": estimate_error_factor(saved, studio, config.error_spans)}, out)
    print(evaluate(saved, held_out, config.held_out_spans, config.filmed_spans))

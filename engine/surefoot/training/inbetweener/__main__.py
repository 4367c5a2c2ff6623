from pathlib import Path

import numpy as np
import torch
import typer

from ..data.corpus import read_corpus
from .evaluation import evaluate
from .recipe import build_dataset, train


def main(corpus: Path, out: Path, steps: int = 3000, seed: int = 0) -> None:
    """Train the in-betweener on a folder of studio clips, writing OUT at every checkpoint."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    films = build_dataset(read_corpus(corpus, props=True), random)
    unet = train(films, out, steps, random)
    for path_known in (False, True):
        print(f"path known: {path_known}", evaluate(unet, films.held_out, 1000, path_known))


typer.run(main)

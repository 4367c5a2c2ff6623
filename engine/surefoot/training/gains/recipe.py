"""Runs the search on a corpus, and keeps its result in a file."""

import json
import math
from itertools import repeat
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from ...core.errors import SurefootError
from ...core.files import write_atomically
from ...restore.tracking.controller.gains import GAINS, ControllerGains
from ..command import CorpusPath
from ..data.corpus import read_whole_corpus
from ..policy.config import PolicyConfig
from ..policy.dataset import build_targets, start_workers
from .search import GainScore, GainSearchConfig, gains_to_numbers, numbers_to_gains, score_gains, search_gains

GainsPath = Annotated[Path, typer.Argument(dir_okay=False, help="The gains to write, as JSON, or to continue from.")]


def read_gains(path: Path) -> ControllerGains:
    """From a file that the search wrote."""
    try:
        numbers = json.loads(path.read_bytes())
        is_valid = numbers.keys() == gains_to_numbers(GAINS).keys() and all(0 <= n < math.inf for n in numbers.values())
    except (OSError, ValueError, TypeError, AttributeError):
        is_valid = False
    if not is_valid:
        raise SurefootError(f"{path} does not hold gains. Give a new name, or that of a search to continue.")
    return numbers_to_gains(numbers)


def run(corpus: CorpusPath, out: GainsPath, config: GainSearchConfig) -> None:
    """Search for gains with which the controller tracks the clips better."""
    start = read_gains(out) if out.exists() else GAINS
    clips = [clip for clip in read_whole_corpus(corpus) if not clip.props]
    drawing = PolicyConfig(workers=config.workers)  # its seed is fixed, so a continued search has the same windows
    targets = build_targets([clip.motion for clip in clips if not clip.held_out], config.windows, drawing)
    with start_workers(config.workers) as pool:
        for index, (gains, score) in enumerate(search_gains(start, targets, config, pool), 1):
            write_atomically(out, json.dumps(gains_to_numbers(gains), indent=2).encode())
            print(f"Round {index}: {score}", flush=True)
        shipped = gains_to_numbers(GAINS)
        for name, number in gains_to_numbers(gains).items():
            if number != shipped[name]:
                print(f"{name}: {shipped[name]:g} -> {number:g}")
        held_out = [clip.motion for clip in clips if clip.held_out]
        if held_out and config.held_out_share:
            targets = build_targets(held_out, math.ceil(config.held_out_share * config.windows), drawing)
            for label, each in (("shipped", GAINS), ("these", gains)):
                scores = list(pool.map(score_gains, repeat(each), targets, repeat(config)))
                print(f"Held out, {label} gains: {GainScore(*np.mean(scores, axis=0))}")

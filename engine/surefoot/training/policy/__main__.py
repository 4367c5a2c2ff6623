"""The recipe's command."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from rich.progress import track
from threadpoolctl import threadpool_limits

from ...core.errors import SurefootError
from ...core.motion.motion import Motion
from ...restore.tracking.policy.network import load_policy
from .dataset import clean_window, draw_windows, read_clips
from .evaluation import evaluate
from .train import train

HELD_OUT_SHARE = 0.1
"""Of the number of windows, drawn again from the held-out performers."""


def lessons(motions: list[Motion], count: int, workers: int) -> list[Motion]:
    windows = list(draw_windows(motions, count, np.random.default_rng(0)))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), threadpool_limits, (1,)) as pool:
        kept = [target for target in track(pool.map(clean_window, windows), "Cleaning", count) if target is not None]
    if not kept:
        raise SurefootError("No clip could be made physical. Give clips of a body on a flat floor.")
    return kept


def main(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Clips that Surefoot can read.")],
    out: Annotated[Path, typer.Argument(help="The policy, as NAME.npz. A checkpoint and a curve go beside it.")],
    million_frames: Annotated[float, typer.Option(min=0.001, help="How much to simulate in all.")] = 20,
    windows: Annotated[int, typer.Option(min=1, help="How many stretches of 3 s to draw from the clips.")] = 500,
    workers: Annotated[int, typer.Option(min=1, help="Cores to use.")] = os.cpu_count() or 1,
    fresh: Annotated[bool, typer.Option(help="Start from nothing, and not from the shipped policy.")] = False,
    amp: Annotated[bool, typer.Option(help="Use the style reward.")] = True,
) -> None:
    """Train the tracking policy. Run it again to resume."""
    try:
        if out.suffix != ".npz" or (out.exists() and not out.with_suffix(".checkpoint").exists()):
            raise SurefootError(
                f"Cannot train into {out}. Give a new name that ends in .npz, or that of a run to resume."
            )
        clips = read_clips(folder)
        targets = lessons([clip.motion for clip in clips if not clip.held_out], windows, workers)
        with threadpool_limits(1, "blas"):
            log = train(targets, out, million_frames * 1e6, workers, amp, None if fresh else load_policy())
        log.draw(out.with_suffix(".png"))
        if held_out := [clip.motion for clip in clips if clip.held_out]:
            targets = lessons(held_out, max(round(HELD_OUT_SHARE * windows), 1), workers)
            print(f"Held out, controller alone: {evaluate(None, targets)}")
            print(f"Held out, with the policy:  {evaluate(load_policy(out), targets)}")
    except SurefootError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    typer.run(main)

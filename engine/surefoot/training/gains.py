"""Search for the tracking controller's gains: `python -m surefoot.training.gains CLIPS gains.json`.

It is a random search. Each round scales a few gains by random factors, in several ways at once, tracks the same windows
of motion with each, and keeps the best set if it beats the present one. The controller runs without the policy, which
is trained afterwards to suit the gains.
"""

import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from threadpoolctl import threadpool_limits

from ..core.errors import SurefootError
from ..core.files import write_atomically
from ..core.motion.motion import Motion
from ..restore.tracking.adaptation.ranking import compute_cost
from ..restore.tracking.controller.gains import GAINS, ControllerGains
from ..restore.tracking.result import TrackingResult
from ..restore.tracking.simulation.targets import TrackingTask
from ..restore.tracking.tracker import Tracker, TrackerSettings
from .command import CorpusPath, run_command
from .data.corpus import read_corpus
from .policy.config import PolicyConfig
from .policy.dataset import build_targets

GainsPath = Annotated[Path, typer.Argument(dir_okay=False, help="The gains to write, as JSON, or to continue from.")]

FIXED_GAINS = frozenset({"take_off_frames", "friction", "usable_torque", "torque_tolerance", "least_residual"})
"""These are not searched: the first is a whole number, and the others follow from the model and from precision."""


@dataclass(frozen=True)
class GainSearchConfig:
    rounds: Annotated[int, typer.Option(min=1, help="How many times to try new gains on every window.")] = 100
    windows: Annotated[int, typer.Option(min=1, help="How many stretches of 3 s to draw from the clips.")] = 60
    workers: Annotated[int, typer.Option(min=1, help="Cores to use.")] = os.cpu_count() or 1
    seed: Annotated[int, typer.Option(min=0, help="The seed of the changes. Give another to continue a search.")] = 0

    candidates: int = 4
    """Sets of gains that are tried in each round."""
    changed_gains: int = 8
    """How many numbers each candidate changes."""
    spread: float = 0.3
    """The standard deviation of the logarithm of each factor."""
    failure_cost: float = 1.0
    """Added to the cost of a window that does not succeed, and again for the share of it that was not simulated."""
    held_out_share: float = 0.25
    """Windows drawn from the held-out performers, as a share of `windows`."""


class GainScore(NamedTuple):
    """Means over the windows. The search lowers `cost`."""

    cost: float
    success_share: float
    residual_bw: float
    pose_error_mm: float

    def __str__(self) -> str:
        return (
            f"cost {self.cost:.4f}, {self.success_share:.0%} succeed, "
            f"residual {self.residual_bw:.4f} body weights, pose error {self.pose_error_mm:.1f} mm"
        )


def gains_to_numbers(gains: ControllerGains) -> dict[str, float]:
    """Every number by its name, such as `joint_damping` or `joint_weights.knee`."""
    numbers: dict[str, float] = {}
    for name, value in vars(gains).items():
        is_group = hasattr(value, "_asdict")
        numbers |= {f"{name}.{key}": each for key, each in value._asdict().items()} if is_group else {name: value}
    return numbers


def numbers_to_gains(numbers: Mapping[str, float]) -> ControllerGains:
    """The shipped gains, with these numbers replaced."""
    values = dict(vars(GAINS))
    for path, number in numbers.items():
        name, _, key = path.partition(".")
        values[name] = values[name]._replace(**{key: number}) if key else number
    return ControllerGains(**values)


def read_gains(path: Path) -> ControllerGains:
    """From a file that the search wrote."""
    try:
        numbers = json.loads(path.read_bytes())
        is_valid = (
            numbers.keys() == gains_to_numbers(GAINS).keys()
            and all(0 <= number < math.inf for number in numbers.values())
            and isinstance(numbers["take_off_frames"], int)
        )
    except (OSError, ValueError, TypeError, AttributeError):
        is_valid = False
    if not is_valid:
        raise SurefootError(f"{path} does not hold gains. Give a new name, or that of a search to continue.")
    return numbers_to_gains(numbers)


def perturb_gains(gains: ControllerGains, random: np.random.Generator, config: GainSearchConfig) -> ControllerGains:
    """Scale a few gains, and round them to three digits. Shares stay at most 1."""
    numbers = gains_to_numbers(gains)
    searched = [name for name, number in numbers.items() if number and name not in FIXED_GAINS]
    for name in random.permutation(searched)[: config.changed_gains]:
        scaled = float(f"{numbers[name] * random.lognormal(sigma=config.spread):.3g}")
        numbers[name] = min(scaled, 1.0) if name.endswith("_share") else scaled
    return numbers_to_gains(numbers)


def score_gains(gains: ControllerGains, targets: Sequence[Motion], config: GainSearchConfig) -> GainScore:
    """The cost is the one that adaptation lowers, plus a cost for failing: frames that fall back have no error."""
    rows = []
    for target in targets:
        tracker = Tracker(TrackingTask(target), TrackerSettings(gains=gains))
        rollout = tracker.run(None, lambda done: None)
        failure = (not rollout.succeeded) + (~rollout.simulated).mean()
        cost = compute_cost(TrackingResult(tracker, rollout), target) + config.failure_cost * failure
        rows.append((cost, rollout.succeeded, rollout.residual_bw.mean(), rollout.tracking_error_mm))
    return GainScore(*np.mean(rows, axis=0).tolist())


def search_gains(
    start: ControllerGains, targets: Sequence[Motion], config: GainSearchConfig
) -> Iterator[tuple[ControllerGains, GainScore]]:
    """Yields `start` with its score, then the best so far after each round. The number of workers changes nothing."""
    score, random = partial(score_gains, targets=targets, config=config), np.random.default_rng(config.seed)
    best = start, score(start)
    yield best
    with ThreadPoolExecutor(config.workers) as pool:  # MuJoCo and the controller release the GIL
        for _ in range(config.rounds):
            candidates = [perturb_gains(best[0], random, config) for _ in range(config.candidates)]
            best = min(best, *zip(candidates, pool.map(score, candidates), strict=True), key=lambda pair: pair[1].cost)
            yield best


def run(corpus: CorpusPath, out: GainsPath, config: GainSearchConfig) -> None:
    """Search for gains with which the controller tracks the clips better."""
    start, clips = read_gains(out) if out.exists() else GAINS, read_corpus(corpus)
    drawing = PolicyConfig(workers=config.workers)  # its seed is fixed, so a continued search has the same windows
    targets = build_targets([clip.motion for clip in clips if not clip.held_out], config.windows, drawing)
    with threadpool_limits(1, "blas"):
        for index, (gains, score) in enumerate(search_gains(start, targets, config)):
            write_atomically(out, json.dumps(gains_to_numbers(gains), indent=2).encode())
            print(f"Round {index}: {score}", flush=True)
        shipped = gains_to_numbers(GAINS)
        for name, number in gains_to_numbers(gains).items():
            if number != shipped[name]:
                print(f"{name}: {shipped[name]:g} -> {number:g}")
        held_out = [clip.motion for clip in clips if clip.held_out]
        if held_out and config.held_out_share:
            targets = build_targets(held_out, math.ceil(config.held_out_share * config.windows), drawing)
            print(f"Held out, shipped gains: {score_gains(GAINS, targets, config)}")
            print(f"Held out, these gains:   {score_gains(gains, targets, config)}")


if __name__ == "__main__":
    run_command(run)

"""The search for the tracking controller's gains.

It is an evolution strategy. Each window of motion is tracked twice, with all the gains scaled by random factors and
by their inverses. The differences in cost estimate a gradient, which is followed with momentum. The controller
runs without the policy, which is trained afterwards to suit the gains.
"""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import repeat
from typing import Annotated, NamedTuple

import numpy as np
import typer

from ...core.motion.motion import Motion
from ...restore.tracking.adaptation.ranking import compute_cost
from ...restore.tracking.controller.gains import GAINS, ControllerGains
from ...restore.tracking.result import TrackingResult
from ...restore.tracking.simulation.rollout import FIRM_RESIDUAL
from ...restore.tracking.simulation.targets import TrackingTask
from ...restore.tracking.tracker import Tracker, TrackerSettings

FIXED_GAINS = frozenset({"friction", "usable_torque", "torque_tolerance", "least_residual", "misplacement_cost"})
"""These are not searched: the last acts only among props, and the others follow from the model and from precision."""


@dataclass(frozen=True)
class GainSearchConfig:
    rounds: Annotated[int, typer.Option(min=1, help="How many steps to take.")] = 100
    windows: Annotated[int, typer.Option(min=1, help="How many stretches of 3 s to draw from the clips.")] = 500
    workers: Annotated[int, typer.Option(min=1, help="Cores to use.")] = os.cpu_count() or 1
    seed: Annotated[int, typer.Option(min=0, help="The seed of the changes. Give another to continue a search.")] = 0

    pairs: int = 32
    """Pairs of runs in each round."""
    frames: int = 45
    """Of each run."""
    spread: float = 0.3
    """The standard deviation of the logarithm of each factor."""
    learning_rate: float = 0.08
    """The most that a gain's logarithm changes in the first round. It falls to 0."""
    failure_cost: float = 0.5
    """Added to the cost of a window that is not simulated whole, and again for the share of it that was not."""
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


def list_searched_gains(gains: ControllerGains) -> list[str]:
    return [name for name, number in gains_to_numbers(gains).items() if number and name not in FIXED_GAINS]


def scale_gains(gains: ControllerGains, logarithms: np.ndarray) -> ControllerGains:
    """Scale the searched gains, and round them to three digits. Shares stay at most 1."""
    numbers = gains_to_numbers(gains)
    for name, logarithm in zip(list_searched_gains(gains), logarithms, strict=True):
        scaled = float(f"{numbers[name] * math.exp(logarithm):.3g}")
        numbers[name] = min(scaled, 1.0) if name.endswith("_share") else scaled
    return numbers_to_gains(numbers)


def score_gains(gains: ControllerGains, target: Motion, config: GainSearchConfig) -> GainScore:
    """The cost is the one that adaptation lowers, plus a cost for failing: frames that fall back have no error."""
    tracker = Tracker(TrackingTask(target), TrackerSettings(gains=gains))
    rollout = tracker.run(None, lambda done: None, FIRM_RESIDUAL)
    failure = (not rollout.simulated.all()) + (~rollout.simulated).mean()
    cost = compute_cost(TrackingResult(tracker, rollout), target) + config.failure_cost * failure
    return GainScore(cost, rollout.succeeded, rollout.residual_bw.mean(), rollout.tracking_error_mm)


def search_gains(
    start: ControllerGains, targets: Sequence[Motion], config: GainSearchConfig, pool: Executor
) -> Iterator[tuple[ControllerGains, GainScore]]:
    """Yields the gains after each round, with the mean score of that round's runs."""
    random, count = np.random.default_rng(config.seed), len(list_searched_gains(start))
    logarithms, momentum = np.zeros(count), np.zeros(count)
    for index in range(config.rounds):
        noise = random.normal(0, config.spread, (config.pairs, count))
        windows = [targets[each] for each in random.integers(len(targets), size=config.pairs)]
        firsts = [random.integers(max(len(window) - config.frames, 0) + 1) for window in windows]
        windows = [window[first : first + config.frames] for window, first in zip(windows, firsts, strict=True)]
        candidates = [scale_gains(start, logarithms + change) for change in (*noise, *-noise)]
        scores = np.array(list(pool.map(score_gains, candidates, 2 * windows, repeat(config))), float)
        differences = np.subtract(*scores[:, 0].reshape(2, -1))
        # One fall would otherwise outweigh all the other pairs.
        gradient = np.arcsinh(differences / (np.median(np.abs(differences)) + 1e-9)) @ noise
        momentum += 0.3 * (gradient / (gradient.std() + 1e-9) - momentum)
        logarithms -= config.learning_rate * (1 - index / config.rounds) * momentum
        yield scale_gains(start, logarithms), GainScore(*scores.mean(0))

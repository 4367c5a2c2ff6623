"""Fits `Reflexes` to recorded people: `python -m surefoot.training.prior.fitting CORPUS CACHE`.

DROP does not stagger exactly as the stepper that taught its prior does. So the fit first measures both, with the
shipped prior and reflexes, and allows for the difference. Copy its result into `reflexes.py`, and train again.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.drop.settings import DEFAULT_SETTINGS
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.scene.anatomy import ADULT_MASS
from ..command import CachePath, CorpusPath, Seed, run_command
from ..data.corpus import read_corpus, split_corpus
from ..data.locomotion import load_locomotion
from .config import PriorTrainingConfig
from .episodes import make_chest_pushes
from .reflexes import Reflexes
from .staggers import (
    SHOVE_NEWTONS,
    SHOVE_SECONDS,
    WATCHED_FRAMES,
    Stagger,
    compare_with_people,
    measure_stagger,
    shove_in_drop,
)
from .stumbles import simulate_stumbles
from .variants import draw_stances, prepare_clips


@dataclass(frozen=True)
class ReflexFitConfig:
    seed: Seed = 0
    stances: int = 6
    rounds: int = 14
    candidates: int = 14
    spread: float = 0.2
    """The standard deviation of the logarithm of each number, in the first round."""
    drift_cost: float = 0.01
    """Of the squared logarithm of each number's change. There are more numbers than figures, so some must be held."""
    fall_cost: float = 1.0
    """Of the share of the shoves in which the stepper falls."""


def run(corpus: CorpusPath, cache: CachePath, config: ReflexFitConfig) -> None:
    """Search for reflexes with which DROP, once its prior is trained on them, staggers as recorded people do."""
    random = np.random.default_rng(config.seed)
    motions, _ = split_corpus(load_locomotion(read_corpus(corpus), cache))
    stances = draw_stances(prepare_clips(motions), config.stances, random)
    in_drop = compare_with_people([each for stance in stances for each in shove_in_drop(stance, 2)])
    gap = in_drop / compare_with_people(shove_stepper(stances, Reflexes()))
    reflexes = fit_reflexes(stances, gap, config, random)
    expected = gap * compare_with_people(shove_stepper(stances, reflexes))
    print(f"DROP over people, now:\n{in_drop.round(2)}\nand expected:\n{expected.round(2)}\n{reflexes}")


def fit_reflexes(
    stances: list[Motion], gap: np.ndarray, config: ReflexFitConfig, random: np.random.Generator
) -> Reflexes:
    """`gap` (bands, figures) is DROP's figures over the stepper's."""
    start = np.array(Reflexes())

    def compute_cost(changes: np.ndarray) -> float:
        staggers = shove_stepper(stances, Reflexes(*start * np.exp(changes)))
        misses = np.nan_to_num(np.log(gap * compare_with_people(staggers)), nan=1)
        fallen = 1 - len(staggers) / _count_shoves(stances)
        return float((misses**2).sum() + config.fall_cost * fallen + config.drift_cost * (changes**2).sum())

    changes = _minimise(compute_cost, len(start), config, random)
    return Reflexes(*(float(f"{number:.3g}") for number in start * np.exp(changes)))


def shove_stepper(stances: list[Motion], reflexes: Reflexes) -> list[Stagger]:
    """The staggers in which the stepper keeps its feet. The forces are spread evenly, and the stances take turns."""
    count, share = _count_shoves(stances), DEFAULT_SETTINGS.balance.push_share
    acting = np.clip(SHOVE_SECONDS * NATIVE_FPS + 1 - np.arange(WATCHED_FRAMES), 0, 1) * (np.arange(WATCHED_FRAMES) > 0)
    accelerations = np.linspace(SHOVE_NEWTONS[0], SHOVE_NEWTONS[-1], count) * share / ADULT_MASS
    episodes = make_chest_pushes(np.arange(count) % len(stances), np.outer(acting, accelerations)[..., None] * [1, 0])
    stumbles = simulate_stumbles(stances, episodes, PriorTrainingConfig(), reflexes)
    return [measure_stagger(each.motion.in_world()[0]) for each in stumbles if len(each.motion) == WATCHED_FRAMES]


def _count_shoves(stances: list[Motion]) -> int:
    return 6 * len(stances)


def _minimise(
    compute_cost: Callable[[np.ndarray], float], size: int, config: ReflexFitConfig, random: np.random.Generator
) -> np.ndarray:
    """An evolution strategy from zero, since a step's timing has no gradient. The better half of a round votes."""
    mean, votes = np.zeros(size), -np.log(np.arange(1, config.candidates // 2 + 2) / (config.candidates // 2 + 2))
    for spread in np.geomspace(config.spread, config.spread / 3, config.rounds):
        candidates = mean + spread * random.standard_normal((config.candidates + 1, size))
        best = np.argsort([compute_cost(candidate) for candidate in candidates])[: len(votes)]
        mean = votes @ candidates[best] / votes.sum()
    return mean


if __name__ == "__main__":
    run_command(run)

"""A simulation's random numbers. They depend only on the seed, the character and the step, so a step can be redone."""

import numpy as np

from .prior import LATENT_SIZE
from .settings import DropSettings

_ROWS = 4099
"""A prime, so that the strides below visit every row of the table before they repeat."""
_DICE_STRIDES = np.sqrt([20, 7, 3, 11, 2, 13]) % 1


class LatentNoise:
    def __init__(self, seed: int, settings: DropSettings) -> None:
        self._seed, self._samples, self._tuning = seed, settings.samples, settings.balance
        self._table = np.random.default_rng(seed).standard_normal((_ROWS + self._samples, LATENT_SIZE))

    def draw_codes(self, character: int, step: int) -> np.ndarray:
        """(samples, `LATENT_SIZE`) standard normal: a slowly changing part that all samples share, and a fresh part."""
        key, share = divmod(step / self._tuning.slow_noise_steps, 1)
        slow_row, fresh_row = (int(key) + 577 * character) % _ROWS, (37 * step + 1013 * character) % _ROWS
        angle, weight = share * np.pi / 2, self._tuning.slow_noise_weight
        slow = np.cos(angle) * self._table[slow_row] + np.sin(angle) * self._table[slow_row + 1]
        return np.asarray(weight * slow + (1 - weight**2) ** 0.5 * self._table[fresh_row : fresh_row + self._samples])

    def is_left_footed(self, character: int) -> bool:
        """Takes alternate, so that the next one steps with the other foot."""
        return bool((self._seed + character) % 2)

    def draw_style(self, character: int, step: int) -> float:
        """From -1 to 1. It drifts slowly, and is spread evenly over the seeds, so that the next take differs."""
        return 2 * ((0.2 + 0.382 * (self._seed % _ROWS) + 0.27 * character + 0.0013 * step) % 1) - 1

    def roll_dice(self, character: int, step: int, joint: int) -> np.ndarray:
        """(6,) from -1 to 1, for one hit. They are spread evenly over the seeds, so that the next take differs."""
        first = np.random.default_rng([character, step, joint]).random(len(_DICE_STRIDES))
        return np.asarray(2 * ((first + self._seed * _DICE_STRIDES) % 1) - 1)

"""The random numbers of a take. They depend on the seed, character and step alone, so any step can be redone."""

import numpy as np

from .prior import LATENT_SIZE

_NOISE_ROWS = 4099
LASTING_SHARE = 0.7
"""Of each code that changes slowly, so that another seed gives another performance and not another tremor."""
LASTING_STEPS = 16


class LatentNoise:
    def __init__(self, seed: int, samples: int) -> None:
        self._table, self._samples = (
            np.random.default_rng(seed).standard_normal((_NOISE_ROWS + samples, LATENT_SIZE)),
            samples,
        )

    def batch(self, character: int, step: int) -> np.ndarray:
        """(samples, `LATENT_SIZE`) standard normal."""
        whole, share = divmod(step / LASTING_STEPS, 1)
        lasting, fresh = (int(whole) + 577 * character) % _NOISE_ROWS, (37 * step + 1013 * character) % _NOISE_ROWS
        slow = np.cos(share * np.pi / 2) * self._table[lasting] + np.sin(share * np.pi / 2) * self._table[lasting + 1]
        return np.asarray(
            LASTING_SHARE * slow + (1 - LASTING_SHARE**2) ** 0.5 * self._table[fresh : fresh + self._samples]
        )

    def style(self, character: int, step: int) -> float:
        """From -1 to 1."""
        return float(np.tanh(self._table[(step + character) % _NOISE_ROWS, 0]))

"""Standing clips are shoved from behind, and their staggers are compared with recorded people's."""

import numpy as np

from surefoot.training.prior.staggers import BANDS, FIGURES, compare_with_people, shove_in_drop

from .clips import SOURCES, Source, restored

STANDING = (
    *(source for source in SOURCES if source.gait == "standing"),
    Source("standing", "more/cmu_113_21", (0, 150)),
)
WIDEST_RATIO = 1.3


def _shove(source):
    return shove_in_drop(restored(source)[:150], 30)


def run_people(verdicts, each, sources, count):
    staggers = each(_shove, STANDING[:count])
    together = compare_with_people([stagger for shoves in staggers.values() for stagger in shoves])
    alone = np.array([compare_with_people(shoves) for shoves in staggers.values()])
    verdicts.heading(f"Beside people: {len(staggers)} standing clips together, then the range of single clips")
    for band, figure in np.ndindex(together.shape):
        ratio, ratios = together[band, figure], alone[:, band, figure]
        verdicts.line(
            f"{BANDS[band]} to {BANDS[band + 1]} m/s: {FIGURES[figure]}",
            f"{ratio:.2f} of theirs; {ratios.min():.2f} to {ratios.max():.2f}",
            f"within {WIDEST_RATIO} times",
            1 / WIDEST_RATIO <= ratio <= WIDEST_RATIO,
        )

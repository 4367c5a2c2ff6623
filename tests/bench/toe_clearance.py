"""How near a swinging foot comes to the floor in studio walks: `python -m tests.bench.toe_clearance CORPUS`."""

import sys
from pathlib import Path

import numpy as np

from surefoot.core.runs import find_runs
from surefoot.restore.contacts.parts import FEET
from surefoot.restore.contacts.supports.stances import PartPaths
from surefoot.training.data.corpus import read_corpus, scale_to_adult


def measure_swings(motion):
    """Yield the least height of each foot in the fast middle of each swing, over its height when it stands."""
    paths = PartPaths(scale_to_adult(motion))
    speeds = np.linalg.norm(paths.rate(paths.places[:, FEET], 0.03), axis=2)
    for speed, heights in zip(speeds.T, paths.heights[:, FEET].T, strict=True):
        for start, stop in find_runs(speed > 1.0):
            if 0 < start < stop - 6 and stop < len(speed) and (speed < 0.1).any():
                middle = slice(start + (stop - start) // 4, stop - (stop - start) // 4)
                yield heights[middle].min() - np.median(heights[speed < 0.1])


if __name__ == "__main__":
    walks = [clip for clip in read_corpus(Path(sys.argv[1])) if "walk" in clip.description.lower()]
    swings = 1000 * np.array([swing for clip in walks for swing in measure_swings(clip.motion)])
    print(len(swings), "swings in", len(walks), "walks. Quartiles in mm:", np.quantile(swings, [0.25, 0.5, 0.75]))

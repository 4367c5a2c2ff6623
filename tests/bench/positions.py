"""How near the fit of positions comes to the motion they were taken from: `python -m tests.bench.positions CORPUS`."""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from surefoot.core.errors import SurefootError
from surefoot.core.formats import read_capture
from tests.bench.inference import draw_windows
from tests.positions import (
    HUMAN36M,
    LIMB_ENDS,
    PLUG_IN_GAIT,
    POSE2SIM,
    make_trc,
    measure_fit,
    place_points,
    y_up_joints,
)


def write_layouts(motion, folder, random):
    """Yield each layout's name, its file, and the joints that it locates."""
    joints, array, table = y_up_joints(motion), folder / "a.npy", folder / "a.trc"
    for name, points, located in (
        ("22 joints", joints, slice(None)),
        ("22 joints, 10 mm of noise", joints + random.normal(0, 0.01, joints.shape), slice(None)),
        ("Human3.6M's 17", place_points(motion, HUMAN36M), LIMB_ENDS),
    ):
        np.save(array, points)
        yield name, array, located
    for name, markers in (("Pose2Sim's 21", POSE2SIM), ("32 skin markers", PLUG_IN_GAIT)):
        table.write_text(make_trc(place_points(motion, markers), markers))
        yield name, table, LIMB_ENDS


def measure(corpus, count, folder, explain):
    random, figures = np.random.default_rng(6), defaultdict(list)
    for row, motion in draw_windows(corpus, True, count, random):
        for name, path, located in write_layouts(motion, folder, random):
            start = time.process_time()
            try:
                fitted = read_capture(path, motion.fps, up="Y", unit="m").motion
            except SurefootError as error:
                print(f"{name}: {row}: {error}")
                continue
            seconds = time.process_time() - start
            distances, twists = measure_fit(fitted, motion)
            figures[name].append((distances[:, located].mean(), twists.mean(), 1000 * seconds / len(motion)))
            if explain and (figures[name][-1][0] > 25 or twists.mean() > 15):
                print(f"{name}: {figures[name][-1][0]:.0f} mm, {twists.mean(0).round()} degrees: {row}")
    for name, rows in figures.items():
        (distance, twist, milliseconds), worst = np.mean(rows, axis=0), np.max(rows, axis=0)
        print(
            f"{name:26} {len(rows)} clips, {distance:.1f} mm (worst {worst[0]:.1f}), "
            f"twist {twist:.1f} degrees (worst {worst[1]:.1f}), {milliseconds:.1f} ms a frame"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clips", type=int, default=100)
    parser.add_argument("--explain", action="store_true", help="name each clip that is fitted badly")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.corpus, arguments.clips, Path(scratch), arguments.explain)

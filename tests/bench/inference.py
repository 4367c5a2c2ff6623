"""How often a file's up axis, unit and rate are inferred rightly: `python -m tests.bench.inference ../shared/mocap`."""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from surefoot.core.formats import clip
from surefoot.core.formats.containers.archive import open_archive
from surefoot.core.formats.inference.frame_rate import infer_frame_rate
from surefoot.core.formats.inference.unit import infer_path_unit
from surefoot.core.formats.inference.up_axis import TO_Z_UP, infer_up_axis
from surefoot.core.motion.resampling import sample_motion
from surefoot.core.scene.body import Body
from surefoot.training.augmentation.capture_errors import add_capture_errors

UP = np.array([0.0, 0.0, 1.0])
JUMPING = ("jump", "flip", "hop", "leap")


def infer_all(motion, jumps):
    """Yield each way that the clip may be stored, with what is inferred from it."""
    yield "up, stored as Z", infer_up_axis(motion, "Z")
    yield "up, stored as Y", infer_up_axis(motion.turned(TO_Z_UP["Y"].T), "Z")
    pelvis = motion.skeleton.joints[0]
    for unit, scale in (("m", 1), ("cm", 100), ("mm", 1000)):
        yield (
            f"unit, stored in {unit}",
            infer_path_unit(replace(motion, root=(motion.root - pelvis) * scale + pelvis), UP),
        )
    yield "rate, 30 labelled 30", infer_frame_rate([motion]) or 30.0
    if jumps:
        slowed = sample_motion(motion, np.arange(0, len(motion) - 1, 0.5), 30)
        yield "rate, jumps at 60 labelled 30", infer_frame_rate([slowed]) or 30.0


def main(folder):
    random, counts = np.random.default_rng(5), defaultdict(Counter)
    for row in (folder / "INDEX.tsv").read_text("utf-8").splitlines()[1:]:
        with open_archive(folder / f"{row.split()[0]}.npz") as archive:
            motion = clip.from_arrays(archive)
        body = Body(motion.skeleton)
        flight = body.heights(body.points(motion)).min(1) > 0.05
        jumps = 0.02 < flight.mean() < 0.6 and any(word in row.lower() for word in JUMPING)
        for kind, version in (("studio", motion), ("degraded", add_capture_errors(motion, flight, random))):
            for question, answer in infer_all(version, jumps):
                counts[f"{kind}: {question}"][answer] += 1
    for question, tally in sorted(counts.items()):
        print(f"{question:44}", ", ".join(f"{answer} in {count}" for answer, count in tally.most_common()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

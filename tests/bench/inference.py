"""How often the reader's guesses are right: `python -m tests.bench.inference ../shared/mocap`.

`--fit` finds the weights of the up axis's cues instead. It uses the performers that the figures leave out.
"""

import argparse
import zlib
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from surefoot.core.formats import clip
from surefoot.core.formats.containers.archive import open_archive
from surefoot.core.formats.inference.frame_rate import infer_frame_rate
from surefoot.core.formats.inference.unit import infer_path_unit
from surefoot.core.formats.inference.up_axis import TO_Z_UP, UpCues, infer_up_axis, measure_up_cues
from surefoot.core.motion.resampling import sample_motion
from surefoot.core.motion.rotations import rotvec_to_matrix, yaw_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.body import Body
from surefoot.training.augmentation.capture_errors import add_capture_errors

UP = np.array([0.0, 0.0, 1.0])
JUMPING = ("jump", "flip", "hop", "leap")


def draw_windows(folder, held_out, count, random):
    """Yield the index's row and 2 to 8 s of `count` clips, by the held-out third of the performers or by the rest."""
    rows = [(index.parent, row) for index in sorted(folder.rglob("INDEX.tsv")) for row in read_rows(index)]
    rows = [(parent, row) for parent, row in rows if is_held_out(row.split()[0]) == held_out]
    for choice in random.permutation(len(rows))[:count]:
        parent, row = rows[choice]
        with open_archive(parent / f"{row.split()[0]}.npz") as archive:
            motion = clip.from_arrays(archive)
        length = random.integers(60, 240)
        start = random.integers(max(len(motion) - length, 0) + 1)
        if len(motion) >= 20:
            yield row, motion[start : start + length]


def read_rows(index):
    return index.read_text("utf-8").splitlines()[1:]


def is_held_out(name):
    return zlib.crc32("_".join(name.split("_")[:2]).encode()) % 3 == 0


def measure_clearance(motion):
    body = Body(motion.skeleton)
    return body.heights(body.points(motion)).min(1)


def degrade(motion, random):
    noisy = add_capture_errors(motion, measure_clearance(motion) > 0.05, random)
    return noisy.shifted(motion.root[0] - noisy.root[0])


def place(motion, random):
    """Give it a heading and a place as files have them: often square to the axes, and often at the origin."""
    left = motion.rotations[0, 0, :, 0]
    square = random.integers(4) * np.pi / 2 - np.arctan2(left[1], left[0])
    motion = motion.turned(yaw_matrix(square if random.random() < 0.5 else random.uniform(0, 2 * np.pi)))
    return motion.shifted((random.normal(0, random.choice([0.05, 1, 2.5]), 3) - motion.root[0]) * [1, 1, 0])


def misplace_floor(motion, random):
    """The pelvis at the origin, a converter's offset, or a camera's height."""
    return motion.shifted(UP * random.choice([-motion.root[0, 2], random.normal(0.2, 0.15), random.uniform(-2, 1)]))


def take_off_the_floor(motion, random):
    """Make it lie on a bed, swim, hang or ride: its limbs move as they did, about a pelvis that is held."""
    kind, rotations = random.choice(["lie", "swim", "hang", "ride"]), motion.rotations.copy()
    tip = {"lie": random.choice([-90, -90, 90]), "swim": 80}.get(kind, 0) + random.normal(0, 4)
    rotations[:, 0] = rotvec_to_matrix(np.radians([90 + tip, 0, 0]))
    for ankle in ("left_ankle", "right_ankle"):
        rotations[:, JOINT[ankle]] = rotvec_to_matrix(np.radians([random.uniform(0, 50), 0, 0]))
    if kind == "lie":
        rotations = rotations[np.linspace(0, len(motion) / 10, len(motion)).astype(int)]
    seconds = np.arange(len(motion)) / motion.fps
    speed = {"swim": random.uniform(0.3, 1.5), "ride": random.uniform(1, 20)}.get(kind, 0)
    rise = random.uniform(0, 0.25) * np.sin(3 * seconds) * (kind == "hang")
    made = replace(motion, rotations=rotations, root=np.column_stack([0 * seconds, -speed * seconds, rise]))
    return made.shifted(UP * (random.uniform(-0.5 if kind == "swim" else 0.2, 1) - measure_clearance(made).min()))


def fit(folder):
    """Maximise the likelihood of the true axis among the six."""
    random, examples = np.random.default_rng(4), []
    for _, motion in draw_windows(folder, False, 1200, random):
        for version in (motion, degrade(motion, random)):
            if (draw := random.random()) < 0.3:
                version = misplace_floor(version, random) if draw < 0.2 else take_off_the_floor(version, random)
            examples.append(list(measure_up_cues(place(version, random)).values()))
    cues, truth = np.array(examples), list(TO_Z_UP).index("Z")
    result = minimize(lambda w: 0.03 * w @ w - log_softmax(cues @ w, axis=1)[:, truth].sum(), np.zeros(cues.shape[2]))
    print(UpCues(*result.x.round(1).tolist()))


def check_guesses(motion, jumps, random):
    """Yield each way that the clip may be stored, and whether the reader is right about it."""
    yield "Z up is left alone", infer_up_axis(motion, "Z") == "Z"
    yield "Z up is left alone, floor not at zero", infer_up_axis(misplace_floor(motion, random), "Z") == "Z"
    held = place(take_off_the_floor(motion, random), random)
    yield "Z up is left alone, made to lie, swim, hang or ride", infer_up_axis(held, "Z") == "Z"
    yield "metres are left alone, made to lie, swim, hang or ride", infer_path_unit(held, UP) == "m"
    for axis in ("Y", "-Y", "X", "-X", "-Z"):
        yield f"{axis} up is found", infer_up_axis(motion.turned(TO_Z_UP[axis].T), "Z") == axis
    yield (
        "Y up is found, floor not at zero",
        infer_up_axis(misplace_floor(motion, random).turned(TO_Z_UP["Y"].T), "Z") == "Y",
    )
    pelvis = motion.skeleton.joints[0]
    for unit, scale in (("m", 1), ("cm", 100), ("mm", 1000)):
        yield (
            f"unit is {unit}",
            infer_path_unit(replace(motion, root=(motion.root - pelvis) * scale + pelvis), UP) == unit,
        )
    yield "30 fps is left alone", infer_frame_rate([motion]) is None
    if jumps:
        slowed = sample_motion(motion, np.arange(0, len(motion) - 1, 0.5), 30)
        yield "60 fps labelled 30 is found, with a jump", infer_frame_rate([slowed]) == 60
        for factor in (2.5, 3):
            slowed = sample_motion(motion, np.arange(0, len(motion) - 1, 1 / factor), 30)
            yield f"slow motion at {factor} keeps its rate, with a jump", infer_frame_rate([slowed]) is None


def measure(folder, explain):
    random, counts = np.random.default_rng(5), defaultdict(Counter)
    for row, motion in draw_windows(folder, True, 400, random):
        jumps = 0.02 < (measure_clearance(motion) > 0.05).mean() < 0.6 and any(word in row.lower() for word in JUMPING)
        motion = place(motion, random)
        for kind, version in (("recorded", motion), ("degraded", degrade(motion, random))):
            for question, is_right in check_guesses(version, jumps, random):
                counts[question][kind, bool(is_right)] += 1
                if explain and not is_right:
                    print(f"wrong: {question}, {kind}: {row}")
    for question, tally in counts.items():
        shares = (
            f"{tally[kind, True]} of {tally[kind, True] + tally[kind, False]} {kind}"
            for kind in ("recorded", "degraded")
        )
        print(f"{question:56}", ", ".join(shares))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--explain", action="store_true", help="name each clip that is guessed wrongly")
    arguments = parser.parse_args()
    fit(arguments.corpus) if arguments.fit else measure(arguments.corpus, arguments.explain)

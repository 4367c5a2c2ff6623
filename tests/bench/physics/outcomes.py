"""Is the result right, and if not, does the review say so? On the cases, and on random windows of the corpus."""

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import surefoot
from surefoot.core.formats import clip
from surefoot.core.formats.containers.archive import open_archive
from surefoot.training.augmentation.capture_errors import add_capture_errors
from surefoot.training.data.contact_labels import label_flight

from .cases import SHARED, for_each, import_yardstick

# The inputs, their truth, and how many must come out right.
SETS = (
    ("unusual/truth", "unusual/truth", 17),
    ("unusual/input", "unusual/truth", 13),
    ("reported/input", "reported/truth", 7),
    ("animated", "animated", 13),
)
WINDOWS, WINDOW_FRAMES = 300, (75, 120)


def judge(paths):
    """The outcome for an input and its truth, by the yardstick's limits."""
    (source, truth), (body, score, outcomes) = paths, map(import_yardstick, ("body", "score", "outcomes"))
    restored, reference = surefoot.restore(surefoot.load(source)), body.Clip.load(truth)
    with tempfile.TemporaryDirectory() as scratch:
        surefoot.save(restored, path := Path(scratch) / "result.npz")
        result = replace(body.Clip.load(path), fps=reference.fps)
    errors = score.distance(result, reference) | score.plausibility(result)
    if not any(errors[key] > most for key, most in outcomes.limits_for(source, truth).items()):
        return "right"
    ours, theirs = (each.forward()[0] - each.pelvis[0] * [1, 1, 0] for each in (result, reference))
    worst, near = np.linalg.norm(ours - theirs, axis=-1).mean(1).argmax(), outcomes.NEAR_FRAMES
    is_flagged = any(span.first - near <= worst <= span.last + near for span in restored.report.review)
    return "flagged" if is_flagged else "silently wrong"


def write_windows(folder, is_degraded):
    """Yield the paths of each window's input and truth."""
    random, files = np.random.default_rng(is_degraded), sorted((SHARED / "mocap").rglob("*.npz"))
    for file in random.choice(files, WINDOWS, replace=False):
        with open_archive(file) as archive:
            motion = clip.from_arrays(archive)
        length = random.integers(*WINDOW_FRAMES)
        start = random.integers(max(len(motion) - length, 0) + 1)
        motion, truth = motion[start : start + length], folder / f"{file.stem} from {start}.npz"
        if len(motion) < WINDOW_FRAMES[0] / 2:
            continue
        surefoot.save(motion, truth)
        source = truth.with_suffix(".degraded.npz") if is_degraded else truth
        if is_degraded:
            noisy = add_capture_errors(motion, label_flight(motion), random)
            surefoot.save(noisy.shifted(motion.root[0] - noisy.root[0] + [0, 0, random.normal(0, 0.06)]), source)
        yield source, truth


def _print_outcomes(verdicts, label, pairs, workers, least=None):
    outcomes = for_each(judge, pairs, workers)
    counts, wrong = Counter(outcomes.values()), [f"{s.stem}: {o}" for (s, _), o in outcomes.items() if o != "right"]
    found = f"{counts['right']} of {len(pairs)} right, {counts['silently wrong']} silently wrong"
    met = least and counts["right"] >= least and not counts["silently wrong"]
    verdicts.line(label, found, f"{least}, none" if least else "", met, wrong)


def run_outcomes(verdicts, workers=None, budget=None):
    verdicts.heading("Outcomes at default settings")
    for sources, truths, least in SETS:
        files = sorted((SHARED / "cases" / sources).glob("*.npz"))
        _print_outcomes(verdicts, sources, [(f, SHARED / "cases" / truths / f.name) for f in files], workers, least)


def run_sweep(verdicts, workers=None, budget=None):
    verdicts.heading("Outcomes on random windows of the corpus, props included")
    for label, is_degraded in (("as recorded", 0), ("degraded", 1)):
        with tempfile.TemporaryDirectory() as scratch:
            _print_outcomes(verdicts, label, list(write_windows(Path(scratch), is_degraded)), workers)

"""The whole of Restore at one quality: a table of means, and the physics' targets."""

from functools import partial

import surefoot

from ..smooth_and_pin import smooth_and_pin
from .cases import FOLDERS, HARD, cases_in, column, for_each, mean

# The share that succeeds, then limits on skate_mm, unexplained_bw and worst_height_mm.
TARGETS = {"fast": (0.95, 0.35, 0.012, 60), "best": (1.0, 0.3, 0.012, 70)}
SPEED_KEPT = (0.95, 1.05)


def _restored(case, quality, budget):
    motion = case.load()
    result = surefoot.restore(motion, quality=quality, budget_seconds=budget and budget * motion.seconds)
    return case.score(result.motion, result.report.physics)


def _smoothed(case):
    return case.measures(smooth_and_pin(case.load()))


def _print_means(scores, folders):
    print(f"  {'':22}" + "".join(f"{folder:>10}" for folder in folders))
    for measure in next(iter(scores.values())):
        print(f"  {measure:22}" + "".join(f"{mean(scores, measure, [folder]):10.3f}" for folder in folders))


def run_baseline(verdicts, workers=None, budget=None):
    verdicts.heading("Smooth and pin, means by the yardstick")
    _print_means(for_each(_smoothed, cases_in(FOLDERS), workers), FOLDERS)


def run_scores(verdicts, workers=None, quality="fast", folders=FOLDERS, budget=None):
    """`budget` is in lengths of each clip."""
    scores = for_each(partial(_restored, quality=quality, budget=budget), cases_in(folders), workers)
    verdicts.heading(f"Restore at {quality} quality, means by the yardstick")
    _print_means(scores, folders)
    for case, row in scores.items() if verdicts.explain else ():
        print(f"  {case!s:24}", *(f"{figure:.3g}" for figure in row.values()))
    print()
    judge(verdicts, scores, quality)


def judge(verdicts, scores, quality):
    share, skate, unexplained, height = TARGETS[quality]
    if succeeded := column(scores, "succeeded", HARD):
        verdicts.share("clips that succeed", {case: bool(each) for case, each in succeeded.items()}, share)
        verdicts.mean("skate_mm", column(scores, "skate_mm", HARD), skate)
        verdicts.mean("unexplained_bw", column(scores, "unexplained_bw", HARD), unexplained)
    if heights := column(scores, "worst_height_mm", ["degraded"]):
        verdicts.mean("worst_height_mm, degraded", heights, height)
        speed, (least, most) = mean(scores, "speed_kept", ["degraded"]), SPEED_KEPT
        verdicts.line("speed_kept, degraded", f"{speed:.3f}", f"{least} to {most}", least <= speed <= most)
    if quality == "best" and (peaks := column(scores, "peak_residual_bw", ["clean"])):
        unaided = {case: scores[case]["succeeded"] and not peak for case, peak in peaks.items()}
        verdicts.share("clean clips that succeed with no residual force", unaided)

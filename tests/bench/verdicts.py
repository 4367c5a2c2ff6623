"""The benchmark's table."""

import numpy as np

WORST_OVER_LIMIT = 3
"""A limit on a mean also holds for every single run, at this many times its size."""


class Verdicts:
    """Prints each line as it comes, and remembers whether all were met. `explain` also names the runs that miss."""

    def __init__(self, explain):
        self.explain, self.all_met = explain, True

    def heading(self, text):
        print(f"\n{text}", flush=True)

    def line(self, label, found, target="", met=None, culprits=()):
        self.all_met &= met is None or bool(met)
        verdict = "" if met is None else "met" if met else "MISSED"
        print(f"  {label:50}{found:36}{target:22}{verdict}".rstrip(), flush=True)
        for culprit in culprits if self.explain else ():
            print(f"      {culprit}")

    def share(self, label, passed, least=1.0):
        """`passed` maps each trial to whether it did."""
        count = sum(passed.values())
        target, met = ("", None) if least is None else (f"{least:.0%}", count >= least * len(passed) > 0)
        self.line(label, f"{count} of {len(passed)}", target, met, [trial for trial, ok in passed.items() if not ok])

    def worst(self, label, values, limit):
        """`values` maps each trial to its figure."""
        over = [f"{trial}: {value:.3g}" for trial, value in values.items() if not value <= limit]
        found = f"worst {max(values.values(), default=np.nan):.3g}, {len(over)} of {len(values)} over"
        self.line(label, found, f"{limit:g}", values and not over, over)

    def mean(self, label, values, limit):
        figures = np.array(list(values.values()) or [np.nan])
        met = figures.mean() <= limit and figures.max() <= WORST_OVER_LIMIT * limit
        over = [f"{trial}: {value:.3g}" for trial, value in values.items() if value > WORST_OVER_LIMIT * limit]
        found = f"mean {figures.mean():.3g}, worst {figures.max():.3g}"
        self.line(label, found, f"{limit:g}, {WORST_OVER_LIMIT * limit:g}", met, over)

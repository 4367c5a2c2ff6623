"""The record of a training run, as lines of the log and as a plot."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import uniform_filter1d

from ...restore.tracking.policy.episodes import Experience
from ...restore.tracking.policy.network import DECISION_FRAMES

CURVES = ("reward", "style reward", "help, body weights", "falls in 1000 frames", "mean difficulty of all starts")


@dataclass
class LearningCurve:
    """A row for each update: the minutes and the frames so far, then the means of `CURVES`."""

    rows: list[list[float]] = field(default_factory=list)

    @property
    def minutes(self) -> float:
        return self.rows[-1][0] if self.rows else 0.0

    @property
    def frames(self) -> float:
        return self.rows[-1][1] if self.rows else 0.0

    def add(self, minutes: float, experience: Experience, style_rewards: np.ndarray, difficulty: float) -> None:
        """Record one update. `difficulty` is the curriculum's."""
        frames, falls = experience.rewards.size * DECISION_FRAMES, experience.fell * (1000 / DECISION_FRAMES)
        curves = experience.rewards, style_rewards, experience.residual_bw, falls, difficulty
        self.rows.append([minutes, self.frames + frames, *(float(np.mean(values)) for values in curves)])

    def summarise(self, count: int) -> str:
        """The means of the last `count` updates."""
        means = (f"{name} {mean:.3f}" for name, mean in zip(CURVES, np.mean(self.rows[-count:], 0)[2:], strict=True))
        return f"{self.minutes:.1f} min, {self.frames:,.0f} frames: {'; '.join(means)}"

    def plot(self, path: Path) -> None:
        _, frames, *curves = np.transpose(self.rows)
        figure = Figure((3 * len(CURVES), 2.6), layout="constrained")
        for axes, name, values in zip(figure.subplots(1, len(CURVES)), CURVES, curves, strict=True):
            axes.plot(frames / 1e6, values, color="0.85")
            axes.plot(frames / 1e6, uniform_filter1d(values, len(values) // 12 + 1))
            axes.set(title=name, xlabel="million frames")
        figure.savefig(path, dpi=70)

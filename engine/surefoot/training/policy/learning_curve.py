"""What a training run leaves behind: the policy, a checkpoint, and the learning curve."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from scipy.ndimage import uniform_filter1d

from ...core.files import write_atomically
from ...restore.tracking.policy.episodes import Experience
from ...restore.tracking.policy.network import DECISION_FRAMES, Policy
from .curriculum import Curriculum

CURVES = ("reward", "style reward", "help, body weights", "falls in 1000 frames", "clips on a tighter bound")


@dataclass
class LearningCurve:
    """A row for each update: minutes and frames so far, then `CURVES`."""

    rows: list[list[float]] = field(default_factory=list)

    @property
    def minutes(self) -> float:
        return self.rows[-1][0] if self.rows else 0.0

    @property
    def frames(self) -> float:
        return self.rows[-1][1] if self.rows else 0.0

    def add(self, minutes: float, frames: int, runs: Experience, styled: np.ndarray, curriculum: Curriculum) -> None:
        curves = runs.rewards, styled, runs.residual_bw, runs.fell * (1000 / DECISION_FRAMES), curriculum.tightness > 0
        self.rows.append([minutes, self.frames + frames, *(float(values.mean()) for values in curves)])

    def latest(self, count: int) -> str:
        means = (f"{name} {mean:.3f}" for name, mean in zip(CURVES, np.mean(self.rows[-count:], 0)[2:], strict=True))
        return f"{self.minutes:.1f} min, {self.frames:,.0f} frames: {'; '.join(means)}"

    def draw(self, path: Path) -> None:
        _, frames, *curves = np.transpose(self.rows)
        figure = Figure((3 * len(CURVES), 2.6), layout="constrained")
        for axes, name, values in zip(figure.subplots(1, len(CURVES)), CURVES, curves, strict=True):
            axes.plot(frames / 1e6, values, color="0.85")
            axes.plot(frames / 1e6, uniform_filter1d(values, len(values) // 12 + 1))
            axes.set(title=name, xlabel="million frames")
        figure.savefig(path, dpi=70)


def save_policy(out: Path, policy: Policy, checkpoint: dict[str, Any]) -> None:
    weights, state = io.BytesIO(), io.BytesIO()
    np.savez_compressed(weights, allow_pickle=False, **{name: each.astype(np.float16) for name, each in policy.items()})
    torch.save(checkpoint, state)
    write_atomically(out, weights.getvalue())
    write_atomically(out.with_suffix(".checkpoint"), state.getvalue())

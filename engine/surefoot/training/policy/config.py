"""The tracking policy's hyperparameters."""

import os
from dataclasses import dataclass
from typing import Annotated

import typer

from ..command import Seed


@dataclass(frozen=True)
class PolicyConfig:
    """models/policy.npz was trained with these defaults, apart from the flags that its model card gives."""

    million_frames: Annotated[float, typer.Option(min=0.001, help="How much to simulate in all.")] = 20
    windows: Annotated[int, typer.Option(min=1, help="How many stretches of 3 s to draw from the clips.")] = 600
    workers: Annotated[int, typer.Option(min=1, help="Cores to use.")] = os.cpu_count() or 1
    fresh: Annotated[bool, typer.Option(help="Start from nothing, and not from the shipped policy.")] = False
    amp: Annotated[bool, typer.Option(help="Use the style reward.")] = True
    seed: Seed = 0

    # The training windows.
    hardness_power: float = 3.0
    """A window is drawn in proportion to this power of how hard it is."""
    noisy_share: float = 0.85
    """The share of windows that get capture errors before they are optimised, as the policy's targets will have."""
    acrobatics_share: float = 0.2
    """The share of windows with a jump in which it is turned into a flip or a roll."""
    max_unexplained_bw: float = 0.06
    """Body weights. A window that needs more unexplained force, once optimised, is dropped."""
    held_out_share: float = 1 / 3
    """Windows drawn from the held-out performers, as a share of `windows`."""

    # PPO.
    initial_spread: float = 0.35
    """The standard deviation of a fresh policy's exploration noise."""
    groups: int = 32
    decisions: int = 20
    """In each update, each worker runs so many groups of bodies for so many decisions."""
    learning_rate: float = 4e-4
    final_learning_rate: float = 2e-5
    clip_ratio: float = 1.22
    """The largest factor by which an update may make a decision more or less likely."""
    epochs: int = 4
    checkpoint_updates: int = 10

    # The curriculum.
    episode_frames: int = 42
    start_interval: int = 9
    """Frames between the places where an episode can start."""
    fall_bw: float = 0.05
    """A fall counts as so much mean residual force, in body weights."""
    min_difficulty_bw: float = 0.008
    max_difficulty_bw: float = 0.08
    """Between these, a start is drawn in proportion to its difficulty squared. Below the first it gets no help."""
    firm_above_bw: float = 0.045
    """A start that is more difficult gets the firm limit on help, and an easier one the gentle limit."""

    # The style reward.
    style_start: float = 0.9
    """The share of the training after which the style reward is added, so that tracking is learned first."""
    style_weight: float = 0.15
    discriminator_learning_rate: float = 1e-3
    discriminator_batch_size: int = 512
    discriminator_steps: int = 4
    """In each update of the policy."""
    gradient_penalty: float = 0.5

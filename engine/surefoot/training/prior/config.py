"""The motion prior's hyperparameters."""

from dataclasses import dataclass
from typing import Annotated

import typer

from ..command import Steps
from ..loop import LoopConfig


@dataclass(frozen=True)
class PriorTrainingConfig(LoopConfig):
    """models/prior.md gives the flags of the shipped run. Loss weights are relative to the acceleration error."""

    steps: Steps = 32_000
    learning_rate: float = 1.5e-3
    warm_up_share: float = 0.04
    checkpoint_steps: int = 2000
    batch_size: int = 384
    width: int = 384
    context_width: int = 256
    encoder_width: int = 64
    kl_weight: float = 0.004
    contact_weight: float = 0.5
    leg_weight: float = 2.2
    """The weight of the knees', ankles' and balls' errors. Other particles have weight 1."""

    # The dataset.
    rounds: Annotated[int, typer.Option(min=1, help="How many variants to make of each clip.")] = 8
    footwork_rounds: int = 4
    """The same for the clips of footwork, which are rougher."""
    held_out_rounds: int = 2
    held_out_frames: int = 4000
    bone_spread: float = 0.06
    """The standard deviation of a variant's bone lengths, as a share of them."""
    frames_per_stumble: int = 45
    """A clip gets one more stumble for so many frames of its length."""
    recovery_distance: float = 0.15
    """Metres. Frames with a foot so far from the clip's pose decide whether a body falls, so they weigh more."""

    # The synthetic stumbles.
    max_push_speed: float = 2.5
    """m/s that the hardest push gives the body."""
    calm_support: float = 0.08
    urgent_support: float = 0.24
    """Metres that the centre of pressure may be from a foot's middle. Past the sole, soft correction must allow it."""
    calm_swing_frames: int = 11
    urgent_swing_frames: int = 7
    running_swing_frames: int = 9
    """How long a recovery step from standing takes."""
    footedness: float = 0.03
    """Metres by which the left foot must be the worse placed for it to step first."""
    most_running: float = 1.08
    """m/s of a forward stagger that a step may leave for later ones. With more, it would never stop."""
    most_hurry: float = 0.9
    """The share by which a walk speeds up its steps."""
    braking: float = 1.3
    """m/s^2, in a stagger of 1.5 m/s or more that is not being run out."""
    max_step_reach: float = 0.5
    """Metres from the centre of mass to a new footprint."""
    max_foot_acceleration: float = 72.0
    """m/s^2."""
    max_pelvis_drop: float = 0.27
    """Metres. A stumble is cut where the pelvis would have to sink further for the legs to reach."""

    # Scheduled sampling.
    rollout_groups: int = 12
    """Batches of rollouts that take turns, so that consecutive steps do not see nearly the same batch."""
    max_rollout_frames: int = 10
    late_lift_share: float = 0.1
    """The chance that a foot which the prior lifts is held down for another frame."""
    hover_share: float = 0.1
    """The chance that a rollout starts with a planted foot, or its ball, a little above the floor."""
    position_noise: float = 0.004
    velocity_noise: float = 0.0012
    """Metres, and metres a frame, added to each bone when a rollout starts. The noise adds up along a limb."""
    position_gain: float = 0.1
    velocity_gain: float = 0.45
    """The shares of the position error and of the velocity error that the target acceleration takes back."""

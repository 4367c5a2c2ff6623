"""The pose VAE's hyperparameters."""

from dataclasses import dataclass

from ..command import Steps
from ..loop import LoopConfig


@dataclass(frozen=True)
class PoseVAEConfig(LoopConfig):
    """The defaults trained models/range_of_motion.npz. Loss weights are relative to the reconstruction error."""

    steps: Steps = 17_000
    learning_rate: float = 4e-3
    checkpoint_steps: int = 1700
    batch_size: int = 128
    width: int = 192
    skeletons: int = 250
    poses_per_skeleton: int = 1000
    held_out_poses: int = 5000
    kl_weight: float = 0.003
    valid_code_weight: float = 1.2
    """The weight of the hinge loss that keeps valid poses' codes short."""
    invalid_code_weight: float = 1.0
    """The weight of the hinge loss that makes out-of-range poses' codes long."""
    out_of_range_angle: float = 0.25
    """Radians. A perturbed pose counts as out of range when clamping it turns some bone so far."""
    outlier_share: float = 0.001
    """The share of frames at each end of a joint's range that are taken for glitches of the recording."""
    min_range: float = 0.25
    """Radians that every joint may turn each way, because some joints are rigid in the corpus."""
    hinge_overtravel: float = 0.03
    """Radians that a knee or elbow may bend past straight. The trained limit is soft, and lies somewhat beyond."""
    borrowed_limb_share: float = 0.35
    """The chance that a limb comes from another frame. A falling body's limbs are not coordinated."""
    backward_hinge_share: float = 0.13
    """The chance that each knee and elbow of a perturbed pose is bent backward."""

"""The thresholds with which a rig is bound."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BindingSettings:
    # Recognising the rest pose (`rest_pose.find_rest_axes`)
    snap_degrees: float = 10.0
    """No body is quite upright or symmetric, so a direction this near to an axis of the rig is taken as that axis."""
    aligned_degrees: float = 40.0
    """In a standing rest pose, the trunk and the legs are within this angle of each other."""
    max_asymmetry: float = 0.1
    """How far a joint may be from its mirror image, as a share of the height from the ankles to the shoulders."""

    # Bringing it into a T-pose (`rest_pose.turn_to_t_pose`). A limb within its slack is left as it is.
    arm_slack_degrees: float = 15.0
    leg_spread_slack_degrees: float = 6.0
    leg_bend_slack_degrees: float = 8.0
    splayed_degrees: float = 15.0
    """Legs that are spread further were rotated outwards together with their feet, as in CMU's files."""

    # Inferring the axes from the motion (`inferred_pose`)
    bone_direction_weight: float = 100.0
    """For the direction of a bone, which is exact. Other observations have a weight of at most 1."""
    parent_prior_weight: float = 0.02
    """For the prior that a joint is, on average, not rotated from its parent."""

    # Placing the joints that the rig lacks (`virtual_joints`)
    min_joint_gap: float = 0.03
    """Between two joints, as a share of the trunk's length."""
    max_pelvis_offset: float = 0.13
    """Between a pelvis bone's head and the usual place, as a share of the trunk's length."""
    collar_share: float = 0.3
    """How far a virtual collar is along the way from the body's midline to its shoulder."""
    neck_share: float = 0.15
    """How far a virtual neck is along the way from between the shoulders to the head."""


BINDING_SETTINGS = BindingSettings()

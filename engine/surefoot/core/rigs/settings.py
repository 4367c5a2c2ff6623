"""The thresholds with which a rig is recognised and bound."""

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


@dataclass(frozen=True)
class ShapeSettings:
    # Mirrored chains (`symmetry`). Lengths are shares of the rig's extent.
    midline: float = 0.01
    """A bone this near to the mirror has no twin."""
    max_asymmetry: float = 0.08
    most_mirrors: int = 200
    most_chains: int = 16
    most_links: int = 14

    # A chain as a limb (`shape`). Lengths are shares of the limb's.
    ratio_spread: float = 0.4
    """Of the logarithm of the upper part's length over the lower's."""
    crooked_cost: float = 8.0
    twist_cost: float = 0.4
    twist_gaps: tuple[float, float] = (0.02, 0.2)
    """No twist bone begins at this distance from a joint, as a share of its part of the limb."""
    leftover_cost: float = 2.0
    usual_extremity: float = 0.35
    """A hand or foot may be this long at no cost."""
    midline_cost: float = 3.0
    least_width: tuple[float, float] = (0.06, 0.25)
    """From the midline to a hip, and to a shoulder."""
    no_end_cost: tuple[float, float] = (3.0, 1.5)
    """For a leg without a foot bone, and an arm without a hand bone."""
    link_cost: float = 0.01
    """Of bones at one place, the first is the joint."""
    fork_cost: float = 1.5
    foot_gain: float = 2.0
    foot_sine: float = 0.5
    name_gain: float = 0.4

    # Legs and arms as a body (`shape`). Lengths are shares of the trunk's.
    usual_leg: float = 1.4
    usual_arm: float = 1.0
    length_spread: float = 0.5
    direction_cost: float = 8.0
    on_all_fours: float = 0.4
    asymmetry_cost: float = 20.0
    headless_cost: float = 4.0
    bare_cost: float = 3.0
    least_limb_share: float = 0.01
    """Of the skin."""
    max_cost: float = 10.0
    skull_share: float = 0.2
    """Of the skin above the shoulders."""
    most_neck_children: int = 3
    skull_length: float = 1.5
    """As a multiple of the neck's link below it."""

    # Whether names are believed (`mapping`)
    max_ratio: float = 2.5
    """Between a limb's two parts, and between its length and its twin's."""
    backward_feet: float = 0.25
    """The sine by which feet must point backwards to overrule the sides in the names."""

    # Hands and feet (`limb_ends`). Lengths are shares of the forearm's or the shin's.
    loose_reach: tuple[float, float] = (0.5, 2.5)
    loose_aside: float = 0.45
    upright_cosine: float = 0.7


SHAPE_SETTINGS = ShapeSettings()

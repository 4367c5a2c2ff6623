"""The optimiser's tuned numbers. Lengths are an average adult's."""

from dataclasses import dataclass

from ...core.scene.overlap import SOFT_TISSUE_DEPTH


@dataclass(frozen=True)
class Tolerances:
    """The error in each term that costs 1 in a frame, so a smaller number holds tighter. Each step has its own."""

    turn: float = 0.06  # rad, of a joint from the reference
    turn_acceleration: float = 12.0  # rad/s^2, of that difference
    position: float = 0.025  # m, of a landmark from the reference, about the pelvis
    acceleration: float = 3.0  # m/s^2, of a landmark in the world from the reference's
    travel: float = 0.11  # m/s, of the pelvis from the reference, horizontally
    climb: float = 0.2  # m/s, the same vertically
    place: float = 0.04  # m, of the pelvis from the reference, horizontally
    height: float = 1.0  # m, the same vertically
    floor: float = 0.0006  # m, of a contact into the floor or above it
    flatness: float = 0.004  # m, of the rest of a planted sole above the floor
    slide: float = 4e-4  # m/s, of the point that a foot pivots on
    creep: float = 0.018  # m/s, of its other points
    skid: float = 0.03  # m/s, of the other parts that are down
    overlap: float = 0.002  # m, of two limbs
    joint_range: float = 0.01  # rad, past a joint's limit
    clearance: float = 0.017  # m that a swinging foot keeps from the floor, as three in four do in studio walks
    force: float = 0.0065  # body weights that the floor cannot supply


@dataclass(frozen=True)
class TrajoptSettings:
    """What stays the same in every step."""

    # Windows
    window_frames: int = 900  # solved at once, which keeps memory flat however long the clip is
    lookahead_frames: int = 40  # at a window's end, solved again as the start of the next
    # Tracking the reference
    pose_slack_range: float = 16  # the loosest hold on the pose that a user can choose, over the tightest
    drift: float = 0.1  # m; a path much further than this from the reference is hardly drawn back
    pinned_drift: float = 0.3  # m, the same for a sound clip, and one whose place in the world is fixed
    pin: float = 0.002  # m from a pin that cost 1
    lock: float = 1e-5  # rad of a locked joint that cost 1
    drift_smoothing: float = 0.4  # s; the simulator's drift on longer time scales is removed
    sag_smoothing: float = 0.1  # s; its error in height on longer time scales is removed
    pose_smoothing: float = 0.15  # s; the same for its joints' errors
    # Sound clips
    sound_root: float = 0.02  # m, in place of `Tolerances.place` and `Tolerances.height`
    sound_pose: float = 0.6  # the factor on the tolerances that hold the pose
    sound_force: float = 2.0  # the same on `Tolerances.force`, since an animator's balance need not be exact
    sound_changes: tuple[float, float, float] = (0.018, 0.06, 0.05)  # m of pose, path and height that balance may cost
    sound_smoothing: float = 0.15  # s over which that change is averaged
    # Ground contact
    near_limit: float = 0.004  # m; points this close to the floor are damped, or steps would zigzag across it
    flat_reach: float = 0.01  # m; a planted sole's points snap to the floor below this, and are drawn ever less above
    pivot_rate: float = 0.7  # rad/s about the vertical at which a planted foot is clearly pivoting
    sound_pivot_rate: float = 0.2  # the same where the pose has no noise
    # Balance
    friction: float = 0.9
    force_price: float = 2e-3  # of a contact force, where a residual force costs 1; it spreads weight over the support
    unseen_force: float = 2.5  # the factor on `Tolerances.force` where the support is only a guess
    brace_price: float = 0.02  # added on a wall, a grip or a person, so that the feet bear what they can
    edge_price: float = 0.1  # added in a contact's first and last frame, since a real force builds up and dies away
    force_reach: float = 2.0  # m for each body weight of `Tolerances.force`: a force from this height has a price of 1
    outlier_force: float = 0.3  # body weights of residual force past which its cost grows only linearly
    step_damping: float = 0.01  # added to the curvature, since a step can leave the friction cones that it starts in
    # Collisions
    allowed_overlap: float = 0.4 * SOFT_TISSUE_DEPTH  # m, of two limbs
    outlier_depth: float = 0.04  # m; much deeper than this, the prop or the path is likelier misplaced than the limb
    riser_clearance: float = 0.015  # m more that a swinging foot keeps from a vertical face than from a floor
    excused_prop_depth: float = 0.18  # m; a limb deeper in a prop is left there, since taking it out would pop
    excused_support_depth: float = 0.035  # m, the same for an inferred support


TRAJOPT_SETTINGS = TrajoptSettings()

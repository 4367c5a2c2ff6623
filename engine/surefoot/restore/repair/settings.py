"""The repair's tuned numbers. Lengths are an average adult's, and are scaled to the skeleton where they are used.

Numbers that a network was trained with are constants beside that network, because changing one needs new weights.
"""

import math
from dataclasses import dataclass, field


@dataclass(frozen=True)
class EvidenceSettings:
    """When keypoints and masks are taken to show the motion's person."""

    min_oks: float = 0.7
    """The median OKS over the clip, below which the keypoints are ignored."""
    poor_oks_seconds: float = 3.0
    """Keypoints are also ignored where most of a window this long is under `min_oks`. No flaw lasts that long."""
    max_hip_distance: float = 0.3
    """Metres from the body's hips, beyond which a frame's keypoints are another person's."""
    sample_frames: int = 5
    """How many sound frames the masks are checked on."""
    min_overlap: float = 0.8
    """The share of the projected body inside the mask in those frames, below which the masks are ignored."""
    min_area_ratio: float = 0.5
    max_area_ratio: float = 2.5
    """Limits of the mask's area over the body's in those frames. Any one mask under half the minimum is dropped."""


@dataclass(frozen=True)
class BlankSettings:
    """When a run of identical frames holds no capture. Steps are the joints' mean distance between two frames."""

    least_jump: float = 0.04
    jump_ratio: float = 2.0
    """A step is a jump if it is this many metres more than this many times the step beyond it."""
    jump_seconds: float = 0.04
    """The longest that a jump takes, in a clip that was resampled to a higher rate."""
    least_path_jump: float = 0.15
    """The same for the pelvis, into and out of one fixed point."""
    least_frozen_jump: float = 0.015
    """The same out of a pose that the body ran into at its full speed."""
    context_seconds: float = 0.3
    """How long the motion beside the run is looked at."""


@dataclass(frozen=True)
class JumpSettings:
    """When a step of the pelvis is a jump, and how the seam is closed."""

    window_seconds: float = 0.3
    """Of the running median that a step is compared with. A jump may be smoothed over less than half of it."""
    speed: float = 4.0
    """m/s away from that median, in addition to the median's own speed."""
    least_distance: float = 0.15
    """Metres in all. The physics removes smaller jumps."""
    turn_degrees: float = 30.0
    """The same for the heading, in one frame."""
    noise_ratio: float = 6.0
    noise_seconds: float = 2.0
    """A jump is also this many times the median change between steps, over this long."""
    velocity_seconds: float = 0.1
    """The velocity on each side is the mean over this long."""
    unseen_distance: float = 0.25
    acceleration: float = 8.0
    """Across frames that are missing, a body strays by these metres, and by what these m/s^2 add."""
    pose_distance: float = 0.012
    pose_noise_ratio: float = 2.5
    """The pose goes on if the joints jump by less than these metres plus this many times their usual jitter."""
    least_turn_degrees: float = 3.0
    sway_degrees: float = 20.0
    """The least turn that counts as a new heading, where the pose goes on and where it does not."""
    telling_speed: float = 0.4
    """m/s by which the path must favour a new heading, or the old one, to decide it."""
    lone_turn_ratio: float = 15.0
    """Where the path cannot decide, a new heading is this many times the median change between steps."""
    turned_seconds: float = 4.0
    """A heading that jumps again within this long was only wrong for a while."""
    cut_distance: float = 0.06
    cut_ratio: float = 2.0
    """The pose alone jumps if the joints' mean step is these metres more than this many times the steps around it."""
    origin_radius: float = 0.3
    """Metres from the clip's first position, within which a jump lands on the start of another clip."""
    transition_seconds: float = 0.4
    """How much is regenerated between two clips whose poses differ."""
    ground_seconds: float = 0.5
    """Each clip's ground is its lowest joint over this long."""
    least_rise: float = 0.06
    """Metres. A smaller jump in height is kept, as part of the motion."""


@dataclass(frozen=True)
class StrangerSettings:
    """When the frames between jumps show someone else."""

    longest_seconds: float = 20.0
    most_pieces: int = 8
    """How far back a piece is compared with earlier ones."""
    cancelled_share: float = 0.7
    """The track has returned if two jumps leave less than this share of the shorter one."""
    plausible_seconds: float = 3.0
    """Within this time it is enough that the body could have got there, unless a new clip started at the origin."""
    longest_glimpse_seconds: float = 1.5
    shortest_clip_seconds: float = 0.3
    """A lone piece is a stranger if it is under the first or, if it starts at the origin, under the second."""


@dataclass(frozen=True)
class BoneRoll:
    """Degrees. The spreads of three signs of a bone's roll in sound motion, and the most that they add up to."""

    top_degrees: float
    end_degrees: float
    hinge_degrees: float
    most_degrees: float


@dataclass(frozen=True)
class RollSettings:
    """A bone's strain is its roll over `most_degrees`. Starting or ending a rolled span costs 1, except at a jump."""

    thigh: BoneRoll = BoneRoll(20, 20, 10, 55)
    upper_arm: BoneRoll = BoneRoll(45, 35, 14, 80)
    shin: BoneRoll = BoneRoll(18, 22, math.inf, 60)
    forearm: BoneRoll = BoneRoll(45, 45, math.inf, 135)
    straight_degrees: float = 10.0
    """A hinge that bends less shows no direction."""
    backwards_degrees: float = 30.0
    """No knee or elbow bends this far the wrong way."""
    least_unfolded: float = 0.15
    """The squared cosine of half a joint's bend, below which its twist shows nothing."""
    cost_per_second: float = 8.0
    """Of being rolled. Being sound costs this times the square of the strain."""
    shortest_seconds: float = 0.25
    """A briefer roll is jitter, or a fast joint that passes through an odd angle."""
    greatest_strain: float = 2.0
    jump_degrees: float = 30.0
    jump_cost: float = 6.0
    """For a jump in the roll that is left in sound motion."""
    open_end_cost: float = 0.5
    company_factor: float = 2.0
    """On the strain, in frames where another limb is rolled: a fit to positions spares none."""
    edge_strain: float = 0.35
    """A span reaches out to where the strain is under this."""
    decay_frames: float = 10.0
    """The time in which the roll from beyond a span's edge gives way to the natural one."""


@dataclass(frozen=True)
class GuessedLegSettings:
    """When legs that are drawn up were not really so. The lift is the lower foot's, in metres toward the pelvis."""

    edge_lifts: tuple[float, ...] = (0.04, 0.06, 0.09, 0.12, 0.16)
    shortest_seconds: float = 0.4
    """A candidate span is a run this long, over one of those lifts."""
    margin_seconds: float = 0.13
    """Added at each end, since legs turn some way before the feet rise."""
    window_seconds: float = 0.3
    """The posture is compared over this long on both sides of each end."""
    standing_lift: float = 0.13
    """The most that there is outside the span."""
    least_lift: float = 0.06
    least_open_lift: float = 0.1
    """The least change across each end, and across the only end of a span that the clip's edge cuts."""
    least_thigh_degrees: float = 20.0
    """By which the thighs together swing up. In a run or a stride, one stays behind."""
    sinking_share: float = 0.4
    drift: float = 0.015
    """The pelvis's height changes by under this share of the lift, and within the span by these m/s more."""
    lean_degrees: float = 30.0
    tipping_degrees: float = 14.0
    """The trunk is this near to upright, and tips by less than this across each end."""
    seat_width: float = 0.35
    """A pelvis that stays within these metres may be on a seat."""
    approach_seconds: float = 1.2
    seat_depth: float = 0.1
    seat_rise: float = 0.08
    """It is if, within this time before and after, it is this far in front of that place, or above or below it."""
    swing_degrees_per_second: float = 400.0
    """Nobody who sits down swings both thighs this fast."""
    snap_degrees_per_second: float = 800.0
    """Nobody at all swings them this fast. Legs that snap up and down are guessed, whatever the trunk does."""
    seen_confidence: float = 0.6
    """Ankles whose keypoints have this confidence are in the picture."""


@dataclass(frozen=True)
class SwapSettings:
    """The costs of the Viterbi search for swaps. A cost of 1 is worth making one jump e times smaller."""

    switch_cost: float = 0.6
    """For each start and each end of a swap."""
    cost_per_second: float = 0.6
    """For the time that is undone."""
    open_end_cost: float = 0.8
    """For a swap that reaches the clip's first or last frame, where no jump can confirm it."""
    keypoint_cost_per_second: float = 12.0
    """For the time in which the part misses its keypoints altogether."""
    noise_floor: float = 0.015
    """Metres. A jump between frames of this size is capture noise."""
    facing_lever: float = 0.3
    """Metres along each of the pelvis's axes, at which a jump in its facing is measured."""


@dataclass(frozen=True)
class ScoreSettings:
    """How each source's measurements become log odds that a body part is wrong.

    A part's OKS or mask overlap is compared with its usual value in the clip. Three sizes of that drop (a good fit,
    no sign either way, a complete miss) are mapped to three log odds, and linearly in between.
    """

    min_motion_log_odds: float = -5.0
    """The network is never surer than this that a part is sound, so that strong evidence can overrule it."""
    oks_drops: tuple[float, float, float] = (0.05, 0.25, 0.7)
    keypoint_log_odds: tuple[float, float, float] = (-1.5, 0.0, 14.0)
    overlap_drops: tuple[float, float, float] = (0.0, 0.1, 0.45)
    mask_log_odds: tuple[float, float, float] = (-1.0, 0.0, 13.0)
    steady_seconds: float = 0.17
    """A keypoint's residual counts only if it lasts this long, since keypoints scatter in blurred frames."""
    max_scatter: float = 0.05
    """Metres of scatter from frame to frame at which a keypoint's weight is halved."""
    full_confidence: float = 0.8
    """The mean confidence at which a part's keypoints count in full."""
    arm_mask_weight: float = 0.5
    """The weight of an arm's drop in overlap. Masks often lose thin, blurred forearms."""


@dataclass(frozen=True)
class DetectionSettings:
    """How the summed log odds become flawed spans."""

    edge_log_odds: float = -1.0
    """A candidate span is a run of frames above this."""
    peak_log_odds: float = 3.5
    peak_log_odds_per_second: float = 5.0
    """It is flawed if its peak passes these two together. A false alarm erases a real move, so long spans need more."""
    sound_log_odds: float = -1.5
    certain_log_odds: float = 9.0
    """Only frames between these two are worth segmenting from a video."""
    longest_span_seconds: float = 1.5
    """A longer span is left as captured, because its motion would be invented and not recovered."""
    max_flawed_share: float = 0.6
    """With more of its frames flawed, a clip has too little context for any to be regenerated."""


@dataclass(frozen=True)
class FlawReviewSettings:
    """The longest regenerated spans that can be relied on. In the corpus, longer ones start to miss whole moves."""

    inner_seconds: float = 0.6
    edge_seconds: float = 0.3
    """At the clip's start or end, with known frames on one side only."""


@dataclass(frozen=True)
class DenoiserSettings:
    clean_jitter_degrees: float = 0.1
    noisy_jitter_degrees: float = 0.19
    """The correction grows from nothing to its full size between these two levels of measured jitter."""


@dataclass(frozen=True)
class RepeatSettings:
    """A mismatch is the squared difference between two stretches of a clip, over the first one's own movement."""

    count: int = 4
    reach_frames: int = 600
    context_frames: int = 4
    """Compared on each side of the span."""
    velocity_frames: float = 4.0
    """A difference in velocity counts as the distance that it covers in this time."""
    posture_share: float = 0.3
    """How much a constant difference in pose counts."""
    even_mismatch: float = 0.5
    """A repeat with this mismatch weighs as much as the network's own estimate."""
    least_mismatch: float = 0.05
    least_weight: float = 0.05
    keypoint_weight: float = 3.0
    """The factor by which keypoints raise the weight of the network's estimate."""
    outlier_error: float = 0.22
    """The network's root mean square error in a repeat's 6D rotations, at which that repeat counts half."""


@dataclass(frozen=True)
class InbetweeningSettings:
    steps: int = 6
    """DDIM steps for a random take."""
    guidance: float = 0.9
    """The classifier-free guidance scale of keypoints. 1 is as trained, and higher values measure worse."""
    reach_frames: tuple[int, int] = (24, 40)
    """Between these distances from the nearest known frame, a wholly hidden pose fades to the cubic curve."""
    min_context_frames: int = 10
    """Known frames on each side of a span that is too long for the window that the network was trained on."""
    repeats: RepeatSettings = field(default_factory=RepeatSettings)


@dataclass(frozen=True)
class SilhouetteFitSettings:
    """The error model of the fit to masks. Errors are standard deviations, and lengths are an average adult's."""

    longest_seconds: float = 2.0
    """In a longer span the regenerated pose is too far off for the fit to find its way."""
    pose_error: float = 0.7
    keypoint_factor: float = 0.6
    """Factors on the in-betweener's usual error: always, and once keypoints have been fitted."""
    correlation_seconds: float = 0.11
    """Of that error."""
    shift_error: float = 0.012
    offset_error: float = 0.03
    scale_error: float = 0.03
    turn_error: float = 0.03
    """Of the body against the mask: in each frame, throughout a span, as a share of its size, and in radians."""
    padding: float = 0.01
    padding_error: float = 0.025
    part_padding_error: float = 0.015
    """Flesh and clothes around the capsules: the usual depth, and its error all over and on one part."""
    outline_error: float = 0.012
    """Of a mask's outline against a capsule's."""
    outline_length: float = 0.25
    """Metres of outline that share one error."""
    outlier_sigmas: float = 2.5
    """A point of the outline that is this far from every capsule is as likely to belong to none."""
    normal_error: float = 0.45
    """Radians between the outline's normal and its capsule's."""
    inside_error: float = 0.03
    """By which a capsule sticks out of the mask."""
    lost_depth: float = 0.06
    """A point that is much further outside the mask is taken to be missing from it."""
    iterations: int = 6
    annealing: float = 0.55
    """The factor by which the search around each capsule narrows in an iteration."""


@dataclass(frozen=True)
class KeypointFitSettings:
    """The error model of the fit to 2D keypoints. Errors are standard deviations."""

    captured_error_degrees: float = 1.8
    regenerated_error_degrees: float = 9.0
    """Of a joint's rotation about each axis, where it was captured and in the middle of a long regenerated span."""
    knee_error_scales: tuple[float, float, float] = (1.0, 0.4, 0.4)
    elbow_error_scales: tuple[float, float, float] = (0.6, 1.0, 0.6)
    collar_error_scales: tuple[float, float, float] = (0.7, 0.7, 0.7)
    """Factors on that error about the joint's x, y and z, which keep hinges turning about their own axes."""
    position_error: float = 0.015
    """Metres, of the whole body across the view. It is allowed for but not corrected: the physics decides the path."""
    keypoint_jitter: float = 0.022
    keypoint_bias: float = 0.008
    """Metres: the part of a keypoint's error that averages out over frames, and the part that does not."""
    outlier_distance: float = 0.05
    """Metres from the median of nearby frames at which a keypoint's weight is halved."""
    outlier_sigmas: float = 3.0
    """A residual of this many standard deviations doubles its keypoint's variance."""
    smoothing_seconds: float = 0.06
    """The width of a Gaussian over the residuals. The corrections are smoothed over half of it."""
    iterations: int = 2


@dataclass(frozen=True)
class SegmentationSettings:
    """Where SAM is told to look."""

    neighbour_seconds: float = 0.1
    """The box also holds the poses this long before and after the frame, whose own pose may be flawed."""
    min_confidence: float = 0.6
    max_pelvis_distance: float = 1.3
    """A keypoint is used if it has this confidence, and lies within this many metres of the pelvis in the image."""
    max_joint_distance: float = 0.08
    """Metres from a limb's joint, within which a keypoint becomes a point prompt."""
    keypoint_share: float = 0.8
    """With more of the keypoints usable, they size the box in place of the neighbouring poses."""
    box_margin: float = 0.05
    """Metres around the capsules and the keypoints, for hair, clothes and another build."""
    crop_scale: float = 1.12
    """The crop's size over the box's."""


@dataclass(frozen=True)
class RepairSettings:
    evidence: EvidenceSettings = field(default_factory=EvidenceSettings)
    blanks: BlankSettings = field(default_factory=BlankSettings)
    jumps: JumpSettings = field(default_factory=JumpSettings)
    strangers: StrangerSettings = field(default_factory=StrangerSettings)
    swaps: SwapSettings = field(default_factory=SwapSettings)
    rolls: RollSettings = field(default_factory=RollSettings)
    guessed_legs: GuessedLegSettings = field(default_factory=GuessedLegSettings)
    scores: ScoreSettings = field(default_factory=ScoreSettings)
    detection: DetectionSettings = field(default_factory=DetectionSettings)
    review: FlawReviewSettings = field(default_factory=FlawReviewSettings)
    denoiser: DenoiserSettings = field(default_factory=DenoiserSettings)
    inbetweening: InbetweeningSettings = field(default_factory=InbetweeningSettings)
    keypoint_fit: KeypointFitSettings = field(default_factory=KeypointFitSettings)
    silhouette_fit: SilhouetteFitSettings = field(default_factory=SilhouetteFitSettings)
    segmentation: SegmentationSettings = field(default_factory=SegmentationSettings)
    mask_tolerance: float = 0.08
    """Metres outside a mask that still count as inside, since a sound capture is off by several centimetres."""


DEFAULT_SETTINGS = RepairSettings()

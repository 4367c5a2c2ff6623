"""The repair's tuned numbers. Lengths are an average adult's, and are scaled to the skeleton where they are used.

Numbers that a network was trained with are constants beside that network, because changing one needs new weights.
"""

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
class DenoiserSettings:
    clean_jitter_degrees: float = 0.1
    noisy_jitter_degrees: float = 0.19
    """The correction grows from nothing to its full size between these two levels of measured jitter."""
    smoothing_frames: float = 1.5
    """The width of a Gaussian over the correction, which would otherwise blunt strikes. The physics removes jitter."""


@dataclass(frozen=True)
class InbetweeningSettings:
    steps: int = 6
    """DDIM steps for a random take."""
    guidance: float = 0.9
    """The classifier-free guidance scale of keypoints and masks. 1 is as trained, and higher values measure worse."""
    min_context_frames: int = 10
    """Known frames on each side of a span that is too long for the window that the network was trained on."""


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
    swaps: SwapSettings = field(default_factory=SwapSettings)
    scores: ScoreSettings = field(default_factory=ScoreSettings)
    detection: DetectionSettings = field(default_factory=DetectionSettings)
    denoiser: DenoiserSettings = field(default_factory=DenoiserSettings)
    inbetweening: InbetweeningSettings = field(default_factory=InbetweeningSettings)
    keypoint_fit: KeypointFitSettings = field(default_factory=KeypointFitSettings)
    segmentation: SegmentationSettings = field(default_factory=SegmentationSettings)
    mask_tolerance: float = 0.08
    """Metres outside a mask that still count as inside, since a sound capture is off by several centimetres."""


DEFAULT_SETTINGS = RepairSettings()

"""Random cameras for studio clips, and the imperfect keypoints and masks that they would give."""

import numpy as np
from scipy.ndimage import gaussian_filter

from ...core.motion.footage import KEYPOINT_COUNT, Footage
from ...core.motion.motion import Motion
from ...core.motion.rotations import rotate, rotvec_to_matrix, yaw_matrix
from ...core.motion.transforms import make_transforms
from ...core.scene.body import Body
from ...restore.repair.keypoints import BODY_KEYPOINTS, KEYPOINT_JOINTS, MIN_CONFIDENCE
from ...restore.repair.silhouettes import Silhouette
from ..augmentation.capture_errors import draw_per_window, draw_smooth_noise

MASK_FAULTS = ("dilated", "eroded", "ragged", "clothes", "skirt", "no forearms", "occluded", "camera")
_LEVEL_CAMERA = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
_PIXELS, _PIXELS_PER_METRE = 160, 60


def draw_camera_axes(count: int, frames: int, random: np.random.Generator) -> np.ndarray:
    """(B, T, 3, 3) from the world's frame to that of cameras that circle slowly, and are nearly level."""
    yaw = random.uniform(0, 2 * np.pi, (count, 1)) + random.normal(0, 0.006, (count, 1)) * np.arange(frames)
    tilt = rotvec_to_matrix(random.normal([0.12, 0, 0], [0.15, 0, 0.05], (count, 1, 3)))
    return (tilt @ _LEVEL_CAMERA @ yaw_matrix(yaw)).astype(np.float32)


def draw_detector_errors(count: int, frames: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A 2D keypoint detector's errors (B, T, 12, 2) in metres, and its confidence (B, T, 12).

    They are jitter, outliers, a bias for each joint and a shift for each frame.
    """
    joints = len(KEYPOINT_JOINTS)

    def normal(*shape: int) -> np.ndarray:
        return random.standard_normal(shape, np.float32)

    def uniform(low: float, high: float) -> np.ndarray:
        return draw_per_window(low, high, count, random)

    outliers = random.random((count, frames, joints, 1)) < uniform(0, 0.4) ** 2
    errors = normal(count, frames, joints, 2) * (uniform(0.008, 0.045) + np.float32(0.25) * outliers)
    errors += normal(count, 1, joints, 2) * uniform(0.005, 0.035) + normal(count, frames, 1, 2) * uniform(0, 0.02)
    confidence = (uniform(0.7, 1.0) - np.abs(normal(count, frames, joints, 1)) * (0.12 + 0.3 * outliers))[..., 0]
    return errors, np.where(confidence > MIN_CONFIDENCE, confidence, 0)


def film_motion(motion: Motion, random: np.random.Generator) -> Footage:
    """A camera that follows `motion` from 3 to 10 m away, with keypoints."""
    axes, distance = draw_camera_axes(1, len(motion), random)[0].astype(float), random.uniform(3, 10)
    focal, middle = _PIXELS_PER_METRE * distance, _PIXELS / 2
    intrinsics = np.array([[focal, 0, middle], [0, focal, middle], [0, 0, 1]])
    keypoints = np.zeros((len(motion), KEYPOINT_COUNT, 3))
    footage = Footage(intrinsics, make_transforms(axes, [0, 0, distance] - rotate(axes, motion.root)), keypoints)
    errors, confidence = (each[0] for each in draw_detector_errors(1, len(motion), random))
    pixels = footage.project(motion.in_world()[0][:, KEYPOINT_JOINTS]) + _PIXELS_PER_METRE * errors
    keypoints[:, BODY_KEYPOINTS] = np.dstack([pixels, confidence])
    return footage


def render_masks(motion: Motion, faults: set[str], random: np.random.Generator) -> list[Silhouette]:
    """The capsule body, thickened by up to 3.5 cm and shaken by 1.2 cm, in each frame of `motion`'s footage.

    `faults` are among `MASK_FAULTS`.
    """
    assert motion.footage
    body, count = Body(motion.skeleton), len(motion)
    seen, radii = motion.footage.in_camera(body.points(motion)), body.point_radii + 0.035 * random.random() ** 2
    depth = motion.footage.in_camera(motion.root[:, None])[..., 2:]
    pairs = np.arange(len(radii)).reshape(-1, 2)
    if "clothes" in faults:  # each end has its own depth, and hangs off to one side
        radii = radii + random.uniform(0, 0.04, len(radii))
        seen = seen + 0.012 * draw_smooth_noise(seen.shape, 4, random)
    if "skirt" in faults:
        left, right = body.points_of("left_thigh"), body.points_of("right_thigh")
        radii[[left[1], right[1]]] += 0.05
        pairs = np.vstack([pairs, [[left[1], right[1]], [left[0], right[1]], [right[0], left[1]]]])
    if "no forearms" in faults:
        lost = body.points_of(*(f"{side}_{part}" for side in ("left", "right") for part in ("forearm", "hand")))
        pairs = pairs[~np.isin(pairs[:, 0], lost)]
    if "camera" in faults:  # 3 degrees about each axis, 3 cm and 4% of the size
        seen = (seen - depth * [0, 0, 1]) @ rotvec_to_matrix(random.normal(0, 0.05, 3)) * random.normal(1, 0.04)
        seen = seen + depth * [0, 0, 1] + 0.03 * draw_smooth_noise((count, 1, 3), 8, random)
    zoom = depth / seen[..., 2:]
    ends = seen[..., :2] * zoom + random.normal(0, 0.012, (count, 1, 2))
    outside = _measure_outside(np.dstack([ends, radii[:, None] * zoom])[:, pairs].astype(np.float32))
    outside += 0.025 * ("eroded" in faults) - 0.04 * ("dilated" in faults)
    if "ragged" in faults:
        noise = gaussian_filter(random.standard_normal(outside.shape, np.float32), (0, 2.5, 2.5))
        outside += 0.015 * noise / noise.std()
    if "occluded" in faults:  # by something that reaches from below, up to the knees or the hips
        outside[:, round(_PIXELS / 2 + _PIXELS_PER_METRE * random.uniform(0.1, 0.6)) :] = 1
    return [Silhouette(mask) for mask in outside < 0]


def _measure_outside(capsules: np.ndarray) -> np.ndarray:
    """(T, pixels, pixels) metres outside the nearest of `capsules` (T, N, 2, 3), whose ends are x, y and a radius."""
    y, x = (np.indices((_PIXELS, _PIXELS), np.float32) + 0.5 - _PIXELS / 2) / _PIXELS_PER_METRE
    outside = np.ones((len(capsules), _PIXELS, _PIXELS), np.float32)
    for start, end in capsules.transpose(1, 2, 3, 0):
        reach = np.maximum(start[2], end[2]).max() + 0.08
        columns, rows = (
            slice(*np.searchsorted(x[0], [np.minimum(*pair).min() - reach, np.maximum(*pair).max() + reach]))
            for pair in zip(start[:2], end[:2], strict=True)
        )
        (from_x, from_y, radius), (along_x, along_y, widening) = start[..., None, None], (end - start)[..., None, None]
        from_x, from_y = x[:1, columns] - from_x, y[rows, :1] - from_y
        share = ((from_x * along_x + from_y * along_y) / (along_x**2 + along_y**2 + 1e-8)).clip(0, 1)
        distance = np.sqrt((from_x - share * along_x) ** 2 + (from_y - share * along_y) ** 2)
        outside[:, rows, columns] = np.minimum(outside[:, rows, columns], distance - radius - share * widening)
    return outside

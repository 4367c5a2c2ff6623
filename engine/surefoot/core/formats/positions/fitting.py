"""Fit one skeleton, and its rotations in every frame, to the positions of landmarks.

It is the likeliest body and motion, by Gauss-Newton. Positions leave a bone's twist open, so each joint has a prior:
knees and elbows are hinges, a straight limb is not rolled, and nothing turns abruptly. The shape is solved first,
together with a sample of the poses, and then holds for the whole clip.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...errors import SurefootError
from ...motion.kinematics import local_to_world, world_to_local
from ...motion.mirror import mirror_joints
from ...motion.motion import Motion
from ...motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...motion.skeleton import ANCESTRY, JOINT_COUNT, JOINT_NAMES, PARENTS, Skeleton
from ...motion.transforms import compute_swing, normalise
from ..inference.smoothing import smooth_gaussian
from .first_guess import guess_poses
from .marked_body import ARMS, LEGS, STRAIGHT_OFFSETS, MarkedBody, PoseTrack, aim_arm

_CHUNK_FRAMES = 128
_Degrees = tuple[float, float, float]


@dataclass(frozen=True)
class PositionFitSettings:
    """Lengths are metres on an average adult, and spreads are standard deviations."""

    joint_priors: tuple[tuple[str, _Degrees, _Degrees], ...] = (
        ("hip", (-15, 0, 0), (40, 15, 20)),
        ("knee", (20, 0, 0), (45, 5, 6)),
        ("ankle", (0, 0, 0), (20, 15, 8)),
        ("spine", (0, 0, 0), (10, 7, 7)),
        ("neck", (0, 0, 0), (12, 12, 8)),
        ("head", (0, 0, 0), (12, 12, 8)),
        ("collar", (0, 0, 0), (4, 10, 10)),
        ("shoulder", (0, -5, -80), (35, 35, 35)),
        ("elbow", (0, -25, 0), (4, 45, 6)),
        ("wrist", (0, 0, 0), (45, 12, 20)),
    )
    """The mean and the spread of the rotation vector of each joint of the trunk and the left side, in degrees."""
    arm_twist_degrees: tuple[float, float] = (-45.0, -97.0)
    """A level arm's usual twist, and a raised one's: it turns outward as it rises. A marked arm's mean follows that."""
    kink_degrees: tuple[float, float] = (-15.0, 19.0)
    """How far SMPL-X's left knee and elbow are bent about Z in any pose. Taken for a bend, that would roll a limb."""
    toe_in_degrees: float = 18.0
    """SMPL-X's toe joint lies outside the foot's middle line. A skeleton with no kinks has it this much further in."""
    overextension_degrees: float = 6.0
    """The spread of a hinge's angle beyond straight."""
    smoothing_seconds: float = 0.07
    unsteadiness_degrees: float = 8.0
    """The spread of a rotation about its smoothed course."""
    length_spread: float = 0.08
    """Of a bone, as a share of its length."""
    fork_spread: float = 0.02
    """Of the joints that branch from the pelvis and the chest, in every direction."""
    asymmetry: float = 0.01
    outlier_noises: float = 3.0
    """A landmark that is off by more than this many times its noise pulls no harder."""
    damping_degrees: float = 40.0
    shape_frames: int = 30
    independent_frames: float = 10.0
    """The sample counts as this many frames against the shape's prior, since its errors are alike."""
    shape_iterations: int = 10
    rough_iterations: int = 2
    fine_iterations: int = 3
    max_error: float = 0.04
    max_misshape: float = 0.22
    """The typical landmark's distance from the body's, and any bone's from the average, past which they are no body."""


class LayoutError(SurefootError):
    """The points are not the landmarks that they were taken for."""


def fit_positions(
    body: MarkedBody,
    points: np.ndarray,
    doubt: np.ndarray,
    fps: float,
    settings: PositionFitSettings = PositionFitSettings(),
) -> Motion:
    """Fit `points` (T, M, 3) of a body of about an adult's size. `doubt` (T, M) adds to their noise, where guessed."""
    solver = _PositionSolver(body, settings, smpl_share=0.5 if body.are_joints else 0)
    weights = 1 / np.hypot([landmark.noise for landmark in body.landmarks], doubt)
    track = guess_poses(body, points, settings.arm_twist_degrees)
    still = np.setdiff1d(np.arange(JOINT_COUNT), body.moving_joints)
    track.rotvecs[:, still] = solver.pose_prior[0][still]
    parts = np.array_split(np.arange(len(points)), min(settings.shape_frames, len(points)))
    sample = np.array([part[doubt[part].sum(1).argmin()] for part in parts])
    shape, error = solver.solve_shape(track.select(sample), points[sample], weights[sample])
    misshape = np.linalg.norm(shape[:JOINT_COUNT] - STRAIGHT_OFFSETS, axis=1).max()
    if not (error < settings.max_error and misshape < settings.max_misshape):
        raise LayoutError("Its points do not move as the parts of a body that they are named for. Check their labels.")
    if body.are_joints:
        solver = min(
            (_PositionSolver(body, settings, share) for share in (0, 1)),
            key=lambda each: each.measure_cost(track.select(sample), shape, points[sample], weights[sample]),
        )
    for iteration in range(settings.rough_iterations + settings.fine_iterations):
        is_fine = iteration >= settings.rough_iterations
        course = smooth_gaussian(track.rotvecs, settings.smoothing_seconds * fps) if is_fine else None
        for start in range(0, len(points), _CHUNK_FRAMES):
            chunk = slice(start, start + _CHUNK_FRAMES)
            near = None if course is None else course[chunk]
            solver.improve_poses(track.select(chunk), shape, points[chunk], weights[chunk], is_fine, near)
    return _build_motion(track, shape[:JOINT_COUNT], fps)


@dataclass(frozen=True, eq=False)
class _PositionSolver:
    """`weights` (T, M) are one over each point's noise. Tracks are changed in place.

    smpl_share: 1 for limbs that are built as SMPL-X's are, and 0 for straight ones.
    """

    body: MarkedBody
    settings: PositionFitSettings
    smpl_share: float

    @cached_property
    def pose_prior(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean (22, 3) and the precision (22, 3) of the rotation vectors."""
        mean, precision = np.zeros((2, JOINT_COUNT, 3))
        for part, centre, spread in self.settings.joint_priors:
            for joint, name in enumerate(JOINT_NAMES):
                if part in name:
                    mean[joint] = np.radians(centre) * ([1, -1, -1] if "right" in name else 1)
                    precision[joint] = np.radians(spread) ** -2.0
        for limbs, degrees in zip((LEGS, ARMS), self.settings.kink_degrees, strict=True):
            for limb, side in zip(limbs, (1, -1), strict=True):
                mean[limb.middle, 2] += np.radians(degrees) * self.smpl_share * side
        if self.body.are_joints:
            toe_in = np.radians(self.settings.toe_in_degrees) * (1 - self.smpl_share)
            mean[[leg.end for leg in LEGS], 1] += (-toe_in, toe_in)
        return mean, precision

    @cached_property
    def shape_precision(self) -> np.ndarray:
        """(3 (22 + M), 3 (22 + M)). A bone in a chain keeps its direction, or that would trade with its rotation."""
        settings, count = self.settings, len(self.body.average_shape)
        spreads = [settings.fork_spread] * JOINT_COUNT + [landmark.spread for landmark in self.body.landmarks]
        blocks = np.eye(3) / np.square(spreads)[:, None, None]
        for joint, bone in enumerate(STRAIGHT_OFFSETS):
            if joint and PARENTS.count(PARENTS[joint]) == 1:
                along = np.outer(bone, bone) / (bone @ bone)
                blocks[joint] = along / (settings.length_spread**2 * (bone @ bone)) + (np.eye(3) - along) * 1e10
        precision = np.einsum("ij,iab->iajb", np.eye(count), blocks).reshape(3 * count, -1)
        units = np.eye(3 * JOINT_COUNT).reshape(-1, JOINT_COUNT, 3)
        asymmetry = (units - mirror_joints(units)).reshape(len(units), -1) / settings.asymmetry
        precision[: len(units), : len(units)] += asymmetry @ asymmetry.T / 2
        return precision

    def solve_shape(self, track: PoseTrack, points: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
        """Return the shape, and the typical error. The poses are eliminated from each step by a Schur complement.

        Their prior damps that step without pulling on it, or a pose that is held throughout would become the shape.
        """
        body, settings = self.body, self.settings
        shape, share = body.average_shape.copy(), min(settings.independent_frames / len(points), 1)
        for iteration in range(settings.shape_iterations):
            is_robust = iteration > settings.shape_iterations / 2
            self.improve_poses(track, shape, points, weights, is_robust)
            errors, by_pose, scales, world = self._linearise(track, shape, points, weights, is_robust)
            by_shape = (body.differentiate_by_shape(world) * scales).reshape(*errors.shape[:2], -1)
            columns = np.concatenate([by_shape, errors], axis=-1)
            hessian = _form_hessian(by_pose, self._pad(self.pose_prior[1][None]))
            left_over = columns - by_pose @ np.linalg.solve(hessian, transpose(by_pose) @ columns)
            normal = share * by_shape.reshape(-1, shape.size).T @ left_over.reshape(-1, shape.size + 1)
            pull = self.shape_precision @ (body.average_shape - shape).ravel()
            shape += np.linalg.solve(normal[:, :-1] + self.shape_precision, normal[:, -1] + pull).reshape(-1, 3)
        self.improve_poses(track, shape, points, weights, True)
        distances = np.linalg.norm(body.place(track, shape)[0] - points, axis=-1)
        return shape, float(np.median(np.average(distances, axis=1, weights=weights)))

    def measure_cost(self, track: PoseTrack, shape: np.ndarray, points: np.ndarray, weights: np.ndarray) -> float:
        """Solve the poses, and return how unlikely their legs and elbows are. Shoulders are too free to tell by."""
        for _ in range(self.settings.rough_iterations + self.settings.fine_iterations):
            self.improve_poses(track, shape, points, weights, False)
        mean, precision = self.pose_prior
        joints = [joint for leg in LEGS for joint in leg[:3]] + [arm.middle for arm in ARMS]
        return float((precision * (track.rotvecs - mean) ** 2)[:, joints].sum())

    def improve_poses(
        self,
        track: PoseTrack,
        shape: np.ndarray,
        points: np.ndarray,
        weights: np.ndarray,
        is_robust: bool,
        course: np.ndarray | None = None,
    ) -> None:
        """Take one step. `course` (T, 22, 3) has the smoothed rotation vectors to stay near."""
        settings, rotvecs = self.settings, track.rotvecs
        errors, jacobian, _, _ = self._linearise(track, shape, points, weights, is_robust)
        mean, precision = self.pose_prior
        pull, precision = precision * (mean - rotvecs), np.tile(precision, (len(rotvecs), 1, 1))
        for arm in ARMS:
            directions = rotvec_to_matrix(rotvecs[:, arm.top]) @ arm.direction
            usual = matrix_to_rotvec(aim_arm(arm, directions, settings.arm_twist_degrees))
            pull[:, arm.top] = precision[:, arm.top] * (usual - rotvecs[:, arm.top])
        for limb in (*LEGS, *ARMS):
            bend = rotvecs[:, limb.middle] @ limb.hinge
            stiffness = (bend < 0) / np.radians(settings.overextension_degrees) ** 2
            pull[:, limb.middle] -= np.outer(stiffness * bend, limb.hinge)
            precision[:, limb.middle] += np.outer(stiffness, abs(limb.hinge))
        if course is not None:
            steadiness = np.radians(settings.unsteadiness_degrees) ** -2
            pull, precision = pull + steadiness * (course - rotvecs), precision + steadiness
        hessian = _form_hessian(jacobian, self._pad(precision + np.radians(settings.damping_degrees) ** -2))
        gradient = transpose(jacobian) @ errors + self._pad(pull)[..., None]
        step = np.linalg.solve(hessian, gradient).reshape(len(rotvecs), -1, 3)
        track.root[:] += step[:, 0]
        track.heading[:] = track.heading @ rotvec_to_matrix(step[:, 1])
        rotvecs[:, self.body.moving_joints[1:]] += step[:, 2:]

    def _linearise(
        self, track: PoseTrack, shape: np.ndarray, points: np.ndarray, weights: np.ndarray, is_robust: bool
    ) -> tuple[np.ndarray, ...]:
        """The weighted errors (T, 3 M, 1), their Jacobian, the weights (T, M, 1, 1), and the world rotations."""
        placed, joints, world = self.body.place(track, shape)
        errors = points - placed
        if is_robust:
            excess = np.linalg.norm(errors, axis=-1) * weights / self.settings.outlier_noises
            weights = weights / np.sqrt(np.maximum(excess, 1))
        scales, rows = weights[..., None, None], (len(points), errors[0].size, -1)
        jacobian = self.body.differentiate_by_pose(track, placed, joints, world) * scales
        return (errors[..., None] * scales).reshape(rows), jacobian.reshape(rows), scales, world

    def _pad(self, by_joint: np.ndarray) -> np.ndarray:
        """(T, 3 + 3 K) from (T, 22, 3), with zeros for the root's position."""
        return np.pad(by_joint[:, self.body.moving_joints].reshape(len(by_joint), -1), ((0, 0), (3, 0)))


def _form_hessian(jacobian: np.ndarray, precision: np.ndarray) -> np.ndarray:
    hessian, diagonal = transpose(jacobian) @ jacobian, np.arange(jacobian.shape[-1])
    hessian[:, diagonal, diagonal] += precision + 1e-3
    return hessian


def _build_motion(track: PoseTrack, bones: np.ndarray, fps: float) -> Motion:
    """Give the limbs SMPL-X's slightly bent rest pose, so that the rotations suit that model too. No joint moves."""
    world, bones, average = local_to_world(track.to_rotations()), bones.copy(), Skeleton.mean()
    for limb in (*LEGS, *ARMS):
        for joint in (limb.middle, limb.end):
            bent = normalise(average.offsets[joint]) * np.linalg.norm(bones[joint])
            world[:, PARENTS[joint]] = world[:, PARENTS[joint]] @ compute_swing(bent, bones[joint])
            bones[joint] = bent
    return Motion(world_to_local(world), track.root, fps, Skeleton(ANCESTRY @ bones + average.joints[0]))

"""`Motion`: the clip type that every stage takes and returns."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import SurefootError
from .footage import Footage
from .kinematics import forward_kinematics
from .rotations import rotate
from .skeleton import JOINT_COUNT, Skeleton


@dataclass(frozen=True, eq=False)
class Motion:
    """A clip in a Z-up world, in metres.

    rotations: (T, 22, 3, 3), each joint's rotation from the rest pose, in its parent's frame. The pelvis's takes the
        skeleton's Y-up rest space to the world, so an upright body has about `Y_UP_TO_Z_UP` there.
    root: (T, 3), the pelvis joint's world position.
    extra_poses: (T, K, 3) rotation vectors of a file's joints after the 22nd (face, fingers), which pass through.
    footage: the camera, and what it saw.
    missing: (T,) bool, frames that the track lacked. They hold a guess until a restore regenerates them.
    supports: (K, 7) the steps and seats that a restore inferred, as upright boxes: each one's centre, size and yaw.
    """

    rotations: np.ndarray
    root: np.ndarray
    fps: float
    skeleton: Skeleton
    extra_poses: np.ndarray | None = None
    footage: Footage | None = None
    missing: np.ndarray | None = None
    supports: np.ndarray | None = None

    def __post_init__(self) -> None:
        frames = len(self.root)
        if self.rotations.shape != (frames, JOINT_COUNT, 3, 3) or self.root.shape != (frames, 3):
            raise SurefootError(
                f"A motion needs rotations of shape (T, {JOINT_COUNT}, 3, 3) and a root of shape (T, 3), "
                f"not {self.rotations.shape} and {self.root.shape}."
            )
        if not 0 < self.fps < np.inf:
            raise SurefootError(f"The frame rate is {self.fps}. Give a rate above zero.")
        if not (np.isfinite(self.rotations).all() and np.isfinite(self.root).all()):
            broken = np.flatnonzero(~(np.isfinite(self.rotations).all((1, 2, 3)) & np.isfinite(self.root).all(1)))
            raise SurefootError(
                f"The motion holds NaN or infinite values in {len(broken)} of its frames, first in frame {broken[0]} "
                "(counting from 0). Mend or cut those frames."
            )

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice) -> "Motion":
        by_frame = {name: getattr(self, name) for name in ("rotations", "root", "extra_poses", "footage", "missing")}
        return replace(self, **{name: values[frames] for name, values in by_frame.items() if values is not None})

    @property
    def seconds(self) -> float:
        return len(self) / self.fps

    def in_world(self) -> tuple[np.ndarray, np.ndarray]:
        """Each joint's world position (T, 22, 3) and world rotation (T, 22, 3, 3)."""
        return forward_kinematics(self.rotations, self.root, self.skeleton.offsets)

    def turned(self, rotation: np.ndarray) -> "Motion":
        """Rotated about the world's origin by a (3, 3) matrix, or by one for each frame. Its camera goes with it."""
        rotations = self.rotations.copy()
        rotations[:, 0] = rotation @ rotations[:, 0]
        footage = self.footage and self.footage.carried(rotation, np.zeros(3))
        supports = move_supports(self.supports, rotation, np.zeros(3))
        return replace(self, rotations=rotations, root=rotate(rotation, self.root), footage=footage, supports=supports)

    def shifted(self, offset: np.ndarray) -> "Motion":
        """Moved by one offset (3,), or by one for each frame (T, 3). Its camera goes with it."""
        footage = self.footage and self.footage.carried(np.eye(3), offset)
        supports = move_supports(self.supports, np.eye(3), offset)
        return replace(self, root=self.root + offset, footage=footage, supports=supports)


def move_supports(supports: np.ndarray | None, linear: np.ndarray, offset: np.ndarray) -> np.ndarray | None:
    """`Motion.supports` after a turn, scale or mirroring (3, 3), and then a shift (3,).

    None if that would tilt them, or if it changes from frame to frame.
    """
    if supports is None or np.ndim(linear) > 2 or np.ndim(offset) > 1:
        return None
    if linear[2, 2] < 0.999 * (scale := np.linalg.norm(linear[:, 2])):
        return None
    edges = np.column_stack([np.cos(supports[:, 6]), np.sin(supports[:, 6])]) @ linear[:2, :2].T
    yaws = np.arctan2(edges[:, 1], edges[:, 0])
    return np.column_stack([supports[:, :3] @ linear.T + offset, scale * supports[:, 3:6], yaws])

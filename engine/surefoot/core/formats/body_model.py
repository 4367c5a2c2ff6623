"""The user's own SMPL, SMPL-H or SMPL-X model: the true joints and mesh for a file's betas.

A body at rest is linear in its betas, so this needs neither torch nor the model's own code, and works inside Blender.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.motion import Motion
from ..motion.skeleton import JOINT_COUNT, PARENTS, Skeleton
from ..rigs.mesh_fit.capsules import fit_capsules
from ..rigs.mesh_fit.skin import Skin
from .containers.archive import ZIP_START, Archive, open_file, refuse_damage
from .containers.fields import LARGEST_VALUE, read_array
from .containers.pickle_limits import PickleBudget, check_sizes
from .containers.unpickler import PickledObject, SafeUnpickler

SMPL, SMPLX = "SMPL or SMPL-H", "SMPL-X"
GENDERS = ("neutral", "male", "female")
_FAMILIES = {24: SMPL, 52: SMPL, 55: SMPLX}
_KEYS = ("v_template", "shapedirs", "J_regressor", "weights", "f", "kintree_table")
MOST_BETAS = 300
"""SMPL-X's further directions are expressions."""
MOST_VERTICES = 100_000
# The original SMPL files wrap their arrays in these.
_WRAPPERS = (
    *("chumpy.ch.Ch", "scipy.sparse.csc.csc_matrix", "scipy.sparse._csc.csc_matrix"),
    *("copy_reg._reconstructor", "copyreg._reconstructor", "builtins.object", "builtins.set"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class ShapedSkeleton(Skeleton):
    """The joints of a body model with these `betas` (N,), which a saved file names so that others get the same."""

    betas: np.ndarray
    gender: str
    family: str


@dataclass(frozen=True, eq=False)
class BodyModel:
    """template (V, 3), directions (V, 3, N), regressor (22, V), faces (F, 3), and weights (V, 22) on the joints."""

    family: str
    gender: str
    template: np.ndarray
    directions: np.ndarray
    regressor: np.ndarray
    faces: np.ndarray
    weights: np.ndarray

    def compute_vertices(self, betas: np.ndarray) -> np.ndarray:
        count = min(len(betas), self.directions.shape[2])
        return self.template + self.directions[..., :count] @ betas[:count]

    def compute_skeleton(self, betas: np.ndarray) -> ShapedSkeleton:
        betas = betas[: self.directions.shape[2]]
        return ShapedSkeleton(
            self.regressor @ self.compute_vertices(betas), betas=betas, gender=self.gender, family=self.family
        )

    def match_skeleton(self, skeleton: Skeleton) -> ShapedSkeleton | None:
        """`skeleton`, if it is one of this model's bodies."""
        if isinstance(skeleton, ShapedSkeleton) and np.allclose(
            self.compute_skeleton(skeleton.betas).joints, skeleton.joints
        ):
            return skeleton
        return None

    def with_fitted_capsules(self, motion: Motion) -> Motion:
        """With its capsules fitted to the mesh, which then decides what touches and what the camera sees."""
        if not (skeleton := self.match_skeleton(motion.skeleton)) or skeleton.capsules is not None:
            return motion
        capsules = fit_capsules(
            motion, Skin(self.compute_vertices(skeleton.betas), self.weights.argmax(1))
        ).skeleton.capsules
        return replace(motion, skeleton=replace(skeleton, capsules=capsules))


def read_body_model(path: str | PathLike[str]) -> BodyModel:
    """Its gender is told from its name, as in SMPLX_FEMALE.npz, basicmodel_m_lbs.pkl or male/model.npz."""
    path = Path(path)
    try:
        with open_file(path) as file, refuse_damage("an SMPL or SMPL-X model"):
            zipped = file.read(len(ZIP_START)) == ZIP_START
            file.seek(0)
            wrappers, budget = dict.fromkeys(_WRAPPERS, PickledObject), PickleBudget(path.stat().st_size)
            content = Archive(file) if zipped else SafeUnpickler(file, wrappers, budget).load()
            if missing := [key for key in _KEYS if key not in content]:
                raise SurefootError(f"It has no '{missing[0]}'. Choose an SMPL, SMPL-H or SMPL-X model file.")
            return _model({key: _unwrapped(content[key]) for key in _KEYS}, _gender(path))
    except SurefootError as error:
        raise SurefootError(f"{path}: {error}") from error


def _model(fields: Mapping[str, Any], gender: str) -> BodyModel:
    template, directions, regressor, weights, faces, tree = (read_array(fields, key) for key in _KEYS)
    count, joints = weights.shape
    if count > MOST_VERTICES or len(faces) > 2 * MOST_VERTICES:
        raise SurefootError(f"It has over {MOST_VERTICES} vertices. Choose an SMPL, SMPL-H or SMPL-X model file.")
    fits = template.shape == directions.shape[:-1] == (count, 3) and regressor.shape == (joints, count)
    if not fits or joints not in _FAMILIES or tuple(tree[0, 1:JOINT_COUNT]) != PARENTS[1:]:
        raise SurefootError("Its arrays are not those of a whole body. Choose an SMPL, SMPL-H or SMPL-X model file.")
    if faces.shape[1] != 3 or faces.min() < 0 or faces.max() >= count:
        raise ValueError("faces that are not triangles of its vertices")
    directions = directions[..., :MOST_BETAS]
    if not all((abs(array) < LARGEST_VALUE).all() for array in (template, directions, regressor, weights, faces)):
        raise ValueError("numbers that are not finite")
    weights = weights.astype(float)
    for joint in reversed(range(JOINT_COUNT, joints)):  # fingers go with their wrist, and the face with the head
        weights[:, tree[0, joint]] += weights[:, joint]
    arrays = template, directions, regressor[:JOINT_COUNT]
    return BodyModel(_FAMILIES[joints], gender, *arrays, faces.astype(int), weights[:, :JOINT_COUNT])


def _unwrapped(value: Any) -> Any:
    if not isinstance(value, PickledObject):
        return value
    if "x" in value.state:
        return value.state["x"]
    shape, starts = check_sizes(value.state["_shape"]), read_array(value.state, "indptr").astype(int)
    if shape[0] not in _FAMILIES or shape[1] != len(starts) - 1 or shape[1] > MOST_VERTICES:
        raise ValueError("a sparse matrix that is no joint regressor")
    if starts[0] or starts[-1] != len(value.state["data"]) or starts[-1] > shape[0] * shape[1]:
        raise ValueError("columns that do not add up")
    dense = np.zeros(shape)
    rows, data = (read_array(value.state, key).ravel() for key in ("indices", "data"))
    dense[rows, np.repeat(np.arange(shape[1]), np.diff(starts))] = data
    return dense


def _gender(path: Path) -> str:
    for name in (path.stem, path.parent.name):
        words = name.lower().replace("-", "_").split("_")
        for gender in GENDERS:
            if gender in words or gender[0] in words[1:]:
                return gender
    return GENDERS[0]

"""The user's own SMPL, SMPL-H or SMPL-X model, which gives the true joints and mesh for a file's betas.

The rest pose is linear in the betas, so this needs neither torch nor the model's own code, and works inside Blender.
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
from .containers.fields import is_bounded, read_array
from .containers.pickle_limits import PickleBudget, check_sizes
from .containers.unpickler import PickledObject, SafeUnpickler

SMPL, SMPLX = "SMPL or SMPL-H", "SMPL-X"
"""The two families of models, whose betas are not interchangeable. Clip files store these strings."""
GENDERS = ("neutral", "male", "female")
MOST_BETAS = 300
"""SMPL-X's shape directions after these are facial expressions."""
_MOST_VERTICES = 100_000
_FAMILY_BY_JOINT_COUNT = {24: SMPL, 52: SMPL, 55: SMPLX}
_KEYS = ("v_template", "shapedirs", "J_regressor", "weights", "f", "kintree_table")
_WRAPPER_CLASSES = (
    *("chumpy.ch.Ch", "scipy.sparse.csc.csc_matrix", "scipy.sparse._csc.csc_matrix"),
    *("copy_reg._reconstructor", "copyreg._reconstructor", "builtins.object", "builtins.set"),
)
"""The original SMPL pickles wrap their arrays in these."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ShapedSkeleton(Skeleton):
    """A body model's skeleton for `betas` (N,). Saved files keep the betas, so other programs get the same body."""

    betas: np.ndarray
    gender: str
    family: str


@dataclass(frozen=True, eq=False)
class BodyModel:
    """The linear part of a body model, reduced to the 22 body joints.

    template: (V, 3) the mean mesh.
    directions: (V, 3, N) the change in the mesh for each beta.
    regressor: (22, V) maps vertices to joints.
    faces: (F, 3) vertex indices.
    weights: (V, 22) skinning weights.
    """

    family: str
    gender: str
    template: np.ndarray
    directions: np.ndarray
    regressor: np.ndarray
    faces: np.ndarray
    weights: np.ndarray

    def compute_vertices(self, betas: np.ndarray) -> np.ndarray:
        """(V, 3) the mesh at rest."""
        count = min(len(betas), self.directions.shape[2])
        return self.template + self.directions[..., :count] @ betas[:count]

    def compute_skeleton(self, betas: np.ndarray) -> ShapedSkeleton:
        betas = betas[: self.directions.shape[2]]
        return ShapedSkeleton(
            self.regressor @ self.compute_vertices(betas), betas=betas, gender=self.gender, family=self.family
        )

    def match_skeleton(self, skeleton: Skeleton) -> ShapedSkeleton | None:
        """Return `skeleton` if this model gives the same joints for its betas."""
        if isinstance(skeleton, ShapedSkeleton) and np.allclose(
            self.compute_skeleton(skeleton.betas).joints, skeleton.joints
        ):
            return skeleton
        return None

    def with_fitted_capsules(self, motion: Motion) -> Motion:
        """Fit the collision capsules to the model's mesh, if the skeleton is this model's and has none yet."""
        if not (skeleton := self.match_skeleton(motion.skeleton)) or skeleton.capsules is not None:
            return motion
        skin = Skin(self.compute_vertices(skeleton.betas), self.weights.argmax(1))
        return replace(motion, skeleton=replace(skeleton, capsules=fit_capsules(motion, skin).skeleton.capsules))


def read_body_model(path: str | PathLike[str]) -> BodyModel:
    """Read an npz or a pickle. The path gives the gender: SMPLX_FEMALE.npz, basicmodel_m_lbs.pkl or male/model.npz."""
    path = Path(path)
    try:
        with open_file(path) as file, refuse_damage("an SMPL or SMPL-X model"):
            is_zip = file.read(len(ZIP_START)) == ZIP_START
            file.seek(0)
            wrappers, budget = dict.fromkeys(_WRAPPER_CLASSES, PickledObject), PickleBudget(path.stat().st_size)
            content = Archive(file) if is_zip else SafeUnpickler(file, wrappers, budget).load()
            if missing := [key for key in _KEYS if key not in content]:
                raise SurefootError(f"It has no '{missing[0]}'. Choose an SMPL, SMPL-H or SMPL-X model file.")
            return _build_model({key: _unwrap_array(content[key]) for key in _KEYS}, _infer_gender(path))
    except SurefootError as error:
        raise SurefootError(f"{path}: {error}") from error


def _build_model(fields: Mapping[str, Any], gender: str) -> BodyModel:
    template, directions, regressor, weights, faces, tree = (read_array(fields, key) for key in _KEYS)
    vertex_count, joint_count = weights.shape
    if vertex_count > _MOST_VERTICES or len(faces) > 2 * _MOST_VERTICES:
        raise SurefootError(f"It has over {_MOST_VERTICES} vertices. Choose an SMPL, SMPL-H or SMPL-X model file.")
    if not (
        template.shape == directions.shape[:-1] == (vertex_count, 3)
        and regressor.shape == (joint_count, vertex_count)
        and joint_count in _FAMILY_BY_JOINT_COUNT
        and tuple(tree[0, 1:JOINT_COUNT]) == PARENTS[1:]
    ):
        raise SurefootError("Its arrays are not those of a whole body. Choose an SMPL, SMPL-H or SMPL-X model file.")
    if faces.shape[1] != 3 or faces.min() < 0 or faces.max() >= vertex_count:
        raise ValueError("faces that are not triangles of its vertices")
    directions = directions[..., :MOST_BETAS]
    if not all(is_bounded(array).all() for array in (template, directions, regressor, weights, faces)):
        raise ValueError("numbers that are not finite")
    weights = weights.astype(float)
    for joint in reversed(range(JOINT_COUNT, joint_count)):  # fingers follow their wrist, and the face the head
        weights[:, tree[0, joint]] += weights[:, joint]
    arrays = template, directions, regressor[:JOINT_COUNT], faces.astype(int), weights[:, :JOINT_COUNT]
    return BodyModel(_FAMILY_BY_JOINT_COUNT[joint_count], gender, *arrays)


def _unwrap_array(value: Any) -> Any:
    """Take the array out of a chumpy object, or expand a scipy CSC matrix, without either library."""
    if not isinstance(value, PickledObject):
        return value
    if "x" in value.state:
        return value.state["x"]
    shape, starts = check_sizes(value.state["_shape"]), read_array(value.state, "indptr").astype(int)
    if shape[0] not in _FAMILY_BY_JOINT_COUNT or shape[1] != len(starts) - 1 or shape[1] > _MOST_VERTICES:
        raise ValueError("a sparse matrix that is no joint regressor")
    if starts[0] or starts[-1] != len(value.state["data"]) or starts[-1] > shape[0] * shape[1]:
        raise ValueError("columns that do not add up")
    dense = np.zeros(shape)
    rows, data = (read_array(value.state, key).ravel() for key in ("indices", "data"))
    dense[rows, np.repeat(np.arange(shape[1]), np.diff(starts))] = data
    return dense


def _infer_gender(path: Path) -> str:
    for name in (path.stem, path.parent.name):
        words = name.lower().replace("-", "_").split("_")
        for gender in GENDERS:
            if gender in words or gender[0] in words[1:]:
                return gender
    return GENDERS[0]

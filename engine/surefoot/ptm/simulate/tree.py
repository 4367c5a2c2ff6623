"""A MuJoCo model's structure, as the controller reads it."""

import mujoco
import numpy as np

from ...core.motion.body import Body
from ...core.motion.skeleton import JOINT_NAMES, Skeleton
from ..control import gains
from ..control.records import DOFS, POINTS, TREE
from .humanoid import JOINT_ORDER


def tree_of(model: mujoco.MjModel, skeleton: Skeleton) -> np.ndarray:
    """One record, which is the same for every body."""
    trees = np.zeros(1, TREE)
    tree = trees[0]
    tree["depth"], tree["address"] = model.M_rownnz - 1, model.M_rowadr
    for dof in range(DOFS):
        tree["chain"][dof, : model.M_rownnz[dof]] = model.M_colind[model.M_rowadr[dof] :][: model.M_rownnz[dof]]
    tree["point_site"] = [model.site(f"point{point}").id for point in range(POINTS)]
    tree["point_dof"] = (model.body_dofadr + model.body_dofnum - 1)[model.site_bodyid[tree["point_site"]]]
    tree["point_foot"] = -1
    tree["point_foot"][Body(skeleton).foot_points] = [[0], [1]]
    kinds = [JOINT_NAMES[joint].split("_")[-1] for joint in np.repeat(JOINT_ORDER, 3)]
    tree["weight"][3:] = [gains.JOINT_WEIGHTS[kind] for kind in kinds]
    tree["stiffness"][3:] = [gains.JOINT_SPRINGS[kind] for kind in kinds]
    tree["limit"][6:], tree["damping"][6:] = model.actuator_forcerange[:, 1], -model.actuator_biasprm[:, 2]
    return trees

"""A small body model. It imports nothing of Surefoot's, which has another name inside Blender."""

import numpy as np


def model_arrays(mean, parents, joint_count=55):
    """An octahedron on each of the `mean` joints. The first beta makes it taller, and the second wider."""
    parents = [*parents, *([20, 21] * joint_count)][:joint_count]
    joints = np.vstack([mean, mean[parents[22:]] * 1.05])
    template = (joints[:, None] + 0.02 * np.vstack([np.eye(3), -np.eye(3)])).reshape(-1, 3)
    directions = np.zeros((len(template), 3, 10))
    directions[:, 1, 0], directions[:, 0, 1] = 0.05 * template[:, 1], 0.05 * template[:, 0]
    faces = [(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)]
    weights = np.repeat(np.eye(joint_count), 6, axis=0)
    return {
        "v_template": template,
        "shapedirs": directions,
        "posedirs": np.zeros((len(template), 3, 9 * (joint_count - 1))),
        "J_regressor": weights.T / 6,
        "weights": weights,
        "f": (6 * np.arange(joint_count)[:, None, None] + faces).reshape(-1, 3),
        "kintree_table": np.array([parents, range(joint_count)]).astype(np.uint32),
    }
